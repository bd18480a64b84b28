// All that the application knows of where it is shown. Input goes into Dear ImGui's queue. A frame
// is the views' finished pictures, with Dear ImGui's triangles over them.
#pragma once

#include <imgui.h>

#include <functional>
#include <memory>

#include "render/rectangles.hpp"
#include "volume/writers.hpp"

namespace voxscope {

/// Where a screen keeps a picture: RGBA bytes, with the top row first.
class Surface : Immovable {
 public:
  Surface(int columns, int rows) : width(columns), height(rows) {}
  virtual ~Surface() = default;

  /// Into its top left corner.
  virtual void upload(const std::uint32_t* pixels, int columns, int rows) = 0;
  [[nodiscard]] virtual ImTextureID id() const = 0;
  /// If there is one, a GPU can write to it directly.
  [[nodiscard]] virtual std::optional<unsigned> gl_texture() const { return std::nullopt; }

  const int width;
  const int height;
};

/// The top left part of a surface, and the place in the frame that it is stretched over.
struct Painting {
  const Surface* surface;
  int width;
  int height;
  Rectangle place;
};

/// For the thread that has the Dear ImGui context, which must outlive it.
class Screen : Immovable {
 public:
  /// What the user has asked for outside Dear ImGui.
  struct Requests {
    bool closes = false;
    std::vector<Path> dropped;
  };

  /// How someone gets to see a screen that does not open by itself.
  struct Invitation {
    std::string url;
    std::string advice;
  };

  virtual ~Screen() = default;

  /// Takes what has come, or waits for it: this long at most, if a time is given.
  virtual Requests wait_for_input(std::optional<double> seconds) = 0;
  /// Any thread may call the result, at any time, to end such a wait.
  [[nodiscard]] virtual std::function<void()> waker() const = 0;
  [[nodiscard]] virtual bool is_minimized() const { return false; }
  /// False if the user has no sign that it is still there.
  [[nodiscard]] virtual bool is_attended() const { return true; }
  /// Only for one that may be on another machine,
  [[nodiscard]] virtual std::optional<Invitation> invitation() const { return std::nullopt; }
  /// to which a file can then be sent.
  virtual void hand_over(const Path& /*file*/) {}
  /// How many of the screen's units the desktop wants for one unit of layout.
  [[nodiscard]] virtual float desktop_scale() const { return 1; }
  /// What draws it.
  [[nodiscard]] virtual std::string renderer() const = 0;
  virtual void set_title(const std::string& /*title*/) {}
  virtual std::unique_ptr<Surface> make_surface(int width, int height) = 0;

  /// A frame takes these steps, in this order. Only one that is to be read can be.
  virtual void begin_frame(bool is_to_be_read) = 0;
  /// With the background colour around them.
  virtual void paint_backdrop(const Rectangle& whole, std::span<const Painting> paintings) = 0;
  virtual void end_frame(ImDrawData& triangles) = 0;
  [[nodiscard]] virtual Picture read_pixels(const Rectangle& part) const = 0;
  virtual void show_frame() = 0;
};

struct ScreenSettings {
  std::array<int, 2> size{1440, 900};  ///< Before scaling.
  float scale = 0;                     ///< 0: the desktop's.
  bool is_visible = true;
};

/// A kind of screen. Files start to load before one is open, so `wake` must work without it.
struct Platform {
  std::function<void()> wake;
  std::function<std::unique_ptr<Screen>(const ScreenSettings&)> open;  ///< Throws InputError.
};

/// A window, through GLFW and OpenGL 3.3.
Platform desktop();

}  // namespace voxscope
