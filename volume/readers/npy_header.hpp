#pragma once

#include <string_view>
#include <vector>

#include "volume/dtype.hpp"

namespace voxscope {

struct NpyHeader {
  DType dtype = DType::uint8;
  ByteOrder byte_order = ByteOrder::little;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
  std::int64_t data_offset = 0;
};

/// No header is longer than this.
inline constexpr std::size_t max_npy_header = 65536 + 12;

/// From the start of a .npy file. Throws InputError.
NpyHeader parse_npy_header(std::string_view head);

}  // namespace voxscope
