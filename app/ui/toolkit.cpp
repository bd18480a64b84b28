#include "app/ui/toolkit.hpp"

#include <imgui_internal.h>
#include <implot.h>

#include <algorithm>
#include <vector>

#include "app/ui/style.hpp"

namespace voxscope::ui {
namespace {

// If O goes down and Ctrl comes up within one frame, Dear ImGui sees a plain O. So the release, and
// what follows it, is taken out of the queue to wait for the next frame.
std::vector<ImGuiInputEvent> hold_back_modifier_release() {
  ImVector<ImGuiInputEvent>& queue = ImGui::GetCurrentContext()->InputEventsQueue;
  if (queue.empty()) return {};
  auto* release = std::find_if(queue.begin() + 1, queue.end(), [](const ImGuiInputEvent& event) {
    return event.Type == ImGuiInputEventType_Key && !event.Key.Down &&
           (event.Key.Key & ImGuiMod_Mask_) != 0;
  });
  std::vector<ImGuiInputEvent> later(release, queue.end());
  queue.shrink(queue.size() - static_cast<int>(later.size()));
  return later;
}

}  // namespace

Toolkit::Toolkit() {
  ImGui::CreateContext();
  ImPlot::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // It would keep an idle window drawing.
  io.ConfigDragClickToInputText = true;
  load_fonts();
}

Toolkit::~Toolkit() {
  ImPlot::DestroyContext();
  ImGui::DestroyContext();
}

void Toolkit::begin_frame(float scale) {
  if (scale != scale_) build_style(scale_ = scale);
  const std::vector<ImGuiInputEvent> later = hold_back_modifier_release();
  ImGui::NewFrame();
  for (const ImGuiInputEvent& event : later)
    ImGui::GetCurrentContext()->InputEventsQueue.push_back(event);
}

bool Toolkit::has_queued_input() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

unsigned Toolkit::input_count() { return ImGui::GetCurrentContext()->InputEventsNextEventId; }

}  // namespace voxscope::ui
