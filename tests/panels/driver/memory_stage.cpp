#include <cstdlib>
#include <deque>

#include "app/application.hpp"
#include "app/cli/command_line.hpp"
#include "render/memory_screen.hpp"
#include "tests/panels/driver/viewer_driver.hpp"

namespace voxscope::test {
namespace {

ImGuiKey key_named(const std::string& name) {
  const std::map<std::string, ImGuiKey> others{
      {"ctrl", ImGuiMod_Ctrl},          {"shift", ImGuiMod_Shift},
      {"Return", ImGuiKey_Enter},       {"Page_Up", ImGuiKey_PageUp},
      {"Page_Down", ImGuiKey_PageDown}, {"Right", ImGuiKey_RightArrow},
      {"Up", ImGuiKey_UpArrow},         {"Down", ImGuiKey_DownArrow}};
  if (others.contains(name)) return others.at(name);
  for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_NamedKey_END; ++key) {
    if (lower_case(ImGui::GetKeyName(static_cast<ImGuiKey>(key))) == lower_case(name))
      return static_cast<ImGuiKey>(key);
  }
  throw std::logic_error("there is no key " + name);
}

class ScriptedScreen final : public MemoryScreen {
 public:
  using MemoryScreen::MemoryScreen;

  Requests wait_for_input(std::optional<double> seconds) override {
    if (input.empty()) return MemoryScreen::wait_for_input(seconds == 0 ? 0 : 0.005);
    input.front()(ImGui::GetIO());
    input.pop_front();
    return {};
  }
  /// However slow the machine, no key is held for long enough to repeat.
  void begin_frame(bool is_to_be_read) override {
    MemoryScreen::begin_frame(is_to_be_read);
    ImGui::GetIO().DeltaTime = 0.001F;
  }

  /// Each frame takes one.
  std::deque<std::function<void(ImGuiIO&)>> input;
};

class MemoryStage final : public Stage {
 public:
  explicit MemoryStage(const std::vector<std::string>& arguments) {
    std::vector<const char*> words{"voxscope"};
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    const auto open = [](const ScreenSettings& settings) {
      return std::make_unique<ScriptedScreen>(settings);
    };
    const int status = run_command_line(static_cast<int>(words.size()), words.data(),
                                        [&](const WindowOptions& options) {
                                          application_.emplace(options, Platform{[] {}, open});
                                          return 0;
                                        });
    if (status != 0) throw std::runtime_error("the application did not start");
  }

  void send(const std::vector<std::string>& words) override {
    // However soon it comes, a click here is not the second of an earlier one.
    queue([](ImGuiIO& io) { std::ranges::fill(io.MouseClickedTime, -1); });
    for (auto word = words.begin(); word != words.end();) {
      const std::string& verb = *word++;
      const std::string& given = *word++;
      if (verb == "mousemove") {
        queue([x = std::stof(given), y = std::stof(*word++)](ImGuiIO& io) {
          io.AddMousePosEvent(x, y);
        });
      } else if (verb == "type") {
        queue([given](ImGuiIO& io) { io.AddInputCharactersUTF8(given.c_str()); });
      } else if (verb == "key") {
        press(given);
      } else if (verb == "sleep") {
        for (int frame = 0; frame < 5; ++frame) queue([](ImGuiIO& /*io*/) {});
      } else if (verb.starts_with("key")) {
        hold(key_named(given), verb == "keydown");
      } else {
        if (verb != "mouseup") hold_button(std::stoi(given), true);
        if (verb != "mousedown") hold_button(std::stoi(given), false);
      }
    }
  }

  void pause() override {
    if (has_ended()) return;
    application_->wait_for_a_reason();
    if (!application_->step()) application_.reset();
  }
  [[nodiscard]] bool has_ended() const override { return !application_; }

  [[nodiscard]] std::vector<Colour> grab(int left, int top, int width, int height) const override {
    const int above = static_cast<int>(ImGui::GetIO().DisplaySize.y) - top;
    const Picture picture = screen().read_pixels({left, above - height, left + width, above});
    std::vector<Colour> pixels;
    for (auto rgb = picture.bytes.begin(); rgb != picture.bytes.end(); rgb += 3)
      pixels.push_back(Colour{rgb[0]} << 16 | Colour{rgb[1]} << 8 | rgb[2]);
    return pixels;
  }

 private:
  [[nodiscard]] ScriptedScreen& screen() const {
    return static_cast<ScriptedScreen&>(application_->screen());
  }
  void queue(std::function<void(ImGuiIO&)> event) { screen().input.push_back(std::move(event)); }
  void hold(ImGuiKey key, bool is_down) {
    queue([=](ImGuiIO& io) { io.AddKeyEvent(key, is_down); });
  }

  /// As X11 numbers them, where 4 and 5 are the wheel.
  void hold_button(int button, bool is_down) {
    queue([=](ImGuiIO& io) {
      if (button < 4) io.AddMouseButtonEvent(button == 1 ? 0 : 4 - button, is_down);
      if (button >= 4 && is_down) io.AddMouseWheelEvent(0, button == 4 ? 1 : -1);
    });
  }

  void press(const std::string& chord) {
    const std::map<std::string, unsigned> signs{
        {"period", '.'}, {"comma", ','}, {"bracketright", ']'}};
    if (signs.contains(chord))
      return queue([sign = signs.at(chord)](ImGuiIO& io) { io.AddInputCharacter(sign); });
    for (const bool is_down : {true, false}) {
      for (const std::string_view name : voxscope::words(chord, "+"))
        hold(key_named(std::string(name)), is_down);
    }
  }

  mutable std::optional<Application> application_;
};

}  // namespace

std::unique_ptr<Stage> without_display(const std::vector<std::string>& arguments,
                                       const Path& config) {
  setenv("XDG_CONFIG_HOME", config.c_str(), 1);
  return std::make_unique<MemoryStage>(arguments);
}

}  // namespace voxscope::test
