#include "app/main_layout.hpp"

#include <algorithm>

#include "app/ui/actions.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"

namespace voxscope {
namespace {

using ui::px;

constexpr float left_width = 316;
constexpr float right_width = 340;
constexpr float measure_width = 400;
constexpr float contrast_height = 176;
constexpr float least_view_width = 240;
// How long a frame waits for its pictures: before the panels on the right, and after them.
constexpr double early_milliseconds = 0.3;
constexpr double longest_wait_milliseconds = 16;

void region(const char* name, const Area& area, ImVec2 padding, ImGuiWindowFlags flags,
            const auto& content) {
  ImGui::SetNextWindowPos(area.low);
  ImGui::SetNextWindowSize(area.size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, ImVec2(1, 1));
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus |
                   ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleVar(2);
  content();
  ImGui::End();
}

/// A tab that scrolls, and comes forward when a control whose name starts with one of `owns` is
/// revealed.
void tab(const PanelContext& context, const char* title, std::string_view owns, float reserved,
         const auto& content) {
  const std::string_view owner =
      std::string_view(context.state.revealed).substr(0, context.state.revealed.find('.'));
  const bool comes_forward =
      context.state.reveal_frames > 0 && std::ranges::count(words(owns), owner) > 0;
  const bool is_open =
      ImGui::BeginTabItem(title, nullptr, comes_forward ? ImGuiTabItemFlags_SetSelected : 0);
  ui::name_item("tab." + lower_case(title), is_open ? "on" : "");
  if (!is_open) return;
  ImGui::SetCursorPosX(0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(12), px(4)));
  const ImVec2 size(ImGui::GetWindowWidth(),
                    std::max(ImGui::GetContentRegionAvail().y - reserved, px(40)));
  const bool is_visible =
      ImGui::BeginChild("content", size, ImGuiChildFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleVar();
  if (is_visible) content();
  ImGui::EndChild();
  ImGui::EndTabItem();
}

/// The View workspace has all its tabs on one side.
void draw_view_tabs(const PanelContext& context) {
  if (!ImGui::BeginTabBar("view", ImGuiTabBarFlags_DrawSelectedOverline)) return;
  const float below = px(contrast_height);
  tab(context, "File", "file", below, [&] { draw_file_panel(context); });
  tab(context, "Layer", "layer", below, [&] { draw_layer_panel(context); });
  tab(context, "View", "view", below, [&] { draw_view_panel(context); });
  tab(context, "3D", "rendering", below, [&] { draw_rendering_panel(context); });
  tab(context, "Compare", "compare", below, [&] { draw_compare_panel(context); });
  ImGui::EndTabBar();
  draw_contrast_panel(context);
}

/// Returns its height.
float draw_banner_strip(const PanelContext& context, const Area& area) {
  ImGui::PushStyleColor(ImGuiCol_ChildBg, ImGui::GetColorU32(ImGuiCol_PopupBg));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(12), px(7)));
  ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, 0);
  ImGui::SetNextWindowSizeConstraints({0, 0}, {area.size.x, std::round(area.size.y * 0.6F)});
  const bool is_visible = ImGui::BeginChild(
      "banners", {0, 0}, ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor();
  if (is_visible) draw_banners(context);
  ImGui::EndChild();
  return std::round(ImGui::GetItemRectSize().y);
}

}  // namespace

void MainLayout::draw_left(const PanelContext& context) {
  if (context.capture != nullptr && !draw_event_list(*context.capture, context.state)) return;
  if (!context.has_volume()) return;
  // The banner of a replay has the controls for its two layers.
  if (context.capture == nullptr || !context.session.replayed_layer() ||
      context.scene.layers.size() > 2)
    draw_layer_list(context);
  if (context.state.workspace == Workspace::view) return draw_view_tabs(context);
  if (!ImGui::BeginTabBar(context.replay != nullptr ? "left of a kernel" : "left",
                          ImGuiTabBarFlags_DrawSelectedOverline))
    return;
  if (context.replay != nullptr) {
    tab(context, "Kernel", "kernel sampler launch", 0,
        [&] { draw_kernel_panel(context, *context.replay); });
  } else {
    tab(context, "Sampler", "sampler slice", 0, [&] {
      draw_sampler_panel(context);
      // It would be taken for the captured program's launch.
      if (context.capture == nullptr) draw_launch_in_short(context);
    });
    tab(context, "Launch", "launch", 0, [&] { launch_panel_.draw(context); });
  }
  tab(context, "Memory", "layout record", 0, [&] {
    if (!context.session.lesson() || !context.state.revealed.starts_with("record"))
      draw_reinterpret_panel(context);
    draw_record_panel(context);
  });
  tab(context, "View", "view", 0, [&] { draw_view_panel(context); });
  tab(context, "3D", "rendering", 0, [&] { draw_rendering_panel(context); });
  ImGui::EndTabBar();
}

void MainLayout::draw_right(const PanelContext& context) {
  if (!context.has_volume()) return;
  if (context.state.shows_measures) return draw_measure_panel(context);
  if (!ImGui::BeginTabBar("right", ImGuiTabBarFlags_DrawSelectedOverline)) return;
  tab(context, "Probe", "sampler launch", px(contrast_height), [&] {
    context.session.replayed_layer() ? draw_voxel_history(context, *context.replay)
                                     : draw_probe_panel(context);
  });
  tab(context, "Layer", "layer", px(contrast_height), [&] { draw_layer_panel(context); });
  tab(context, "Layout", "layout", px(contrast_height), [&] { draw_layout_panel(context); });
  tab(context, "Code", "code", px(contrast_height), [&] { draw_code_panel(context); });
  tab(context, "Compare", "compare", px(contrast_height), [&] { draw_compare_panel(context); });
  ImGui::EndTabBar();
  draw_contrast_panel(context);
}

void MainLayout::draw_centre(const PanelContext& context, Area area) {
  const bool has_volume = context.has_volume();
  if (has_volume) {
    const float height = scrubber_height(context);
    area.size.y -= height;
    region("scrubber", {.low = {area.low.x, area.high().y}, .size = {area.size.x, height}},
           {px(10), px(7)}, 0, [&] { draw_scrubber(context); });
  }
  if (has_volume && context.state.workspace == Workspace::view && !context.state.panels_hidden &&
      context.replay == nullptr) {
    const float height = ImGui::GetFrameHeight() + px(12);
    region("sampler", {.low = area.low, .size = {area.size.x, height}}, {px(10), px(6)}, 0,
           [&] { draw_sampler_bar(context); });
    area = {.low = area.low + ImVec2(0, height), .size = area.size - ImVec2(0, height)};
  }
  region("centre", area, {0, 0}, ImGuiWindowFlags_NoBackground, [&] {
    const float top = has_banners(context) ? draw_banner_strip(context, area) : 0;
    view_area_ = {.low = area.low + ImVec2(0, top),
                  .size = {area.size.x, std::max(area.size.y - top, 8.0F)}};
    if (has_volume) return views_.draw(context, view_area_);
    views_.clear();
    if (const CaptureBrowser* browser = context.capture) {
      const std::string why = why_nothing_is_shown(*browser);
      ui::draw_label(*ImGui::GetWindowDrawList(), view_area_.low + view_area_.size / 2,
                     {0.5F, 0.5F}, why, ui::muted);
      ui::name_area("view.empty", view_area_.low, view_area_.high(), why);
    }
  });
}

std::optional<Dialogs::SaveRequest> MainLayout::draw(const PanelContext& context) {
  const bool is_revealing = context.state.reveal_frames > 0;
  ui::begin_controls(context.session.lesson() || is_revealing ? context.state.revealed : "",
                     is_revealing);
  draw_menu_bar(context);
  handle_keys(context);

  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float top = ImGui::GetFrameHeight();
  const float status = status_bar_height(context.scene);
  const float height = screen.y - top - status;
  const bool has_panels = !context.state.panels_hidden && (context.has_volume() || context.capture);
  const bool measures = context.state.shows_measures && context.has_volume();
  // The Measure panel was asked for, so in a narrow window it is the other that goes.
  float right =
      measures ? px(context.state.workspace == Workspace::view ? measure_width : right_width) : 0;
  const float left =
      has_panels && screen.x >= px(left_width + least_view_width) + right ? px(left_width) : 0;
  if (!measures && has_panels && context.state.workspace == Workspace::cuda &&
      screen.x >= px(left_width + right_width + least_view_width))
    right = px(right_width);

  // The panels that set things come before the views and those that report after, so all agree in
  // one frame.
  if (left > 0)
    region("left", {.low = {0, top}, .size = {left, height}}, {px(12), px(6)}, 0,
           [&] { draw_left(context); });
  draw_centre(context, {.low = {left, top}, .size = {screen.x - left - right, height}});
  // A GPU has usually drawn the pictures by now, and can paint them while the rest is laid out.
  const bool is_early = views_.collect(early_milliseconds);
  if (is_early) views_.present();
  if (right > 0)
    region("right", {.low = {screen.x - right, top}, .size = {right, height}}, {px(12), px(6)}, 0,
           [&] { draw_right(context); });
  ImGui::PushStyleColor(ImGuiCol_WindowBg, ImGui::GetColorU32(ImGuiCol_MenuBarBg));
  region("status", {.low = {0, screen.y - status}, .size = {screen.x, status}}, {px(12), px(5)}, 0,
         [&] { draw_status_bar(context); });
  ImGui::PopStyleColor();
  if (!is_early) {
    views_.collect(longest_wait_milliseconds);
    views_.present();
  }
  if (is_revealing && !context.shown.layers.empty()) --context.state.reveal_frames;
  return dialogs_.draw(context);
}

}  // namespace voxscope
