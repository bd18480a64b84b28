#include "tests/window/viewer_driver.hpp"

#include <csignal>
#include <thread>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "tests/window/screen_grab.hpp"

namespace voxscope::test {
namespace {

using std::to_string;

void poll_until(const std::function<bool()>& condition,
                const std::function<std::string()>& complaint) {
  for (const Stopwatch waited; !condition();
       std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    if (waited.milliseconds() > 30'000) throw std::runtime_error(complaint());
  }
}

}  // namespace

std::string test_display() {
  if (const char* given = std::getenv("VOXSCOPE_TEST_DISPLAY")) return given;
  static const Folder folder;
  static const ChildProcess server(spawn(
      {"Xvfb", "-displayfd", "1", "-screen", "0", "2560x1440x24", "-nolisten", "tcp", "-noreset"},
      folder / "number", folder / "log"));
  poll_until([] { return read_file(folder / "number").ends_with('\n'); },
             [] { return "Xvfb did not start: " + read_file(folder / "log"); });
  return ":" + std::string(trimmed(read_file(folder / "number")));
}

Viewer::Viewer(const std::vector<std::string>& arguments, const Folder* config) {
  std::vector<std::string> command{
      "env",
      "-u",
      "WAYLAND_DISPLAY",
      "DISPLAY=" + test_display(),
      "XDG_CONFIG_HOME=" + (config != nullptr ? *config : folder_).path().string(),
      voxscope_binary(),
      "--size",
      "1280,720",
      "--report",
      folder_ / "report"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  process_.emplace(spawn(command, folder_ / "out", folder_ / "error"));
  wait_until([] { return true; });
  // With no window manager, the keys go to the window under the pointer.
  xdotool({"mousemove", "401", "6", "mousemove", "400", "5"});
}

void Viewer::read_report() {
  controls_.clear();
  const std::string report = read_file(folder_ / "report");
  for (std::string_view line : words(report, "\n")) {
    const std::string name(take_word(line, "\t"));
    const auto number = [&] { return parse_number<int>(take_word(line, "\t")).value(); };
    controls_[name] = {number(), number(), number(), number(), std::string(trimmed(line))};
  }
}

void Viewer::wait_until(const std::function<bool()>& condition) {
  wait_for([&] { return has("settled") && text("settled") == "yes" && condition(); });
}

void Viewer::wait_for(const std::function<bool()>& condition) {
  poll_until(
      [&] {
        read_report();
        return condition();
      },
      [&] {
        return "the window did not settle: " + read_file(folder_ / "error") +
               read_file(folder_ / "report");
      });
}

void Viewer::xdotool(const std::vector<std::string>& arguments) {
  // F12 does nothing but mark the end of the input, and is counted in the report.
  const std::string marks = text("marks");
  send_input(arguments);
  send_input({"key", "F12"});
  wait_until([&] { return text("marks") != marks; });
}

void Viewer::key(const std::string& keys) {
  std::vector<std::string> arguments{"key"};
  for (const std::string_view name : words(keys)) arguments.emplace_back(name);
  xdotool(arguments);
}

void Viewer::hover(Point at) { xdotool({"mousemove", to_string(at.x), to_string(at.y)}); }

void Viewer::click(Point at, int button, int times) {
  hover(at);
  xdotool({"click", "--repeat", to_string(times), "--delay", "20", to_string(button)});
}

void Viewer::click(const std::string& control, int button) {
  click(in(control), button);
  // Or the control's tooltip could appear over pixels that are checked.
  hover({400, 5});
}

void Viewer::drag(Point from, Point to, int button, const std::string& modifier) {
  hover(from);
  std::vector<std::string> arguments{"mousedown",
                                     to_string(button),
                                     "sleep",
                                     "0.15",
                                     "mousemove",
                                     to_string((from.x + to.x) / 2),
                                     to_string((from.y + to.y) / 2),
                                     "sleep",
                                     "0.15",
                                     "mousemove",
                                     to_string(to.x),
                                     to_string(to.y),
                                     "sleep",
                                     "0.15",
                                     "mouseup",
                                     to_string(button)};
  if (!modifier.empty()) {
    arguments.insert(arguments.begin(), {"keydown", modifier});
    arguments.insert(arguments.end(), {"sleep", "0.15", "keyup", modifier});
  }
  xdotool(arguments);
}

void Viewer::fill(const std::string& control, const std::string& text) {
  click(control);
  key("ctrl+a");
  xdotool({"type", "--delay", "2", "--", text});
  key("Return");
}

const Viewer::Control& Viewer::find(const std::string& control) const {
  if (!has(control)) throw std::runtime_error("the window shows no " + control);
  return controls_.at(control);
}

Point Viewer::in(const std::string& control, double x, double y) const {
  const Control& place = find(control);
  return {.x = place.left + static_cast<int>(x * place.width),
          .y = place.top + static_cast<int>(y * place.height)};
}

std::vector<Colour> Viewer::pixels(const std::string& control) const {
  const Control& place = find(control);
  return grab_screen(test_display(), place.left, place.top, place.width, place.height);
}

Colour Viewer::pixel(const std::string& control, double x, double y) const {
  const Point at = in(control, x, y);
  return grab_screen(test_display(), at.x, at.y, 1, 1)[0];
}

void send_input(const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"env", "DISPLAY=" + test_display(), "bash",
                                   "-c",  R"(xdotool "$@")",           "xdotool"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Finished finished = run(command);
  if (finished.status != 0) throw std::runtime_error("xdotool failed: " + finished.error);
}

double changed(const std::vector<Colour>& a, const std::vector<Colour>& b) {
  double count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += a[i] != b.at(i) ? 1 : 0;
  return count / static_cast<double>(a.size());
}

}  // namespace voxscope::test
