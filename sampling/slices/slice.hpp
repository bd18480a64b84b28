// What a slice kernel computes, for host and device.
#pragma once

#include <algorithm>

#include "sampling/launch/launch.hpp"
#include "sampling/sampler.hpp"

namespace voxscope {

/// Where an image's pixels lie, in positions.
struct Plane {
  Float3 origin;  ///< The centre of the top left pixel.
  Float3 right{1, 0, 0};
  Float3 down{0, 1, 0};

  [[nodiscard]] VOXSCOPE_SHARED Float3 at(int column, int row) const {
    return origin + down * static_cast<float>(row) + right * static_cast<float>(column);
  }
  bool operator==(const Plane&) const = default;
};

enum class SlabMode : std::uint8_t { maximum, minimum, mean };
constexpr auto enum_names(SlabMode /*tag*/) { return name_list("maximum", "minimum", "mean"); }

inline constexpr int max_slab_layers = 511;

struct Slab {
  SlabMode mode = SlabMode::maximum;
  int layers = 1;
  Float3 step;

  /// The middle layer is the slice itself.
  [[nodiscard]] VOXSCOPE_SHARED Float3 layer(Float3 position, int index) const {
    const int from_middle = index - layers / 2;
    return position + step * static_cast<float>(from_middle);
  }
  bool operator==(const Slab&) const = default;
};

struct SliceJob {
  int width = 1;
  int height = 1;
  Plane plane;
  Sampling sampling;
  Slab slab;
  Launch launch;  ///< Must be valid. A thread writes the pixel at its x and y.
  /// For a plain job whose results are integers: pixels are those, and not floats, which round
  /// them.
  bool keeps_integers = false;

  /// One fetch a pixel.
  [[nodiscard]] bool is_plain() const {
    return slab.layers == 1 && sampling.interpolation == Interpolation::hardware;
  }
  [[nodiscard]] int covered_width() const {
    return static_cast<int>(std::min<std::int64_t>(width, launch.span()[0]));
  }
  [[nodiscard]] int covered_height() const {
    return static_cast<int>(std::min<std::int64_t>(height, launch.span()[1]));
  }
  [[nodiscard]] bool covers_image() const {
    return covered_width() == width && covered_height() == height;
  }
  [[nodiscard]] Launch launch_to_run() const {
    return without_absurd_excess(launch, {width, height, 1});
  }
  bool operator==(const SliceJob&) const = default;
};

/// The axes that run right and down in a slice across `axis`, in storage order.
constexpr std::array<std::size_t, 2> slice_axes(std::size_t axis) {
  return {axis == 0 ? 1U : 0U, axis == 2 ? 1U : 2U};
}

/// One pixel a voxel, times `zoom`. The slice through the centres of voxel i has the index i.
SliceJob storage_slice(const Int3& dims, std::size_t axis, double index, int zoom = 1);

/// Eight fetches are in flight at a time: one SIMD vector on the CPU.
inline constexpr int batch_size = 8;
template <class T>
using Batch = std::array<T, batch_size>;

/// Two fetches along one axis that make up an interpolation.
struct TapPair {
  float low, high, low_weight, high_weight;
};

VOXSCOPE_SHARED TapPair tap_pair(float position, Interpolation interpolation) {
  const float cell = floorf(position - 0.5F);
  const float t = position - 0.5F - cell;
  if (interpolation == Interpolation::exact) return {cell + 0.5F, cell + 1.5F, 1 - t, t};
  // The B-spline's four weights, in two pairs that one linear fetch each can blend.
  const float s = 1 - t;
  const float w0 = s * s * s / 6;
  const float w3 = t * t * t / 6;
  const float w1 = 2.0F / 3 - t * t * (1 - t / 2);
  const float low = w0 + w1;
  return {cell - 0.5F + w1 / low, cell + 1.5F + w3 / (1 - low), low, 1 - low};
}

/// `fetch(coordinates)` returns a Batch of what the texture gives there, as floats.
template <class Fetch>
VOXSCOPE_SHARED float interpolate(const Sampling& sampling, Float3 position, const Fetch& fetch) {
  const CoordinateMap& map = sampling.map;
  const Float3& texel = sampling.texel;
  const Float3 in_texels{map.scale.x / texel.x, map.scale.y / texel.y, map.scale.z / texel.z};
  const Float3 centre = CoordinateMap{map.shift, in_texels}(position);
  const TapPair x = tap_pair(centre.x, sampling.interpolation);
  const TapPair y = tap_pair(centre.y, sampling.interpolation);
  const TapPair z = tap_pair(centre.z, sampling.interpolation);
  Batch<Float3> taps;
  for (unsigned k = 0; k < 8; ++k) {
    taps[k] = Float3{(k & 1U) != 0 ? x.high : x.low, (k & 2U) != 0 ? y.high : y.low,
                     (k & 4U) != 0 ? z.high : z.low} *
              texel;
  }
  const Batch<float> values = fetch(taps);
  float sum = 0;
  for (unsigned k = 0; k < 8; ++k) {
    const float weight = ((k & 1U) != 0 ? x.high_weight : x.low_weight) *
                         ((k & 2U) != 0 ? y.high_weight : y.low_weight) *
                         ((k & 4U) != 0 ? z.high_weight : z.low_weight);
    if (weight != 0) sum += weight * values[k];
  }
  return sum;
}

/// Combines a slab's layers. NaN and layers outside the volume do not count, unless that leaves
/// nothing: then the middle layer stands.
template <class Value>
class SlabReduction {
 public:
  VOXSCOPE_SHARED void add(const SliceJob& job, int layer, Float3 at, Value value) {
    if (layer == job.slab.layers / 2) middle_ = value;
    if (!job.sampling.contains(at) || is_nan(static_cast<float>(value))) return;
    if (count_++ == 0) {
      total_ = value;
    } else if (job.slab.mode == SlabMode::mean) {
      total_ += value;
    } else if constexpr (std::is_same_v<Value, float>) {
      total_ = job.slab.mode == SlabMode::maximum ? greater(total_, value) : lesser(total_, value);
    } else {
      total_ =
          job.slab.mode == SlabMode::maximum ? std::max(total_, value) : std::min(total_, value);
    }
  }

  [[nodiscard]] VOXSCOPE_SHARED Value result(SlabMode mode) const {
    if (count_ == 0) return middle_;
    return mode == SlabMode::mean ? total_ / static_cast<Value>(count_) : total_;
  }

 private:
  Value middle_ = 0;
  Value total_ = 0;
  int count_ = 0;
};

/// A pixel of a job that is not plain.
template <class Fetch>
VOXSCOPE_SHARED float compound_pixel(const SliceJob& job, int column, int row, const Fetch& fetch) {
  const Float3 position = job.plane.at(column, row);
  SlabReduction<float> reduction;
  if (job.sampling.interpolation != Interpolation::hardware) {
    for (int layer = 0; layer < job.slab.layers; ++layer) {
      const Float3 at = job.slab.layer(position, layer);
      reduction.add(job, layer, at, interpolate(job.sampling, at, fetch));
    }
    return reduction.result(job.slab.mode);
  }
  for (int first = 0; first < job.slab.layers; first += batch_size) {
    Batch<Float3> coordinates;
    for (unsigned k = 0; k < batch_size; ++k) {
      coordinates[k] = job.sampling.map(job.slab.layer(position, first + static_cast<int>(k)));
    }
    const Batch<float> values = fetch(coordinates);
    for (unsigned k = 0; k < batch_size; ++k) {
      const int layer = first + static_cast<int>(k);
      if (layer < job.slab.layers)
        reduction.add(job, layer, job.slab.layer(position, layer), values[k]);
    }
  }
  return reduction.result(job.slab.mode);
}

/// Along an axis: 0, 1 or 2.
Float3 along(std::size_t axis, float length);

}  // namespace voxscope
