#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/actions.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "volume/readers/builtin.hpp"

namespace voxscope {
namespace {

bool item(std::string_view name, const std::string& title, const char* keys = nullptr,
          bool checked = false) {
  // A file's name must not be taken for Dear ImGui's "##".
  std::string shown = title;
  for (std::size_t at = shown.find("##"); at != std::string::npos; at = shown.find("##", at))
    shown.insert(at + 1, " ");
  const bool clicked = ImGui::MenuItem(fmt::format("{} ###{}", shown, name).c_str(), keys, checked);
  ui::name_item(fmt::format("menu.{}", name), title);
  return clicked;
}

void menu(std::string_view name, const char* title, const auto& content, bool enabled = true) {
  if (ImGui::BeginMenu(title, enabled)) {
    content();
    ImGui::EndMenu();
  }
  ui::name_item(fmt::format("menu.{}", name));
}

void items(const PanelContext& context, std::string_view names) {
  for (const std::string_view name : words(names)) {
    const Action& action = action_named(name);
    ImGui::BeginDisabled((action.needs_volume && !context.has_volume()) ||
                         (action.is_possible && !action.is_possible(context)));
    if (item(name, std::string(action.title), action.shortcut.text().c_str(),
             action.is_on && action.is_on(context)))
      action.run(context);
    ImGui::EndDisabled();
  }
}

void file_menu(const PanelContext& context) {
  items(context, "open");
  const std::vector<Source> recent = context.state.preferences.recent;
  menu(
      "recent", "Open recent",
      [&] {
        for (std::size_t i = 0; i < recent.size(); ++i) {
          if (item(fmt::format("recent.{}", i), recent[i].path))
            context.ask(command::Open{{recent[i]}});
        }
      },
      !recent.empty());
  menu("builtin", "Built-in volumes", [&] {
    for (const Builtin& builtin : builtins()) {
      if (item(builtin.name, std::string(builtin.title)))
        context.ask(command::Open{{{.path = fmt::format("{}{}", builtin_prefix, builtin.name)}}});
    }
  });
  items(context, "type_texture add_layer open_second reload watch");
  ImGui::Separator();
  items(context, "how_to_capture how_to_follow");
  ImGui::Separator();
  items(context, "save_scene figure export_picture export_view_values export_slice_values");
  ImGui::Separator();
  items(context, "quit");
}

void view_menu(const PanelContext& context) {
  items(context, "workspace");
  ImGui::Separator();
  items(context, "single pair three four volume montage gallery");
  ImGui::Separator();
  items(context, "next_layer visible");
  ImGui::Separator();
  items(context, "measure measures reset panels");
  menu("scale", "Size of text and controls", [&] {
    for (const double scale : {0.0, 1.0, 1.25, 1.5, 2.0}) {
      const std::string title =
          scale == 0 ? "As the desktop says" : fmt::format("{:g}%", 100 * scale);
      if (item(fmt::format("scale.{:g}", scale), title, nullptr,
               context.state.preferences.scale == scale))
        context.state.preferences.scale = scale;
    }
  });
}

void lessons_menu(const PanelContext& context) {
  // One column would be taller than a small window.
  if (!ImGui::BeginTable("lessons", 2, ImGuiTableFlags_SizingFixedFit)) return;
  std::string topic;
  for (const Lesson& lesson : lessons()) {
    const bool starts_topic = lesson.topic != topic;
    const bool is_past_half = 2 * (&lesson - lessons().data()) >= std::ssize(lessons());
    if (topic.empty() || (starts_topic && is_past_half && ImGui::TableGetColumnIndex() == 0))
      ImGui::TableNextColumn();
    if (starts_topic) ui::heading((topic = lesson.topic).c_str());
    if (item(lesson.name, lesson.title, nullptr,
             context.session.lesson() && context.session.lesson()->lesson == &lesson))
      context.ask(command::StartLesson{&lesson});
  }
  ui::heading("Your own program");
  if (item("example_capture", "An example of voxscope capture -- ./a.out"))
    context.ask(command::Open{{{.path = std::string(capture::example_path)}}});
  ImGui::EndTable();
}

void draw_workspace_switch(const PanelContext& context) {
  UiState& state = context.state;
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ui::px(420)));
  ImGui::PushStyleVar(ImGuiStyleVar_FrameRounding, 0);
  for (const auto& [workspace, title, tooltip] :
       {std::tuple(Workspace::cuda, "CUDA", "The sampler, the launch and the probe (W)"),
        {Workspace::view, "View", "Room for the pictures, with layers and contrast (W)"}}) {
    if (ui::button({fmt::format("workspace.{}", name_of(workspace)), tooltip}, title, ui::px(56),
                   state.workspace == workspace) &&
        state.workspace != workspace)
      context.ask(command::SwitchWorkspace{workspace});
    ImGui::SameLine(0, ui::px(workspace == Workspace::cuda ? 1 : 14));
  }
  if (ui::button({"measure.show", "Regions, labels, scores, plots, and places to go to (I)"},
                 "Measure", 0, state.shows_measures))
    state.shows_measures = !state.shows_measures;
  ImGui::PopStyleVar();
}

void draw_volume_name(const PanelContext& context) {
  const Scene& scene = context.scene;
  const Volume& volume = context.chosen().data->file_volume();
  const std::string& place = context.session.mode().cases.place();
  const std::string details = describe(volume.layout) + (scene.watch ? ", watched" : "");
  const bool has_cases = scene.layers[scene.reference].source.is_local_file() && !context.capture;
  const float arrows =
      has_cases ? ImGui::CalcTextSize(place.c_str()).x + ui::px(place.empty() ? 56 : 64) : 0;
  const float width = ImGui::CalcTextSize(volume.name.c_str()).x +
                      ImGui::CalcTextSize(details.c_str()).x + arrows + ui::px(24);
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() - width));
  ui::text(volume.name);
  ui::describe({"volume.name", scene.layer().source.path}, volume.name);
  ui::text(details, ui::muted);
  ui::name_item("volume.details", details);
  if (!has_cases) return;
  if (!place.empty()) {
    ui::text(place);
    ui::name_item("case.place", place);
  }
  if (ui::button({"case.previous", "The previous file in the folder (Ctrl+←)"}, "←", ui::px(26)))
    context.ask(command::StepCase{-1});
  ui::next_in_row();
  if (ui::button({"case.next", "The next file in the folder (Ctrl+→)"}, "→", ui::px(26)))
    context.ask(command::StepCase{1});
}

}  // namespace

void draw_menu_bar(const PanelContext& context) {
  if (!ImGui::BeginMainMenuBar()) return;
  menu("file", "File", [&] { file_menu(context); });
  menu("edit", "Edit", [&] { items(context, "undo redo"); });
  menu("view", "View", [&] { view_menu(context); });
  menu("go", "Go", [&] {
    items(context, "previous_case next_case");
    ImGui::Separator();
    items(context, "maximum minimum first_nan next_nan position");
  });
  if (std::exchange(context.state.wants_lessons_menu, false)) ImGui::OpenPopup("Lessons");
  menu("lessons", "Lessons", [&] { lessons_menu(context); });
  menu("help", "Help", [&] { items(context, "keys log"); });
  draw_workspace_switch(context);
  if (context.has_volume()) draw_volume_name(context);
  ImGui::EndMainMenuBar();
}

}  // namespace voxscope
