#include "app/ui/actions.hpp"

#include <imgui_internal.h>

#include "scene/comparison.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

using Context = const PanelContext&;
using Group = Action::Group;

Shortcut held(ImGuiKey key) { return {.chord = key, .repeats = true}; }
Shortcut typed(char character) { return {.character = character}; }
Shortcut ctrl(ImGuiKey key) { return {.chord = ImGuiKeyChord{ImGuiMod_Ctrl} | key}; }

void add_movements(std::vector<Action>& all) {
  const auto add = [&](Shortcut shortcut, std::string_view title,
                       std::function<void(Context)> run) {
    all.push_back({"", Group::moving, shortcut, title, std::move(run)});
  };
  for (const auto& [key, way] : {std::pair(ImGuiKey_PageUp, 1), {ImGuiKey_PageDown, -1}}) {
    add(held(key), "Scrub", [way](Context c) {
      scrub(c.scene, c.space(), c.scene.view.axis, way * (ImGui::GetIO().KeyShift ? 0.125 : 1));
    });
  }
  for (const ImGuiKey key : {ImGuiKey_Home, ImGuiKey_End}) {
    add({key}, "First and last slice", [key](Context c) {
      const Space space = c.space();
      const Stack& stack = space.stack(c.scene.view.axis);
      go_to_slice(c.scene, space, c.scene.view.axis,
                  key == ImGuiKey_Home ? stack.first : stack.last);
    });
  }
  for (const auto& [key, right, down] : {std::tuple(ImGuiKey_LeftArrow, -1, 0),
                                         {ImGuiKey_RightArrow, 1, 0},
                                         {ImGuiKey_UpArrow, 0, -1},
                                         {ImGuiKey_DownArrow, 0, 1}})
    add(held(key), "Move one voxel",
        [right, down](Context c) { nudge_crosshair(c.scene, c.space(), right, down); });
  for (const char sign : {'+', '=', '-'})
    add(typed(sign), "Zoom", [sign](Context c) {
      zoom_view(c.scene.view, c.scene.view.axis, sign == '-' ? 0.8 : 1.25, {}, 0);
    });
  for (const ImGuiKey key : {ImGuiKey_X, ImGuiKey_Y, ImGuiKey_Z})
    add({key}, "Choose the axis",
        [key](Context c) { c.scene.view.axis = static_cast<std::size_t>(key - ImGuiKey_X); });
  for (const char bracket : {'[', ']'}) {
    add(typed(bracket), "Previous and next frame", [bracket](Context c) {
      c.scene.frame = std::clamp<std::int64_t>(c.scene.frame + (bracket == '[' ? -1 : 1), 0,
                                               c.shown.frames() - 1);
    });
  }
  for (const char mark : {',', '.'}) {
    add(typed(mark), "Previous and next event of a capture", [mark](Context c) {
      if (CaptureBrowser* browser = c.capture)
        browser->choose_entry(browser->list.neighbour_of(browser->entry(), mark == '.'));
    });
    all.back().needs_volume = false;
  }
  add({ImGuiKey_Space}, "Play", [](Context c) { c.state.playing = !c.state.playing; });
  add({ImGuiKey_Escape}, "Stop playing or measuring", [](Context c) {
    c.state.tool = Tool::none;
    c.state.playing = false;
  });
  all.push_back(
      {"reset", Group::moving, {ImGuiKey_R}, "Reset zoom, tilt and contrast", [](Context c) {
         reset_view(c.scene);
       }});
}

void add_places(std::vector<Action>& all) {
  const auto go = [&](std::string_view name, Shortcut shortcut, std::string_view title,
                      Landmark landmark) {
    all.push_back({name, Group::moving, shortcut, title,
                   [landmark](Context c) { c.ask(command::GoTo{landmark}); }});
  };
  go("maximum", {}, "Maximum", Landmark::maximum);
  go("minimum", {}, "Minimum", Landmark::minimum);
  go("first_nan", {}, "First NaN", Landmark::first_nan);
  go("next_nan", {ImGuiKey_J}, "Next NaN", Landmark::next_nan);
  go("next_infinity", {ImGuiKey_J | ImGuiMod_Shift}, "Next infinity", Landmark::next_infinity);
  all.push_back({"position", Group::moving, ctrl(ImGuiKey_G), "Go to a position…",
                 [](Context c) { c.state.shows_measures = c.state.wants_position_field = true; }});
}

void add_steps(std::vector<Action>& all) {
  const auto add = [&](std::string_view name, Shortcut shortcut, std::string_view title,
                       const Command& command) -> Action& {
    return all.emplace_back(name, Group::views_and_files, shortcut, title,
                            [command](Context c) { c.ask(command); });
  };
  add("previous_case", ctrl(ImGuiKey_LeftArrow), "Previous file in the folder",
      command::StepCase{-1});
  add("next_case", ctrl(ImGuiKey_RightArrow), "Next file in the folder", command::StepCase{1});
  add("undo", ctrl(ImGuiKey_Z), "Undo", command::Undo{}).is_possible = [](Context c) {
    return c.session.mode().history.can_undo();
  };
  for (const Shortcut shortcut :
       {ctrl(ImGuiKey_Y), Shortcut{ctrl(ImGuiKey_Z).chord | ImGuiMod_Shift}})
    add("redo", shortcut, "Redo", command::Redo{}).is_possible = [](Context c) {
      return c.session.mode().history.can_redo();
    };
}

void compare(Context context, CompareMode mode) {
  context.ask(command::EditLayers{[mode](Scene& scene) { set_compare_mode(scene, mode); }});
}

void add_switches(std::vector<Action>& all) {
  const auto add = [&](std::string_view name, ImGuiKey key, std::string_view title,
                       std::function<void(Context)> run) {
    all.push_back({name, Group::switches, {key}, title, std::move(run)});
  };
  const auto toggle = [&](std::string_view name, ImGuiKey key, std::string_view title,
                          bool& (*value)(Context)) {
    all.push_back(
        {name, Group::switches, {key}, title, [value](Context c) { value(c) = !value(c); }, value});
  };
  add("", ImGuiKey_F, "Filter",
      [](Context c) { c.sampler().filter = next_value(c.sampler().filter); });
  add("", ImGuiKey_A, "Address mode",
      [](Context c) { c.set_address(next_value(c.sampler().address[0])); });
  toggle("", ImGuiKey_N, "Normalized coordinates",
         [](Context c) -> bool& { return c.sampler().normalized; });
  toggle("", ImGuiKey_O, "Show the outside",
         [](Context c) -> bool& { return c.scene.view.show_outside; });
  add("", ImGuiKey_P, "Pin the probe", [](Context c) {
    c.scene.probe.pinned = !c.scene.probe.pinned;
    if (c.scene.probe.pinned && c.readings.pointer)
      place_crosshair(c.scene, to_vec(c.readings.pointer->position_in({})));
  });
  add("next_layer", ImGuiKey_L, "Choose the next layer",
      [](Context c) { c.scene.chosen = (c.scene.chosen + 1) % c.scene.layers.size(); });
  toggle("visible", ImGuiKey_V, "Show the chosen layer",
         [](Context c) -> bool& { return c.scene.layer().visible; });
  add("", ImGuiKey_C, "Next way to compare", [](Context c) {
    compare(c, next_value(compare_mode(c.scene)));
    if (!c.session.lesson()) c.state.reveal("compare");
  });
  add("", ImGuiKey_B, "Flip between A and B", [](Context c) {
    compare(c, compare_mode(c.scene) == CompareMode::flip ? CompareMode::off : CompareMode::flip);
  });
  add("", ImGuiKey_S, "Storage order", [](Context c) {
    Orientation& orientation = c.scene.view.orientation;
    orientation = orientation == Orientation::storage ? c.state.preferences.orientation
                                                      : Orientation::storage;
  });
  add("measure", ImGuiKey_M, "Ruler", [](Context c) { c.state.toggle_tool(Tool::ruler); });
  all.back().is_on = [](Context c) { return c.state.tool == Tool::ruler; };
  toggle("measures", ImGuiKey_I, "Measure panel",
         [](Context c) -> bool& { return c.state.shows_measures; });
  add("workspace", ImGuiKey_W, "Switch between CUDA and View",
      [](Context c) { c.ask(command::SwitchWorkspace{next_value(c.state.workspace)}); });
  toggle("", ImGuiKey_G, "Texel grid", [](Context c) -> bool& { return c.scene.view.texel_grid; });
  toggle("", ImGuiKey_H, "Crosshair and letters",
         [](Context c) -> bool& { return c.scene.view.annotations; });
  add("panels", ImGuiKey_T, "Side panels",
      [](Context c) { c.state.panels_hidden = !c.state.panels_hidden; });
  all.back().is_on = [](Context c) { return !c.state.panels_hidden; };
}

void add_arrangements(std::vector<Action>& all) {
  int key = ImGuiKey_1;
  for (const auto& [arrangement, title] : {std::pair(Arrangement::single, "One slice"),
                                           {Arrangement::pair, "One slice and 3D"},
                                           {Arrangement::three, "Three slices"},
                                           {Arrangement::four, "Three slices and 3D"},
                                           {Arrangement::volume, "3D"},
                                           {Arrangement::montage, "Montage"},
                                           {Arrangement::gallery, "Gallery of sampling modes"}}) {
    all.push_back({name_of(arrangement),
                   Group::views_and_files,
                   {key++},
                   title,
                   [arrangement](Context c) { c.scene.view.arrangement = arrangement; },
                   [arrangement](Context c) { return c.scene.view.arrangement == arrangement; }});
  }
}

void add_files(std::vector<Action>& all) {
  const auto dialog = [&](std::string_view name, Shortcut shortcut, std::string_view title,
                          Dialog kind) -> Action& {
    return all.emplace_back(name, Group::views_and_files, shortcut, title,
                            [kind](Context c) { c.state.wanted_dialog = kind; });
  };
  dialog("open", ctrl(ImGuiKey_O), "Open…", Dialog::open).needs_volume = false;
  dialog("type_texture", ctrl(ImGuiKey_T), "Type a texture…", Dialog::type_texture);
  dialog("add_layer", ctrl(ImGuiKey_L), "Add a layer…", Dialog::add_layer);
  dialog("open_second", {}, "Compare with a second volume…", Dialog::open_second);
  all.push_back({"reload", Group::views_and_files, {ImGuiKey_F5}, "Reload", [](Context c) {
                   c.ask(command::Reload{});
                 }});
  all.push_back({"watch",
                 Group::views_and_files,
                 {},
                 "Reload when a file changes",
                 [](Context c) {
                   c.scene.watch = !c.scene.watch;
                   if (c.scene.watch) c.ask(command::Reload{});
                 },
                 [](Context c) { return c.scene.watch; }});
  dialog("save_scene", ctrl(ImGuiKey_S), "Save the scene…", Dialog::save_scene);
  dialog("figure", ctrl(ImGuiKey_F), "Make a figure or a movie…", Dialog::figure);
  dialog("export_picture", ctrl(ImGuiKey_E), "Export the view as PNG…", Dialog::export_picture);
  dialog("export_view_values", {}, "Export the view's values as .npy…", Dialog::export_view_values);
  dialog("export_slice_values", {}, "Export the stored slice as .npy…",
         Dialog::export_slice_values);
  all.push_back({"quit", Group::views_and_files, ctrl(ImGuiKey_Q), "Quit",
                 [](Context c) { c.state.quitting = true; }, nullptr, false});
  for (const Shortcut shortcut : {typed('?'), Shortcut{ImGuiKey_F1}})
    dialog("keys", shortcut, "Mouse and keys", Dialog::keys).needs_volume = false;
  dialog("how_to_capture", {}, "Capture a program…", Dialog::how_to_capture).needs_volume = false;
  dialog("how_to_follow", {}, "Follow a simulation…", Dialog::how_to_follow).needs_volume = false;
  dialog("log", ctrl(ImGuiKey_M), "Messages so far", Dialog::log).needs_volume = false;
}

}  // namespace

bool Shortcut::is_pressed() const {
  if (character != 0)
    return ImGui::GetIO().InputQueueCharacters.contains(static_cast<ImWchar>(character));
  if (chord == 0) return false;
  return repeats ? ImGui::IsKeyPressed(static_cast<ImGuiKey>(chord)) && !ImGui::GetIO().KeyCtrl
                 : ImGui::IsKeyChordPressed(chord);
}

std::string Shortcut::text() const {
  if (character != 0) return {character};
  if (chord == 0) return "";
  const auto key = static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_);
  const bool is_arrow = key >= ImGuiKey_LeftArrow && key <= ImGuiKey_DownArrow;
  return fmt::format(
      "{}{}{}", (chord & ImGuiMod_Ctrl) != 0 ? "Ctrl+" : "",
      (chord & ImGuiMod_Shift) != 0 ? "Shift+" : "",
      is_arrow ? std::array{"←", "→", "↑", "↓"}[static_cast<std::size_t>(key - ImGuiKey_LeftArrow)]
               : ImGui::GetKeyName(key));
}

std::span<const Action> actions() {
  static const std::vector<Action> all = [] {
    std::vector<Action> list;
    for (const auto add :
         {add_movements, add_places, add_switches, add_arrangements, add_steps, add_files})
      add(list);
    return list;
  }();
  return all;
}

const Action& action_named(std::string_view name) {
  const auto found = std::ranges::find(actions(), name, &Action::name);
  if (found == actions().end()) throw std::logic_error(fmt::format("there is no action {}", name));
  return *found;
}

void handle_keys(const PanelContext& context) {
  if (ImGui::GetIO().WantTextInput) return;
  if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) {
    if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::ClosePopupsExceptModals();
    return;
  }
  for (const Action& action : actions()) {
    if ((context.has_volume() || !action.needs_volume) && action.shortcut.is_pressed())
      action.run(context);
  }
}

}  // namespace voxscope
