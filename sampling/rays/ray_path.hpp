// Where one ray's samples lie, which it may skip, and how light falls on them. For host and device.
#pragma once

#include "sampling/rays/lighting.hpp"

namespace voxscope {

class RayPath {
 protected:
  static constexpr float just_inside = 1.0F / 64;  // In steps.

  VOXSCOPE_SHARED RayPath(const RayParameters& rays, const RayTables& tables, int column, int row)
      : rays_(rays), tables_(tables), start_(rays.start.at(column, row)) {
    const Float3 heading = rays.direction.at(column, row);
    const Float3 sized = heading * rays.voxel_size;
    headings_a_step_ = rays.step / sqrtf(dot(sized, sized));
    step_ = heading * headings_a_step_;
    per_step_ = {1 / step_.x, 1 / step_.y, 1 / step_.z};
    // A surface is looked for from the very entry, or its edge would be serrated where it is cut.
    if (rays.mode == RayMode::iso || rays.mode == RayMode::labels) phase_ = just_inside;
    // A different phase for each pixel turns the rings of a fixed step into fine grain.
    else if (rays.jitter)
      phase_ = static_cast<float>(
                   (static_cast<unsigned>(column) * 49471U + static_cast<unsigned>(row) * 37345U) %
                       65536U |
                   1U) /
               65536;
    keep_inside({1, 0, 0}, rays.sampling.extent.x);
    keep_inside({0, 1, 0}, rays.sampling.extent.y);
    keep_inside({0, 0, 1}, rays.sampling.extent.z);
    keep(rays.clip);
    for (int i = 0; i < 3; ++i) {
      if (i < rays.slice_count) stop_at(rays.slices[static_cast<std::size_t>(i)]);
    }
    // The margin keeps rounding from adding a step of no length.
    if (exit_ > entry_) count_ = static_cast<int>(ceilf(lesser(exit_ - entry_, 0x1p24F) - 1e-3F));
  }

  [[nodiscard]] VOXSCOPE_SHARED Float3 at(float distance) const {
    return start_ + step_ * distance;
  }

  /// The last step is cut short by the exit.
  [[nodiscard]] VOXSCOPE_SHARED float last_length() const {
    return exit_ - entry_ - static_cast<float>(count_ - 1);
  }

  [[nodiscard]] VOXSCOPE_SHARED float distance_of(int sample) const {
    return lesser(entry_ + (static_cast<float>(sample) + phase_),
                  entry_ + (static_cast<float>(count_ - 1) + phase_ * last_length()));
  }

  [[nodiscard]] VOXSCOPE_SHARED std::uint32_t depth_at(float distance) const {
    return pixel_of(distance * headings_a_step_);
  }

  [[nodiscard]] VOXSCOPE_SHARED bool paints_slice() const {
    return ends_on_slice_ && rays_.slice_width != 0;
  }

  /// The first sample from `sample` on that may matter, given that nothing up to `enough` does.
  template <bool UseHighest = false>
  [[nodiscard]] VOXSCOPE_SHARED int skip(int sample, float enough = 0) const {
    if (tables_.distance == nullptr) return sample;
    while (sample < count_) {
      const Float3 position = at(distance_of(sample));
      const int x = brick_of(position.x, 0);
      const int y = brick_of(position.y, 1);
      const int z = brick_of(position.z, 2);
      const int brick = (z * tables_.bricks[1] + y) * tables_.bricks[0] + x;
      int clear = tables_.distance[brick];
      if (UseHighest && clear == 0 && tables_.highest[brick] <= enough) clear = 1;
      if (clear == 0) break;
      const float free_steps =
          lesser(lesser(lesser(0x1p24F, steps_to_leave(x, clear, position.x, per_step_.x)),
                        steps_to_leave(y, clear, position.y, per_step_.y)),
                 steps_to_leave(z, clear, position.z, per_step_.z));
      const int next = sample + 1 + static_cast<int>(greater(0, free_steps));
      // The last sample is nearer than a whole step, so it is looked at by itself.
      sample = next >= count_ && sample < count_ - 1 ? count_ - 1 : next;
    }
    return sample;
  }

  /// Samples of one batch share their light, so skipping must not move the batches.
  [[nodiscard]] VOXSCOPE_SHARED int skip_batches(int first) const {
    const int next = skip(first);
    return rays_.shaded && next < count_ ? next - next % batch_size : next;
  }

  /// Where the gradient is no use, the surface is taken to face the eye.
  [[nodiscard]] VOXSCOPE_SHARED Rgba lit(Rgba colour, Float3 slope) const {
    const Float3 normal = per_voxel_size(slope);
    return under_lamp(
        colour, lesser(1, fabsf(dot(slope, step_)) / (sqrtf(dot(normal, normal)) * rays_.step)));
  }

  [[nodiscard]] VOXSCOPE_SHARED Float3 per_voxel_size(Float3 vector) const {
    const Float3& size = rays_.voxel_size;
    return {vector.x / size.x, vector.y / size.y, vector.z / size.z};
  }

  /// Leaves out what is outside the volume or clipped away.
  [[nodiscard]] VOXSCOPE_SHARED Batch<float> where_shown(Batch<float> values,
                                                         const Batch<Float3>& positions) const {
    for (unsigned k = 0; k < batch_size; ++k) {
      if (!rays_.sampling.contains(positions[k]) ||
          dot(rays_.clip.normal, positions[k]) + rays_.clip.offset < 0)
        values[k] = 0;
    }
    return values;
  }

  /// How much is in the way of the light at a surface, whose `slope` points inward.
  /// `fills(positions)` gives that for each, from 0 to 1.
  template <class Fills>
  [[nodiscard]] VOXSCOPE_SHARED float shadow_at(Float3 position, Float3 slope,
                                                const Fills& fills) const {
    if (rays_.shadow_reach == 0) return 0;
    Float3 normal = per_voxel_size(slope);
    normal = normal * (-1 / sqrtf(dot(normal, normal)));
    if (!(fabsf(dot(normal, normal) - 1) < 0.1F)) return 0;
    const Float3 reach = per_voxel_size(Float3{0.5F, 0.5F, 0.5F} * rays_.shadow_reach);
    return filled_share(normal, [&](Batch<Float3> positions) {
      for (Float3& offset : positions) offset = position + offset * reach;
      float sum = 0;
      for (const float filled : where_shown(fills(positions), positions)) sum += filled;
      return sum;
    });
  }

  const RayParameters& rays_;
  const RayTables& tables_;
  Float3 start_;
  float headings_a_step_;
  Float3 step_;
  Float3 per_step_;
  Float3 entry_normal_;
  float phase_ = 0.5F;
  float entry_ = 0;
  float exit_ = 0x1p60F;
  int count_ = 0;
  bool ends_on_slice_ = false;

 private:
  VOXSCOPE_SHARED void keep(const HalfSpace& side) {
    const float height = dot(side.normal, start_) + side.offset;
    const float rate = dot(side.normal, step_);
    if (rate > 0 && -height / rate > entry_) {
      entry_ = -height / rate;
      entry_normal_ = side.normal;
    }
    if (rate < 0) exit_ = lesser(exit_, -height / rate);
    if (rate == 0 && height < 0) exit_ = 0;
  }

  VOXSCOPE_SHARED void keep_inside(Float3 axis, float length) {
    keep({axis, 0});
    keep({axis * -1, length});
  }

  VOXSCOPE_SHARED void stop_at(const HalfSpace& slice) {
    const float distance = -(dot(slice.normal, start_) + slice.offset) / dot(slice.normal, step_);
    if (!(distance >= entry_ && distance < exit_)) return;
    exit_ = distance;
    ends_on_slice_ = true;
  }

  [[nodiscard]] VOXSCOPE_SHARED int brick_of(float position, std::size_t axis) const {
    const int brick = static_cast<int>(greater(0, position)) >> tables_.shift;
    return brick < tables_.bricks[axis] ? brick : tables_.bricks[axis] - 1;
  }

  [[nodiscard]] VOXSCOPE_SHARED float steps_to_leave(int brick, int clear, float position,
                                                     float per_step) const {
    const int wall = per_step > 0 ? brick + clear : brick + 1 - clear;
    return (static_cast<float>(wall * (1 << tables_.shift)) - position) * per_step;
  }
};

}  // namespace voxscope
