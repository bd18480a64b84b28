// Values in memory with any strides, and their packed copy on the host.
#pragma once

#include <algorithm>
#include <numeric>
#include <thread>

#include "voxscope/show/array.hpp"
#include "voxscope/show/not_finite.hpp"

namespace voxscope::live {

/// Where an array's bytes lie: in runs without gaps, which are reached by steps along axes.
struct Runs {
  struct Step {
    std::int64_t length;
    std::int64_t stride;
  };

  std::int64_t size;        ///< Of each run.
  std::vector<Step> steps;  ///< The fastest comes first.

  [[nodiscard]] std::int64_t offset_of(std::int64_t run) const {
    std::int64_t offset = 0;
    for (const Step& step : steps) {
      offset += run % step.length * step.stride;
      run /= step.length;
    }
    return offset;
  }

  /// The offset of the lowest byte, and of the one after the highest.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> span() const {
    std::pair<std::int64_t, std::int64_t> ends{0, size};
    for (const Step& step : steps)
      (step.stride < 0 ? ends.first : ends.second) += (step.length - 1) * step.stride;
    return ends;
  }
};

/// The copy keeps the axes in the order that they have in memory, since transposing is several
/// times slower. This sets its strides.
inline Runs plan_copy(Description& description, const std::vector<std::int64_t>& strides) {
  std::vector<std::size_t> order(description.rank);
  std::iota(order.rbegin(), order.rend(), 0);
  // Axes that repeat their values, or have only one, count as the slowest.
  const auto distance = [&](std::size_t axis) {
    return strides.at(axis) == 0 || description.lengths[axis] == 1 ? INT64_MAX
                                                                   : std::abs(strides[axis]);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return distance(a) < distance(b); });
  Runs runs{description.type.size, {}};
  std::int64_t packed = runs.size;
  for (const std::size_t axis : order) {
    const std::int64_t length = description.lengths[axis];
    description.strides[axis] = std::exchange(packed, packed * length);
    if (length == 1) continue;
    if (runs.steps.empty() && strides[axis] == runs.size) {
      runs.size *= length;
    } else {
      runs.steps.push_back({length, strides[axis]});
    }
  }
  return runs;
}

/// Makes the bytes of the packed copy from `begin` up to `end`.
inline void gather_part(const Runs& runs, const char* from, char* to, std::int64_t begin,
                        std::int64_t end) {
  while (begin < end) {
    const std::int64_t run = begin / runs.size;
    const std::int64_t within = begin % runs.size;
    const char* source = from + runs.offset_of(run) + within;
    const std::int64_t size = std::min(runs.size - within, end - begin);
    const Runs::Step step = runs.steps.empty() ? Runs::Step{1, 0} : runs.steps[0];
    const std::int64_t count =
        size < runs.size ? 1 : std::min(step.length - run % step.length, (end - begin) / size);
    const auto copy_each = [count, source, step, first = to + begin](auto bytes) {
      for (std::int64_t i = 0; i < count; ++i)
        std::memcpy(first + i * bytes, source + i * step.stride, static_cast<std::size_t>(bytes));
    };
    // A size that the compiler knows takes one instruction, and not a call.
    switch (size) {
      case 1: copy_each(std::integral_constant<int, 1>()); break;
      case 2: copy_each(std::integral_constant<int, 2>()); break;
      case 4: copy_each(std::integral_constant<int, 4>()); break;
      case 8: copy_each(std::integral_constant<int, 8>()); break;
      default: copy_each(size);
    }
    begin += count * size;
  }
}

/// Adds up `visit(begin, end)` over parts of so many bytes. Many take a few threads.
template <class Visit>
std::uint64_t sum_over_parts(std::int64_t bytes, const Visit& visit) {
  constexpr std::int64_t part_size = 8 << 20;
  std::atomic<std::int64_t> next{0};
  std::atomic<std::uint64_t> sum{0};
  const auto work = [&] {
    for (std::int64_t begin = 0; (begin = next.fetch_add(part_size)) < bytes;)
      sum += visit(begin, std::min(begin + part_size, bytes));
  };
  const auto threads =
      std::min<std::int64_t>({bytes / part_size, 8, std::thread::hardware_concurrency()});
  std::vector<std::thread> helpers;
  try {
    for (std::int64_t i = 1; i < threads; ++i) helpers.emplace_back(work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  return sum;
}

/// Of an array's packed copy.
inline std::uint64_t count_not_finite(const char* values, const Array& array) {
  return sum_over_parts(array.bytes, [&](std::int64_t begin, std::int64_t end) {
    return count_not_finite(values + begin, end - begin, array.description.type);
  });
}

/// Makes that copy at the start of a page, and returns its NaN and infinities.
inline std::uint64_t gather(const Runs& runs, const char* from, char* to, const Array& array) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which old kernels refuse harmlessly.
  constexpr std::int64_t piece_size = 128 << 10;  // It is counted while it is still in the cache.
  return sum_over_parts(array.bytes, [&](std::int64_t begin, std::int64_t end) {
    madvise(to + begin, static_cast<std::size_t>(end - begin), populate_write);
    std::uint64_t count = 0;
    for (std::int64_t at = begin; at < end; at += piece_size) {
      const std::int64_t size = std::min(piece_size, end - at);
      gather_part(runs, from, to, at, at + size);
      count += count_not_finite(to + at, size, array.description.type);
    }
    return count;
  });
}

/// Values in memory, with any strides.
struct Strided {
  const void* first = nullptr;
  ValueType type;
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> strides;  ///< In bytes. Empty if it is packed, last axis fastest.

  /// Describes the array's copy.
  Runs plan(Array& array) const {
    Description& description = array.description;
    array.bytes = set_shape(description, type, lengths);
    if (first == nullptr) throw std::invalid_argument("the pointer is null");
    return strides.empty() ? Runs{array.bytes, {}} : plan_copy(description, strides);
  }
};

class HostArray final : public Array {
 public:
  explicit HostArray(const Strided& values)
      : first_(static_cast<const char*>(values.first)), runs_(values.plan(*this)) {}

  std::uint64_t copy_to_host(char* values) const override {
    return gather(runs_, first_, values, *this);
  }

 private:
  const char* first_;
  Runs runs_;
};

}  // namespace voxscope::live
