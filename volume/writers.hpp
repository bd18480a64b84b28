#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"
#include "volume/dtype.hpp"

namespace voxscope {

/// A C-order .npy file. A complex number has two values of the type.
std::string encode_npy(std::span<const std::byte> values, DType dtype,
                       const std::vector<std::int64_t>& shape, ByteOrder order = ByteOrder::little,
                       bool is_complex = false);

/// Eight bits a channel; 1 channel is grey, 3 are RGB, and 4 have straight alpha too. The top row
/// comes first.
struct Picture {
  int width = 0;
  int height = 0;
  int channels = 3;
  std::vector<std::uint8_t> bytes;
  double dpi = 0;  ///< 0 if it has no size in print.
};

std::string encode_png(const Picture& picture);

}  // namespace voxscope
