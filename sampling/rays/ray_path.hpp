// Where one ray's samples lie in a layer, and which of them it may skip. For host and device.
#pragma once

#include "sampling/rays/ray_job.hpp"

namespace voxscope {

/// The part of a ray that is inside something, in distances from its start.
struct Stretch {
  float entry = 0;
  float exit = 0x1p60F;
  Float3 entry_normal;

  [[nodiscard]] VOXSCOPE_SHARED bool is_empty() const { return !(exit > entry); }

  /// Keeps what is above a wall. The ray starts at `height`, and rises at `rate`.
  VOXSCOPE_SHARED void keep(float height, float rate, Float3 normal) {
    if (rate > 0 && -height / rate > entry) {
      entry = -height / rate;
      entry_normal = normal;
    }
    if (rate < 0) exit = lesser(exit, -height / rate);
    if (rate == 0 && height < 0) exit = 0;
  }
};

/// Evenly spaced samples between two distances. The last step is cut short by the end.
class Steps {
 public:
  /// `phase` is where in its step a sample lies.
  VOXSCOPE_SHARED Steps(float from, float to, float length, float phase)
      : from_(from), length_(length), per_length_(1 / length), phase_(phase) {
    const float steps = (to - from) / length;
    // The margin keeps rounding from adding a step of no length.
    if (steps > 0) count_ = static_cast<int>(ceilf(lesser(steps, 0x1p24F) - 1e-3F));
    last_part_ = steps - static_cast<float>(count_ - 1);
    last_ = static_cast<float>(count_ - 1) + phase * last_part_;
  }

  [[nodiscard]] VOXSCOPE_SHARED int count() const { return count_; }
  [[nodiscard]] VOXSCOPE_SHARED float length() const { return length_; }
  [[nodiscard]] VOXSCOPE_SHARED float last_part() const { return last_part_; }
  [[nodiscard]] VOXSCOPE_SHARED float steps_in(float distance) const {
    return distance * per_length_;
  }
  /// Samples past the last repeat it.
  [[nodiscard]] VOXSCOPE_SHARED float distance_of(float sample) const {
    return from_ + lesser(sample + phase_, last_) * length_;
  }
  [[nodiscard]] VOXSCOPE_SHARED Batch<float> distances_from(int first) const {
    Batch<float> distances;
    for (unsigned k = 0; k < batch_size; ++k)
      distances[k] = distance_of(static_cast<float>(first) + static_cast<float>(k));
    return distances;
  }

 private:
  float from_;
  float length_;
  float per_length_;
  float phase_;
  int count_ = 0;
  float last_part_;
  float last_;
};

/// A ray in one layer's positions.
struct LayerPath {
  Float3 start;
  Float3 heading;  ///< For one unit of the world.
  Stretch inside;

  /// Of a ray in the world, of which only `shown` counts.
  VOXSCOPE_SHARED static LayerPath through(const RayLook& look, Float3 start, Float3 heading,
                                           const Stretch& shown) {
    LayerPath path{look.frame.position(start), look.frame.vector(heading), shown};
    const auto keep_between_faces = [&](Float3 axis) {
      const float height = dot(axis, path.start);
      const float rate = dot(axis, path.heading);
      const Float3 normal = look.frame.slope_in_world(axis);
      path.inside.keep(height, rate, normal);
      path.inside.keep(dot(axis, look.sampling.extent) - height, -rate, normal * -1);
    };
    keep_between_faces({1, 0, 0});
    keep_between_faces({0, 1, 0});
    keep_between_faces({0, 0, 1});
    return path;
  }

  [[nodiscard]] VOXSCOPE_SHARED Float3 at(float distance) const {
    return start + heading * distance;
  }

  [[nodiscard]] VOXSCOPE_SHARED Batch<Float3> at(const Batch<float>& distances) const {
    Batch<Float3> positions;
    for (unsigned k = 0; k < batch_size; ++k) positions[k] = at(distances[k]);
    return positions;
  }

  /// The first sample from `sample` on that may matter, given that nothing up to `enough` does.
  template <bool UseHighest = false>
  [[nodiscard]] VOXSCOPE_SHARED int skip(const BoundRayLayer& layer, const Steps& steps, int sample,
                                         float enough = 0) const {
    if (layer.distance == nullptr) return sample;
    const auto brick_of = [&](float position, int bricks) {
      const int brick = static_cast<int>(greater(0, position)) >> layer.shift;
      return brick < bricks ? brick : bricks - 1;
    };
    const int count = steps.count();
    Float3 per_heading;
    for (const int start_sample = sample; sample < count;) {
      const Float3 position = at(steps.distance_of(static_cast<float>(sample)));
      const int x = brick_of(position.x, layer.bricks[0]);
      const int y = brick_of(position.y, layer.bricks[1]);
      const int z = brick_of(position.z, layer.bricks[2]);
      const int brick = (z * layer.bricks[1] + y) * layer.bricks[0] + x;
      int clear = layer.distance[brick];
      if (UseHighest && clear == 0 && layer.highest[brick] <= enough) clear = 1;
      if (clear == 0) break;
      // Only now, since most calls skip nothing.
      if (sample == start_sample) per_heading = {1 / heading.x, 1 / heading.y, 1 / heading.z};
      const auto way_out = [&](int own, float from, float per_rate) {
        const int wall = per_rate > 0 ? own + clear : own + 1 - clear;
        return steps.steps_in((static_cast<float>(wall * (1 << layer.shift)) - from) * per_rate);
      };
      const float free_steps = lesser(lesser(lesser(0x1p24F, way_out(x, position.x, per_heading.x)),
                                             way_out(y, position.y, per_heading.y)),
                                      way_out(z, position.z, per_heading.z));
      const int next = sample + 1 + static_cast<int>(greater(0, free_steps));
      // The last sample is nearer than a whole step, so it is looked at by itself.
      sample = next >= count && sample < count - 1 ? count - 1 : next;
    }
    return sample;
  }

  /// The same for whole batches. Their samples are judged together, so skipping must not move them.
  [[nodiscard]] VOXSCOPE_SHARED int skip_batches(const BoundRayLayer& layer, const Steps& steps,
                                                 int first) const {
    const int next = skip(layer, steps, first);
    return next < steps.count() ? next - next % batch_size : steps.count();
  }
};

}  // namespace voxscope
