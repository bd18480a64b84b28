#include "tests/window/screen_grab.hpp"

#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include <stdexcept>

#include "base/handles.hpp"

namespace voxscope::test {
namespace {

void destroy_image(XImage* image) { XDestroyImage(image); }

}  // namespace

std::vector<std::uint32_t> grab_screen(const std::string& display_name, int left, int top,
                                       int width, int height) {
  const Owned<Display, XCloseDisplay> display(XOpenDisplay(display_name.c_str()));
  if (!display) throw std::runtime_error("cannot open " + display_name);
  const Owned<XImage, destroy_image> image(
      XGetImage(display.get(), XDefaultRootWindow(display.get()), left, top,
                static_cast<unsigned>(width), static_cast<unsigned>(height), AllPlanes, ZPixmap));
  std::vector<std::uint32_t> pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x)
      pixels.push_back(static_cast<std::uint32_t>(XGetPixel(image.get(), x, y) & 0xFFFFFF));
  }
  return pixels;
}

}  // namespace voxscope::test
