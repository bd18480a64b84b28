#include "render/presenter.hpp"

#include <glad/glad.h>

#include "base/embedded_file.hpp"
#include "sampling/slices/pixel_colours.hpp"

namespace voxscope {

std::span<const EmbeddedFile> embedded_shaders();

Presenter::Presenter()
    : program_(gl::link_program(std::string(content_of(embedded_shaders(), "cover.vert")),
                                std::string(content_of(embedded_shaders(), "present.frag")))) {}

void Presenter::paint_backdrop(const Rectangle& window, std::span<const Painting> paintings) const {
  std::vector<Rectangle> bare{window};
  glEnable(GL_SCISSOR_TEST);
  for (const Painting& painting : paintings) {
    paint(painting);
    bare = cut_out(bare, painting.place);
  }
  const Rgba background = unpacked(view_background);
  glClearColor(background.r, background.g, background.b, 1);
  for (const Rectangle& piece : bare) {
    glScissor(piece.left, piece.bottom, piece.width(), piece.height());
    glClear(GL_COLOR_BUFFER_BIT);
  }
  glDisable(GL_SCISSOR_TEST);
  // The GPU can paint this while the panels are still being laid out.
  glFlush();
}

void Presenter::paint(const Painting& painting) const {
  const Rectangle& place = painting.place;
  glUseProgram(program_.get());
  glUniform2f(glGetUniformLocation(program_.get(), "texels_a_pixel"),
              static_cast<float>(painting.width) / static_cast<float>(place.width()),
              static_cast<float>(painting.height) / static_cast<float>(place.height()));
  glUniform2f(glGetUniformLocation(program_.get(), "top_left"), static_cast<float>(place.left),
              static_cast<float>(place.top));
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, *painting.surface->gl_texture());
  glViewport(place.left, place.bottom, place.width(), place.height());
  glScissor(place.left, place.bottom, place.width(), place.height());
  glBindVertexArray(no_vertices_.get());
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace voxscope
