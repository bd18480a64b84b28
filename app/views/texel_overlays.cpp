#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>

#include "app/ui/widgets.hpp"
#include "app/views/overlays.hpp"

namespace voxscope {
namespace {

/// The two storage axes that lie most in the view's plane, as vectors of one texel.
std::array<dvec3, 2> texel_sides(const PlacedCell& placed) {
  const auto [a, b] = slice_axes(placed.space.stack(placed.cell.axis).nearest_axis);
  return {to_vec(along(a, 1)), to_vec(along(b, 1))};
}

void outline_texel(const PlacedCell& placed, const Int3& texel, ImU32 colour, float thickness) {
  const auto [a, b] = texel_sides(placed);
  const dvec3 centre = to_vec(texel) + 0.5;
  const auto corner = [&](double along_a, double along_b) {
    return placed.on_screen(centre + a * along_a + b * along_b);
  };
  ImGui::GetWindowDrawList()->AddQuad(corner(-0.5, -0.5), corner(0.5, -0.5), corner(0.5, 0.5),
                                      corner(-0.5, 0.5), colour, thickness);
}

}  // namespace

float texel_size_on_screen(const PlacedCell& placed) {
  const auto [a, b] = texel_sides(placed);
  const double size =
      std::min(length(placed.space.to_world() * a), length(placed.space.to_world() * b)) /
      placed.viewport.pixel_size;
  return static_cast<float>(size) / ImGui::GetIO().DisplayFramebufferScale.x;
}

void draw_texel_values(const PlacedCell& placed, const VoxelView& view, const Sampling& sampling,
                       const VoxelView* coverage) {
  const float size = texel_size_on_screen(placed);
  if (size < ui::px(22)) return;
  const Viewport& viewport = placed.viewport;
  const Stack& stack = placed.space.stack(placed.cell.axis);
  const dvec2 pixels = placed.cell.area.pixels();
  dvec3 low(farthest);
  dvec3 high(-farthest);
  for (const dvec2& corner : {dvec2(0, 0), dvec2(pixels.x, 0), dvec2(0, pixels.y), pixels}) {
    low = min(low, viewport.position_at(corner));
    high = max(high, viewport.position_at(corner));
  }
  const auto [across, down] = slice_axes(stack.nearest_axis);
  const Int3 first = voxel_of(low);
  const Int3 last = voxel_of(high);
  const auto depth = static_cast<int>(stack.nearest_axis);
  Descriptor point = sampling.descriptor;
  point.filter = Filter::point;
  const ui::Font font(ui::Face::text, 13);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  Int3 texel{};
  for (texel[down] = first[down]; texel[down] <= last[down]; ++texel[down]) {
    for (texel[across] = first[across]; texel[across] <= last[across]; ++texel[across]) {
      // Where this column of texels meets the slice.
      dvec3 centre = to_vec(texel) + 0.5;
      centre[depth] += (placed.index - stack.index_of(centre)) / stack.gradient[depth];
      const Int3 voxel = voxel_of(centre);
      const bool inside = contains(view.dims(), voxel);
      if (!inside && (!placed.view.show_outside || coverage != nullptr)) continue;
      if (coverage != nullptr && static_cast<Written>(coverage->stored(voxel)) == Written::never)
        continue;
      const ImVec2 at = placed.on_screen(centre);
      list.AddCircleFilled(at, ui::px(2), IM_COL32(0, 0, 0, 140), 8);
      list.AddCircleFilled(at, ui::px(1), ui::bright, 8);
      if (size < ui::px(42)) continue;
      const texture_unit::Trace trace = trace_fetch(view, point, centre_of(voxel) * sampling.texel);
      const double border = real_value(
          view, point, result_value(result_type(texel_type(view), point.read_mode), trace.result));
      const double value = trace.is_border(0) ? border : view.real(trace.index(0));
      const int digits = size > ui::px(80) ? 7 : 3;
      const bool is_whole = value == std::round(value) && std::abs(value) < 1e5;
      const std::string text = fmt::format("{:.{}g}", value, is_whole ? 7 : digits);
      const ImVec2 text_size = ImGui::CalcTextSize(text.c_str());
      const ImVec2 corner = at + ImVec2(-text_size.x / 2, ui::px(5));
      const ImVec2 margin(ui::px(3), ui::px(1));
      list.AddRectFilled(corner - margin, corner + text_size + margin, IM_COL32(0, 0, 0, 130),
                         ui::px(3));
      list.AddText(corner, inside ? ui::bright : ui::faded(ui::bright, 0.7F), text.c_str());
    }
  }
}

void draw_probe(const PlacedCell& placed, const ProbeReading& probe) {
  const texture_unit::Trace& trace = probe.explanation.trace;
  const bool is_large = texel_size_on_screen(placed) >= ui::px(6);
  for (unsigned k = 0; k < 8; ++k) {
    if (!trace.uses(k)) continue;
    const auto& [x, y, z] = trace.axes;
    const Int3 asked{x.requested[k & 1U], y.requested[(k >> 1) & 1U], z.requested[k >> 2]};
    const bool moved = asked != trace.index(k);
    if (moved && is_large) outline_texel(placed, asked, ui::faded(ui::bright, 0.6F), ui::px(1));
    // Small texels are outlined only when the address mode took them somewhere else.
    if (trace.is_border(k) || (!is_large && !(moved && placed.view.show_outside))) continue;
    outline_texel(placed, trace.index(k), IM_COL32(0, 0, 0, 160), ui::px(4));
    outline_texel(placed, trace.index(k), ui::accent, ui::px(2));
  }
  if (!is_large) return;
  const ImVec2 at =
      placed.on_screen({trace.axes[0].position, trace.axes[1].position, trace.axes[2].position});
  ImGui::GetWindowDrawList()->AddCircleFilled(at, ui::px(3.5F), IM_COL32(0, 0, 0, 200));
  ImGui::GetWindowDrawList()->AddCircleFilled(at, ui::px(2), IM_COL32_WHITE);
}

}  // namespace voxscope
