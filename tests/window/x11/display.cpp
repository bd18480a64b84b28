#include "tests/window/x11/display.hpp"

#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include <thread>

#include "base/text.hpp"

namespace voxscope::test {
namespace {

void destroy_image(XImage* image) { XDestroyImage(image); }

class DisplayStage final : public Stage {
 public:
  explicit DisplayStage(const std::vector<std::string>& command) : process_({.command = command}) {}

  void send(const std::vector<std::string>& words) override {
    // Through bash, since it may be a function there.
    std::vector<std::string> command{"env", "DISPLAY=" + test_display(), "bash",
                                     "-c",  R"(xdotool "$@")",           "xdotool"};
    command.insert(command.end(), words.begin(), words.end());
    const Finished finished = run(command);
    if (finished.status != 0) throw std::runtime_error("xdotool failed: " + finished.error);
  }
  void pause() override { std::this_thread::sleep_for(std::chrono::milliseconds(10)); }
  [[nodiscard]] bool has_ended() const override { return process_.has_ended(); }

  [[nodiscard]] std::vector<Colour> grab(int left, int top, int width, int height) const override {
    const Owned<Display, XCloseDisplay> display(XOpenDisplay(test_display().c_str()));
    if (!display) throw std::runtime_error("cannot open " + test_display());
    const Owned<XImage, destroy_image> image(
        XGetImage(display.get(), XDefaultRootWindow(display.get()), left, top,
                  static_cast<unsigned>(width), static_cast<unsigned>(height), AllPlanes, ZPixmap));
    std::vector<Colour> pixels;
    pixels.reserve(static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
    for (int i = 0; i < width * height; ++i)
      pixels.push_back(
          static_cast<Colour>(XGetPixel(image.get(), i % width, i / width) & 0xFFFFFF));
    return pixels;
  }

 private:
  ChildProcess process_;
};

struct Xvfb {
  // Killed, it would leave its socket behind.
  ~Xvfb() {
    kill(server.id(), SIGTERM);
    server.wait();
  }

  Folder folder;
  ChildProcess server = spawn(
      {"Xvfb", "-displayfd", "1", "-screen", "0", "2560x1440x24", "-nolisten", "tcp", "-noreset"},
      folder / "number", folder / "log");
};

}  // namespace

std::string test_display() {
  if (const char* given = std::getenv("VOXSCOPE_TEST_DISPLAY")) return given;
  static const Xvfb own;
  while (!read_file(own.folder / "number").ends_with('\n')) {
    if (own.server.has_ended())
      throw std::runtime_error("Xvfb ended: " + read_file(own.folder / "log"));
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return ":" + std::string(trimmed(read_file(own.folder / "number")));
}

std::unique_ptr<Stage> on_display(const std::vector<std::string>& arguments, const Path& config) {
  std::vector<std::string> command{"env",
                                   "-u",
                                   "WAYLAND_DISPLAY",
                                   "DISPLAY=" + test_display(),
                                   "XDG_CONFIG_HOME=" + config.string(),
                                   voxscope_binary()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return std::make_unique<DisplayStage>(command);
}

}  // namespace voxscope::test
