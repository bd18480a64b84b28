#include <fmt/ranges.h>
#include <implot.h>

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"

namespace voxscope {
namespace {

void draw_figures(const PanelContext& context, const KernelShape& shape) {
  const Coverage coverage = analyse(shape, context.shown.limits);
  const Count voxels = product(shape.extent);
  ui::heading("Result");
  ui::readout("launch.threads", "Threads", with_commas(thread_count_text(shape.launch)));
  if (coverage.valid()) ui::readout("launch.idle", "Idle", counted(coverage.idle_threads));
  draw_written("launch.written", coverage.written, voxels);
  if (shape.loop == Loop::z_loop && coverage.valid() && shape.launch.span()[2] > 1) {
    ui::readout("launch.repeats", "Each voxel",
                fmt::format("{} times, in amber", shape.launch.span()[2]), ui::warning);
  }
  const std::optional<ShownLaunch>& run = context.shown.launch;
  const LaunchOutcome outcome = run ? *run->outcome : LaunchOutcome{};
  const bool is_current = run && run->is_current;
  if (coverage.stray_writes > 0) {
    std::string strays = counted(coverage.stray_writes) + ", in red";
    if (is_current)
      strays += fmt::format("; {} past the buffer were dropped", counted(outcome.volumes.dropped));
    ui::readout("launch.strays", "Stray writes", strays, ui::danger);
  }
  if (const auto& timing = outcome.timing; timing && coverage.valid()) {
    ui::readout("launch.time", "Time", fmt::format("{:.3f} ms", timing->milliseconds));
    ui::readout("launch.occupancy", "Occupancy", fmt::format("{:.0f}%", 100 * timing->occupancy));
  }
  ui::readout("launch.limits", "Limits of", context.shown.limits.source, ui::muted);
  if (is_current && outcome.really_run && *outcome.really_run != shape.launch) {
    ui::advice("launch.trimmed",
               fmt::format("Your launch would stall the window, so a grid of {} ran in its place. "
                           "The counts above are for yours.",
                           dims_text(outcome.really_run->grid)),
               ui::muted);
  }
}

void draw_writers(const PanelContext& context, const KernelShape& shape) {
  const ShownLayer& layer = context.chosen();
  const Int3 voxel = voxel_of(context.pointed_position(layer) *
                              (to_vec(shape.extent) / to_vec(layer.view.dims())));
  if (!contains(shape.extent, voxel))
    return ui::readout("launch.voxel", "Voxel", "outside the volume", ui::muted);
  const Writers writers = writers_of(shape, voxel);
  ui::readout("launch.voxel", "Voxel",
              fmt::format("({}), writes: {}", fmt::join(voxel, ", "), counted(writers.count)));
  std::string lines;
  for (const Writer& writer : writers.first) {
    lines += fmt::format("{}blockIdx ({})  threadIdx ({}){}", lines.empty() ? "" : "\n",
                         fmt::join(writer.block, ", "), fmt::join(writer.thread, ", "),
                         writer.is_stray ? ", stray" : "");
  }
  ui::paragraph(writers.count > writers.first.size() ? lines + "\n…" : lines, ui::bright);
  ui::name_item("launch.writers", lines);
}

/// Returns the block that was clicked.
std::optional<Int3> plot_timings(const std::vector<BlockTiming>& timings, const Int3& present) {
  std::optional<Int3> clicked;
  if (!ImPlot::BeginPlot("##blocks", {-1, ui::px(130)}, ImPlotFlags_CanvasOnly)) return clicked;
  const auto point = [](const BlockTiming& entry) {
    return ImPlotPoint(static_cast<double>(voxel_count(entry.block)), entry.timing.milliseconds);
  };
  ImPlot::SetupAxes("threads in a block", "ms", ImPlotAxisFlags_Lock, ImPlotAxisFlags_Lock);
  ImPlot::SetupAxisScale(ImAxis_X1, ImPlotScale_Log10);
  constexpr std::array<double, 6> sizes{32, 64, 128, 256, 512, 1024};
  ImPlot::SetupAxisTicks(ImAxis_X1, sizes.data(), sizes.size());
  ImPlot::SetupAxesLimits(24, 1400, 0.8 * point(timings.front()).y,
                          1.05 * point(timings[timings.size() * 3 / 4]).y, ImPlotCond_Always);
  const auto distance = [&](const BlockTiming& entry) {
    const ImVec2 offset = ImPlot::PlotToPixels(point(entry)) - ImGui::GetMousePos();
    return std::hypot(offset.x, offset.y);
  };
  const BlockTiming& nearest = *std::ranges::min_element(timings, {}, distance);
  ImPlot::PushPlotClipRect();
  for (const BlockTiming& entry : timings) {
    const bool is_present = entry.block == present;
    ImPlot::GetPlotDrawList()->AddCircleFilled(
        ImPlot::PlotToPixels(point(entry)), ui::px(is_present ? 5 : 3),
        is_present ? ui::warning : ui::faded(ui::accent, 0.6F));
  }
  const BlockTiming& lowest = *std::ranges::min_element(
      timings, {}, [&](const BlockTiming& entry) { return point(entry).y; });
  ui::name_area("launch.plot.fastest", ImPlot::PlotToPixels(point(lowest)),
                ImPlot::PlotToPixels(point(lowest)), dims_text(lowest.block));
  ImPlot::PopPlotClipRect();
  if (ImPlot::IsPlotHovered() && distance(nearest) < ui::px(12) && ImGui::BeginTooltip()) {
    ui::text(fmt::format("{}: {:.4f} ms, occupancy {:.0f}%", dims_text(nearest.block),
                         nearest.timing.milliseconds, 100 * nearest.timing.occupancy));
    ImGui::EndTooltip();
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) clicked = nearest.block;
  }
  ImPlot::EndPlot();
  ui::name_item("launch.plot", std::to_string(timings.size()));
  return clicked;
}

void draw_search(const PanelContext& context) {
  if (const auto& fraction = context.shown.block_search_fraction)
    return ImGui::ProgressBar(static_cast<float>(*fraction));
  const bool is_on_gpu = context.chosen().textures.gpu != nullptr;
  ImGui::BeginDisabled(!is_on_gpu);
  const char* tooltip = is_on_gpu ? "Time every legal blockDim made of powers of two"
                                  : "This times kernels, so it needs a GPU";
  if (ui::button({"launch.search", tooltip}, "Find the fastest block", -1))
    context.ask(command::FindFastestBlock{});
  ImGui::EndDisabled();
  const std::vector<BlockTiming>& timings = context.shown.block_timings;
  if (timings.empty()) return;
  LaunchSettings& settings = context.scene.volume_launch.launch;
  if (const auto block = plot_timings(timings, settings.block)) settings = {.block = *block};
  const BlockTiming& best = timings.front();
  if (ui::button({"launch.fastest", "Or click any point above"},
                 fmt::format("Use the fastest: {}, {:.4f} ms", dims_text(best.block),
                             best.timing.milliseconds),
                 -1)) {
    settings = {.block = best.block};
  }
}

void edit_extent(VolumeLaunch& launch, const Int3& volume) {
  std::optional<Int3> extent = launch.extent;
  ui::triple_or_auto("Extent", {"launch.extent.auto", "The size of the chosen layer"},
                     {"launch.extent", "The size of the buffer that the kernel is to fill"}, extent,
                     volume, 1, max_launch_extent);
  if (!extent || product(*extent) <= max_launch_voxels) launch.extent = extent;
}

void edit_loop(VolumeLaunch& launch) {
  bool flat = is_flat(launch.loop);
  auto chosen = static_cast<std::size_t>(with_flat_index(launch.loop, false));
  ui::label("A thread");
  if (ui::segments(
          {"launch.loop",
           "Does one voxel, loops over z, or strides over the volume by the size of the grid"},
          names_of<Loop>, name_list("Voxel", "Loop z", "Grid stride"), chosen)) {
    const auto loop = static_cast<Loop>(chosen);
    launch.loop = with_flat_index(loop, flat && loop != Loop::z_loop);
  }
  ui::label("");
  ImGui::BeginDisabled(strides(launch.loop));
  ui::checkbox({"launch.guard",
                flat ? "if (i >= W * H * D) return;" : "if (x >= W || y >= H || z >= D) return;"},
               "Bounds guard", launch.guarded);
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (!ui::checkbox(
          {"launch.flat", "One index over all voxels: i = blockIdx.x * blockDim.x + threadIdx.x"},
          "Flat index", flat))
    return;
  launch.loop = with_flat_index(launch.loop, flat);
  if (!launch.launch.grid)
    launch.launch.block = flat ? Int3{256, 1, 1} : VolumeLaunch{}.launch.block;
}

/// Only a pasted launch brings any. Returns whether it is within the limit.
bool edit_shared_memory(std::int64_t& bytes) {
  if (bytes == 0) return true;
  ui::label("Shared");
  ui::integer({"launch.shared", "Dynamic shared memory for each block"}, bytes, 0, INT64_MAX,
              "%ld bytes");
  const std::optional<std::string> problem = shared_memory_problem(bytes);
  if (problem)
    ui::advice("launch.shared.advice", fmt::format("Refused: {}.", *problem), ui::danger);
  return !problem;
}

void choose_kernel(Scene& scene) {
  ui::label("Launch");
  std::size_t chosen = scene.volume_launch.enabled ? 1 : 0;
  if (ui::segments({"launch.kernel",
                    "The views show what one kernel writes: a thread for each pixel of a slice, or "
                    "a 3D kernel that copies the texture into a buffer"},
                   name_list("slice", "volume"), name_list("2D, a slice", "3D, a copy"), chosen))
    scene.volume_launch.enabled = chosen == 1;
}

bool edit_sizes(const PanelContext& context) {
  VolumeLaunch& launch = context.scene.volume_launch;
  const Int3 extent = launch.extent.value_or(context.chosen().volume().layout.dims);
  return edit_launch("launch", launch.launch,
                     extent_to_cover(extent, launch.loop, launch.launch.block),
                     context.shown.limits);
}

}  // namespace

void draw_launch_in_short(const PanelContext& context) {
  choose_kernel(context.scene);
  const VolumeLaunch& launch = context.scene.volume_launch;
  if (!launch.enabled) return draw_slice_launch_panel(context);
  edit_sizes(context);
  const KernelShape shape = launch.shape(context.chosen().volume().layout.dims);
  draw_written("launch.written", analyse(shape, context.shown.limits).written,
               product(shape.extent));
}

void VolumeLaunchPanel::draw(const PanelContext& context) {
  VolumeLaunch& launch = context.scene.volume_launch;
  const Int3& dims = context.chosen().volume().layout.dims;
  if (context.capture != nullptr)
    ui::advice(
        "launch.not_captured",
        "This is the launch that draws these views. The captured program's is written above them.",
        ui::muted);
  choose_kernel(context.scene);
  paste_.draw(launch, dims);
  if (!launch.enabled) return draw_slice_launch_panel(context);
  edit_extent(launch, dims);
  bool is_valid = edit_sizes(context);
  is_valid &= edit_shared_memory(launch.shared_bytes);
  edit_loop(launch);
  ui::label("Overlays");
  ImGui::BeginDisabled(is_flat(launch.loop));
  ui::checkbox({"launch.outlines",
                "Outline each block, and more faintly each warp. A flat index has no outlines, "
                "since its blocks are not boxes."},
               "Blocks and warps", launch.outlines);
  ImGui::EndDisabled();
  ui::label("");
  ui::checkbox({"launch.tint",
                "Tint them green. Voxels never written are hatched, those written several times "
                "amber, and those hit by a stray write red."},
               "Voxels written once", launch.tint_written);
  if (paste_.has_failed()) return;

  const KernelShape shape = launch.shape(dims);
  draw_figures(context, shape);
  if (is_valid) draw_writers(context, shape);
  if (!has_buffer(shape.extent)) {
    ui::advice("launch.too_large",
               fmt::format("The buffer is shown for up to {} voxels, and {} along an axis. The "
                           "counts hold at any size.",
                           counted(max_copy_voxels), counted(max_axis_length)),
               ui::muted);
  } else if (context.chosen().is_in_chunks()) {
    ui::advice("launch.in_parts",
               "The buffer is shown once all of the volume is in memory. The counts hold already.",
               ui::muted);
  } else {
    draw_search(context);
  }
}

}  // namespace voxscope
