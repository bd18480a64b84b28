// Sends clicks and keys to the application, and reads its controls and its pixels.
#pragma once

#include <map>
#include <memory>

#include "tests/support/support.hpp"

namespace voxscope::test {

struct Point {
  int x;
  int y;
};

/// Red, green and blue, a byte each.
using Colour = std::uint32_t;

/// A running application.
class Stage {
 public:
  virtual ~Stage() = default;

  /// In the words of xdotool.
  virtual void send(const std::vector<std::string>& words) = 0;
  /// Lets it work for a moment.
  virtual void pause() = 0;
  [[nodiscard]] virtual bool has_ended() const = 0;
  [[nodiscard]] virtual std::vector<Colour> grab(int left, int top, int width,
                                                 int height) const = 0;
};

using StartStage = std::unique_ptr<Stage> (*)(const std::vector<std::string>& arguments,
                                              const Path& config);

/// In this process, on a screen that is only memory.
std::unique_ptr<Stage> without_display(const std::vector<std::string>& arguments,
                                       const Path& config);

class Viewer {
 public:
  explicit Viewer(std::vector<std::string> arguments, const Folder* config = nullptr,
                  StartStage start = without_display);

  /// It does not wait.
  void send(const std::vector<std::string>& words) { stage_->send(words); }
  /// It waits until the window has taken them, and not for their results.
  void deliver(const std::vector<std::string>& words);
  /// Each of these returns once the window has settled.
  void key(const std::string& keys);
  void click(const std::string& control, int button = 1);
  void click(Point at, int button = 1, int times = 1);
  void hover(Point at);
  void drag(Point from, Point to, int button = 1, const std::string& modifier = "");
  /// Clicks a field, replaces its text and presses Return.
  void fill(const std::string& control, const std::string& text);
  void input(const std::vector<std::string>& words);
  /// Throws if it does not come true in time.
  void wait_until(const std::function<bool()>& condition);
  /// The same, whether the window has settled or not.
  void wait_for(const std::function<bool()>& condition);

  [[nodiscard]] bool has_ended() const { return stage_->has_ended(); }
  [[nodiscard]] bool has(const std::string& control) const { return controls_.contains(control); }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::string text(const std::string& control) const { return find(control).text; }
  /// A point in a control, by fractions of its size.
  [[nodiscard]] Point in(const std::string& control, double x = 0.5, double y = 0.5) const;
  [[nodiscard]] std::vector<Colour> pixels(const std::string& control) const;
  [[nodiscard]] Colour pixel(const std::string& control, double x, double y) const;
  /// From a point to the right.
  [[nodiscard]] std::vector<Colour> row_of_pixels(Point first, int count) const {
    return stage_->grab(first.x, first.y, count, 1);
  }

 private:
  struct Control {
    int left, top, width, height;
    std::string text;
  };

  [[nodiscard]] const Control& find(const std::string& control) const;
  void read_report();

  Folder folder_;
  std::unique_ptr<Stage> stage_;
  std::map<std::string, Control> controls_;
};

/// The share of pixels that differ.
double changed(const std::vector<Colour>& a, const std::vector<Colour>& b);

}  // namespace voxscope::test
