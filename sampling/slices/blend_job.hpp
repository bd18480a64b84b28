// How the images of several layers become one picture. Changing it costs no resampling.
#pragma once

#include "sampling/image.hpp"
#include "sampling/slices/label_style.hpp"
#include "sampling/slices/slice.hpp"
#include "volume/chunks/arrival.hpp"

namespace voxscope {

enum class Blend : std::uint8_t { over, add, difference, split, checkerboard };
constexpr auto enum_names(Blend /*tag*/) {
  return name_list("over", "add", "difference", "split", "checkerboard");
}

/// Goes from 0 at `start` to 1, and stays within those. With no slope it is 0.
struct Ramp {
  float start = 0;
  float slope = 0;

  [[nodiscard]] VOXSCOPE_SHARED float operator()(float value) const {
    return within_one((value - start) * slope);
  }
  bool operator==(const Ramp&) const = default;
};

/// From values, in the units that tex3D returns, to colours.
struct Shading {
  Ramp rising;
  Ramp falling;  ///< If the colours are centred, this leads from their middle to their start.
  bool is_centred = false;
  float log_gain = 0;  ///< Unless 0, a fraction f becomes log(1 + gain × f) / log(1 + gain),
  float gamma = 1;     ///< and is then raised to this.
  bool has_threshold = false;  ///< Hides NaN, and what is strictly between the next two.
  float hidden_above = 0;
  float hidden_below = 0;
  ColourTable colours{};

  bool operator==(const Shading&) const = default;
};

/// Where the pixels lie in a volume.
struct Cut {
  Plane plane;
  Float3 extent;

  bool operator==(const Cut&) const = default;
};

/// The outlines of a launch's blocks, and more faintly of its warps.
struct BlockOutlines {
  Float3 block;  ///< Zero for none.
  Float3 span;

  bool operator==(const BlockOutlines&) const = default;
};

inline std::uint32_t in_256ths(double share) {
  return static_cast<std::uint32_t>(std::lround(256 * share));
}

struct BlendLayer {
  enum class Content : std::uint8_t {
    values,
    labels,
    colours,   ///< Premultiplied, from rays.
    coverage,  ///< The values of Written.
    arrival    ///< The values of Arrival.
  };

  Content content = Content::values;
  Blend blend = Blend::over;
  std::uint32_t opacity = 256;  ///< In 256ths, like the next.
  std::uint32_t outline_opacity = 0;
  Shading shading;
  LabelFilter labels;

  std::optional<Cut> cut;  ///< Empty for rays.
  bool shows_outside = false;
  int written_width = INT32_MAX;  ///< The launch reached this far. The rest is hatched.
  int written_height = INT32_MAX;

  /// A difference is the values of that layer less ours in its units: value × scale + offset.
  int minuend = 0;
  float subtrahend_scale = 1;
  float subtrahend_offset = 0;

  bool tints_written = false;
  BlockOutlines voxel_blocks;

  [[nodiscard]] VOXSCOPE_SHARED bool compares_labels() const {
    return content == Content::labels && blend == Blend::difference;
  }
  bool operator==(const BlendLayer&) const = default;
};

/// What concerns the whole picture.
struct BlendSettings {
  int width = 1;
  int height = 1;
  int split = 0;    ///< The first column of the layers that are split.
  int square = 64;  ///< Of a checkerboard, in pixels.
  int outline_width = 1;
  std::uint32_t background = view_background;  ///< Opaque, or 0 to leave the colours premultiplied.
  Plane grid;  ///< Where the pixels lie among the texels that are outlined.
  std::uint32_t grid_opacity = 0;
  BlockOutlines pixel_blocks;

  bool operator==(const BlendSettings&) const = default;
};

/// The layers are from the bottom up.
struct BlendJob {
  BlendSettings settings;
  std::vector<BlendLayer> layers;

  bool operator==(const BlendJob&) const = default;
};

/// What a layer of such a job is made from.
struct LayerImages {
  Image pixels;
  Image depths;  ///< Of rays, for finding what a click has hit.
  std::shared_ptr<const LabelColours> label_colours;
};

/// Both where a kernel can read them.
struct BoundLayer {
  BlendLayer layer;
  const std::uint32_t* pixels;
  LabelColourTable label_colours;
};

inline std::vector<BoundLayer> bind_layers(const BlendJob& job,
                                           std::span<const LayerImages> layers) {
  std::vector<BoundLayer> bound;
  for (const LayerImages& images : layers) {
    bound.push_back(
        {job.layers[bound.size()], images.pixels.pixels.get(), table_of(images.label_colours)});
  }
  return bound;
}

}  // namespace voxscope
