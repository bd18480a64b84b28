#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "scene/navigation.hpp"
#include "scene/vectors.hpp"

namespace voxscope {
namespace {

using ui::px;

/// A live array has it from the start, so that the views do not move at its first update.
bool has_time(const Shown& shown) { return shown.frames() > 1 || shown.timeline.series; }

bool has_second_row(const PanelContext& context) {
  const Volume& volume = context.chosen().volume();
  return has_time(context.shown) || volume.layout.components > 1 || volume.derived_from > 0;
}

void draw_play_button(const PanelContext& context) {
  if (ui::button({"scrub.play", "Play through the frames, or else the slices (Space)"}, "", px(30),
                 context.state.playing))
    context.state.playing = !context.state.playing;
  const ImVec2 centre = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) / 2;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (context.state.playing) {
    for (const float left : {-px(4), px(1)})
      list.AddRectFilled(centre + ImVec2(left, -px(5)), centre + ImVec2(left + px(3), px(5)),
                         IM_COL32_BLACK);
  } else {
    list.AddTriangleFilled(centre + ImVec2(-px(4), -px(5)), centre + ImVec2(px(5), 0),
                           centre + ImVec2(-px(4), px(5)), ui::bright);
  }
}

void draw_slice_slider(const PanelContext& context, const Space& space) {
  Scene& scene = context.scene;
  const std::size_t axis = scene.view.axis;
  const Stack& stack = space.stack(axis);
  const auto number_of = [&](double index) { return space.slice_number(axis, index); };
  const Range range{number_of(space.index_range(axis).low),
                    number_of(space.index_range(axis).high)};
  double number = number_of(space.shown_index(axis));
  const std::string format =
      fmt::format("%.{}f / {:.0f}", scene.view.between_slices ? 3 : 0, number_of(stack.last));
  if (ui::slider({"scrub.slice", "The slice: wheel, PgUp and PgDn. Ctrl+click to type."}, number,
                 range.low, range.high, format.c_str())) {
    go_to_slice(scene, space, axis, space.slice_index(axis, number));
  }
  if (!scene.view.show_outside) return;
  // Marks the part of the slider that is inside the volume.
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  const auto x_of = [&](double at) {
    return std::lerp(low.x + px(8), high.x - px(8), static_cast<float>(range.fraction_of(at)));
  };
  ImGui::GetWindowDrawList()->AddRectFilled({x_of(number_of(stack.first) - 0.5), high.y - px(2)},
                                            {x_of(number_of(stack.last) + 0.5), high.y}, ui::muted);
}

/// What is shown of a complex number: a part, its magnitude or its phase.
void draw_complex_choice(const PanelContext& context, std::int64_t channel) {
  Scene& scene = context.scene;
  const bool is_part = scene.layer().source.derived == Derived::none;
  auto chosen = is_part ? static_cast<std::size_t>(scene.layer().component % 2)
                        : 1 + static_cast<std::size_t>(scene.layer().source.derived);
  if (!ui::drop_down({"scrub.derived", "What to show of each complex number. Phase is in radians."},
                     name_list("Real", "Imaginary", "Magnitude", "Phase"), chosen)) {
    return;
  }
  if (chosen >= 2) return show_derived(scene.layer(), static_cast<Derived>(chosen - 1), channel);
  show_derived(scene.layer(), Derived::none, 2 * channel + static_cast<std::int64_t>(chosen));
}

void draw_vector_choice(const PanelContext& context, std::int64_t length) {
  static constexpr auto titles = name_list("Each alone", "Magnitude", "Phase");
  auto chosen = static_cast<std::size_t>(context.scene.layer().source.derived);
  if (ui::drop_down({"scrub.derived", "One component, or the vector that all of them make"},
                    std::span(titles).first(length == 2 ? 3 : 2), chosen)) {
    show_derived(context.scene.layer(), static_cast<Derived>(chosen), 0);
  }
}

/// On the slider just drawn.
void mark_bad_steps(const Shown& shown) {
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  const auto frames = static_cast<float>(shown.frames());
  const float grab = std::max((high.x - low.x - px(4)) / frames, ImGui::GetStyle().GrabMinSize);
  for (const ShownLayer& layer : shown.layers) {
    const SeriesPtr& series = layer.timeline.series;
    if (!series || !series->first_bad || frames < 2) continue;
    const auto frame =
        static_cast<float>(shown.timeline.frame_of_step(series->first_bad->step.number));
    const float x =
        std::lerp(low.x + px(2) + grab / 2, high.x - px(2) - grab / 2, frame / (frames - 1));
    ImGui::GetWindowDrawList()->AddRectFilled({x - px(3), high.y - px(4)}, {x + px(3), high.y},
                                              ui::danger);
  }
}

void draw_time(const PanelContext& context, float width) {
  const Timeline& timeline = context.shown.timeline;
  std::int64_t& frame = context.scene.frame;
  const Instant instant = context.shown.instant(context.scene);
  std::string caption = instant.step || instant.time ? instant.text() : "";
  if (!caption.empty() && (!instant.step || timeline.frames_a_step() > 1))
    caption = fmt::format("frame {}, {}", timeline.own_frame(frame), caption);
  const bool grows = timeline.is_live() || (timeline.series && context.scene.watch);
  const float button_width = px(66);
  ImGui::SetNextItemWidth(std::max(width - (grows ? button_width + px(3) : 0), px(24)));
  ui::slider({"scrub.frame", timeline.is_live() ? "The updates that are kept ([ and ])"
                                                : "Through time ([ and ])"},
             frame, 0, timeline.frames() - 1, caption);
  ui::name_area("scrub.time", ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), caption);
  mark_bad_steps(context.shown);
  if (grows) {
    ui::next_in_row();
    const std::int64_t newest = timeline.frames() - timeline.frames_a_step();
    if (ui::button({"scrub.newest", "Go to the newest step, and follow those that come"}, "Newest",
                   button_width, frame >= newest)) {
      frame = newest + timeline.own_frame(frame);
      context.state.playing = false;
    }
  }
  ImGui::SameLine();
}

void draw_frames(const PanelContext& context) {
  Scene& scene = context.scene;
  const Volume& volume = context.chosen().volume();
  const Layout& layout = volume.layout;
  const std::int64_t length = std::max(layout.components, volume.derived_from);
  const std::int64_t parts = volume.is_complex && volume.derived_from == 0 ? 2 : 1;
  const std::int64_t channels = layout.components / parts;
  const float choice_width = px(112);
  const bool has_vectors = offers_vectors(context);
  const float reserved = (choice_width + ImGui::GetStyle().ItemSpacing.x) *
                         ((length > 1 ? 1.0F : 0) + (has_vectors ? 1.0F : 0));
  const auto title = [](const char* text) {
    ImGui::AlignTextToFramePadding();
    ui::text(text, ui::muted);
    ImGui::SameLine();
  };
  const auto room = [&] { return std::max(ImGui::GetContentRegionAvail().x - reserved, px(24)); };
  if (has_time(context.shown)) {
    title(context.shown.timeline.series ? "Time" : "Frame");
    draw_time(context, room() * (channels > 1 ? 0.55F : 1));
  }
  std::int64_t channel = scene.layer().component / parts;
  if (channels > 1) {
    title(volume.is_complex ? "Channel" : "Component");
    ImGui::SetNextItemWidth(room());
    if (ui::slider({"scrub.component", "The colour or channel; red is 0"}, channel, 0,
                   channels - 1))
      scene.layer().component = channel * parts + scene.layer().component % parts;
    ImGui::SameLine();
  }
  if (length == 1) return;
  if (!has_time(context.shown) && channels == 1) title("Show");
  ImGui::SetNextItemWidth(choice_width);
  if (volume.is_complex) return draw_complex_choice(context, channel);
  draw_vector_choice(context, length);
  if (!has_vectors) return;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(choice_width);
  choose_vector_style(context, "scrub.vectors");
}

}  // namespace

float scrubber_height(const PanelContext& context) {
  return ImGui::GetFrameHeightWithSpacing() * (has_second_row(context) ? 2.0F : 1.0F) + px(8);
}

void draw_scrubber(const PanelContext& context) {
  ViewSettings& view = context.scene.view;
  const Space space = context.space();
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
  ImGui::SetNextItemWidth(is_roomy ? -px(188) : -FLT_MIN);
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
                   context.state.tool == Tool::ruler))
      context.state.toggle_tool(Tool::ruler);
  }
  if (has_second_row(context)) draw_frames(context);
}

}  // namespace voxscope
