#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "volume/dtype.hpp"
#include "volume/storage.hpp"

namespace voxscope {

/// Whether to wait for the disk, so that a file survives a power cut.
enum class Durability : std::uint8_t { on_disk, cached };

/// Replaces the file in one step, so that a failure leaves what was there, and keeps who may read
/// it. Throws InputError, also when `path` is one of `inputs` under any name. For one thread at a
/// time.
void write_file(const Path& path, std::string_view content, std::span<const Path> inputs = {},
                Durability durability = Durability::on_disk);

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
