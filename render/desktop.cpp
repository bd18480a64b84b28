#include <GLFW/glfw3.h>
#include <glad/glad.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <mutex>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "render/presenter.hpp"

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

void wake_window() {
  const std::scoped_lock lock(library_mutex);
  if (library_is_up) glfwPostEmptyEvent();
}

struct GlfwLibrary : Immovable {
  GlfwLibrary() {
    // Left to itself, GLFW tries Wayland first, whose library then complains on standard error.
    if (std::getenv("WAYLAND_DISPLAY") == nullptr) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (glfwInit() == GLFW_FALSE)
      refuse("there is no display to open a window on ({})", glfw_error());
    const std::scoped_lock lock(library_mutex);
    library_is_up = true;
  }
  ~GlfwLibrary() {
    const std::scoped_lock lock(library_mutex);
    library_is_up = false;
    glfwTerminate();
  }
};

using OwnedWindow = Owned<GLFWwindow, glfwDestroyWindow>;

/// With its context current. The size is cut to fit the monitor.
OwnedWindow open_window(const ScreenSettings& settings) {
  auto [width, height] = settings.size;
  float scale = settings.scale;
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
  glfwWindowHint(GLFW_VISIBLE, settings.is_visible ? GLFW_TRUE : GLFW_FALSE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "voxscope");
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "voxscope");
  OwnedWindow window(glfwCreateWindow(width, height, "voxscope", nullptr, nullptr));
  if (!window) refuse("cannot open a window with OpenGL 3.3: {}", glfw_error());
  glfwSetWindowSizeLimits(window.get(), 480, 320, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window.get());
  if (gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) == 0)
    refuse("cannot load OpenGL's functions");
  glfwSwapInterval(1);
  return window;
}

class Window final : public Screen {
 public:
  explicit Window(const ScreenSettings& settings) : window_(open_window(settings)) {
    ImGui_ImplGlfw_InitForOpenGL(window_.get(), true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
    glfwSetWindowUserPointer(window_.get(), this);
    const auto on_resize = [](GLFWwindow* window, int /*width*/, int /*height*/) {
      of(window).was_resized_ = true;
    };
    glfwSetWindowSizeCallback(window_.get(), on_resize);
    glfwSetFramebufferSizeCallback(window_.get(), on_resize);
    glfwSetWindowCloseCallback(window_.get(),
                               [](GLFWwindow* window) { of(window).requests_.closes = true; });
    glfwSetDropCallback(window_.get(), [](GLFWwindow* window, int count, const char** paths) {
      of(window).requests_.dropped.assign(paths, paths + count);
    });
  }
  ~Window() override {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
  }

  Requests wait_for_input(std::optional<double> seconds) override {
    if (!seconds) glfwWaitEvents();
    if (seconds) *seconds > 0 ? glfwWaitEventsTimeout(*seconds) : glfwPollEvents();
    return std::exchange(requests_, {});
  }
  [[nodiscard]] std::function<void()> waker() const override { return wake_window; }
  [[nodiscard]] bool is_minimized() const override {
    return glfwGetWindowAttrib(window_.get(), GLFW_ICONIFIED) != 0;
  }
  [[nodiscard]] float desktop_scale() const override {
    float scale = 1;
    if (!scales_itself()) glfwGetWindowContentScale(window_.get(), &scale, nullptr);
    return scale;
  }
  [[nodiscard]] std::string renderer() const override {
    return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  }
  void set_title(const std::string& title) override {
    glfwSetWindowTitle(window_.get(), title.c_str());
  }
  std::unique_ptr<Surface> make_surface(int width, int height) override {
    return std::make_unique<gl::GlSurface>(width, height);
  }

  void begin_frame(bool is_to_be_read) override {
    // OpenGL need not keep a window's own pixels where they are covered or off the screen.
    if (is_to_be_read) {
      int width = 0;
      int height = 0;
      glfwGetFramebufferSize(window_.get(), &width, &height);
      kept_frame_ = gl::draw_into(kept_pixels_.emplace(std::max(width, 1), std::max(height, 1)));
    }
    ImGui_ImplOpenGL3_NewFrame();
    // The back end asks the display server for the window's size and more, and waits for each
    // answer. Events bring the rest, so it is called only when one of these needs it.
    const ImGuiMouseCursor cursor = ImGui::GetMouseCursor();
    const bool has_new_cursor = std::exchange(cursor_, cursor) != cursor;
    if (std::exchange(was_resized_, false) || has_new_cursor || !ImGui::IsMousePosValid())
      ImGui_ImplGlfw_NewFrame();
    ImGui::GetIO().DeltaTime =
        std::max(static_cast<float>(std::exchange(since_frame_, {}).milliseconds() / 1000), 1e-5F);
  }
  void paint_backdrop(const Rectangle& whole, std::span<const Painting> paintings) override {
    presenter_.paint_backdrop(whole, paintings);
  }
  void end_frame(ImDrawData& triangles) override { ImGui_ImplOpenGL3_RenderDrawData(&triangles); }

  [[nodiscard]] Picture read_pixels(const Rectangle& part) const override {
    const int height = part.height();
    Picture picture{.width = part.width(), .height = height};
    const std::ptrdiff_t row = std::ptrdiff_t{part.width()} * 3;
    picture.bytes.resize(static_cast<std::size_t>(row * height));
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(part.left, part.bottom, part.width(), height, GL_RGB, GL_UNSIGNED_BYTE,
                 picture.bytes.data());
    const auto start = [&](int y) { return picture.bytes.begin() + y * row; };
    for (int y = 0; y < height / 2; ++y)
      std::swap_ranges(start(y), start(y + 1), start(height - 1 - y));
    return picture;
  }

  void show_frame() override {
    if (kept_pixels_) {
      const int width = kept_pixels_->width;
      const int height = kept_pixels_->height;
      glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
      glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
      kept_frame_ = {};
      kept_pixels_.reset();
    }
    glfwSwapBuffers(window_.get());
  }

 private:
  static Window& of(GLFWwindow* window) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(window));
  }

  GlfwLibrary library_;
  OwnedWindow window_;
  Presenter presenter_;
  std::optional<gl::GlSurface> kept_pixels_;
  gl::Framebuffer kept_frame_;
  Requests requests_;
  bool was_resized_ = true;
  ImGuiMouseCursor cursor_ = ImGuiMouseCursor_Arrow;
  Stopwatch since_frame_;
};

}  // namespace

Platform desktop() {
  return {wake_window,
          [](const ScreenSettings& settings) { return std::make_unique<Window>(settings); }};
}

}  // namespace voxscope
