#include "volume/writers.hpp"

#include <fmt/ranges.h>
#include <libdeflate.h>
#include <png.h>

#include "base/error.hpp"

namespace voxscope {
namespace {

std::string resolution_chunk(double dpi) {
  const auto word = [](std::uint32_t number) {
    std::string bytes(4, '\0');
    png_save_uint_32(reinterpret_cast<png_bytep>(bytes.data()), number);
    return bytes;
  };
  const std::string dots_a_metre = word(static_cast<std::uint32_t>(std::lround(dpi / 0.0254)));
  const std::string content = "pHYs" + dots_a_metre + dots_a_metre + '\1';
  return word(9) + content + word(libdeflate_crc32(0, content.data(), content.size()));
}

}  // namespace

std::string encode_npy(std::span<const std::byte> values, DType dtype,
                       const std::vector<std::int64_t>& shape, ByteOrder order, bool is_complex) {
  constexpr std::size_t preamble = 10;
  constexpr std::size_t alignment = 64;
  std::string header = fmt::format(
      "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
      order == ByteOrder::big ? '>' : '<', is_complex ? 'c' : kind_of(dtype),
      size_of(dtype) * (is_complex ? 2 : 1), fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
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
  image.format = picture.channels == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
  if (picture.channels == 1) image.format = PNG_FORMAT_GRAY;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, picture.bytes.data(), 0, nullptr) ==
      0) {
    refuse("cannot encode a PNG of {}×{}: {}", picture.width, picture.height, &image.message[0]);
  }
  file.resize(size);
  // libpng's simple interface cannot write it.
  constexpr std::size_t end_of_header = 33;
  if (picture.dpi > 0) file.insert(end_of_header, resolution_chunk(picture.dpi));
  return file;
}

}  // namespace voxscope
