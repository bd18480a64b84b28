#include "render/window_copy.hpp"

#include <glad/glad.h>

#include "render/gl_objects.hpp"

namespace voxscope::gl {

void WindowCopy::run() const {
  const Framebuffer source = make_framebuffer();
  glBindFramebuffer(GL_READ_FRAMEBUFFER, source.get());
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  // Dear ImGui sets the scissor anew for whatever it draws next.
  glScissor(left, bottom, width, height);
  glBlitFramebuffer(0, 0, width, height, left, bottom, left + width, bottom + height,
                    GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
}

}  // namespace voxscope::gl
