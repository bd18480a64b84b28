#pragma once

#include "render/gl_objects.hpp"

namespace voxscope {

/// Paints straight into the window. Where OpenGL is slow to fill pixels, on the CPU or on a GPU for
/// servers, that costs about as much as clearing them, so each is filled only once.
class Presenter {
 public:
  Presenter();

  /// Starts a frame with these, and the background colour around them.
  void paint_backdrop(const Rectangle& window, std::span<const Painting> paintings) const;

 private:
  void paint(const Painting& painting) const;

  gl::Program program_;
  gl::VertexArray no_vertices_ = gl::make_vertex_array();
};

}  // namespace voxscope
