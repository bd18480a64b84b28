#pragma once

#include "base/handles.hpp"
#include "render/screen.hpp"

namespace voxscope::gl {

void delete_texture(unsigned name);
void delete_vertex_array(unsigned name);
void delete_program(unsigned name);
void delete_framebuffer(unsigned name);
using VertexArray = OwnedId<unsigned, delete_vertex_array>;
using Program = OwnedId<unsigned, delete_program>;
using Framebuffer = OwnedId<unsigned, delete_framebuffer>;

class GlSurface final : public Surface {
 public:
  GlSurface(int columns, int rows);

  void upload(const std::uint32_t* pixels, int columns, int rows) override;
  [[nodiscard]] ImTextureID id() const override { return name_.get(); }
  [[nodiscard]] std::optional<unsigned> gl_texture() const override { return name_.get(); }

 private:
  OwnedId<unsigned, delete_texture> name_;
};

VertexArray make_vertex_array();
/// Drawing and reading go to the surface for as long as the result lives.
Framebuffer draw_into(const GlSurface& surface);
/// Throws std::runtime_error with the driver's log.
Program link_program(const std::string& vertex_source, const std::string& fragment_source);

}  // namespace voxscope::gl
