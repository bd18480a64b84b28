#include "tests/panels/driver/viewer_driver.hpp"

#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace voxscope::test {

using std::to_string;

Viewer::Viewer(std::vector<std::string> arguments, const Folder* config, StartStage start) {
  if (std::ranges::count(arguments, "--size") == 0)
    arguments.insert(arguments.begin(), {"--size", "1280,720"});
  arguments.insert(arguments.begin(), {"--report", folder_ / "report"});
  stage_ = start(arguments, (config != nullptr ? *config : folder_).path());
  wait_until([] { return true; });
  // With no window manager, the keys go to the window under the pointer.
  input({"mousemove", "401", "6", "mousemove", "400", "5"});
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
  for (const Stopwatch waited; read_report(), !condition(); stage_->pause()) {
    if (waited.milliseconds() > 60'000)
      throw std::runtime_error("the window did not settle: " + read_file(folder_ / "report"));
  }
}

void Viewer::deliver(const std::vector<std::string>& words) {
  // F12 does nothing but mark the end of the input, and is counted in the report.
  const std::string marks = text("marks");
  send(words);
  send({"key", "F12"});
  wait_for([&] { return text("marks") != marks; });
}

void Viewer::input(const std::vector<std::string>& words) {
  deliver(words);
  wait_until([] { return true; });
}

void Viewer::key(const std::string& keys) {
  std::vector<std::string> arguments;
  for (const std::string_view name : words(keys))
    arguments.insert(arguments.end(), {"key", std::string(name)});
  input(arguments);
}

void Viewer::hover(Point at) { input({"mousemove", to_string(at.x), to_string(at.y)}); }

void Viewer::click(Point at, int button, int times) {
  hover(at);
  std::vector<std::string> clicks;
  while (times-- > 0)
    clicks.insert(clicks.end(), {"mousedown", to_string(button), "mouseup", to_string(button)});
  input(clicks);
}

void Viewer::click(const std::string& control, int button) {
  click(in(control), button);
  // Or the control's tooltip could appear over pixels that are checked.
  hover({400, 5});
}

void Viewer::drag(Point from, Point to, int button, const std::string& modifier) {
  hover(from);
  std::vector<std::string> arguments{"mousedown", to_string(button)};
  for (const Point at : {Point{(from.x + to.x) / 2, (from.y + to.y) / 2}, to})
    arguments.insert(arguments.end(),
                     {"sleep", "0.15", "mousemove", to_string(at.x), to_string(at.y)});
  arguments.insert(arguments.end(), {"sleep", "0.15", "mouseup", to_string(button)});
  if (!modifier.empty()) {
    arguments.insert(arguments.begin(), {"keydown", modifier});
    arguments.insert(arguments.end(), {"sleep", "0.15", "keyup", modifier});
  }
  input(arguments);
}

void Viewer::fill(const std::string& control, const std::string& text) {
  click(control);
  key("ctrl+a");
  input({"type", text});
  key("Return");
}

std::vector<std::string> Viewer::names() const {
  std::vector<std::string> all;
  all.reserve(controls_.size());
  for (const auto& [name, control] : controls_) all.push_back(name);
  return all;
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
  return stage_->grab(place.left, place.top, place.width, place.height);
}

Colour Viewer::pixel(const std::string& control, double x, double y) const {
  const Point at = in(control, x, y);
  return stage_->grab(at.x, at.y, 1, 1)[0];
}

double changed(const std::vector<Colour>& a, const std::vector<Colour>& b) {
  double count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += a[i] != b.at(i) ? 1 : 0;
  return count / static_cast<double>(a.size());
}

}  // namespace voxscope::test
