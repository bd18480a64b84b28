// The Measure panel: its tools, its tabs, and going to a place.
#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "engine/measuring/landmarks.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

void draw_tools(const PanelContext& context) {
  const float width = ui::share_of_row(4);
  for (const auto& [tool, name, title, tooltip] :
       {std::tuple(Tool::ruler, "ruler", "Ruler", "Drag a line in a slice (M)"),
        {Tool::box, "box", "Box", "Drag from corner to corner in a slice"},
        {Tool::sphere, "sphere", "Sphere", "Drag from its centre outward in a slice"}}) {
    if (ui::button({fmt::format("measure.{}", name), tooltip}, title, width,
                   context.state.tool == tool)) {
      context.state.toggle_tool(tool);
      if (context.state.measure == Measure::time && tool != Tool::ruler) {
        context.state.followed = Followed::regions;
      } else {
        context.state.measure = tool == Tool::ruler ? Measure::profile : Measure::region;
      }
    }
    ui::next_in_row();
  }
  if (ui::button({"measure.clear", "Remove all rulers, boxes and spheres"}, "Clear", -1))
    context.scene.markups.clear();
}

dvec3 middle_of(const Markup& markup) {
  if (markup.ruler) return (to_vec((*markup.ruler)[0]) + to_vec((*markup.ruler)[1])) / 2.0;
  if (markup.box) return floor((to_vec(markup.box->first) + to_vec(markup.box->last)) / 2.0) + 0.5;
  return to_vec(markup.sphere.value().centre);
}

/// Returns whether it is to be removed.
bool draw_markup_row(const PanelContext& context, std::size_t index) {
  Markup& markup = context.scene.markups[index];
  std::size_t& chosen = context.state.chosen_markup;
  const Grid& grid = context.shown.reference(context.scene).grid;
  const std::string name = fmt::format("markup.{}", index);
  const float side = ImGui::GetFrameHeight();
  ImGui::SetNextItemWidth(ui::share_of_row(2));
  ui::text_field({name + ".name", "Its name, in the views and in the table"}, "Name", markup.name);
  if (ImGui::IsItemActivated()) chosen = index;
  ui::next_in_row();
  const std::string size =
      markup.ruler
          ? fmt::format("{:.4g} {}",
                        grid.distance(to_vec((*markup.ruler)[0]), to_vec((*markup.ruler)[1])),
                        grid.unit_name())
      : markup.box
          ? dims_text(markup.box->dims())
          : fmt::format("radius {:.4g} {}", markup.sphere.value().radius, grid.unit_name());
  if (ui::button({name, "Choose it, and go there"}, size,
                 ImGui::GetContentRegionAvail().x - side - ui::px(3), chosen == index)) {
    chosen = index;
    show_position(context.scene, context.space(), middle_of(markup));
  }
  ui::next_in_row();
  return ui::button({name + ".remove", "Remove it"}, "×", side);
}

void edit_markups(const PanelContext& context) {
  std::vector<Markup>& markups = context.scene.markups;
  if (markups.empty()) return;
  std::size_t& chosen = context.state.chosen_markup;
  chosen = std::min(chosen, markups.size() - 1);
  std::optional<std::size_t> removed;
  const float rows = std::min(static_cast<float>(markups.size()), 5.5F);
  if (ImGui::BeginChild("markups", {0, rows * ImGui::GetFrameHeightWithSpacing() -
                                           ImGui::GetStyle().ItemSpacing.y})) {
    for (std::size_t i = 0; i < markups.size(); ++i) {
      if (draw_markup_row(context, i)) removed = i;
    }
  }
  ImGui::EndChild();
  if (removed) {
    markups.erase(markups.begin() + static_cast<std::ptrdiff_t>(*removed));
    chosen -= chosen > *removed ? 1U : 0U;
    return;
  }
  const Grid& grid = context.shown.reference(context.scene).grid;
  if (std::optional<Box>& box = markups[chosen].box) edit_box("measure", *box);
  if (std::optional<Sphere>& sphere = markups[chosen].sphere) {
    ui::label("Radius");
    ImGui::SetNextItemWidth(ui::share_of_row(3));
    double radius = sphere->radius;
    if (ui::number({"measure.radius", "Of the sphere"}, radius))
      sphere->radius = std::clamp(radius, 0.0, 1e100);
    ImGui::SameLine();
    ui::text(grid.unit_name(), ui::muted);
    ImGui::SameLine();
    if (ui::button({"measure.centre", "Centre the sphere on the crosshair"}, "To the crosshair",
                   -1))
      sphere->centre = to_array(context.space().crosshair());
  }
}

void draw_go_to(const PanelContext& context) {
  UiState& state = context.state;
  const float width = ui::share_of_row(4);
  for (const auto& [landmark, name, title, tooltip] :
       {std::tuple(Landmark::maximum, "maximum", "Maximum", "Of the chosen layer, in this frame"),
        {Landmark::minimum, "minimum", "Minimum", "Of the chosen layer, in this frame"},
        {Landmark::first_nan, "first_nan", "First NaN",
         "Of any component, in the earliest frame that has one. Without any NaN, an infinity."},
        {Landmark::next_nan, "next_nan", "Next NaN",
         "Through all components and frames (J). Shift+J goes to the next infinity."}}) {
    if (landmark != Landmark::maximum) ui::next_in_row();
    if (ui::button({fmt::format("go.{}", name), tooltip}, title,
                   landmark == Landmark::next_nan ? -1 : width))
      context.ask(command::GoTo{landmark});
  }
  const Grid& grid = context.shown.reference(context.scene).grid;
  const bool has_world = grid.kind != Grid::Kind::unknown;
  const bool is_in_world = has_world && state.types_world_position;
  ImGui::SetNextItemWidth(has_world ? 2 * width + ui::px(3) : -FLT_MIN);
  if (std::exchange(state.wants_position_field, false)) ImGui::SetKeyboardFocusHere();
  if (ui::text_field({"go.position", "Type three numbers, and press Enter (Ctrl+G)"},
                     is_in_world && grid.kind == Grid::Kind::anatomical ? "R, A, S" : "x, y, z",
                     state.typed_position,
                     ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll)) {
    state.log.attempt([&] {
      show_position(context.scene, context.space(),
                    typed_position(state.typed_position, is_in_world, context.chosen(), grid));
    });
  }
  if (!has_world) return;
  ui::next_in_row();
  const std::string unit = grid.unit_name();
  std::size_t chosen = is_in_world ? 1 : 0;
  ui::segments({"go.in", "A voxel of the chosen layer, or a place in the world"},
               name_list("voxels", "world"), std::array<std::string_view, 2>{"Voxels", unit},
               chosen);
  state.types_world_position = chosen == 1;
}

}  // namespace

void edit_box(const std::string& name, Box& box) {
  const auto corner = [&](const char* title, Int3& own, Int3& other, bool is_first) {
    ui::label(title);
    if (!ui::triple({name + (is_first ? ".first" : ".last"),
                     "A corner of the box, as a voxel of the layer that sets the views"},
                    own, -max_axis_length, max_axis_length))
      return;
    for (std::size_t i = 0; i < 3; ++i)
      other[i] = is_first ? std::max(own[i], other[i]) : std::min(own[i], other[i]);
  };
  corner("From", box.first, box.last, true);
  corner("to", box.last, box.first, false);
}

void draw_measure_panel(const PanelContext& context) {
  UiState& state = context.state;
  ui::heading("Go to");
  draw_go_to(context);
  ui::heading("Measure");
  draw_tools(context);
  ui::segments({"measure.kind",
                "In the boxes and spheres; for each label; of one segmentation against another; "
                "along a ruler; or through time"},
               state.measure, name_list("Region", "Labels", "Scores", "Profile", "Time"));
  if (state.measure == Measure::time)
    ui::segments(
        {"measure.followed",
         "The voxel at the crosshair, the mean in each box and sphere, or the mean in each label"},
        state.followed, name_list("Crosshair", "Regions", "Labels"));
  if (state.measure == Measure::region || state.measure == Measure::profile ||
      (state.measure == Measure::time && state.followed == Followed::regions))
    edit_markups(context);

  const Measurer::Outcome& outcome = context.session.measured();
  if (outcome.problem) {
    ui::advice("measure.problem", outcome.problem->full_text(), ui::muted);
    return;
  }
  const bool has_figures = outcome.measurement && outcome.measurement->kind == state.measure;
  const float footer = ImGui::GetFrameHeightWithSpacing();
  // Figures of a moment ago must not pass for those of the present.
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, outcome.is_current ? 1 : 0.55F);
  if (ImGui::BeginChild("figures",
                        {0, std::max(ImGui::GetContentRegionAvail().y - footer, footer)}) &&
      has_figures)
    draw_measurement(context, *outcome.measurement);
  ImGui::EndChild();
  ImGui::PopStyleVar();
  if (ui::button({"measure.export", "These figures, with all their digits"}, "Export as CSV…"))
    state.wanted_dialog = Dialog::export_table;
  if (has_figures && outcome.is_current) return;
  ImGui::SameLine();
  ui::text("Measuring…", ui::muted);
}

}  // namespace voxscope
