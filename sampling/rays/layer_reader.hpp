// What a ray reads from one layer's texture. For host and device.
#pragma once

#include "sampling/rays/ray_job.hpp"

namespace voxscope {

/// Corner k of a box around the origin.
VOXSCOPE_SHARED Float3 corner_towards(unsigned k, float reach) {
  return {(k & 1U) != 0 ? reach : -reach, (k & 2U) != 0 ? reach : -reach,
          (k & 4U) != 0 ? reach : -reach};
}

/// Moves the others up. So a loop needs no index that varies, and the batch can stay in registers.
template <class T>
VOXSCOPE_SHARED T take_first(Batch<T>& batch) {
  const T first = batch[0];
  for (unsigned k = 1; k < batch_size; ++k) batch[k - 1] = batch[k];
  return first;
}

/// `Fetch` is as for interpolate(), and `fetch.bits(coordinates)` gives the results unconverted.
template <class Fetch>
struct LayerReader {
  const BoundRayLayer& layer;
  const Fetch& fetch;

  [[nodiscard]] VOXSCOPE_SHARED Batch<float> values(Batch<Float3> positions) const {
    for (Float3& position : positions) position = layer.look.sampling.map(position);
    Batch<float> results = fetch(positions);
    for (float& result : results) result *= layer.look.sign;
    return results;
  }

  [[nodiscard]] VOXSCOPE_SHARED float value(Float3 position) const {
    Batch<Float3> positions;
    for (Float3& copy : positions) copy = position;
    return values(positions)[0];
  }

  /// In the world: the change over two units of it, times `gradient_scale`.
  [[nodiscard]] VOXSCOPE_SHARED Float3 gradient(Float3 position) const {
    const Batch<float> v =
        values({position + Float3{1, 0, 0}, position - Float3{1, 0, 0}, position + Float3{0, 1, 0},
                position - Float3{0, 1, 0}, position + Float3{0, 0, 1}, position - Float3{0, 0, 1},
                position, position});
    return layer.look.frame.slope_in_world(Float3{v[0] - v[1], v[2] - v[3], v[4] - v[5]} *
                                           layer.look.gradient_scale);
  }

  [[nodiscard]] VOXSCOPE_SHARED Batch<std::uint32_t> labels(const Batch<Float3>& positions) const {
    return fetch.bits(positions);
  }

  /// Bit k says whether label k shows.
  [[nodiscard]] VOXSCOPE_SHARED unsigned shown_among(Batch<std::uint32_t> found) const {
    const LabelFilter& filter = layer.look.labels;
    unsigned shown = 0;
    if (!filter.shows_one && !filter.hides_some) {
      for (unsigned k = 0; k < batch_size; ++k) shown |= found[k] != 0 ? 1U << k : 0;
      return shown;
    }
    VOXSCOPE_KEEP_LOOP
    for (unsigned k = 0; k < batch_size; ++k)
      shown |= filter.shows(take_first(found), layer.label_colours) ? 1U << k : 0;
    return shown;
  }

  /// How much each place is filled, from 0 to 1, if it stands for so many steps of a composite. An
  /// isosurface fills while values rise by `rise`, since a sudden change would show as contours.
  [[nodiscard]] VOXSCOPE_SHARED Batch<float> fills(RayMode mode, const Batch<Float3>& positions,
                                                   float steps, float rise) const {
    const RayLook& look = layer.look;
    Batch<float> filled;
    if (mode == RayMode::labels) {
      const unsigned shown = shown_among(labels(positions));
      for (unsigned k = 0; k < batch_size; ++k) filled[k] = (shown >> k & 1U) != 0 ? 1.0F : 0.0F;
    } else {
      filled = values(positions);
      VOXSCOPE_UNROLL
      for (float& it : filled) {
        it = mode == RayMode::iso ? within_one((it - look.iso_value) / rise)
                                  : lesser(1, layer.transfer[look.transfer_index(it)].a * steps);
      }
    }
    for (unsigned k = 0; k < batch_size; ++k) {
      if (!look.sampling.contains(positions[k])) filled[k] = 0;
    }
    return filled;
  }
};

}  // namespace voxscope
