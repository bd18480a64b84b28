#include <fmt/ranges.h>

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

std::string backend_text(const Context& context) {
  const Resident& resident = context.workspace.first();
  if (!resident.is_on_gpu()) return "CPU · " + resident.why_on_cpu();
  const std::string& route = context.readings.route;
  return fmt::format("CUDA · {}{}{}", short_device_name(context.workspace.backends().best()),
                     route.empty() ? "" : " · ", route);
}

std::string voxel_text(const Context& context) {
  if (!context.probe) return "";
  const dvec3 position = context.pointed_position();
  const Int3 voxel = voxel_of(position);
  const Resident* buffer = context.workspace.launch_run().buffer();
  const VoxelView& view = buffer != nullptr ? buffer->view() : context.probe->view;
  std::string text = fmt::format("voxel ({})", fmt::join(voxel, ", "));
  if (!contains(view.dims(), voxel)) {
    text += " is outside";
  } else if (view.scale == ValueScale{}) {
    text += " = " + view.stored_text(voxel);
  } else {
    text += fmt::format(" = {:.7g}, stored as {}", view.real(voxel), view.stored_text(voxel));
  }
  const Volume& volume = context.workspace.volume();
  if (const auto world = file_position(volume, position)) {
    text += fmt::format("     {}({:.5g}) {}", volume.geometry.ras_affine ? "RAS " : "",
                        fmt::join(to_array(*world), ", "), volume.unit);
  }
  return text;
}

std::string timing_text(const Context& context) {
  std::vector<std::string> parts;
  const ViewReadings& readings = context.readings;
  if (readings.slice_milliseconds)
    parts.push_back(fmt::format("kernel {:.2f} ms", *readings.slice_milliseconds));
  if (readings.render_milliseconds)
    parts.push_back(fmt::format("3D {:.2f} ms", *readings.render_milliseconds));
  const ViewSettings& view = context.scene.view;
  parts.push_back(fmt::format(
      "zoom {:.0f}%",
      100 * (readings.job ? view.zoom[view.axis] : context.scene.rendering.camera.zoom)));
  return fmt::format("{}", fmt::join(parts, "     "));
}

}  // namespace

void draw_status_bar(Context& context) {
  if (!context.workspace.has_volume()) return;
  const std::string backend = backend_text(context);
  const std::string voxel = voxel_text(context);
  const std::string timing = timing_text(context);
  const float right = ImGui::GetWindowWidth() - ImGui::CalcTextSize(timing.c_str()).x - ui::px(12);
  const float latest = right - ImGui::CalcTextSize(voxel.c_str()).x - ui::px(24);
  const float middle = std::max(
      ui::px(120),
      std::min(std::max(ui::px(316), ImGui::CalcTextSize(backend.c_str()).x + ui::px(40)), latest));

  // A long reason gives way to the readout; the tooltip has all of it.
  const ImVec2 corner = ImGui::GetWindowPos();
  ImGui::PushClipRect(corner, corner + ImVec2(middle - ui::px(16), ImGui::GetWindowHeight()), true);
  ui::text(backend, context.workspace.first().is_on_gpu() ? ui::good : ui::muted);
  ui::describe(
      {"status.backend", fmt::format("{}\nBoth back ends give the same bits. The CPU has {}.",
                                     backend, context.workspace.backends().cpu().device())},
      backend);
  ImGui::PopClipRect();
  ImGui::SameLine(middle);
  ui::text(voxel);
  ui::name_item("status.voxel", voxel);
  if (latest < middle) return;
  ImGui::SameLine(right);
  ui::text(timing, ui::muted);
  ui::name_item("status.timing", timing);
}

}  // namespace voxscope
