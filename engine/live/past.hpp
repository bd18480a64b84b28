#pragma once

#include <map>

#include "engine/live/update.hpp"

namespace voxscope::live {

/// The latest updates of a program's arrays. The oldest make room, but for each array's newest, its
/// first bad one and the one before that, and any that is in use.
class Past {
 public:
  /// In bytes, for all layers together.
  struct Room {
    std::int64_t on_host = 0;
    std::int64_t on_gpu = 0;
  };

  /// They may come in any order.
  void add(Arrival arrival);
  void make_room(const Room& room);
  void forget(std::uint32_t layer) { layers_[layer] = {}; }

  /// Null if the layer has none.
  [[nodiscard]] const Arrival* newest(std::uint32_t layer) const;
  [[nodiscard]] SeriesPtr series(std::uint32_t layer) const;

 private:
  using Arrivals = std::map<std::uint64_t, Arrival>;  ///< By their numbers.
  struct Layer {
    Arrivals arrivals;
    std::uint64_t run = 0;  ///< As in Series.
  };

  /// Of any layer's first bad update, and of the one before.
  [[nodiscard]] std::vector<double> steps_to_keep() const;
  static Arrivals::iterator oldest_to_drop(Arrivals& arrivals, std::span<const double> kept_steps,
                                           std::optional<bool> is_on_gpu);

  std::array<Layer, most_layers> layers_;
};

}  // namespace voxscope::live
