// A frame goes to a tab as the tiles that differ from what it shows. Those of the views go first:
// exactly if they fit the budget, and otherwise roughly, and again once they have stopped changing.
// Those of the panels are always exact.
#pragma once

#include <optional>

#include "serve/sheet.hpp"

namespace voxscope::serve {

/// For one tab. Times are in milliseconds, on any one clock.
class TileEncoder {
 public:
  /// The message that brings the tab closer to `frame`, in about `budget` bytes. Empty if there is
  /// nothing to send yet.
  std::string encode(const Frame& frame, std::size_t budget, double now);
  /// When there will be more to send of the frame last given. Empty once the tab has it exactly.
  [[nodiscard]] std::optional<double> next_time() const;

 private:
  enum class Held : std::uint8_t { nothing, roughly, exactly };
  struct Tile {
    Held held = Held::nothing;
    double due = 0;  ///< When it is sent exactly, unless it is held so.
  };
  struct Choice {
    std::vector<std::size_t> exact;
    std::vector<std::size_t> rough;
    std::vector<std::size_t> of_panels;
    double details = 0;  ///< In `exact`.
    bool is_heavy = false;
  };

  void note_changes(const Frame& frame, double now);
  [[nodiscard]] Choice choose(const Frame& frame, double budget, double now) const;
  /// `excess` is the size of the views' tiles, divided by the budget.
  void fit_roughness(double excess);

  Frame seen_;  ///< The last one given.
  std::vector<Tile> tiles_;
  double pause_at_ = 0;  ///< When the views count as pausing, if they change no more.
  /// These two are learned from the sizes that come out.
  Roughness roughness_;
  double bytes_a_detail_ = 1.5;
};

}  // namespace voxscope::serve
