#include <fmt/ranges.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/ui/widgets.hpp"
#include "app/views/overlays.hpp"

namespace voxscope {
namespace {

/// A slice as one layer sees it.
struct LayerOnScreen {
  LayerOnScreen(const PlacedCell& cell, const ShownLayer& layer)
      : placed(cell),
        to_reference(layer.from_reference.inverse()),
        depth_axis(placed.space.depth_axis(placed.cell.axis, layer.from_reference)),
        texel_size(static_cast<float>(placed.texel_size(layer.from_reference)) /
                   ImGui::GetIO().DisplayFramebufferScale.x) {}

  [[nodiscard]] ImVec2 at(const dvec3& position) const {
    return placed.on_screen(to_reference(position));
  }

  void outline(const dvec3& low, const dvec3& size, ImU32 colour, float thickness) const {
    const auto corner = [&](float across, float down) {
      const auto [a, b] = slice_axes(depth_axis);
      return at(low + size * (0.5 + to_vec(along(a, across) + along(b, down))));
    };
    ImGui::GetWindowDrawList()->AddQuad(corner(-0.5F, -0.5F), corner(0.5F, -0.5F),
                                        corner(0.5F, 0.5F), corner(-0.5F, 0.5F), colour, thickness);
  }

  const PlacedCell& placed;
  Mapping to_reference;
  std::size_t depth_axis;
  float texel_size;  ///< Its shorter side, in the window's units.
};

constexpr float least_outlined_size = 6;

void outline_texels(const LayerOnScreen& screen, const ProbeReading& probe,
                    const Explanation::Level& level) {
  const texture_unit::Trace& trace = level.steps;
  const dvec3 size = probe.texel_size(level);
  const bool is_large = screen.texel_size * size.x >= ui::px(least_outlined_size);
  for (unsigned k = 0; k < 8; ++k) {
    if (!trace.uses(k)) continue;
    Int3 asked = trace.index(k);
    for (unsigned axis = 0; axis < coordinate_count(probe.explanation.kind()); ++axis)
      asked[axis] = trace.axes[axis].requested[(k >> axis) & 1U];
    const bool moved = asked != trace.index(k);
    if (moved && is_large)
      screen.outline(probe.place_of(asked, level), size, ui::faded(ui::bright, 0.6F), ui::px(1));
    // Small texels are outlined only when the address mode took them somewhere else.
    if (trace.is_border(k) || (!is_large && !(moved && screen.placed.view.show_outside))) continue;
    const dvec3 low = probe.place_of(trace.index(k), level);
    screen.outline(low, size, IM_COL32(0, 0, 0, 160), ui::px(4));
    screen.outline(low, size, ui::accent, ui::px(2));
  }
}

}  // namespace

void draw_texel_values(const PlacedCell& placed, const ShownLayer& layer, const Sampling& sampling,
                       const VoxelView* coverage) {
  const LayerOnScreen screen(placed, layer);
  const float size = screen.texel_size;
  if (size < ui::px(22)) return;
  const VoxelView& view = layer.view;
  const Stack& stack = placed.space.stack(placed.cell.axis);
  const dvec3 gradient = stack.gradient * screen.to_reference.linear;
  const dvec2 pixels = placed.cell.area.pixels();
  dvec3 low(farthest);
  dvec3 high(-farthest);
  for (const dvec2& corner : {dvec2(0, 0), dvec2(pixels.x, 0), dvec2(0, pixels.y), pixels}) {
    low = min(low, layer.from_reference(placed.viewport.position_at(corner)));
    high = max(high, layer.from_reference(placed.viewport.position_at(corner)));
  }
  const auto [across, down] = slice_axes(screen.depth_axis);
  const Int3 first = voxel_of(low);
  const Int3 last = voxel_of(high);
  const std::size_t depth = screen.depth_axis;
  Descriptor point = sampling.descriptor;
  point.filter = Filter::point;
  TextureData texture = layer.texture;
  if (texture.kind == TextureKind::gather) texture.kind = TextureKind::array_2d;
  const auto fetch = [&](const Int3& voxel) {
    return trace_fetch(texture, point, sampling.call(centre_of(voxel) * sampling.texel),
                       texture.channel);
  };
  const auto text_at = [&](const Int3& voxel) -> std::string {
    try {
      const auto fetched = fetch(voxel);
      const texture_unit::Trace& trace = fetched.levels[0].steps;
      if (layer.is_labels && !trace.is_border(0))
        return fmt::format("{}", fmt::join(layer.labels_at(texture.voxel_of(trace.index(0))), ","));
      const double value =
          !trace.is_border(0)
              ? view.real(texture.voxel_of(trace.index(0)))
              : real_value(view, point,
                           result_value(result_type(texel_type(view), point.read_mode),
                                        fetched.results[0]));
      const bool is_whole = value == std::round(value) && std::abs(value) < 1e5;
      return fmt::format("{:.{}g}", value, is_whole || size > ui::px(80) ? 7 : 3);
    } catch (const ValueMissing&) {
      return "";
    }
  };
  // The picture is then not of these texels.
  if (is_mipmapped(texture.kind) && fetch({}).lod != 0) return;
  const ui::Font font(ui::Face::text, 13);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  Int3 texel{};
  for (texel[down] = first[down]; texel[down] <= last[down]; ++texel[down]) {
    for (texel[across] = first[across]; texel[across] <= last[across]; ++texel[across]) {
      // Where this column of texels meets the slice.
      dvec3 centre = to_vec(texel) + 0.5;
      centre[depth] +=
          (placed.index - stack.index_of(screen.to_reference(centre))) / gradient[depth];
      const Int3 voxel = voxel_of(centre);
      const bool inside = contains(view.dims(), voxel);
      if (!inside && (!placed.view.show_outside || coverage != nullptr || layer.is_in_chunks()))
        continue;
      if (coverage != nullptr && static_cast<Written>(coverage->stored(voxel)) == Written::never)
        continue;
      const ImVec2 at = screen.at(centre);
      list.AddCircleFilled(at, ui::px(2), IM_COL32(0, 0, 0, 140), 8);
      list.AddCircleFilled(at, ui::px(1), ui::bright, 8);
      if (size < ui::px(42)) continue;
      const std::string text = text_at(voxel);
      const ImVec2 text_size = ImGui::CalcTextSize(text.c_str());
      if (text.empty() || (layer.is_labels && text_size.x > size)) continue;
      const ImVec2 corner = at + ImVec2(-text_size.x / 2, ui::px(5));
      const ImVec2 margin(ui::px(3), ui::px(1));
      list.AddRectFilled(corner - margin, corner + text_size + margin, IM_COL32(0, 0, 0, 130),
                         ui::px(3));
      list.AddText(corner, inside ? ui::bright : ui::faded(ui::bright, 0.7F), text.c_str());
    }
  }
}

void draw_probe(const PlacedCell& placed, const ShownLayer& layer, const ProbeReading& probe) {
  const LayerOnScreen screen(placed, layer);
  const Explanation& about = probe.explanation;
  for (const Explanation::Level& level : about.levels) outline_texels(screen, probe, level);
  const Explanation::Level& level = about.levels[0];
  if (screen.texel_size < ui::px(least_outlined_size)) return;
  dvec3 position = probe.place_of(level.steps.index(0), level) + 0.5;
  for (unsigned axis = 0; axis < coordinate_count(about.kind()); ++axis)
    position[axis] = level.steps.axes[axis].position * probe.texel_size(level)[axis];
  const ImVec2 at = screen.at(position);
  ImGui::GetWindowDrawList()->AddCircleFilled(at, ui::px(3.5F), IM_COL32(0, 0, 0, 200));
  ImGui::GetWindowDrawList()->AddCircleFilled(at, ui::px(2), IM_COL32_WHITE);
}

}  // namespace voxscope
