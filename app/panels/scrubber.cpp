#include "app/panels/panels.hpp"
#include "app/scene/navigation.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

using ui::px;

bool has_second_row(const Context& context) {
  const Layout& layout = context.workspace.volume().layout;
  return layout.frames > 1 || layout.components > 1;
}

void draw_play_button(Context& context) {
  if (ui::button({"scrub.play", "Play through the frames, or else the slices (Space)"}, "", px(30),
                 context.playing))
    context.playing = !context.playing;
  const ImVec2 centre = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) / 2;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (context.playing) {
    for (const float left : {-px(4), px(1)})
      list.AddRectFilled(centre + ImVec2(left, -px(5)), centre + ImVec2(left + px(3), px(5)),
                         IM_COL32_BLACK);
  } else {
    list.AddTriangleFilled(centre + ImVec2(-px(4), -px(5)), centre + ImVec2(px(5), 0),
                           centre + ImVec2(-px(4), px(5)), ui::bright);
  }
}

void draw_slice_slider(Context& context, const Space& space) {
  Scene& scene = context.scene;
  const std::size_t axis = scene.view.axis;
  const Stack& stack = space.stack(axis);
  const Range range = space.index_range(axis);
  double index = space.shown_index(axis);
  const std::string format =
      fmt::format("%.{}f / {:.0f}", scene.view.between_slices ? 3 : 0, stack.last);
  if (ui::slider({"scrub.slice", "The slice: wheel, PgUp and PgDn. Ctrl+click to type."}, index,
                 range.low, range.high, format.c_str())) {
    go_to_slice(scene, space, axis, index);
  }
  if (!scene.view.show_outside) return;
  // Marks the part of the slider that is inside the volume.
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  const auto x_of = [&](double at) {
    return std::lerp(low.x + px(8), high.x - px(8), static_cast<float>(range.fraction_of(at)));
  };
  ImGui::GetWindowDrawList()->AddRectFilled({x_of(stack.first - 0.5), high.y - px(2)},
                                            {x_of(stack.last + 0.5), high.y}, ui::muted);
}

void draw_frames(Context& context) {
  const Layout& layout = context.workspace.volume().layout;
  const auto slider = [&](const char* title, const ui::About& about, std::int64_t& value,
                          std::int64_t count, float share) {
    ImGui::AlignTextToFramePadding();
    ui::text(title, ui::muted);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x * share);
    ui::slider(about, value, 0, count - 1);
  };
  if (layout.frames > 1)
    slider("Frame", {"scrub.frame", "Along the fourth axis ([ and ])"}, context.scene.frame,
           layout.frames, layout.components > 1 ? 0.55F : 1);
  if (layout.frames > 1 && layout.components > 1) ImGui::SameLine();
  if (layout.components > 1)
    slider("Component", {"scrub.component", "The colour or channel; red is 0"},
           context.scene.component, layout.components, 1);
}

}  // namespace

float scrubber_height(const Context& context) {
  return ImGui::GetFrameHeightWithSpacing() * (has_second_row(context) ? 2.0F : 1.0F) + px(8);
}

void draw_scrubber(Context& context) {
  ViewSettings& view = context.scene.view;
  const Space space = context.workspace.space();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string title =
        space.is_anatomical() ? space.view_name(axis).substr(0, 3) : std::string(1, "XYZ"[axis]);
    const ui::About about{fmt::format("scrub.{}", axis_letters[axis]),
                          fmt::format("{} slices ({})", space.view_name(axis), "XYZ"[axis])};
    if (ui::button(about, title, px(space.is_anatomical() ? 40 : 30), view.axis == axis))
      view.axis = axis;
    ui::next_in_row();
  }
  ImGui::SameLine();
  draw_play_button(context);
  ImGui::SameLine();
  const bool is_roomy = ImGui::GetContentRegionAvail().x > px(330);
  if (is_roomy) ImGui::SetNextItemWidth(-px(188));
  if (!is_roomy) ImGui::SetNextItemWidth(-FLT_MIN);
  draw_slice_slider(context, space);
  if (is_roomy) {
    ImGui::SameLine();
    ImGui::SetNextItemWidth(px(122));
    auto chosen = static_cast<std::size_t>(view.arrangement);
    ui::drop_down({"scrub.arrangement", "The views (1 to 7). A double click maximizes one."},
                  name_list("One slice", "Three slices", "Three and 3D", "Slice and 3D", "3D",
                            "Montage", "Gallery"),
                  chosen);
    view.arrangement = static_cast<Arrangement>(chosen);
    ImGui::SameLine();
    if (ui::button({"scrub.ruler", "Drag in a view to measure a distance (M)"}, "Ruler", -1,
                   context.measuring))
      context.measuring = !context.measuring;
  }
  if (has_second_row(context)) draw_frames(context);
}

}  // namespace voxscope
