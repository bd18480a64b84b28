#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/handles.hpp"

namespace voxscope::gl {

void delete_texture(unsigned name);
void delete_vertex_array(unsigned name);
void delete_program(unsigned name);
void delete_framebuffer(unsigned name);
using VertexArray = OwnedId<unsigned, delete_vertex_array>;
using Program = OwnedId<unsigned, delete_program>;
using Framebuffer = OwnedId<unsigned, delete_framebuffer>;

/// A 2D texture of RGBA bytes, with the top row first.
class Image {
 public:
  Image() = default;
  Image(int width, int height);

  /// Into its top left corner.
  void upload(const std::uint32_t* pixels, int width, int height) const;

  [[nodiscard]] unsigned name() const { return name_.get(); }
  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] bool has_size(int width, int height) const {
    return width == width_ && height == height_;
  }

 private:
  OwnedId<unsigned, delete_texture> name_;
  int width_ = 0;
  int height_ = 0;
};

VertexArray make_vertex_array();
/// Drawing and reading go to the image for as long as the result lives.
Framebuffer draw_into(const Image& image);
/// Throws std::runtime_error with the driver's log.
Program link_program(const std::string& vertex_source, const std::string& fragment_source);

}  // namespace voxscope::gl
