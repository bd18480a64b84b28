#include "serve/tile_encoder.hpp"

#include <fmt/ranges.h>
#include <libdeflate.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "serve/messages.hpp"
#include "serve/web_plugin.hpp"

namespace voxscope::serve {
namespace {

constexpr double rest_milliseconds = 120;
constexpr std::size_t tiles_a_sheet = 64;
/// jupyter-server-proxy passes on no more than 10 MiB.
constexpr std::size_t most_message_bytes = 8 << 20;

/// Tiles are numbered row by row. Those at the right and the bottom may be cut short.
struct TilePlace {
  TilePlace(const Raster& frame, int tile)
      : left(tile % across(frame.width) * tile_side),
        top(tile / across(frame.width) * tile_side),
        width(std::min(tile_side, frame.width - left)),
        bottom(std::min(top + tile_side, frame.height)) {}
  static int across(int pixels) { return (pixels + tile_side - 1) / tile_side; }

  int left, top, width, bottom;
};

/// Returns whether it differed.
bool copy_tile(const Raster& from, Raster& to, int tile) {
  const auto [left, top, width, bottom] = TilePlace(from, tile);
  bool differs = false;
  for (int y = top; y < bottom; ++y) {
    const std::uint32_t* row = from.row(y) + left;
    differs = differs || !std::equal(row, row + width, to.row(y) + left);
    if (differs) std::copy_n(row, width, to.row(y) + left);
  }
  return differs;
}

/// Pixels that are like neither the one above nor the one to the left. They make up most of an
/// exact tile's size.
int details_in(const Raster& frame, int tile) {
  const auto [left, top, width, bottom] = TilePlace(frame, tile);
  int count = 16;
  for (int y = top + 1; y < bottom; ++y) {
    const std::uint32_t* row = frame.row(y) + left;
    const std::uint32_t* above = frame.row(y - 1) + left;
    for (int x = 1; x < width; ++x) count += int{row[x] != row[x - 1]} & int{row[x] != above[x]};
  }
  return count;
}

/// Each byte as its difference from the one above, in zlib's format.
std::string encode_exactly(std::vector<std::uint32_t> pixels) {
  const std::span bytes(reinterpret_cast<std::uint8_t*>(pixels.data()), 4 * pixels.size());
  constexpr std::size_t row = 4 * tile_side;
  for (std::size_t start = bytes.size() - row; start > 0; start -= row) {
    for (std::size_t i = start; i < start + row; ++i) bytes[i] -= bytes[i - row];
  }
  const Owned<libdeflate_compressor, libdeflate_free_compressor> packer(
      libdeflate_alloc_compressor(1));
  if (!packer) throw std::bad_alloc();
  std::string packed(libdeflate_zlib_compress_bound(packer.get(), bytes.size()), '\0');
  packed.resize(libdeflate_zlib_compress(packer.get(), bytes.data(), bytes.size(), packed.data(),
                                         packed.size()));
  return packed;
}

/// Tiles below each other, as one picture.
struct Sheet {
  bool is_exact;
  std::vector<int> tiles;
  std::string bytes;

  void encode(const Raster& frame, int jpeg_quality) {
    std::vector<std::uint32_t> pixels;
    pixels.reserve(tiles.size() * tile_side * tile_side);
    for (const int tile : tiles) {
      const auto [left, top, width, bottom] = TilePlace(frame, tile);
      for (int y = top; y < top + tile_side; ++y) {
        const std::uint32_t* row = frame.row(std::min(y, bottom - 1)) + left;
        pixels.insert(pixels.end(), row, row + width);
        pixels.insert(pixels.end(), static_cast<std::size_t>(tile_side - width), row[width - 1]);
      }
    }
    bytes = is_exact ? encode_exactly(std::move(pixels))
                     : web_libraries().encode_jpeg(pixels, tile_side, jpeg_quality);
  }
};

void add_sheets(std::vector<int> tiles, bool is_exact, std::vector<Sheet>& sheets) {
  std::ranges::sort(tiles);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    if (i % tiles_a_sheet == 0) sheets.push_back({is_exact});
    sheets.back().tiles.push_back(tiles[i]);
  }
}

}  // namespace

std::optional<double> TileEncoder::next_time() const {
  std::optional<double> soonest;
  for (const Tile& tile : tiles_) {
    if (tile.held == Held::exactly) continue;
    const double time = tile.changed_at + (tile.held == Held::roughly ? rest_milliseconds : 0);
    soonest = std::min(soonest.value_or(time), time);
  }
  return soonest;
}

std::string TileEncoder::encode(const Raster& frame, std::size_t budget, double now) {
  if (frame.width != sent_.width || frame.height != sent_.height) {
    sent_.resize(frame.width, frame.height);
    const int count = TilePlace::across(frame.width) * TilePlace::across(frame.height);
    tiles_.assign(static_cast<std::size_t>(count), {Held::nothing, now});
  }
  struct Wanted {
    bool has_rested;
    int details;
    int tile;
    auto operator<=>(const Wanted&) const = default;
  };
  std::vector<Wanted> wanted;
  for (int index = 0; Tile& tile : tiles_) {
    if (copy_tile(frame, sent_, index)) tile = {Held::nothing, now};
    const bool has_rested =
        tile.held == Held::roughly && now >= tile.changed_at + rest_milliseconds;
    if (has_rested || tile.held == Held::nothing)
      wanted.push_back({has_rested, details_in(frame, index), index});
    ++index;
  }
  if (wanted.empty()) return {};

  // The plainest tiles go exactly: those of the panels, as a rule. If some will not fit, most of
  // the budget is left for their JPEG.
  std::ranges::sort(wanted);
  double changed_details = 0;
  for (const Wanted& one : wanted) changed_details += one.has_rested ? 0 : one.details;
  double room = static_cast<double>(budget) / bytes_a_detail_;
  if (changed_details > room) room /= 4;
  std::vector<int> exact;
  std::vector<int> rough;
  double details = 0;
  for (const Wanted& one : wanted) {
    if (details + one.details <= room || (one.has_rested && exact.empty() && rough.empty())) {
      details += one.details;
      exact.push_back(one.tile);
    } else if (!one.has_rested) {
      rough.push_back(one.tile);
    }
  }
  std::vector<Sheet> sheets;
  add_sheets(exact, true, sheets);
  add_sheets(rough, false, sheets);
  parallel_for(std::ssize(sheets), [&](std::int64_t i) {
    sheets[static_cast<std::size_t>(i)].encode(frame, static_cast<int>(jpeg_quality_));
  });

  std::string bytes;
  std::vector<std::string> listed;
  double exact_bytes = 0;
  for (const Sheet& sheet : sheets) {
    if (sheet.is_exact) exact_bytes += static_cast<double>(sheet.bytes.size());
    if (bytes.size() + sheet.bytes.size() > most_message_bytes) continue;
    bytes += sheet.bytes;
    listed.push_back(fmt::format(R"({{"exact":{},"size":{},"tiles":[{}]}})", sheet.is_exact,
                                 sheet.bytes.size(), fmt::join(sheet.tiles, ",")));
    for (const int tile : sheet.tiles)
      tiles_[static_cast<std::size_t>(tile)].held = sheet.is_exact ? Held::exactly : Held::roughly;
  }
  if (details > room / 2) bytes_a_detail_ += (exact_bytes / details - bytes_a_detail_) / 4;
  if (!rough.empty()) {
    const double spare = std::log2(static_cast<double>(budget) / static_cast<double>(bytes.size()));
    jpeg_quality_ = std::clamp(jpeg_quality_ + 15 * spare, 30.0, 92.0);
  }
  return to_page("frame", bytes,
                 fmt::format(R"(,"width":{},"height":{},"sheets":[{}])", frame.width, frame.height,
                             fmt::join(listed, ",")));
}

}  // namespace voxscope::serve
