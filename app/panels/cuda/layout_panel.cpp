#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "scene/code_listing.hpp"

namespace voxscope {
namespace {

using ui::px;

/// One row in memory with its neighbours: the voxels, any padding after them, and where the probe
/// is.
void draw_rows(std::int64_t used, std::int64_t pitch, std::int64_t at, std::int64_t size) {
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const float height = px(7);
  const auto x_of = [&](std::int64_t byte) {
    return width * static_cast<float>(byte) / static_cast<float>(std::max(used, pitch));
  };
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (int row = 0; row < 3; ++row) {
    const ImVec2 low = start + ImVec2(0, static_cast<float>(row) * (height + px(2)));
    list.AddRectFilled(low, low + ImVec2(width, height), ui::well);
    list.AddRectFilled(low, low + ImVec2(x_of(used), height),
                       ui::faded(ui::accent, row == 1 ? 0.5F : 0.2F));
    if (row == 1)
      list.AddRectFilled(low + ImVec2(x_of(at), 0),
                         low + ImVec2(std::max(x_of(at + size), x_of(at) + px(3)), height),
                         ui::warning);
  }
  ImGui::Dummy({width, 3 * height + px(4)});
  ui::describe(
      {"layout.rows",
       fmt::format("Three rows: {} bytes of voxels in every {}. The probe's voxel is amber.", used,
                   pitch)});
}

std::string hex_of(const Storage& storage, std::int64_t offset) try {
  std::byte byte{};
  storage.copy_bytes(offset, {&byte, 1});
  return fmt::format("{:02x}", static_cast<unsigned>(byte));
} catch (const ValueMissing&) {
  return "??";
}

void draw_hex(const VoxelView& view, std::int64_t offset) {
  constexpr std::int64_t columns = 8;
  const std::int64_t first = std::max<std::int64_t>(offset / columns - 1, 0) * columns;
  const std::int64_t size = size_of(view.layout.dtype);
  const ui::Font font(ui::Face::code);
  std::string own;
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(8), 0));
  for (std::int64_t at = first; at < std::min(first + 3 * columns, view.storage->size()); ++at) {
    if (at % columns == 0) ui::text(fmt::format("{:09x}", at), ui::muted);
    ImGui::SameLine();
    const std::string byte = hex_of(*view.storage, at);
    const bool is_own = at >= offset && at < offset + size;
    if (is_own) own += byte;
    ui::text(byte, is_own ? ui::warning : ui::bright);
  }
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  ui::name_item("layout.hex", own);
}

void draw_array(const Int3& dims, const Int3& voxel) {
  const ImVec2 origin = ImGui::GetCursorScreenPos() + ImVec2(px(6), px(34));
  const std::array<ImVec2, 3> sides{ImVec2(px(96), 0), ImVec2(0, px(52)), ImVec2(px(38), -px(26))};
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const auto point = [&](const dvec3& at) {
    return origin + sides[0] * static_cast<float>(at.x) + sides[1] * static_cast<float>(at.y) +
           sides[2] * static_cast<float>(at.z);
  };
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [a, b] = slice_axes(axis);
    for (unsigned k = 4; k-- > 0;) {
      const ImVec2 from =
          origin + sides[a] * static_cast<float>(k & 1U) + sides[b] * static_cast<float>(k >> 1);
      list.AddLine(from, from + sides[axis],
                   k == 0 ? ui::axis_colours[axis] : ui::faded(ui::muted, 0.4F),
                   px(k == 0 ? 2 : 1));
    }
    list.AddCircleFilled(origin + sides[axis], px(3), ui::axis_colours[axis]);
    const std::string title =
        fmt::format("{} {} along {}", std::array{"width", "height", "depth"}[axis], dims[axis],
                    axis_letters[axis]);
    ui::draw_label(list, origin + ImVec2(px(150), px(20) * static_cast<float>(axis) - px(14)),
                   {0, 0}, title, ui::axis_colours[axis]);
  }
  list.AddCircleFilled(point((to_vec(voxel) + 0.5) / to_vec(dims)), px(3.5F), ui::warning);
  ImGui::Dummy({px(10), px(90)});
}

void draw_formula(std::string_view name, const std::string& formula) {
  ui::paragraph(formula, ui::bright);
  ui::name_item(name, formula);
}

void draw_copy_parameters(const Int3& dims, std::int64_t texel_bytes) {
  const auto [width, height, depth] = dims;
  const std::int64_t row = width * texel_bytes;
  const auto line = [](std::string_view field, auto value, std::string_view unit) {
    ui::text(fmt::format("{:<16}{}", field, value));
    ImGui::SameLine();
    ui::text(unit, ui::muted);
  };
  const ui::Font font(ui::Face::code);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  ui::text("cudaMemcpy3DParms, to the array", ui::accent);
  line(" extent.width", width, "elements");
  line(" extent.height", height, "rows");
  line(" extent.depth", depth, "slices");
  line(" srcPtr.pitch", row, "bytes");
  line(" srcPtr.xsize", width, "elements");
  line(" srcPtr.ysize", height, "rows");
  ui::text("cudaExtent, for cudaMalloc3D", ui::accent);
  line(" width", row, "bytes, not elements");
  line(" height, depth", fmt::format("{}, {}", height, depth), "as above");
  ImGui::PopStyleVar();
}

/// Of level 0.
Int3 nearest_texel(const ProbeReading& probe) {
  const Explanation::Level& level = probe.explanation.levels[0];
  Int3 nearest{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const texture_unit::AxisTrace& trace = level.steps.axes[axis];
    const std::int64_t texel = trace.texel[trace.fraction < 128 ? 0 : 1];
    const std::int64_t inside =
        texel >= 0 ? texel
                   : std::clamp<std::int64_t>(trace.requested[0], 0, level.extent[axis] - 1);
    nearest[axis] = inside * probe.explanation.resource.extent[axis] / level.extent[axis];
  }
  return nearest;
}

}  // namespace

void draw_layout_panel(const PanelContext& context) {
  if (!context.readings.probe) return;
  const ProbeReading& probe = *context.readings.probe;
  const VoxelView& view = probe.view;
  const Layout& layout = view.layout;
  const Resource& resource = probe.explanation.resource;
  const Int3 texel = nearest_texel(probe);
  const Int3 voxel = probe.texture.voxel_of(texel);
  const auto [x, y, z] = voxel;
  const auto [fast, middle, slow] = axes_of(to_raw_layout(layout).axis_order);
  ui::heading(fmt::format("Voxel ({}, {}, {}) on the host", x, y, z).c_str());
  draw_rows(layout.dims[fast] * layout.stride[fast], layout.stride[middle],
            voxel[fast] * layout.stride[fast], size_of(layout.dtype));
  ui::text("offset + z × slice + y × row + x × size", ui::muted);
  draw_formula("layout.host", fmt::format("{} + {} × {} + {} × {} + {} × {} = {}", layout.offset, z,
                                          layout.stride[2], y, layout.stride[1], x,
                                          layout.stride[0], view.byte_offset(voxel)));
  draw_hex(view, view.byte_offset(voxel));

  const std::int64_t size = size_of(resource.type) * resource.channels;
  const std::string type = c_type_name(resource.type, resource.channels);
  if (resource.kind == TextureKind::linear) {
    ui::heading("In linear device memory");
    ui::text(fmt::format("index × sizeof({})", type), ui::muted);
    return draw_formula("layout.device",
                        fmt::format("{} × {} = {}", texel[0], size, texel[0] * size));
  }
  const Int3& extent = resource.extent;
  const std::int64_t row = extent[0] * size;
  const std::int64_t pitch =
      probe.texture.pitch.value_or(context.shown.gpu_pitch.value_or(usual_pitch(row)));
  ui::heading("In pitched device memory");
  draw_rows(row, pitch, texel[0] * size, size);
  ui::text(fmt::format("(z × height + y) × pitch + x × sizeof({})", type), ui::muted);
  draw_formula(
      "layout.device",
      fmt::format("({} × {} + {}) × {} + {} × {} = {}", texel[2], extent[1], texel[1], pitch,
                  texel[0], size, (texel[2] * extent[1] + texel[1]) * pitch + texel[0] * size));
  if (probe.texture.pitch) return;
  ui::paragraph(
      fmt::format("Rows of {} bytes get a pitch of {}, {}.", row, pitch,
                  context.shown.gpu_pitch ? "says cudaMalloc3D" : "if aligned to the usual 512"));
  if (resource.kind == TextureKind::pitch_2d) return;
  ui::heading("In the cudaArray");
  draw_array(extent, texel);
  draw_copy_parameters(extent, size);
}

}  // namespace voxscope
