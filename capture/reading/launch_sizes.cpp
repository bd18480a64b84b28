#include "capture/reading/launch_sizes.hpp"

#include <algorithm>

#include "sampling/launch/launch.hpp"

namespace voxscope::capture {
namespace {

using Origin = Shape::Origin;

constexpr std::size_t most_numbers = 12;

/// The numbers that CuPy's own kernels get are counts and strides, which could pass for lengths.
bool is_cupys_own(const Capture& capture, const Event& launch) {
  return capture.kernel(launch.as<KernelLaunch>()->kernel).name.starts_with("cupy_");
}

/// The order in which the launch covers them, if it tells.
Int3 in_launch_order(const Int3& dims, std::size_t rank, const KernelLaunch& launch) {
  const auto is_covered = [&](const Int3& it) {
    return LaunchSettings{.block = launch.block}.over(it).grid == launch.grid;
  };
  Int3 reversed = dims;
  std::reverse(reversed.begin(), reversed.begin() + static_cast<std::ptrdiff_t>(rank));
  return !is_covered(dims) && is_covered(reversed) ? reversed : dims;
}

std::optional<Int3> dims_among(std::vector<std::int64_t> numbers, std::int64_t count,
                               const KernelLaunch& launch) {
  std::erase_if(numbers,
                [&](std::int64_t it) { return it == 1 || it == count || count % it != 0; });
  numbers.resize(std::min(numbers.size(), most_numbers));
  for (const std::size_t rank : {3U, 2U}) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      for (std::size_t j = i + 1; j < numbers.size(); ++j) {
        for (std::size_t k = j + 3 - rank; k < numbers.size() + 3 - rank; ++k) {
          const Int3 dims{numbers[i], numbers[j], rank == 3 && k > j ? numbers[k] : 1};
          if ((rank == 2 || k > j) && product(dims) == static_cast<Count>(count))
            return in_launch_order(dims, rank, launch);
        }
      }
    }
  }
  for (const std::int64_t side : numbers) {
    for (const Int3& dims : {Int3{side, side, side}, Int3{side, side, 1}}) {
      if (product(dims) == static_cast<Count>(count)) return dims;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::pair<Int3, Origin>> dims_from(const Capture& capture, const Event& event,
                                                 std::int64_t count) {
  const KernelLaunch* launch = event.as<KernelLaunch>();
  if (launch == nullptr || is_cupys_own(capture, event)) return std::nullopt;
  const CallArguments arguments(capture, event);
  if (const auto dims = dims_among(arguments.whole_numbers(), count, *launch))
    return std::pair(*dims, Origin::arguments);
  for (const Use* use : arguments.uses()) {
    const Int3& texels = capture.texture(use->texture).extent;
    if (voxel_count(texels) == count && texels[0] < count)
      return std::pair(texels, Origin::texture);
  }
  if (event.refusal) return std::nullopt;
  const Int3 threads = Launch{launch->grid, launch->block}.span();
  if (std::ranges::max(threads) < count && threads[1] * threads[2] > 1 &&
      product(threads) == static_cast<Count>(count))
    return std::pair(threads, Origin::launch);
  return std::nullopt;
}

std::optional<std::int64_t> count_from_arguments(const Capture& capture, const Event& event,
                                                 const Use& use, std::int64_t room,
                                                 std::int64_t value_size) {
  std::int64_t least = 2;
  for (const Use& other : event.uses) {
    if (other.before == 0 || other.after == 0) continue;
    const Span rest{other.offset, capture.memory(other.memory).size};
    // Only the last pointer before a change can be taken for the one that made it.
    const auto changed = changed_span(capture, other, rest);
    if (!changed || std::ranges::any_of(event.uses, [&](const Use& it) {
          return it.memory == other.memory && it.offset > other.offset && it.offset < changed->end;
        }))
      continue;
    if (&other == &use || least == 2) least = divide_up(changed->end - other.offset, value_size);
  }
  std::optional<std::int64_t> count;
  for (const std::int64_t number : CallArguments(capture, event).whole_numbers()) {
    if (!count && number >= least && number <= room) count = number;
  }
  return count;
}

}  // namespace voxscope::capture
