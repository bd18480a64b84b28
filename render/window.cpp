#include "render/window.hpp"

#include <GLFW/glfw3.h>
#include <glad/glad.h>

#include <algorithm>
#include <mutex>

#include "base/error.hpp"

namespace voxscope {
namespace {

std::mutex library_mutex;
bool library_is_up = false;

const char* glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description == nullptr ? "no reason given" : description;
}

/// On Wayland the compositor scales the window itself.
bool scales_itself() { return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND; }

}  // namespace

Window::Library::Library() {
  // Left to itself, GLFW tries Wayland first, whose library then complains on standard error.
  if (std::getenv("WAYLAND_DISPLAY") == nullptr) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
  if (glfwInit() == GLFW_FALSE) {
    refuse(
        "there is no display to open a window on ({}). The commands that --help lists need none, "
        "such as info, slice and figure",
        glfw_error());
  }
  const std::scoped_lock lock(library_mutex);
  library_is_up = true;
}

Window::Library::~Library() {
  const std::scoped_lock lock(library_mutex);
  library_is_up = false;
  glfwTerminate();
}

void Window::destroy(GLFWwindow* window) { glfwDestroyWindow(window); }

Window::Window(int width, int height, float scale, bool visible) {
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    if (scale == 0 && !scales_itself()) glfwGetMonitorContentScale(monitor, &scale, nullptr);
    int most_width = 0;
    int most_height = 0;
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &most_width, &most_height);
    const auto fitted = [scale](int size, int most) {
      const int scaled = scale > 0 ? static_cast<int>(static_cast<float>(size) * scale) : size;
      return most > 0 ? std::min(scaled, most) : scaled;
    };
    width = fitted(width, most_width);
    height = fitted(height, most_height);
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "voxscope");
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "voxscope");
  window_.reset(glfwCreateWindow(width, height, "voxscope", nullptr, nullptr));
  if (!window_) refuse("cannot open a window with OpenGL 3.3: {}", glfw_error());
  glfwSetWindowSizeLimits(handle(), 480, 320, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(handle());
  if (gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) == 0)
    refuse("cannot load OpenGL's functions");
  glfwSwapInterval(1);
}

float Window::desktop_scale() const {
  float scale = 1;
  if (!scales_itself()) glfwGetWindowContentScale(handle(), &scale, nullptr);
  return scale;
}

std::string Window::gl_renderer() {
  return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

void Window::wake() {
  const std::scoped_lock lock(library_mutex);
  if (library_is_up) glfwPostEmptyEvent();
}

void Window::keep_frame() {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(handle(), &width, &height);
  kept_pixels_ = gl::Image(std::max(width, 1), std::max(height, 1));
  kept_frame_ = gl::draw_into(kept_pixels_);
}

void Window::show_frame() {
  if (is_frame_kept()) {
    const int width = kept_pixels_.width();
    const int height = kept_pixels_.height();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    kept_frame_ = {};
    kept_pixels_ = {};
  }
  glfwSwapBuffers(handle());
}

Picture Window::read_pixels(int left, int top, int width, int height) const {
  Picture picture{.width = width, .height = height};
  const std::ptrdiff_t row = std::ptrdiff_t{width} * 3;
  picture.bytes.resize(static_cast<std::size_t>(row * height));
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(left, kept_pixels_.height() - top - height, width, height, GL_RGB, GL_UNSIGNED_BYTE,
               picture.bytes.data());
  const auto start = [&](int y) { return picture.bytes.begin() + y * row; };
  for (int y = 0; y < height / 2; ++y)
    std::swap_ranges(start(y), start(y + 1), start(height - 1 - y));
  return picture;
}

}  // namespace voxscope
