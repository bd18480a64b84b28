#include "render/presenter.hpp"

#include <fmt/format.h>
#include <glad/glad.h>

#include <algorithm>
#include <utility>

#include "volume/embedded_file.hpp"

namespace voxscope {

std::span<const EmbeddedFile> embedded_shaders();

unsigned Presenter::program_for(const Presentation& look) {
  const std::string options = fmt::format(
      "const bool RAYS = {}, COLOURS = {}, SPLIT = {}, DIFFERENCE = {}, SHOW_OUTSIDE = {}, GRID = "
      "{}, "
      "COVERAGE = {}, TINT_ONCE = {}, WARPS = {};\nconst int BLOCKS = {};\n",
      look.content != Presentation::Content::slice,
      look.content == Presentation::Content::ray_colours,
      look.second == Presentation::Second::split, look.second == Presentation::Second::difference,
      look.show_outside, look.grid_strength > 0, look.coverage, look.tint_written_once, look.warps,
      static_cast<int>(look.blocks));
  gl::Program& program = programs_[options];
  if (!program) {
    std::string fragment(content_of(embedded_shaders(), "present.frag"));
    fragment.insert(fragment.find('\n') + 1, options);
    program = gl::link_program(std::string(content_of(embedded_shaders(), "cover.vert")), fragment);
  }
  return program.get();
}

void Presenter::paint_backdrop(int window_width, int window_height) {
  std::vector<Rectangle> bare{{0, 0, window_width, window_height}};
  glEnable(GL_SCISSOR_TEST);
  for (const Painting& painting : std::exchange(backdrop_, {})) {
    paint(painting);
    bare = cut_out(bare, painting.place());
  }
  glClearColor(view_background.x, view_background.y, view_background.z, 1);
  for (const Rectangle& piece : bare) {
    glScissor(piece.left, piece.bottom, piece.width(), piece.height());
    glClear(GL_COLOR_BUFFER_BIT);
  }
  glDisable(GL_SCISSOR_TEST);
  // The GPU can shade this while the panels are still being laid out.
  glFlush();
}

void Presenter::paint(const Painting& painting) {
  const auto& [look, inputs, input_width, input_height, left, bottom] = painting;
  if (std::exchange(uploaded_colours_, look.colours) != look.colours)
    colour_map_.upload(look.colours);
  const unsigned program = program_for(look);
  glUseProgram(program);
  const auto at = [program](const char* name) { return glGetUniformLocation(program, name); };
  const auto set = [&](const char* name, Float3 value) {
    glUniform3f(at(name), value.x, value.y, value.z);
  };
  const auto set_window = [&](const char* name, const Range& window) {
    glUniform2f(at(name), static_cast<float>(window.low),
                static_cast<float>(std::clamp(1 / window.width(), -1e38, 1e38)));
  };
  glUniform2f(at("texels_a_pixel"),
              static_cast<float>(input_width) / static_cast<float>(look.width),
              static_cast<float>(input_height) / static_cast<float>(look.height));
  glUniform2f(at("top_left"), static_cast<float>(left), static_cast<float>(bottom + look.height));
  set_window("first_window", look.window);
  set_window("second_window", look.second_window);
  glUniform1f(at("split"), look.split);
  glUniform1f(at("grid_strength"), look.grid_strength);
  set("background", view_background);
  set("origin", look.plane.origin);
  set("right", look.plane.right);
  set("down", look.plane.down);
  set("extent", look.extent);
  set("block", to_float3(look.launch.block));
  set("span", to_float3(look.launch.span()));

  constexpr std::array<const char*, 4> samplers{"first", "second", "coverage", "colour_map"};
  for (unsigned unit = samplers.size(); unit-- > 0;) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, unit < inputs.size() ? inputs[unit] : colour_map_.name());
    glUniform1i(at(samplers[unit]), static_cast<int>(unit));
  }
  glViewport(left, bottom, look.width, look.height);
  glScissor(left, bottom, look.width, look.height);
  glBindVertexArray(no_vertices_.get());
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace voxscope
