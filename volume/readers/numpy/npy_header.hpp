#pragma once

#include <string_view>
#include <vector>

#include "volume/volume.hpp"

namespace voxscope {

struct NpyHeader {
  DType dtype = DType::uint8;
  bool is_complex = false;  ///< Then `dtype` is that of each part.
  ByteOrder byte_order = ByteOrder::little;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
  std::int64_t data_offset = 0;
};

/// The header is sound, but describes text, objects or records.
class NotNumbers : public InputError {
 public:
  using InputError::InputError;
};

/// No header is longer than this.
inline constexpr std::size_t max_npy_header = 65536 + 12;

/// From the start of a .npy file. Throws InputError.
NpyHeader parse_npy_header(std::string_view head);

/// A volume with the header's axes and type, and no storage yet.
Volume describe_npy(const NpyHeader& header);

}  // namespace voxscope
