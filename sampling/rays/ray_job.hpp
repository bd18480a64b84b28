// The 3D view as a plain value: the rays, and the layers that they pass through together.
#pragma once

#include <limits>
#include <memory>

#include "sampling/slices/label_style.hpp"
#include "sampling/slices/slice.hpp"

// A GPU keeps an array in registers only if all loops over it are unrolled. Other long
// loops are kept, or the code of several layers would be huge.
#ifdef __CUDA_ARCH__
#define VOXSCOPE_UNROLL _Pragma("unroll")
#define VOXSCOPE_KEEP_LOOP _Pragma("unroll 1")
#else
#define VOXSCOPE_UNROLL
#define VOXSCOPE_KEEP_LOOP
#endif

namespace voxscope {

/// `labels` has no name, since it is not for the user to choose: labels take it whatever the mode.
enum class RayMode : std::uint8_t { mip, composite, iso, labels };
constexpr auto enum_names(RayMode /*tag*/) { return name_list("mip", "composite", "iso"); }

inline constexpr int transfer_size = 1024;
inline constexpr int max_ray_layers = 16;

/// The points p where dot(normal, p) + offset is not negative.
struct HalfSpace {
  Float3 normal;
  float offset = 0;

  [[nodiscard]] VOXSCOPE_SHARED float height_of(Float3 point) const {
    return dot(normal, point) + offset;
  }
  bool operator==(const HalfSpace&) const = default;
};

template <std::size_t Most>
struct HalfSpaces {
  std::array<HalfSpace, Most> all{};
  std::size_t count = 0;

  void add(const HalfSpace& side) { all.at(count++) = side; }
  /// The loop's length is fixed, which keeps a GPU from copying the list for each thread.
  template <class Use>
  VOXSCOPE_SHARED void for_each(const Use& use) const {
    for (std::size_t i = 0; i < Most; ++i) {
      if (i < count) use(all[i]);
    }
  }
  bool operator==(const HalfSpaces&) const = default;
};

/// What all layers share. Points and lengths are in the world.
struct RayParameters {
  int width = 1;
  int height = 1;
  Plane start;        ///< Where each pixel's ray starts,
  Plane direction;    ///< and where it heads.
  float step = 0.5F;  ///< Between the samples of composites and maxima.
  bool jitter = true;
  bool shaded = true;
  float shadow_reach = 0;  ///< How far off a thing casts one. 0: none.
  HalfSpaces<7> walls;     ///< Of the crop box and the clip plane. Only what is inside all shows.
  HalfSpaces<3> slices;    ///< Rays end on these, where they are in the first layer.
  bool stop_early = true;

  bool operator==(const RayParameters&) const = default;
};

/// From the world to a layer's positions.
struct LayerFrame {
  std::array<Float3, 3> columns{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Float3 origin;

  [[nodiscard]] VOXSCOPE_SHARED Float3 vector(Float3 in_world) const {
    return columns[0] * in_world.x + columns[1] * in_world.y + columns[2] * in_world.z;
  }
  [[nodiscard]] VOXSCOPE_SHARED Float3 position(Float3 in_world) const {
    return vector(in_world) + origin;
  }
  /// Of a change along each of the layer's axes.
  [[nodiscard]] VOXSCOPE_SHARED Float3 slope_in_world(Float3 slope) const {
    return {dot(columns[0], slope), dot(columns[1], slope), dot(columns[2], slope)};
  }
  bool operator==(const LayerFrame&) const = default;
};

/// How rays see one layer. Values are in the units that tex3D returns, times `sign`.
struct RayLook {
  RayMode mode = RayMode::composite;
  LayerFrame frame;
  Sampling sampling;
  float sign = 1;          ///< -1 if real values fall as results rise.
  float voxel = 1;         ///< The side of a cube as large as a voxel.
  float surface_step = 1;  ///< Between the samples that look for a surface.
  float lead = 0;          ///< Brings a surface forward, so that it wins where two are one.
  float opacity = 1;       ///< The most that the layer hides of what is behind it.
  bool adds = false;       ///< Its light adds to that of other such layers in the same place.

  float floor = -std::numeric_limits<float>::infinity();  ///< mip: lower values are all alike.
  bool by_magnitude = false;  ///< mip: the value farthest from `zero` wins, on either side.
  float zero = 0;

  float transfer_low = 0;
  float transfer_scale = 1;  ///< Table entries for each unit of value.
  /// A power of two that brings gradients near 1, so that their squares fit in a float.
  float gradient_scale = 1;
  /// Unless 0, opacity is times the square of this times the gradient, up to 1.
  float edge_scale = 0;

  float iso_value = 0;
  Rgba iso_colour{0.93F, 0.87F, 0.76F, 1};
  LabelFilter labels;
  float label_fill = 1;  ///< The opacity of a label's surface, but for its borders with others.

  float slice_low = 0;    ///< The first layer paints the slices, in grey from this
  float slice_width = 0;  ///< over this, unless it is 0.

  /// What a maximum compares.
  [[nodiscard]] VOXSCOPE_SHARED float rank_of(float value) const {
    return by_magnitude ? fabsf(value - zero) : value;
  }
  [[nodiscard]] VOXSCOPE_SHARED int transfer_index(float value) const {
    // NaN lands on entry 0, which is always clear.
    const float entry = greater(1, (value - transfer_low) * transfer_scale + 1);
    return is_nan(value) ? 0 : static_cast<int>(lesser(entry, transfer_size - 1));
  }
  bool operator==(const RayLook&) const = default;
};

/// For each brick of voxels, how many bricks away the nearest one that matters is.
struct SkipGrid {
  int shift = 3;  ///< A brick is 2^shift voxels wide.
  Int3 bricks{};
  std::vector<std::uint8_t> distance;
  std::vector<float> highest;  ///< No sample in the brick ranks above this.
};

/// Colours, not premultiplied, with the opacity of one step.
using TransferTable = std::array<Rgba, transfer_size>;

/// Tables are shared, so that a layer is cheap to copy.
struct RayLayer {
  RayLook look;
  std::shared_ptr<const TransferTable> transfer;
  std::shared_ptr<const SkipGrid> skip;  ///< May be null; the picture is the same.
  std::shared_ptr<const LabelColours> label_colours;

  [[nodiscard]] bool has_transfer_of(const RayLayer& other) const {
    return transfer && other.transfer ? *transfer == *other.transfer : transfer == other.transfer;
  }
  /// Whether they give the same picture.
  bool operator==(const RayLayer& other) const {
    return look == other.look && label_colours == other.label_colours && has_transfer_of(other);
  }
};

/// A maximum is its job's only layer, and its pixels are values. Other pixels are RGBA bytes,
/// premultiplied.
struct RayJob {
  RayParameters rays;
  std::vector<RayLayer> layers;
};

/// A layer, with its tables where a kernel can read them.
struct BoundRayLayer {
  RayLook look;
  const Rgba* transfer = nullptr;
  const std::uint8_t* distance = nullptr;
  const float* highest = nullptr;
  int shift = 0;
  std::array<int, 3> bricks{};
  LabelColourTable label_colours;
};

inline BoundRayLayer bind_ray_layer(const RayLayer& layer) {
  BoundRayLayer bound{.look = layer.look,
                      .transfer = layer.transfer ? layer.transfer->data() : nullptr,
                      .label_colours = table_of(layer.label_colours)};
  if (!layer.skip) return bound;
  bound.distance = layer.skip->distance.data();
  bound.highest = layer.skip->highest.data();
  bound.shift = layer.skip->shift;
  for (std::size_t axis = 0; axis < 3; ++axis)
    bound.bricks[axis] = static_cast<int>(layer.skip->bricks[axis]);
  return bound;
}

/// And with the way to read its texture.
template <class Fetch>
struct FetchedLayer {
  BoundRayLayer layer;
  Fetch fetch;
};

/// What a ray saw, and how far from its start: NaN if it saw nothing solid.
struct RayResult {
  std::uint32_t pixel;
  std::uint32_t depth = unwritten_pixel;
};

}  // namespace voxscope
