#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/scene/navigation.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

void toggle(bool& value) { value = !value; }

bool pressed(ImGuiKeyChord chord) { return ImGui::IsKeyChordPressed(chord); }

// By the character and not the key, which differs from one keyboard to the next.
bool typed(ImWchar character) { return ImGui::GetIO().InputQueueCharacters.contains(character); }

void handle_movement(Context& context) {
  Scene& scene = context.scene;
  const Space space = context.workspace.space();
  const std::size_t axis = scene.view.axis;
  const auto direction = [](ImGuiKey less, ImGuiKey more) {
    return (ImGui::IsKeyPressed(more) ? 1 : 0) - (ImGui::IsKeyPressed(less) ? 1 : 0);
  };
  if (const int way = direction(ImGuiKey_PageDown, ImGuiKey_PageUp))
    scrub(scene, space, axis, way * (ImGui::GetIO().KeyShift ? 0.125 : 1));
  if (const int way = direction(ImGuiKey_LeftArrow, ImGuiKey_RightArrow))
    nudge_crosshair(scene, space, way, 0);
  if (const int way = direction(ImGuiKey_UpArrow, ImGuiKey_DownArrow))
    nudge_crosshair(scene, space, 0, way);
  if (pressed(ImGuiKey_Home)) go_to_slice(scene, space, axis, space.stack(axis).first);
  if (pressed(ImGuiKey_End)) go_to_slice(scene, space, axis, space.stack(axis).last);
  if (typed('+') || typed('=')) zoom_view(scene.view, axis, 1.25, {}, 0);
  if (typed('-')) zoom_view(scene.view, axis, 0.8, {}, 0);
  if (typed('[')) scene.frame = std::max<std::int64_t>(scene.frame - 1, 0);
  if (typed(']'))
    scene.frame = std::min(scene.frame + 1, context.workspace.volume().layout.frames - 1);
  if (pressed(ImGuiKey_X)) scene.view.axis = 0;
  if (pressed(ImGuiKey_Y)) scene.view.axis = 1;
  if (pressed(ImGuiKey_Z)) scene.view.axis = 2;
}

void handle_switches(Context& context) {
  Scene& scene = context.scene;
  ViewSettings& view = scene.view;
  if (pressed(ImGuiKey_F)) scene.sampler.filter = next_value(scene.sampler.filter);
  if (pressed(ImGuiKey_N)) toggle(scene.sampler.normalized);
  if (pressed(ImGuiKey_A)) {
    const Address mode = next_value(scene.sampler.address[0]);
    scene.set_address({mode, mode, mode});
  }
  if (pressed(ImGuiKey_O)) toggle(view.show_outside);
  if (pressed(ImGuiKey_G)) toggle(view.texel_grid);
  if (pressed(ImGuiKey_H)) toggle(view.annotations);
  if (pressed(ImGuiKey_S))
    view.orientation = view.orientation == Orientation::storage ? context.preferences.orientation
                                                                : Orientation::storage;
  if (pressed(ImGuiKey_C)) {
    scene.comparison.mode = next_value(scene.comparison.mode);
    if (!context.lesson) context.reveal("compare");
  }
  if (pressed(ImGuiKey_B))
    scene.comparison.mode =
        scene.comparison.mode == CompareMode::flip ? CompareMode::off : CompareMode::flip;
  if (pressed(ImGuiKey_R)) reset_view(scene);
  if (pressed(ImGuiKey_M)) toggle(context.measuring);
  if (pressed(ImGuiKey_T)) toggle(context.panels_hidden);
  if (pressed(ImGuiKey_Space)) toggle(context.playing);
  if (pressed(ImGuiKey_Escape)) context.measuring = context.playing = false;
  if (pressed(ImGuiKey_P)) {
    toggle(scene.probe.pinned);
    if (scene.probe.pinned && context.readings.pointer)
      place_crosshair(scene, to_vec(*context.readings.pointer));
  }
  int key = ImGuiKey_1;
  for (const Arrangement arrangement :
       {Arrangement::single, Arrangement::pair, Arrangement::three, Arrangement::four,
        Arrangement::volume, Arrangement::montage, Arrangement::gallery}) {
    if (pressed(key++)) view.arrangement = arrangement;
  }
}

}  // namespace

void handle_keys(Context& context) {
  if (ImGui::GetIO().WantTextInput || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return;
  if (pressed(ImGuiMod_Ctrl | ImGuiKey_O)) context.wanted_dialog = Dialog::open;
  if (pressed(ImGuiMod_Ctrl | ImGuiKey_Q)) context.quitting = true;
  if (typed('?') || pressed(ImGuiKey_F1)) context.wanted_dialog = Dialog::keys;
  if (!context.workspace.has_volume()) return;
  if (pressed(ImGuiMod_Ctrl | ImGuiKey_S)) context.wanted_dialog = Dialog::save_scene;
  if (pressed(ImGuiMod_Ctrl | ImGuiKey_E)) context.wanted_dialog = Dialog::export_picture;
  if (pressed(ImGuiKey_F5)) context.workspace.reload();
  handle_movement(context);
  handle_switches(context);
}

void draw_key_list() {
  using Rows = std::initializer_list<std::pair<const char*, const char*>>;
  const auto column = [](const char* title, float key_width, Rows rows) {
    ImGui::BeginGroup();
    {
      const ui::Font font(ui::Face::heading);
      ui::text(title);
    }
    for (const auto& [keys, meaning] : rows) {
      ui::text(keys, ui::accent);
      ImGui::SameLine(ui::px(key_width));
      ui::text(meaning);
    }
    ImGui::EndGroup();
  };
  column("Moving about", 132,
         {{"Left click", "Place the crosshair"},
          {"Wheel, PgUp, PgDn", "Scrub; with Shift, by eighths"},
          {"Ctrl+wheel, +, −", "Zoom"},
          {"Middle drag", "Pan"},
          {"Right drag", "Set the contrast"},
          {"Shift+drag", "Tilt the plane"},
          {"Double click", "Maximize a view, and back"},
          {"Arrows", "Move one voxel"},
          {"Home, End", "First and last slice"},
          {"X, Y, Z", "Choose the axis"},
          {"[, ]", "Previous and next frame"},
          {"Space", "Play"},
          {"R", "Reset zoom, tilt and contrast"},
          {"1 to 7", "Arrange the views"}});
  ImGui::SameLine(0, ui::px(36));
  column("Switches", 104,
         {{"F", "Filter"},
          {"A", "Address mode"},
          {"N", "Normalized coordinates"},
          {"O", "Show the outside"},
          {"P", "Pin the probe"},
          {"C, B", "Compare; flip between A and B"},
          {"S", "Storage order"},
          {"M", "Ruler"},
          {"G, H", "Texel grid; crosshair and labels"},
          {"T", "Side panels"},
          {"Ctrl+O, F5", "Open; reload"},
          {"Ctrl+S, Ctrl+E", "Save the scene; export a PNG"},
          {"Ctrl+Q", "Quit"}});
}

}  // namespace voxscope
