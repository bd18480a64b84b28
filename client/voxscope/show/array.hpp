// Something to be shown, and how its values get into a slot.
#pragma once

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "voxscope/show/posix.hpp"

namespace voxscope::live {

/// A slot's values on the GPU.
class GpuBuffer {
 public:
  GpuBuffer() = default;
  GpuBuffer(const GpuBuffer&) = delete;
  GpuBuffer& operator=(const GpuBuffer&) = delete;
  virtual ~GpuBuffer() = default;

  /// Until the last copy into it has ended, or has failed.
  virtual void wait() const = 0;

  FileNumber file;  ///< By which another process can map it.
  std::int64_t size = 0;
};

struct GpuPlace {
  std::uint64_t context_id = 0;  ///< 0 for an array whose values cannot stay on a GPU.
  int device = 0;
  std::string uuid;  ///< As CUDA_VISIBLE_DEVICES takes it.
};

class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  virtual ~Array() = default;

  /// Waits for the copy.
  virtual void copy_to_host(char* values) const = 0;
  /// Null if the GPU has no room, or cannot share it.
  virtual std::unique_ptr<GpuBuffer> make_buffer(SlotHeader& /*header*/) const { return nullptr; }
  /// Into a buffer of the same context. Once it has ended, the GPU marks the update as finished.
  virtual void queue_copy(GpuBuffer& /*buffer*/, std::uint64_t /*update*/) const {}

  Description description;
  std::int64_t bytes = 0;
  GpuPlace gpu;
};

/// "(64, 32, 3)"
inline std::string shape_text(const std::vector<std::int64_t>& lengths) {
  std::string text;
  for (const std::int64_t length : lengths)
    text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "(" + text + ")";
}

/// Sets the type and the lengths, with strides for the last axis to be the fastest. Returns the
/// size in bytes. Throws std::invalid_argument.
inline std::int64_t set_shape(Description& description, const ValueType& type,
                              const std::vector<std::int64_t>& lengths) {
  const auto refuse = [&](const std::string& why) {
    throw std::invalid_argument("an array of shape " + shape_text(lengths) + " " + why);
  };
  if (!is_known(type)) refuse("has a type of number that voxscope cannot show");
  if (lengths.empty()) refuse("is a single number");
  if (lengths.size() > most_axes) refuse("is over the limit of 8 axes");
  const std::int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  description.type = type;
  description.rank = static_cast<std::uint8_t>(lengths.size());
  std::int64_t bytes = type.size;
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    if (lengths[axis] < 1) refuse("holds no values");
    if (lengths[axis] > longest_axis) refuse("is over the limit of 8388608 values along an axis");
    if (lengths[axis] > memory / bytes) refuse("is larger than this machine's memory");
    description.lengths[axis] = lengths[axis];
    description.strides[axis] = bytes;
    bytes *= lengths[axis];
  }
  return bytes;
}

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

/// Calls `visit(begin, end)` for parts of so many bytes. Many take a few threads.
template <class Visit>
void for_each_part(std::int64_t bytes, const Visit& visit) {
  constexpr std::int64_t part_size = 8 << 20;
  std::atomic<std::int64_t> next{0};
  const auto work = [&] {
    for (std::int64_t begin = 0; (begin = next.fetch_add(part_size)) < bytes;)
      visit(begin, std::min(begin + part_size, bytes));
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
}

/// `to` is at the start of a page.
inline void gather(const Runs& runs, const char* from, char* to, std::int64_t bytes) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which old kernels refuse harmlessly.
  for_each_part(bytes, [&](std::int64_t begin, std::int64_t end) {
    madvise(to + begin, static_cast<std::size_t>(end - begin), populate_write);
    gather_part(runs, from, to, begin, end);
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

  void copy_to_host(char* values) const override { gather(runs_, first_, values, bytes); }

 private:
  const char* first_;
  Runs runs_;
};

}  // namespace voxscope::live
