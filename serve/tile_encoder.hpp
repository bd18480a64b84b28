// A frame goes to a tab as the tiles that differ from what it shows. Those that fit the budget are
// exact. The rest are JPEG, and follow exactly once they have stopped changing.
#pragma once

#include <optional>
#include <string>

#include "render/raster.hpp"

namespace voxscope::serve {

inline constexpr int tile_side = 64;

/// For one tab. Times are in milliseconds, on any one clock.
class TileEncoder {
 public:
  /// The message that brings the tab closer to `frame`, in about `budget` bytes. Empty if there is
  /// nothing to send yet.
  std::string encode(const Raster& frame, std::size_t budget, double now);
  /// When there will be more to send of the frame last given. Empty once the tab has it exactly.
  [[nodiscard]] std::optional<double> next_time() const;

 private:
  enum class Held : std::uint8_t { nothing, roughly, exactly };
  struct Tile {
    Held held = Held::nothing;
    double changed_at = 0;
  };

  /// As the tab would have it if all had been sent exactly.
  Raster sent_;
  std::vector<Tile> tiles_;
  /// These two are learned from the sizes that come out.
  double jpeg_quality_ = 75;
  double bytes_a_detail_ = 2;
};

}  // namespace voxscope::serve
