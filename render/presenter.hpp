#pragma once

#include <map>

#include "render/gl_objects.hpp"
#include "sampling/slice.hpp"
#include "volume/statistics.hpp"

namespace voxscope {

/// RGBA bytes.
using ColourTable = std::array<std::uint32_t, 256>;

/// How images of values become colours. Changing it costs no resampling.
struct Presentation {
  enum class Content : std::uint8_t { slice, ray_values, ray_colours };
  enum class Second : std::uint8_t { none, split, difference };
  enum class Blocks : std::uint8_t { none, of_pixels, of_voxels };

  int width = 1;
  int height = 1;
  Content content = Content::slice;
  ColourTable colours{};
  Range window;  ///< In the image's own units. For a difference, a minus b spans one width.
  Second second = Second::none;
  Range second_window;
  float split = 0;

  Plane plane;
  Float3 extent;
  bool show_outside = false;
  float grid_strength = 0;
  bool coverage = false;
  bool tint_written_once = false;
  Blocks blocks = Blocks::none;
  bool warps = false;
  Launch launch;

  bool operator==(const Presentation&) const = default;
};

inline constexpr Float3 view_background{0.043F, 0.05F, 0.063F};

class Presenter {
 public:
  /// `inputs` are the GL names of the first, second and coverage images; 0 for those not in use.
  /// `output` is resized if need be.
  void present(const Presentation& look, const std::array<unsigned, 3>& inputs, gl::Image& output);

 private:
  unsigned program_for(const Presentation& look);

  std::map<std::string, gl::Program> programs_;
  gl::Framebuffer framebuffer_ = gl::make_framebuffer();
  gl::VertexArray no_vertices_ = gl::make_vertex_array();
  gl::Image colour_map_{gl::Image::Format::colours, 256, 1};
};

}  // namespace voxscope
