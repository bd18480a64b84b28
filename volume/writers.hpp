#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "volume/dtype.hpp"
#include "volume/storage.hpp"

namespace voxscope {

/// Replaces the file in one step, so that a failure leaves what was there. Throws InputError,
/// also when `path` is one of `inputs` under any name.
void write_file(const Path& path, std::string_view content, std::span<const Path> inputs = {});

/// A C-order, little-endian .npy file.
std::string encode_npy(std::span<const std::byte> values, DType dtype,
                       const std::vector<std::int64_t>& shape);

/// Eight bits a channel; 1 channel is grey, 3 are RGB. The top row comes first.
struct Picture {
  int width = 0;
  int height = 0;
  int channels = 3;
  std::vector<std::uint8_t> bytes;
};

std::string encode_png(const Picture& picture);

}  // namespace voxscope
