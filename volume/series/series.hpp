// A run of volumes in time that are held apart: a file for each step, or what a program has sent.
// Only the steps that are looked at are read. A Series never changes; a longer one replaces it.
#pragma once

#include <memory>
#include <optional>

#include "base/os/files.hpp"
#include "volume/volume.hpp"

namespace voxscope {

struct Step {
  double number = 0;  ///< From its file's name, or counted by the program.
  std::optional<double> time;
  std::string file;
  std::weak_ptr<const Volume> kept;  ///< Of a program's array. It goes when room is needed.
};

/// The first update of a program's array with more NaN and infinities than the one before.
struct BadStep {
  Step step;
  std::optional<Step> last_good;
  bool had_some_before = false;  ///< Then they may be a mask.
};

struct Series {
  std::vector<Step> steps;  ///< By rising number; never none.
  std::string time_unit;
  /// The same for a later series in which each number still stands for the same values.
  std::uint64_t run = new_run();

  bool is_live = false;
  std::optional<BadStep> first_bad;

  std::string name;           ///< Of files: such as "u_*.npy".
  std::string pattern;        ///< Their names, with # for each number.
  Layout shape;               ///< Of the first.
  std::vector<Path> awaited;  ///< Where more steps may appear or be finished.
  Diagnostics notices;

  static std::uint64_t new_run();
  /// The last step with at most this number, or else the first.
  [[nodiscard]] std::size_t index_at(double number) const;
};

using SeriesPtr = std::shared_ptr<const Series>;

}  // namespace voxscope
