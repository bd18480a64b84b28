// What a program sends, checked. Nothing that comes from it is trusted.
#pragma once

#include "sampling/sampler.hpp"
#include "volume/series/series.hpp"
#include "voxscope/show/protocol.hpp"

namespace voxscope::live {

/// The newest content of one of the program's layers: an array, or a file.
struct Update {
  std::uint32_t layer = 0;
  Look look;
  std::shared_ptr<const Volume> volume;  ///< Null for a file.
  std::string path;
  std::optional<Sampler> sampler;       ///< Of a texture object.
  SeriesPtr series;                     ///< The array's updates that are kept.
  std::optional<std::string> settings;  ///< As the message set_look has them. Empty: as before.
};

/// One array, as it has come out of its slot.
struct Arrival : Update {
  std::uint64_t number = 0;
  Stamp stamp;
};

/// Takes over the bytes of each array that is read.
using Adopt = std::function<std::shared_ptr<const Storage>(std::shared_ptr<const Storage>)>;

/// Whether the layers that show one can show the other, whatever its size.
bool has_same_axes(const Volume& a, const Volume& b);

/// These throw InputError.
std::pair<Message, std::string> parse_message(std::string_view packet);

struct DescribedArray {
  Volume volume;  ///< Without storage.
  std::int64_t sent_bytes;
  bool is_bfloat16;  ///< Then the volume is of float32, and twice as large.
  std::optional<Sampler> sampler;
};

DescribedArray parse_description(const Description& description);
/// Returns the update's step.
double check_stamp(const Stamp& stamp, std::uint64_t update);

}  // namespace voxscope::live
