#include "capture/findings/short_launch.hpp"

#include "sampling/launch/launch.hpp"

namespace voxscope::capture {
namespace {

struct Shortfall {
  std::string kernel;
  Launch launch;
  Int3 dims;
  std::int64_t values;
  std::int64_t written;
  bool wrote_the_start;  ///< And nothing else.
  bool is_shape_known;
  bool is_from_cpp;
};

std::optional<Reason> only_first_row(const Shortfall& it) {
  const Int3 threads = it.launch.span();
  if (threads[1] * threads[2] > 1 || !it.wrote_the_start) return std::nullopt;
  const bool is_one_row = it.is_shape_known && it.dims[0] == it.written;
  const bool may_be_one_row =
      !it.is_shape_known && it.written < threads[0] && it.values % it.written == 0;
  if (!is_one_row && !may_be_one_row) return std::nullopt;
  const std::string facts = fmt::format("a grid of {} and a block of {}, both along x alone",
                                        it.launch.grid[0], it.launch.block[0]);
  const std::string fix = it.is_from_cpp
                              ? "Without dim3, <<<(a, b, c), (d, e, f)>>> is the comma operator, "
                                "which keeps only c and f. Write dim3(a, b, c) for each."
                              : "Give the grid and the block a size for each axis.";
  if (may_be_one_row) {
    return Reason{fmt::format("{} wrote only the first {}. It has {}, so y and z are 0 in every "
                              "thread, and that may be one row. {}",
                              it.kernel, it.written, facts, fix),
                  "comma-operator"};
  }
  const Int3 block = it.dims[2] > 1 ? Int3{8, 8, 8} : Int3{16, 16, 1};
  return Reason{fmt::format("{} wrote only the first row of {}: it has {}. {} {} covers it.",
                            it.kernel, dims_text(it.dims), facts, fix,
                            launch_text(LaunchSettings{.block = block}.over(it.dims))),
                "comma-operator"};
}

/// If a kernel's one size says how many to write, its launch is not the cause.
std::optional<Reason> count_too_small(const Shortfall& it, const CallArguments& arguments) {
  const auto is_size = [](const Argument& argument) {
    const auto number = argument.as<std::int32_t>();
    return argument.uses.empty() && !argument.type.is_pointer &&
           (argument.type.value || argument.type.text.empty()) && argument.bytes.size() <= 8 &&
           number > 0 && !looks_like_float(static_cast<std::uint32_t>(number));
  };
  const auto size = std::ranges::find_if(arguments.all, is_size);
  if (!it.wrote_the_start || it.is_shape_known ||
      std::ranges::count_if(arguments.all, is_size) != 1 || size->as<std::int32_t>() != it.written)
    return std::nullopt;
  return Reason{
      fmt::format("{} wrote only the first {}, and that is its argument {}. Give it the whole "
                  "size, or copy only what is written.",
                  it.kernel, it.written, size - arguments.all.begin() + 1)};
}

Reason grid_too_small(const Shortfall& it, std::size_t axis, std::int64_t length) {
  const std::int64_t block = it.launch.block[axis];
  return {fmt::format(
              "{0} has too few threads: grid.{1} is {2} and block.{1} is {3}, which reach {4} of "
              "{5}. Round the grid up, to ({5} + {3} - 1) / {3} = {6}, and guard the kernel.",
              it.kernel, axis_letters[axis], it.launch.grid[axis], block, it.launch.span()[axis],
              length, divide_up(length, block)),
          "truncating-division"};
}

std::optional<Reason> too_few_threads(const Shortfall& it) {
  const Int3 threads = it.launch.span();
  if (std::ranges::min(threads) < 1) return std::nullopt;
  if (threads == Int3{it.written, 1, 1} && it.wrote_the_start)
    return grid_too_small(it, 0, it.values);
  // A kernel may loop over the axes that its launch lacks.
  for (const bool loops : {false, true}) {
    Int3 reached = it.dims;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (!loops || threads[axis] > 1) reached[axis] = std::min(reached[axis], threads[axis]);
    }
    if (voxel_count(reached) != it.written || !it.is_shape_known) continue;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (reached[axis] < it.dims[axis]) return grid_too_small(it, axis, it.dims[axis]);
    }
  }
  return std::nullopt;
}

}  // namespace

Reason why_launch_fell_short(const Capture& capture, const Event& event, const Use& use,
                             const Shape& shape, const Unwritten& left) {
  const KernelLaunch* launch = event.as<KernelLaunch>();
  if (launch == nullptr) return {};
  const std::int64_t size = shape.value_size();
  const Shortfall it{.kernel = actor_of(capture, event),
                     .launch = {launch->grid, launch->block},
                     .dims = shape.layout.dims,
                     .values = left.out_of / size,
                     .written = (left.out_of - left.bytes) / size,
                     .wrote_the_start = left.runs == 1 && left.first + left.bytes == left.out_of,
                     .is_shape_known = shape.origin != Shape::Origin::size,
                     .is_from_cpp = event.call.starts_with("cuda")};
  const CallArguments arguments(capture, event);
  if (it.written == 0) {
    return {
        fmt::format("{} gets it as {}, and wrote none of it. Check the kernel's guard, the order "
                    "of its arguments, and that its input was written.",
                    it.kernel, arguments.name_of(use))};
  }
  if (changed_padding(capture, use)) {
    const Memory& memory = capture.memory(use.memory);
    return {fmt::format("{} wrote into the padding instead. Its rows have {} but start {} bytes "
                        "apart: step from row to row in bytes, by that pitch.",
                        it.kernel, amount(memory.extent[0], "byte"), memory.pitch),
            "pitch"};
  }
  if (const auto reason = count_too_small(it, arguments)) return *reason;
  if (const auto reason = only_first_row(it)) return *reason;
  if (const auto reason = too_few_threads(it)) return *reason;
  std::string where = fmt::format("value {}", left.first / size);
  if (it.is_shape_known && voxel_count(it.dims) == it.values)
    where = fmt::format("({})", fmt::join(voxel_at(it.dims, left.first / size), ", "));
  return {
      fmt::format("{} gets it as {}, and left out {} first. Check its grid, guard and index, and "
                  "that its input was written. If the gaps are meant, clear the memory first.",
                  it.kernel, arguments.name_of(use), where),
      "truncating-division"};
}

}  // namespace voxscope::capture
