#include "serve/sheet.hpp"

#include <libdeflate.h>

#include "serve/web_plugin.hpp"

namespace voxscope::serve {
namespace {

using Pixels = std::vector<std::uint32_t>;

/// A tile that is cut short repeats its edge, which costs least.
Pixels stacked(const Frame& frame, const std::vector<std::size_t>& tiles) {
  Pixels pixels;
  pixels.reserve(tiles.size() * tile_side * tile_side);
  for (const std::size_t tile : tiles) {
    const auto [left, top, right, bottom] = frame.grid.tile(tile);
    for (int y = top; y < top + tile_side; ++y) {
      const std::uint32_t* row = frame.raster.row(std::min(y, bottom - 1));
      pixels.insert(pixels.end(), row + left, row + right);
      pixels.insert(pixels.end(), static_cast<std::size_t>(left + tile_side - right),
                    row[right - 1]);
    }
  }
  return pixels;
}

Pixels halved(const Pixels& pixels) {
  constexpr std::size_t side = tile_side;
  Pixels means(pixels.size() / 4);
  for (std::size_t y = 0; y < pixels.size() / side; y += 2) {
    for (std::size_t x = 0; x < side; x += 2) {
      const std::uint32_t* first = &pixels[y * side + x];
      const auto mean = [&](std::uint32_t channels) {
        const std::uint32_t sum = (first[0] & channels) + (first[1] & channels) +
                                  (first[side] & channels) + (first[side + 1] & channels);
        return (sum + (0x020202 & channels)) / 4 & channels;
      };
      means[y * side / 4 + x / 2] = mean(0xFF00FF) | mean(0x00FF00);
    }
  }
  return means;
}

void subtract_rows_above(Pixels& pixels) {
  const std::span bytes(reinterpret_cast<std::uint8_t*>(pixels.data()), 4 * pixels.size());
  constexpr std::size_t row = 4 * tile_side;
  for (std::size_t start = bytes.size() - row; start > 0; start -= row) {
    for (std::size_t i = start; i < start + row; ++i) bytes[i] -= bytes[i - row];
  }
}

std::string deflated(const Pixels& pixels, int level) {
  const std::span bytes = std::as_bytes(std::span(pixels));
  const Owned<libdeflate_compressor, libdeflate_free_compressor> packer(
      libdeflate_alloc_compressor(level));
  if (!packer) throw std::bad_alloc();
  std::string packed(libdeflate_zlib_compress_bound(packer.get(), bytes.size()), '\0');
  packed.resize(libdeflate_zlib_compress(packer.get(), bytes.data(), bytes.size(), packed.data(),
                                         packed.size()));
  return packed;
}

}  // namespace

void Sheet::encode(const Frame& frame, const Roughness& roughness) {
  Pixels pixels = stacked(frame, tiles);
  const auto quality = static_cast<int>(roughness.jpeg_quality);
  if (coding == Coding::plain) {
    bytes = deflated(pixels, 2);
  } else if (coding == Coding::differences) {
    subtract_rows_above(pixels);
    bytes = deflated(pixels, 1);
  } else if (roughness.has_half_size) {
    bytes = web_libraries().encode_jpeg(halved(pixels), tile_side / 2, quality);
  } else {
    bytes = web_libraries().encode_jpeg(pixels, tile_side, quality);
  }
}

}  // namespace voxscope::serve
