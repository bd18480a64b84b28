#pragma once

#include "render/gl_objects.hpp"
#include "render/rectangles.hpp"

namespace voxscope {

/// The top left part of a GL texture, and the place in the window that it is stretched over.
struct Painting {
  unsigned texture;
  int width;
  int height;
  Rectangle place;
};

/// Paints straight into the window. Where OpenGL is slow to fill pixels, on the CPU or on a GPU for
/// servers, that costs about as much as clearing them, so each is filled only once.
class Presenter {
 public:
  Presenter();

  /// Starts a frame with these, and the background colour around them.
  void paint_backdrop(const Rectangle& window, std::span<const Painting> paintings) const;
  /// Changes the program, the viewport, the scissor box, the vertex array and the bound texture.
  void paint(const Painting& painting) const;

 private:
  gl::Program program_;
  gl::VertexArray no_vertices_ = gl::make_vertex_array();
};

}  // namespace voxscope
