#include "volume/analysis/percentiles.hpp"

#include <algorithm>
#include <bit>

namespace voxscope {
namespace {

constexpr std::int64_t few_values = 2048;
constexpr std::int64_t most_bins = 4096;

/// Rises with the value. Bins of these shrink by a fixed factor, however the values are spread.
std::uint64_t order_of(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return (bits >> 63) != 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

}  // namespace

PercentileSearch::PercentileSearch(std::span<const double> percents, std::int64_t count,
                                   const Range& range)
    : percents_(percents.begin(), percents.end()), count_(count) {
  if (count == 0) return;
  for (const double percent : percents)
    percentile_among(count, percent, [this](std::int64_t rank) { return by_rank_[rank]; });
  look_into({count, range}, 0);
}

void PercentileSearch::look_into(const Bin& bin, std::int64_t first_rank) {
  const auto first = by_rank_.lower_bound(first_rank);
  const auto end = by_rank_.lower_bound(first_rank + bin.count);
  for (auto wanted = first; wanted != end; ++wanted) wanted->second = bin.range.low;
  if (first != end && bin.range.low < bin.range.high) sieves_.push_back({bin, first_rank});
}

void PercentileSearch::add(std::span<const double> values) {
  for (Sieve& sieve : sieves_) {
    const Range range = sieve.whole.range;
    const auto holds = [range](double value) { return value >= range.low && value <= range.high; };
    if (sieve.whole.count <= few_values) {
      std::ranges::copy_if(values, std::back_inserter(sieve.values), holds);
      continue;
    }
    const std::int64_t bins = std::min(sieve.whole.count / 8, most_bins);
    sieve.bins.resize(static_cast<std::size_t>(bins));
    const auto count_by = [&](const auto& bin_of) {
      for (const double value : values) {
        if (!holds(value)) continue;
        Bin& bin = sieve.bins[bin_of(value)];
        bin = {bin.count + 1, {std::min(bin.range.low, value), std::max(bin.range.high, value)}};
      }
    };
    // Bins of equal width settle whole numbers at once.
    const double scale = (static_cast<double>(bins) - 0.5) / range.width();
    if (is_first_round_ && std::isnormal(scale)) {
      count_by([=](double value) {
        return static_cast<std::size_t>(static_cast<int>((value - range.low) * scale));
      });
    } else {
      const std::uint64_t lowest = order_of(range.low);
      const int shift = static_cast<int>(
          std::bit_width((order_of(range.high) - lowest) / static_cast<std::uint64_t>(bins)));
      count_by([=](double value) { return (order_of(value) - lowest) >> shift; });
    }
  }
}

void PercentileSearch::merge(const PercentileSearch& other) {
  for (std::size_t i = 0; Sieve& own : sieves_) {
    const Sieve& theirs = other.sieves_[i++];
    own.values.insert(own.values.end(), theirs.values.begin(), theirs.values.end());
    own.bins.resize(std::max(own.bins.size(), theirs.bins.size()));
    for (std::size_t k = 0; const Bin& added : theirs.bins) {
      Bin& bin = own.bins[k++];
      bin = {
          bin.count + added.count,
          {std::min(bin.range.low, added.range.low), std::max(bin.range.high, added.range.high)}};
    }
  }
}

void PercentileSearch::narrow() {
  is_first_round_ = false;
  for (Sieve& sieve : std::exchange(sieves_, {})) {
    for (std::int64_t rank = sieve.first_rank; const Bin& bin : sieve.bins) {
      if (bin.count > 0) look_into(bin, rank);
      rank += bin.count;
    }
    const auto end = by_rank_.lower_bound(sieve.first_rank + std::ssize(sieve.values));
    for (auto wanted = by_rank_.lower_bound(sieve.first_rank); wanted != end; ++wanted) {
      const auto place = sieve.values.begin() + (wanted->first - sieve.first_rank);
      std::ranges::nth_element(sieve.values, place);
      wanted->second = *place;
    }
  }
}

std::vector<double> PercentileSearch::results() const {
  std::vector<double> found(percents_.size(), NAN);
  for (std::size_t i = 0; i < found.size() && count_ > 0; ++i)
    found[i] = percentile_among(count_, percents_[i],
                                [this](std::int64_t rank) { return by_rank_.at(rank); });
  return found;
}

}  // namespace voxscope
