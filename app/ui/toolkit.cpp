#include "app/ui/toolkit.hpp"

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>
#include <implot.h>

#include <algorithm>
#include <utility>

#include "app/ui/style.hpp"

namespace voxscope::ui {
namespace {

// Like Dear ImGui's own state, there is one of this.
bool was_resized = true;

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

Toolkit::Toolkit(const Window& window) {
  ImGui::CreateContext();
  ImPlot::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // It would keep an idle window drawing.
  io.ConfigDragClickToInputText = true;
  load_fonts();
  ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
  was_resized = true;
  const auto on_resize = [](GLFWwindow* /*window*/, int /*width*/, int /*height*/) {
    was_resized = true;
  };
  glfwSetWindowSizeCallback(window.handle(), on_resize);
  glfwSetFramebufferSizeCallback(window.handle(), on_resize);
}

Toolkit::~Toolkit() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImPlot::DestroyContext();
  ImGui::DestroyContext();
}

void Toolkit::follow_window() {
  // The back end asks the display server for the window's size and more, and waits for each answer.
  // Events bring the rest, so it is called only when one of these needs it.
  const ImGuiMouseCursor cursor = ImGui::GetMouseCursor();
  const bool has_new_cursor = std::exchange(cursor_, cursor) != cursor;
  if (std::exchange(was_resized, false) || has_new_cursor || !ImGui::IsMousePosValid())
    ImGui_ImplGlfw_NewFrame();
  ImGui::GetIO().DeltaTime =
      std::max(static_cast<float>(std::exchange(since_frame_, {}).milliseconds() / 1000), 1e-5F);
}

void Toolkit::begin_frame(float scale) {
  if (scale != scale_) build_style(scale_ = scale);
  ImGui_ImplOpenGL3_NewFrame();
  follow_window();
  const std::vector<ImGuiInputEvent> later = hold_back_modifier_release();
  ImGui::NewFrame();
  for (const ImGuiInputEvent& event : later)
    ImGui::GetCurrentContext()->InputEventsQueue.push_back(event);
}

void Toolkit::end_frame() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

bool Toolkit::has_queued_input() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

unsigned Toolkit::input_count() { return ImGui::GetCurrentContext()->InputEventsNextEventId; }

}  // namespace voxscope::ui
