#include "sampling/launch/launch.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope {

Launch LaunchSettings::over(const Int3& extent) const {
  Launch launch{.block = block};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    launch.grid[axis] =
        grid ? (*grid)[axis] : divide_up(extent[axis], std::max<std::int64_t>(block[axis], 1));
  }
  return launch;
}

Count product(const Int3& factors) {
  return static_cast<Count>(factors[0]) * static_cast<Count>(factors[1]) *
         static_cast<Count>(factors[2]);
}

std::string count_text(Count count) { return fmt::format("{}", count); }

std::string thread_count_text(const Launch& launch) {
  if (product(launch.grid) == 0 || product(launch.block) == 0) return "0";
  // Long multiplication, since a refused launch can ask for 2^192 threads.
  std::string digits = count_text(product(launch.grid));
  for (const std::int64_t factor : launch.block) {
    std::int64_t carry = 0;
    for (std::size_t place = digits.size(); place-- > 0; carry /= 10) {
      carry += (digits[place] - '0') * factor;
      digits[place] = static_cast<char>('0' + carry % 10);
    }
    if (carry > 0) digits.insert(0, std::to_string(carry));
  }
  return digits;
}

std::string launch_text(const Launch& launch) {
  return fmt::format("<<<dim3({}), dim3({})>>>", fmt::join(launch.grid, ", "),
                     fmt::join(launch.block, ", "));
}

std::vector<std::string> launch_problems(const Launch& launch, const DeviceLimits& limits) {
  std::vector<std::string> problems;
  const auto check = [&](std::string_view name, const Int3& sizes, const Int3& most) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (sizes[axis] < 1) {
        problems.push_back(fmt::format("{} {} is {}; it must be at least 1", name,
                                       axis_letters[axis], sizes[axis]));
      } else if (sizes[axis] > most[axis]) {
        problems.push_back(fmt::format("{} {} is {}; the limit is {}", name, axis_letters[axis],
                                       sizes[axis], most[axis]));
      }
    }
  };
  check("grid", launch.grid, limits.max_grid);
  check("block", launch.block, limits.max_block);
  if (product(launch.block) > static_cast<Count>(limits.max_threads_per_block)) {
    problems.push_back(fmt::format("the block has {} threads; the limit is {}",
                                   product(launch.block), limits.max_threads_per_block));
  }
  return problems;
}

void require_valid(const Launch& launch, const DeviceLimits& limits) {
  const std::vector<std::string> problems = launch_problems(launch, limits);
  if (problems.empty()) return;
  refuse("CUDA refuses {} with {}: {}", launch_text(launch), launch_error,
         fmt::join(problems, "; "));
}

std::optional<std::string> shared_memory_problem(std::int64_t bytes) {
  if (bytes <= max_shared_bytes) return std::nullopt;
  return fmt::format(
      "a block asks for {} bytes of shared memory; the limit is {} unless cudaFuncSetAttribute "
      "raises it, and the error is cudaErrorInvalidValue (\"invalid argument\")",
      bytes, max_shared_bytes);
}

Launch nearest_valid(const Launch& launch, const DeviceLimits& limits) {
  Launch valid;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    valid.block[axis] = std::clamp<std::int64_t>(launch.block[axis], 1, limits.max_block[axis]);
  }
  // The slowest of equal axes gives way first, since warps run along x.
  while (voxel_count(valid.block) > limits.max_threads_per_block) {
    std::int64_t& longest = *std::max_element(valid.block.rbegin(), valid.block.rend());
    const std::int64_t others = voxel_count(valid.block) / longest;
    longest = std::max(limits.max_threads_per_block / others, divide_up(longest, 2));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Count reach = product({std::max<std::int64_t>(launch.grid[axis], 1),
                                 std::max<std::int64_t>(launch.block[axis], 1), 1});
    const auto blocks = [&] { return (reach - 1) / static_cast<Count>(valid.block[axis]) + 1; };
    const auto most = static_cast<Count>(limits.max_grid[axis]);
    while (blocks() > most && 2 * valid.block[axis] <= limits.max_block[axis] &&
           2 * voxel_count(valid.block) <= limits.max_threads_per_block) {
      valid.block[axis] *= 2;
    }
    valid.grid[axis] = static_cast<std::int64_t>(std::min(blocks(), most));
  }
  return valid;
}

bool is_absurd(const Launch& launch) {
  // Starting a block costs far more than starting a thread.
  return product(launch.span()) > Count{1} << 29 || product(launch.grid) > Count{1} << 22;
}

Launch without_absurd_excess(const Launch& launch, const Int3& reach) {
  if (!is_absurd(launch)) return launch;
  Launch trimmed = launch;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    trimmed.grid[axis] = std::min(launch.grid[axis], divide_up(reach[axis], launch.block[axis]));
  }
  return trimmed;
}

}  // namespace voxscope
