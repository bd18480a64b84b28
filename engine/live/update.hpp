// What a program sends, checked. Nothing that comes from it is trusted.
#pragma once

#include "sampling/sampler.hpp"
#include "volume/volume.hpp"
#include "voxscope/show/protocol.hpp"

namespace voxscope::live {

/// The newest content of one of the program's layers: an array, or a file.
struct Update {
  std::uint32_t layer = 0;
  Look look;
  std::shared_ptr<const Volume> volume;  ///< Null for a file.
  std::string path;
  std::optional<Sampler> sampler;  ///< Of a texture object.
};

/// These throw InputError.
std::pair<Message, std::string> parse_message(std::string_view packet);

struct DescribedArray {
  Volume volume;  ///< Without storage.
  std::int64_t sent_bytes;
  bool is_bfloat16;  ///< Then the volume is of float32, and twice as large.
  std::optional<Sampler> sampler;
};

DescribedArray parse_description(const Description& description);

}  // namespace voxscope::live
