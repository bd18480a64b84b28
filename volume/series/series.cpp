#include "volume/series/series.hpp"

#include <atomic>

namespace voxscope {

std::uint64_t Series::new_run() {
  static std::atomic<std::uint64_t> count = 0;
  return ++count;
}

std::size_t Series::index_at(double number) const {
  const auto later = std::ranges::upper_bound(steps, number, {}, &Step::number);
  return later == steps.begin() ? 0 : static_cast<std::size_t>(later - steps.begin() - 1);
}

}  // namespace voxscope
