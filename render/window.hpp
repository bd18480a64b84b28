#pragma once

#include <string>

#include "render/gl_objects.hpp"
#include "volume/writers.hpp"

struct GLFWwindow;

namespace voxscope {

/// The one window, with a current OpenGL 3.3 context. Throws InputError if there can be none.
class Window {
 public:
  /// The size is before scaling, and is cut to fit the screen. A scale of 0 is the desktop's.
  Window(int width, int height, float scale, bool visible);

  [[nodiscard]] GLFWwindow* handle() const { return window_.get(); }
  /// How many window units the desktop wants for one unit of layout.
  [[nodiscard]] float desktop_scale() const;
  [[nodiscard]] static std::string gl_renderer();

  /// Ends a wait for events. Any thread may call it, with or without a window.
  static void wake();

  /// Call it before drawing a frame that is to be read. OpenGL need not keep a window's own pixels
  /// where they are covered or off the screen, so that frame is drawn into a texture.
  void keep_frame();
  [[nodiscard]] bool is_frame_kept() const { return static_cast<bool>(kept_frame_); }
  void show_frame();
  /// Part of a kept frame that has not been shown yet, in pixels from the top left.
  [[nodiscard]] Picture read_pixels(int left, int top, int width, int height) const;

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();
  };
  static void destroy(GLFWwindow* window);

  Library library_;
  Owned<GLFWwindow, destroy> window_;
  gl::Image kept_pixels_;
  gl::Framebuffer kept_frame_;
};

}  // namespace voxscope
