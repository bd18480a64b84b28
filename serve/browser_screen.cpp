#include "serve/browser_screen.hpp"

#include <imgui_internal.h>

#include "render/memory_screen.hpp"
#include "serve/server.hpp"

namespace voxscope::serve {
namespace {

/// No display sets the pace here. Input is answered at once, and all else no sooner than this.
constexpr double shortest_frame_milliseconds = 8;

ImGuiKey key_named(const std::string& name) {
  for (const auto& [known, modifier] :
       {std::pair("Ctrl", ImGuiMod_Ctrl), {"Shift", ImGuiMod_Shift}, {"Alt", ImGuiMod_Alt}}) {
    if (name == known) return modifier;
  }
  for (int key = ImGuiKey_Keyboard_BEGIN; key < ImGuiKey_Keyboard_END; ++key) {
    if (name == ImGui::GetKeyName(static_cast<ImGuiKey>(key))) return static_cast<ImGuiKey>(key);
  }
  return ImGuiKey_None;
}

/// As CSS names it.
const char* name_of(ImGuiMouseCursor cursor) {
  if (cursor == ImGuiMouseCursor_TextInput) return "text";
  if (cursor == ImGuiMouseCursor_ResizeEW) return "ew-resize";
  return cursor == ImGuiMouseCursor_Hand ? "pointer" : "default";
}

class BrowserScreen final : public MemoryScreen {
 public:
  BrowserScreen(const ScreenSettings& screen, const ServeSettings& settings)
      : MemoryScreen(screen), server_(settings, wake) {
    ImGuiPlatformIO& hooks = ImGui::GetPlatformIO();
    hooks.Platform_ClipboardUserData = this;
    hooks.Platform_GetClipboardTextFn = [](ImGuiContext* /*context*/) {
      return current().clipboard_.c_str();
    };
    hooks.Platform_SetClipboardTextFn = [](ImGuiContext* /*context*/, const char* text) {
      current().server_.tell_user("copy", current().clipboard_ = text);
    };
  }

  Requests wait_for_input(std::optional<double> seconds) override {
    take_news(seconds);
    while (GImGui->InputEventsQueue.empty() &&
           since_begun_.milliseconds() < shortest_frame_milliseconds)
      take_news((shortest_frame_milliseconds - since_begun_.milliseconds()) / 1000);
    return {};
  }
  [[nodiscard]] bool is_minimized() const override { return !news_.has_visible_tabs; }
  [[nodiscard]] bool is_attended() const override { return news_.has_tabs; }
  [[nodiscard]] std::optional<Invitation> invitation() const override {
    return Invitation{server_.url(), server_.advice()};
  }
  [[nodiscard]] float desktop_scale() const override {
    return news_.size ? news_.size->density : 1;
  }
  void set_title(const std::string& title) override { server_.tell_all("title", title); }
  void hand_over(const Path& file) override { server_.start_download(file); }

  void begin_frame(bool is_to_be_read) override {
    since_begun_ = {};
    if (news_.size)
      ImGui::GetIO().DisplaySize = {static_cast<float>(news_.size->width),
                                    static_cast<float>(news_.size->height)};
    MemoryScreen::begin_frame(is_to_be_read);
  }

  void show_frame() override {
    if (const ImGuiMouseCursor now = ImGui::GetMouseCursor(); std::exchange(cursor_, now) != now)
      server_.tell_all("cursor", name_of(now));
    if (!is_minimized() && paint_with(painter_)) server_.show(painter_.frame());
  }

 private:
  static BrowserScreen& current() {
    return *static_cast<BrowserScreen*>(ImGui::GetPlatformIO().Platform_ClipboardUserData);
  }

  void take_news(std::optional<double> seconds) {
    MemoryScreen::wait_for_input(seconds);
    // Dear ImGui takes a click or a key a frame, and would keep the rest without limit.
    const bool is_ready = GImGui->InputEventsQueue.empty();
    news_ = server_.take_news(is_ready && inputs_.empty());
    inputs_.insert(inputs_.end(), news_.inputs.begin(), news_.inputs.end());
    for (bool has_moved = false; is_ready && !inputs_.empty(); inputs_.pop_front()) {
      // Some controls take a click only if the pointer was on them a frame before.
      if (has_moved && holds_alternative<from_page::Button>(inputs_.front())) break;
      has_moved |= holds_alternative<from_page::Move>(inputs_.front());
      std::visit([this](const auto& input) { this->apply(input); }, inputs_.front());
    }
    if (!is_ready || !inputs_.empty()) wake();
  }

  static void apply(from_page::Move move) { ImGui::GetIO().AddMousePosEvent(move.x, move.y); }
  static void apply(from_page::Leave /*leave*/) { apply(from_page::Move{-FLT_MAX, -FLT_MAX}); }
  static void apply(from_page::Button button) {
    ImGui::GetIO().AddMouseButtonEvent(button.button, button.is_down);
  }
  static void apply(from_page::Wheel wheel) {
    ImGui::GetIO().AddMouseWheelEvent(-wheel.right, wheel.up);
  }
  static void apply(const from_page::Key& key) {
    if (const ImGuiKey known = key_named(key.name); known != ImGuiKey_None)
      ImGui::GetIO().AddKeyEvent(known, key.is_down);
  }
  static void apply(const from_page::Text& text) {
    ImGui::GetIO().AddInputCharactersUTF8(text.text.c_str());
  }
  void apply(const from_page::Clipboard& clipboard) { clipboard_ = clipboard.text; }
  /// Dear ImGui passes over those that are up already.
  static void apply(from_page::Release /*release*/) {
    ImGuiIO& io = ImGui::GetIO();
    for (int key = ImGuiKey_Keyboard_BEGIN; key < ImGuiKey_Keyboard_END; ++key)
      io.AddKeyEvent(static_cast<ImGuiKey>(key), false);
    for (const ImGuiKey modifier : {ImGuiMod_Ctrl, ImGuiMod_Shift, ImGuiMod_Alt})
      io.AddKeyEvent(modifier, false);
    for (const int button : {0, 1, 2}) io.AddMouseButtonEvent(button, false);
  }

  Server server_;
  Server::News news_;
  std::deque<Input> inputs_;
  std::string clipboard_;
  ImGuiMouseCursor cursor_ = ImGuiMouseCursor_Arrow;
  FramePainter painter_;
  Stopwatch since_begun_;
};

}  // namespace

std::unique_ptr<Screen> open_browser_screen(const ScreenSettings& screen,
                                            const ServeSettings& settings) {
  return std::make_unique<BrowserScreen>(screen, settings);
}

}  // namespace voxscope::serve
