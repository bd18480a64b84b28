// Exact percentiles of more values than could be copied and sorted.
#pragma once

#include <map>
#include <span>

#include "volume/analysis/statistics.hpp"

namespace voxscope {

/// Between the two nearest ranks, as NumPy's default is. `at(rank)` gives the value of that rank.
template <class At>
double percentile_among(std::int64_t count, double percent, const At& at) {
  const double place = static_cast<double>(count - 1) * (percent / 100);
  const double lower = std::floor(place);
  const double first = at(static_cast<std::int64_t>(lower));
  return place == lower ? first
                        : std::lerp(first, at(static_cast<std::int64_t>(lower) + 1), place - lower);
}

/// Give it all the values, call narrow(), and repeat until it is done. Each round counts the values
/// into bins, and keeps only the bins that hold a wanted rank. Two rounds are mostly enough.
class PercentileSearch {
 public:
  /// `count` and `range` are of the finite values. No others count.
  PercentileSearch(std::span<const double> percents, std::int64_t count, const Range& range);

  void add(std::span<const double> values);
  /// Of a copy that was made at the start of the round, and has had other values.
  void merge(const PercentileSearch& other);
  void narrow();

  [[nodiscard]] bool is_done() const { return sieves_.empty(); }
  /// NaN if there are no values.
  [[nodiscard]] std::vector<double> results() const;

 private:
  struct Bin {
    std::int64_t count = 0;
    Range range{.low = HUGE_VAL, .high = -HUGE_VAL};
  };

  /// Looks at the values of one bin of the round before.
  struct Sieve {
    Bin whole;
    std::int64_t first_rank = 0;
    std::vector<Bin> bins;
    std::vector<double> values;  ///< In place of bins, if they are few.
  };

  void look_into(const Bin& bin, std::int64_t first_rank);

  std::vector<double> percents_;
  std::int64_t count_;
  bool is_first_round_ = true;
  std::map<std::int64_t, double> by_rank_;
  std::vector<Sieve> sieves_;
};

}  // namespace voxscope
