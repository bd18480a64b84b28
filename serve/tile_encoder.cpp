#include "serve/tile_encoder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "serve/messages.hpp"

namespace voxscope::serve {
namespace {

constexpr double rest_milliseconds = 120;
/// The panels give way to the views until those pause, or for this long at most.
constexpr double panels_wait_milliseconds = 100;
constexpr double pause_milliseconds = 35;
constexpr std::size_t tiles_a_sheet = 128;
/// jupyter-server-proxy passes on no more than 10 MiB.
constexpr std::size_t most_message_bytes = 8 << 20;

/// Returns whether it differed.
bool copy_tile(const Raster& from, Raster& to, const Patch& tile) {
  bool differs = false;
  for (int y = tile.top; y < tile.bottom; ++y) {
    const std::span row(from.row(y) + tile.left, from.row(y) + tile.right);
    differs = differs || !std::equal(row.begin(), row.end(), to.row(y) + tile.left);
    if (differs) std::ranges::copy(row, to.row(y) + tile.left);
  }
  return differs;
}

/// Pixels that are like neither the one above nor the one to the left. They make up most of an
/// exact tile's size.
int details_in(const Raster& frame, const Patch& tile) {
  int count = 16;
  for (int y = tile.top + 1; y < tile.bottom; ++y) {
    const std::uint32_t* row = frame.row(y);
    const std::uint32_t* above = frame.row(y - 1);
    for (int x = tile.left + 1; x < tile.right; ++x)
      count += int{row[x] != row[x - 1]} & int{row[x] != above[x]};
  }
  return count;
}

void add_sheets(std::vector<std::size_t> tiles, Coding coding, std::vector<Sheet>& sheets) {
  std::ranges::sort(tiles);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    if (i % tiles_a_sheet == 0) sheets.push_back({coding});
    sheets.back().tiles.push_back(tiles[i]);
  }
}

double bytes_in(const std::vector<Sheet>& sheets, Coding coding) {
  std::size_t sum = 0;
  for (const Sheet& sheet : sheets) sum += sheet.coding == coding ? sheet.bytes.size() : 0;
  return static_cast<double>(sum);
}

}  // namespace

std::optional<double> TileEncoder::next_time() const {
  std::optional<double> soonest;
  for (const Tile& tile : tiles_) {
    if (tile.held == Held::exactly) continue;
    const double time = tile.held == Held::nothing ? std::min(tile.due, pause_at_) : tile.due;
    soonest = std::min(soonest.value_or(time), time);
  }
  return soonest;
}

void TileEncoder::note_changes(const Frame& frame, double now) {
  if (frame.grid != seen_.grid) {
    seen_ = frame;
    // The layout is new, so nothing waits.
    tiles_.assign(frame.grid.count(), {});
  }
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    Tile& tile = tiles_[index];
    if (copy_tile(frame.raster, seen_.raster, frame.grid.tile(index)) && tile.held != Held::nothing)
      tile = {Held::nothing, now + panels_wait_milliseconds};
  }
}

TileEncoder::Choice TileEncoder::choose(const Frame& frame, double budget, double now) const {
  std::vector<std::pair<int, std::size_t>> changed;  // Details, and the tile.
  std::vector<std::size_t> rested;
  std::vector<std::size_t> of_panels;
  bool are_panels_late = false;
  double changed_details = 0;
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    const auto [held, due] = tiles_[index];
    if (held == Held::roughly && now >= due) rested.push_back(index);
    if (held != Held::nothing) continue;
    if (frame.grid.is_of_views(index)) {
      changed_details +=
          changed.emplace_back(details_in(frame.raster, frame.grid.tile(index)), index).first;
    } else {
      of_panels.push_back(index);
      are_panels_late |= now >= due;
    }
  }

  Choice choice;
  // If not all fit, the plainest go exactly, and most of the budget is left for the rest.
  double room = budget / bytes_a_detail_;
  if (changed_details > room) room /= 24;
  std::ranges::sort(changed);
  for (const auto& [details, index] : changed) {
    const bool fits = choice.details + details <= room;
    if (fits) choice.details += details;
    (fits ? choice.exact : choice.rough).push_back(index);
  }
  for (const std::size_t index : rested) {
    const int details = details_in(frame.raster, frame.grid.tile(index));
    if (choice.details + details > room && !(choice.exact.empty() && choice.rough.empty())) break;
    choice.details += details;
    choice.exact.push_back(index);
  }
  choice.is_heavy = !choice.rough.empty() || changed_details > room / 4;
  if (are_panels_late || (!choice.is_heavy && now >= pause_at_))
    choice.of_panels = std::move(of_panels);
  return choice;
}

void TileEncoder::fit_roughness(double excess) {
  constexpr double worst = 35;
  constexpr double best = 92;
  auto& [quality, has_half_size] = roughness_;
  // Half the size at the best quality takes about as many bytes as the full size at the worst.
  if (has_half_size ? quality == best && excess < 0.7 : quality == worst && excess > 1.3) {
    has_half_size = !has_half_size;
    quality = has_half_size ? 75 : worst;
  } else {
    quality = std::clamp(quality - 15 * std::log2(excess), worst, best);
  }
}

std::string TileEncoder::encode(const Frame& frame, std::size_t budget, double now) {
  note_changes(frame, now);
  const Choice choice = choose(frame, static_cast<double>(budget), now);
  if (choice.is_heavy) pause_at_ = now + pause_milliseconds;
  std::vector<Sheet> sheets;
  add_sheets(choice.rough, Coding::jpeg, sheets);
  add_sheets(choice.exact, Coding::differences, sheets);
  add_sheets(choice.of_panels, Coding::plain, sheets);
  if (sheets.empty()) return {};
  parallel_for(std::ssize(sheets), [&](std::int64_t i) {
    sheets[static_cast<std::size_t>(i)].encode(frame, roughness_);
  });

  const double exact_bytes = bytes_in(sheets, Coding::differences);
  const double rough_bytes = bytes_in(sheets, Coding::jpeg);
  if (choice.details > 2000)
    bytes_a_detail_ += (exact_bytes / choice.details - bytes_a_detail_) / 4;
  if (rough_bytes > 0) fit_roughness((rough_bytes + exact_bytes) / static_cast<double>(budget));

  std::string bytes;
  std::vector<std::string> listed;
  for (const Sheet& sheet : sheets) {
    if (bytes.size() + sheet.bytes.size() > most_message_bytes) continue;
    bytes += sheet.bytes;
    listed.push_back(fmt::format(R"({{"coding":"{}","size":{},"tiles":[{}]}})",
                                 name_of(sheet.coding), sheet.bytes.size(),
                                 fmt::join(sheet.tiles, ",")));
    for (const std::size_t index : sheet.tiles)
      tiles_[index] = {sheet.coding == Coding::jpeg ? Held::roughly : Held::exactly,
                       now + rest_milliseconds};
  }
  return to_page("frame", bytes,
                 fmt::format(R"(,"xs":[{}],"ys":[{}],"sheets":[{}])", fmt::join(frame.grid.xs, ","),
                             fmt::join(frame.grid.ys, ","), fmt::join(listed, ",")));
}

}  // namespace voxscope::serve
