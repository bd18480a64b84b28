#include <fmt/ranges.h>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"

namespace voxscope {

bool edit_launch(const std::string& name, LaunchSettings& settings, const Int3& extent,
                 const DeviceLimits& limits) {
  ImGui::BeginGroup();
  ui::label("Block");
  ui::triple({name + ".block", "blockDim: threads in a block"}, settings.block, 0, max_dim3);
  ui::triple_or_auto("Grid", {name + ".auto", "gridDim: just enough blocks to cover it all"},
                     {name + ".grid", "gridDim: blocks in the grid"}, settings.grid,
                     settings.over(extent).grid, 0, max_dim3);
  ImGui::EndGroup();
  ui::name_item(name + ".sizes");

  const Launch launch = settings.over(extent);
  const std::vector<std::string> problems = launch_problems(launch, limits);
  if (problems.empty()) return true;
  const Launch nearest = nearest_valid(launch, limits);
  const std::string message =
      fmt::format("Refused: {}.\nThe error is {}.\nThe nearest valid launch is grid {}, block {}.",
                  fmt::join(problems, ". And "), launch_error, dims_text(nearest.grid),
                  dims_text(nearest.block));
  if (ui::advice(name + ".advice", message, ui::danger, "Use that launch")) {
    settings.block = nearest.block;
    if (settings.grid) settings.grid = nearest.grid;
  }
  return false;
}

void draw_written(std::string_view name, Count written, Count all) {
  ui::readout(name, "Written",
              fmt::format("{} of {} ({:.4g}%)", counted(written), counted(all),
                          100 * static_cast<double>(written) / static_cast<double>(all)),
              written == all ? ui::good : ui::danger);
}

void draw_slice_launch_panel(const PanelContext& context) {
  Scene& scene = context.scene;
  const std::optional<SliceJob>& job = context.readings.job;
  if (!job) return ui::paragraph("No slice view is shown.");
  if (!edit_launch("slice", scene.slice_launch, {job->width, job->height, 1}, context.shown.limits))
    ui::paragraph("The views use that one meanwhile.");
  if (!job->covers_image() &&
      ui::advice("slice.uncovered",
                 fmt::format("The threads reach {}×{} of {}×{} pixels. The rest are hatched.",
                             job->covered_width(), job->covered_height(), job->width, job->height),
                 ui::warning, "Use an automatic grid")) {
    scene.slice_launch.grid.reset();
  }
  if (job->launch.span()[2] > 1 &&
      ui::advice("slice.repeats",
                 fmt::format("The kernel ignores z, so each pixel is written {} times.",
                             job->launch.span()[2]),
                 ui::warning, "Set z to 1")) {
    scene.slice_launch.block[2] = 1;
    if (scene.slice_launch.grid) (*scene.slice_launch.grid)[2] = 1;
  }
  ui::label("");
  ui::checkbox({"slice.outlines", "Outline each block, and more faintly each warp"},
               "Outline blocks and warps", scene.slice_outlines);
  ui::readout("slice.threads", "Threads", with_commas(thread_count_text(job->launch)));
  draw_written("slice.written", product({job->covered_width(), job->covered_height(), 1}),
               product({job->width, job->height, 1}));
  if (const Launch run = job->launch_to_run(); run != job->launch) {
    ui::paragraph(
        fmt::format("Only the {} blocks that reach the image really run.", dims_text(run.grid)));
  }
  if (const auto& pointer = context.readings.pointer; pointer && scene.slice_outlines) {
    const int x = pointer->column;
    const int y = pointer->row;
    const Int3& block = job->launch.block;
    ui::readout("slice.writer", "Pointer",
                fmt::format("block ({}, {}), thread ({}, {})", x / block[0], y / block[1],
                            x % block[0], y % block[1]));
  }
}

}  // namespace voxscope
