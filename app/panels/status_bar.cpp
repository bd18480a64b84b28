#include <fmt/ranges.h>

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "app/views/vector_marks.hpp"

namespace voxscope {
namespace {

/// With the name of a label. A value that is scaled also has its stored one if `in_full`.
std::string value_text(const ShownLayer& layer, const Int3& voxel, bool in_full) try {
  const VoxelView& view = layer.view;
  if (layer.data->unwritten && view == layer.data->view(0) && layer.data->unwritten->holds(voxel))
    return layer.volume().write_counts ? "not written" : "never written";
  if (layer.is_labels) {
    std::vector<std::string> titles;
    for (const Label label : layer.labels_at(voxel))
      titles.push_back(layer.data->labels->segments.title_of(label));
    return fmt::format("{}", fmt::join(titles, ", "));
  }
  const bool is_vector =
      layer.volume().derived_from > 0 || layer.volume().meaning == Meaning::parts;
  const std::string parts =
      is_vector && view.storage == layer.data->view(0).storage ? components_text(layer, voxel) : "";
  const std::string value =
      view.scale == ValueScale{}
          ? view.stored_text(voxel)
          : fmt::format("{:.7g}{}", view.real(voxel),
                        in_full ? ", stored as " + view.stored_text(voxel) : "");
  return parts.empty() ? value : fmt::format("{} of {}", value, parts);
} catch (const ValueMissing& missing) {
  return missing.is_pending ? "pending" : "unreadable";
}

std::string voxel_text(const PanelContext& context) {
  if (!context.readings.has_views()) return "";
  const ShownLayer& layer = context.shown.launch ? context.shown.launch->buffer : context.chosen();
  const Int3 voxel = voxel_of(context.pointed_position(layer));
  std::string text = fmt::format(
      "voxel ({}) {}", fmt::join(layer.data ? layer.data->file_voxel(voxel) : voxel, ", "),
      contains(layer.view.dims(), voxel) ? "= " + value_text(layer, voxel, true) : "is outside");
  const ShownLayer& reference = context.shown.reference(context.scene);
  if (const Grid& grid = reference.grid; grid.kind != Grid::Kind::unknown) {
    text += fmt::format("     {}({:.5g}) {}", grid.kind == Grid::Kind::anatomical ? "RAS " : "",
                        fmt::join(to_array(grid.world(context.pointed_position(reference))), ", "),
                        unit_symbol(grid.unit));
  }
  return text;
}

std::string timing_text(const PanelContext& context) {
  std::vector<std::string> parts;
  const Readings& readings = context.readings;
  if (const Timeline& own = context.chosen().timeline;
      own.is_live() && own.series->steps.back().number > 0)
    parts.push_back(fmt::format("update {:.0f}", own.series->steps.back().number));
  if (const std::optional<double>& fraction = context.chosen().filled_fraction)
    parts.push_back(fmt::format("read {:.0f}%", std::floor(100 * *fraction)));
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

/// The chosen layer's, from this x leftward. Returns where it begins.
float draw_not_finite(const PanelContext& context, float right) {
  const std::string text = not_finite_text(context.chosen().summary.value_or(Summary{}));
  if (text.empty()) return right;
  const ImVec2 cursor = ImGui::GetCursorPos();
  const float left = right - ImGui::CalcTextSize(text.c_str()).x;
  ImGui::SetCursorPosX(left);
  ImGui::PushStyleColor(ImGuiCol_TextLink, ui::warning);
  if (ImGui::TextLink((text + "###not finite").c_str()))
    context.ask(command::GoTo{context.chosen().summary->nan_count > 0 ? Landmark::next_nan
                                                                      : Landmark::next_infinity});
  ImGui::PopStyleColor();
  ui::describe(
      {"status.not_finite", "In the chosen layer's present frame. Click to go to the next (J)."},
      text);
  ImGui::SetCursorPos(cursor);
  return left - ui::px(20);
}

/// Each has a column of its own, so that nothing moves with the pointer.
void draw_layer_values(const PanelContext& context) {
  const std::size_t count = context.shown.layers.size();
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const float width =
      std::min(ImGui::GetContentRegionAvail().x / static_cast<float>(count), ui::px(420));
  const float height = ImGui::GetTextLineHeight();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (std::size_t i = 0; i < count && context.readings.has_views(); ++i) {
    const ShownLayer& layer = context.shown.layers[i];
    const Int3 voxel = voxel_of(context.pointed_position(layer));
    const std::string value =
        contains(layer.view.dims(), voxel) ? value_text(layer, voxel, false) : "outside";
    const ImVec2 low = start + ImVec2(std::floor(width * static_cast<float>(i)), 0);
    const ImVec2 high = low + ImVec2(width - ui::px(12), height);
    draw_swatch(low + ImVec2(0, ui::px(3)), low + ImVec2(ui::px(16), height - ui::px(3)),
                context.scene.layers[i], layer);
    const ImVec2 name_at = low + ImVec2(ui::px(22), 0);
    const float name_width = std::min(ImGui::CalcTextSize(layer.name.c_str()).x,
                                      std::max(high.x - name_at.x - ui::px(80), 0.0F));
    const auto write = [&](ImVec2 at, float right, ImU32 colour, const std::string& text) {
      list.PushClipRect(at, {right, high.y}, true);
      list.AddText(at, colour, text.c_str());
      list.PopClipRect();
    };
    write(name_at, name_at.x + name_width, ui::muted, layer.name);
    write(name_at + ImVec2(name_width + ui::px(8), 0), high.x, ui::bright, value);
    ui::name_area(fmt::format("status.layer.{}", i), low, high, value);
  }
  ImGui::SetCursorScreenPos(start + ImVec2(0, height + ui::px(4)));
}

}  // namespace

float status_bar_height(const Scene& scene) {
  return (ImGui::GetTextLineHeight() + ui::px(4)) * (scene.layers.size() > 1 ? 2.0F : 1.0F) +
         ui::px(6);
}

void draw_status_bar(const PanelContext& context) {
  if (!context.has_volume()) return;
  if (context.scene.layers.size() > 1) draw_layer_values(context);
  const std::string& backend = context.readings.backend;
  const std::string voxel = voxel_text(context);
  const std::string timing = timing_text(context);
  const float right = draw_not_finite(context, ImGui::GetWindowWidth() - ui::px(12)) -
                      ImGui::CalcTextSize(timing.c_str()).x;
  const float latest = right - ImGui::CalcTextSize(voxel.c_str()).x - ui::px(24);
  const float middle = std::max(
      ui::px(120),
      std::min(std::max(ui::px(316), ImGui::CalcTextSize(backend.c_str()).x + ui::px(40)), latest));

  // A long reason gives way to the readout; the tooltip has all of it.
  const ImVec2 corner = ImGui::GetWindowPos();
  ImGui::PushClipRect(corner, corner + ImVec2(middle - ui::px(16), ImGui::GetWindowHeight()), true);
  ui::text(backend, context.readings.is_on_gpu ? ui::good : ui::muted);
  ui::describe(
      {"status.backend", fmt::format("{}\nBoth back ends give the same bits. The CPU has {}.",
                                     backend, context.shown.cpu_device)},
      backend);
  ImGui::PopClipRect();
  ImGui::SameLine(middle);
  ui::text(voxel);
  ui::name_item("status.voxel", voxel);
  const float after_voxel = middle + ImGui::CalcTextSize(voxel.c_str()).x + ui::px(24);
  if (draw_confirmation(context, after_voxel, right + ImGui::CalcTextSize(timing.c_str()).x) ||
      latest < middle)
    return;
  ImGui::SameLine(right);
  ui::text(timing, ui::muted);
  ui::name_item("status.timing", timing);
}

}  // namespace voxscope
