#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/scene/navigation.hpp"
#include "app/ui/widgets.hpp"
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

void file_menu(Context& context) {
  const auto dialog = [&](std::string_view name, const char* title, const char* keys, Dialog kind) {
    if (item(name, title, keys)) context.wanted_dialog = kind;
  };
  dialog("open", "Open…", "Ctrl+O", Dialog::open);
  const std::vector<Source> recent = context.preferences.recent;
  menu(
      "recent", "Open recent",
      [&] {
        for (std::size_t i = 0; i < recent.size(); ++i) {
          if (item(fmt::format("recent.{}", i), recent[i].path)) context.open(recent[i]);
        }
      },
      !recent.empty());
  menu("builtin", "Built-in volumes", [&] {
    for (const Builtin& builtin : builtins()) {
      if (item(builtin.name, std::string(builtin.title)))
        context.open({.path = fmt::format("{}{}", builtin_prefix, builtin.name)});
    }
  });
  ImGui::BeginDisabled(!context.workspace.has_volume());
  dialog("open_second", "Compare with a second volume…", nullptr, Dialog::open_second);
  if (item("reload", "Reload", "F5")) context.workspace.reload();
  if (item("watch", "Reload when the file changes", nullptr, context.scene.watch)) {
    context.scene.watch = !context.scene.watch;
    if (context.scene.watch) context.workspace.reload();
  }
  ImGui::Separator();
  dialog("save_scene", "Save the scene…", "Ctrl+S", Dialog::save_scene);
  dialog("export_picture", "Export the view as PNG…", "Ctrl+E", Dialog::export_picture);
  dialog("export_view_values", "Export the view's values as .npy…", nullptr,
         Dialog::export_view_values);
  dialog("export_slice_values", "Export the stored slice as .npy…", nullptr,
         Dialog::export_slice_values);
  ImGui::EndDisabled();
  ImGui::Separator();
  if (item("quit", "Quit", "Ctrl+Q")) context.quitting = true;
}

void view_menu(Context& context) {
  ViewSettings& view = context.scene.view;
  constexpr std::array titles{
      "One slice", "Three slices", "Three slices and 3D",      "One slice and 3D",
      "3D",        "Montage",      "Gallery of sampling modes"};
  constexpr std::array keys{"1", "3", "4", "2", "5", "6", "7"};
  for (const Arrangement arrangement : all_values<Arrangement>()) {
    const auto i = static_cast<std::size_t>(arrangement);
    if (item(name_of(arrangement), titles[i], keys[i], view.arrangement == arrangement))
      view.arrangement = arrangement;
  }
  ImGui::Separator();
  if (item("measure", "Ruler", "M", context.measuring)) context.measuring = !context.measuring;
  if (item("reset", "Reset zoom, tilt and contrast", "R")) reset_view(context.scene);
  if (item("panels", "Side panels", "T", !context.panels_hidden))
    context.panels_hidden = !context.panels_hidden;
  menu("scale", "Size of text and controls", [&] {
    for (const double scale : {0.0, 1.0, 1.25, 1.5, 2.0}) {
      const std::string title =
          scale == 0 ? "As the desktop says" : fmt::format("{:g}%", 100 * scale);
      if (item(fmt::format("scale.{:g}", scale), title, nullptr,
               context.preferences.scale == scale))
        context.preferences.scale = scale;
    }
  });
}

void lessons_menu(Context& context) {
  std::string topic;
  for (const Lesson& lesson : lessons()) {
    if (lesson.topic != topic) ui::heading((topic = lesson.topic).c_str());
    if (item(lesson.name, lesson.title, nullptr,
             context.lesson && context.lesson->lesson == &lesson))
      context.start_lesson(lesson);
  }
}

}  // namespace

void draw_menu_bar(Context& context) {
  if (!ImGui::BeginMainMenuBar()) return;
  menu("file", "File", [&] { file_menu(context); });
  menu("view", "View", [&] { view_menu(context); });
  menu("lessons", "Lessons", [&] { lessons_menu(context); });
  menu("help", "Help", [&] {
    if (item("keys", "Mouse and keys", "?")) context.wanted_dialog = Dialog::keys;
  });
  if (context.workspace.has_volume()) {
    const Volume& volume = context.workspace.volume();
    const std::string details = describe(volume.layout) + (context.scene.watch ? ", watched" : "");
    const float width = ImGui::CalcTextSize(volume.name.c_str()).x +
                        ImGui::CalcTextSize(details.c_str()).x + ui::px(24);
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() - width));
    ui::text(volume.name);
    ui::describe({"volume.name", context.scene.source.path}, volume.name);
    ui::text(details, ui::muted);
    ui::name_item("volume.details", details);
  }
  ImGui::EndMainMenuBar();
}

}  // namespace voxscope
