#pragma once

#include <map>
#include <optional>

#include "render/gl_objects.hpp"
#include "render/rectangles.hpp"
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
};

inline constexpr Float3 view_background{0.043F, 0.05F, 0.063F};

/// Images of values, and where in the window their colours go.
struct Painting {
  Presentation look;
  std::array<unsigned, 3>
      inputs;       ///< GL names of the first, second and coverage images; 0 if not in use.
  int input_width;  ///< They all have one size.
  int input_height;
  int left;
  int bottom;

  [[nodiscard]] Rectangle place() const {
    return {left, bottom, left + look.width, bottom + look.height};
  }
};

/// Shades straight into the window. Where OpenGL is slow to fill pixels, on the CPU or on a GPU for
/// servers, that costs about as much as clearing or copying them, so each is filled only once.
class Presenter {
 public:
  void add_to_backdrop(const Painting& painting) { backdrop_.push_back(painting); }
  /// Starts a frame with what was added, and the background colour around it. This waits until all
  /// views are sampled, since a GPU is slow to turn from CUDA to OpenGL and back.
  void paint_backdrop(int window_width, int window_height);
  /// Changes the program, the viewport, the scissor box, the vertex array and the bound textures.
  void paint(const Painting& painting);

 private:
  unsigned program_for(const Presentation& look);

  std::vector<Painting> backdrop_;
  std::map<std::string, gl::Program> programs_;
  gl::VertexArray no_vertices_ = gl::make_vertex_array();
  gl::Image colour_map_{gl::Image::Format::colours, 256, 1};
  std::optional<ColourTable> uploaded_colours_;
};

}  // namespace voxscope
