#include "volume/writers.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <png.h>
#include <unistd.h>

#include <random>

#include "volume/error.hpp"
#include "volume/system.hpp"

namespace voxscope {
namespace {

bool write_all(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0) return false;
    content.remove_prefix(static_cast<std::size_t>(written));
  }
  return fsync(file) == 0;
}

}  // namespace

void write_file(const Path& path, std::string_view content, std::span<const Path> inputs) {
  std::error_code absent;
  for (const Path& input : inputs) {
    if (equivalent(path, input, absent)) {
      refuse("{}: this is an input file, and will not be overwritten", path.string());
    }
  }
  if (exists(path, absent) && !is_regular_file(path, absent)) {
    refuse("{}: cannot write it: it is not a regular file", path.string());
  }
  // Through a link, it is the file behind it that is replaced.
  const Path target = exists(path, absent) ? canonical(path) : path;
  const Path draft =
      target.parent_path() / fmt::format(".voxscope-{}.part", std::random_device()());
  const FileDescriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file || !write_all(file.get(), content) || rename(draft.c_str(), target.c_str()) != 0) {
    const std::string cause = system_error_text();
    if (file) unlink(draft.c_str());
    refuse("{}: cannot write it: {}", path.string(), cause);
  }
}

std::string encode_npy(std::span<const std::byte> values, DType dtype,
                       const std::vector<std::int64_t>& shape) {
  constexpr std::size_t preamble = 10;
  constexpr std::size_t alignment = 64;
  std::string header =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}{}), }}", kind_of(dtype),
                  size_of(dtype), fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  header.append(alignment - 1 - (preamble + header.size()) % alignment, ' ');
  header += '\n';
  std::string file("\x93NUMPY\x01\x00", 8);
  file += static_cast<char>(header.size() % 256);
  file += static_cast<char>(header.size() / 256);
  file += header;
  file.append(reinterpret_cast<const char*>(values.data()), values.size());
  return file;
}

std::string encode_png(const Picture& picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  image.format = picture.channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, picture.bytes.data(), 0, nullptr) ==
      0) {
    refuse("cannot encode a PNG of {}×{}: {}", picture.width, picture.height, &image.message[0]);
  }
  file.resize(size);
  return file;
}

}  // namespace voxscope
