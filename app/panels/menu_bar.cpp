#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/actions.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "volume/builtin.hpp"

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
    ImGui::BeginDisabled(action.needs_volume && !context.has_volume());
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
  items(context, "save_scene export_picture export_view_values export_slice_values");
  ImGui::Separator();
  items(context, "quit");
}

void view_menu(const PanelContext& context) {
  items(context, "single pair three four volume montage gallery");
  ImGui::Separator();
  items(context, "next_layer visible");
  ImGui::Separator();
  items(context, "measure reset panels");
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
  std::string topic;
  for (const Lesson& lesson : lessons()) {
    if (lesson.topic != topic) ui::heading((topic = lesson.topic).c_str());
    if (item(lesson.name, lesson.title, nullptr,
             context.state.lesson && context.state.lesson->lesson == &lesson))
      context.ask(command::StartLesson{&lesson});
  }
  ui::heading("Your own program");
  if (item("example_capture", "An example of voxscope capture -- ./a.out"))
    context.ask(command::Open{{{.path = std::string(capture::example_path)}}});
}

}  // namespace

void draw_menu_bar(const PanelContext& context) {
  if (!ImGui::BeginMainMenuBar()) return;
  menu("file", "File", [&] { file_menu(context); });
  menu("view", "View", [&] { view_menu(context); });
  menu("lessons", "Lessons", [&] { lessons_menu(context); });
  menu("help", "Help", [&] { items(context, "keys"); });
  if (context.has_volume()) {
    const Volume& volume = context.chosen().volume();
    const std::string details = describe(volume.layout) + (context.scene.watch ? ", watched" : "");
    const float width = ImGui::CalcTextSize(volume.name.c_str()).x +
                        ImGui::CalcTextSize(details.c_str()).x + ui::px(24);
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() - width));
    ui::text(volume.name);
    ui::describe({"volume.name", context.scene.layer().source.path}, volume.name);
    ui::text(details, ui::muted);
    ui::name_item("volume.details", details);
  }
  ImGui::EndMainMenuBar();
}

}  // namespace voxscope
