// Where a ray first meets an isosurface or a label, for host and device.
#pragma once

#include "sampling/rays/layer_reader.hpp"
#include "sampling/rays/ray_path.hpp"

namespace voxscope {

struct Hit {
  float distance = -1;  ///< Negative if there is none.
  bool is_cut = false;  ///< Where a wall cuts the object, the cut is the surface.
};

/// `surface.first_inside(positions)` gives the first of them that is inside, or else batch_size.
/// `surface.crossing(path, outside, inside)` gives the distance between those two where it begins.
template <class Surface>
VOXSCOPE_SHARED Hit find_hit(const Surface& surface, const BoundRayLayer& layer,
                             const LayerPath& path) {
  // The search starts at the very entry, or an edge would be serrated where it is cut.
  constexpr float just_inside = 1.0F / 64;
  const Steps steps(path.inside.entry, path.inside.exit, layer.look.surface_step, just_inside);
  const int count = steps.count();
  if (count <= 0) return {};
  const auto distance_of = [&](int it) { return steps.distance_of(static_cast<float>(it)); };
  const float end =
      greater(distance_of(count - 1), path.inside.exit - just_inside * steps.length());
  // After the last sample comes the end, since the surface may yet lie in the last step.
  int hit = -1;
  for (int first = path.skip_batches(layer, steps, 0); hit < 0;) {
    Batch<float> distances = steps.distances_from(first);
    for (unsigned k = 0; k < batch_size; ++k) {
      if (first + static_cast<int>(k) >= count) distances[k] = end;
    }
    if (const int k = surface.first_inside(path.at(distances)); k < batch_size) {
      hit = first + k < count ? first + k : count;
    } else if (first + batch_size > count) {
      return {};
    } else {
      first = path.skip_batches(layer, steps, first + batch_size);
    }
  }
  if (hit == 0) return {path.inside.entry, true};
  return {surface.crossing(path, distance_of(hit - 1), hit < count ? distance_of(hit) : end)};
}

template <class Fetch>
struct Isosurface {
  LayerReader<Fetch> reader;

  [[nodiscard]] VOXSCOPE_SHARED int first_inside(const Batch<Float3>& positions) const {
    const Batch<float> values = reader.values(positions);
    int first = batch_size;
    for (unsigned k = batch_size; k-- > 0;) {
      if (values[k] >= reader.layer.look.iso_value) first = static_cast<int>(k);
    }
    return first;
  }

  [[nodiscard]] VOXSCOPE_SHARED float crossing(const LayerPath& path, float outside,
                                               float inside) const {
    // Each round shrinks the stretch in which the surface lies to an eighth.
    VOXSCOPE_KEEP_LOOP
    for (int round = 0; round < 3; ++round) {
      const float part = (inside - outside) / batch_size;
      Batch<float> distances;
      for (unsigned k = 0; k < batch_size; ++k)
        distances[k] = outside + part * static_cast<float>(k + 1);
      outside +=
          part * lesser(batch_size - 1, static_cast<float>(first_inside(path.at(distances))));
      inside = outside + part;
    }
    return inside;
  }
};

/// The surface lies where the labels that show have half the weight of a trilinear interpolation.
/// So it rounds off the voxels' corners, and each voxel's centre stays on its own side.
template <class Fetch>
struct LabelSurface {
  LayerReader<Fetch> reader;

  /// The eight voxels around a position. Those whose labels do not show have no weight.
  struct Cell {
    Batch<std::uint32_t> labels;
    Batch<float> weights;

    [[nodiscard]] VOXSCOPE_SHARED bool is_inside() const {
      float sum = 0;
      for (const float weight : weights) sum += weight;
      return sum >= 0.5F;
    }
  };

  [[nodiscard]] VOXSCOPE_SHARED Cell cell_at(Float3 position) const {
    const Float3 middle = nearest_corner(position);
    const Float3 offset = position - middle;
    Batch<Float3> centres;
    for (unsigned k = 0; k < batch_size; ++k) centres[k] = middle + corner_towards(k, 0.5F);
    Cell cell{reader.labels(centres), {}};
    const unsigned shown = reader.shown_among(cell.labels);
    for (unsigned k = 0; k < batch_size; ++k) {
      const Float3 near = Float3{0.5F, 0.5F, 0.5F} + offset * corner_towards(k, 1);
      cell.weights[k] = (shown >> k & 1U) != 0 ? near.x * near.y * near.z : 0;
    }
    return cell;
  }

  [[nodiscard]] VOXSCOPE_SHARED int first_inside(const Batch<Float3>& positions) const {
    // A cell takes eight fetches, so two first ask whether a label is on the way, or beside it.
    Batch<Float3> beside;
    for (unsigned k = 0; k < batch_size; ++k) beside[k] = positions[k] + corner_towards(k, 0.4F);
    if ((reader.shown_among(reader.labels(positions)) |
         reader.shown_among(reader.labels(beside))) == 0)
      return batch_size;
    Batch<Float3> waiting = positions;
    VOXSCOPE_KEEP_LOOP
    for (int k = 0; k < batch_size; ++k) {
      if (cell_at(take_first(waiting)).is_inside()) return k;
    }
    return batch_size;
  }

  [[nodiscard]] VOXSCOPE_SHARED float crossing(const LayerPath& path, float outside,
                                               float inside) const {
    VOXSCOPE_KEEP_LOOP
    for (int round = 0; round < 5; ++round) {
      const float middle = (outside + inside) / 2;
      if (cell_at(path.at(middle)).is_inside()) {
        inside = middle;
      } else {
        outside = middle;
      }
    }
    return inside;
  }

  /// Of the label with the most weight there. Its opacity is the layer's fill, or 1 on a border.
  [[nodiscard]] VOXSCOPE_SHARED Rgba colour_at(Float3 position) const {
    const Cell cell = cell_at(position);
    std::uint32_t label = 0;
    float most = 0;
    VOXSCOPE_UNROLL
    for (const std::uint32_t candidate : cell.labels) {
      float weight = 0;
      for (unsigned k = 0; k < batch_size; ++k)
        weight += cell.labels[k] == candidate ? cell.weights[k] : 0;
      if (weight > most) label = candidate;
      most = greater(most, weight);
    }
    const RayLook& look = reader.layer.look;
    Rgba colour = unpacked(look.labels.colour(label, reader.layer.label_colours));
    if (look.label_fill == 1) return colour;
    Batch<Float3> corners;
    for (unsigned k = 0; k < batch_size; ++k) corners[k] = position + corner_towards(k, 0.9F);
    colour.a = look.label_fill;
    const Batch<std::uint32_t> others = reader.labels(corners);
    const unsigned shown = reader.shown_among(others);
    for (unsigned k = 0; k < batch_size; ++k) {
      if (others[k] != label && (shown >> k & 1U) != 0) colour.a = 1;
    }
    return colour;
  }

  /// In the world, pointing inward. It is the gradient of the labels blurred over six voxels each
  /// way, which hides the terraces of their voxels.
  [[nodiscard]] VOXSCOPE_SHARED Float3 slope_at(Float3 position) const {
    constexpr float radius = 3;
    const Float3 middle = nearest_corner(position);
    Float3 slope;
    VOXSCOPE_KEEP_LOOP
    for (int block = 0; block < 27; ++block) {
      const auto shift = [](int index) { return static_cast<float>(2 * (index % 3 - 1)); };
      const Float3 centre = middle + Float3{shift(block), shift(block / 3), shift(block / 9)};
      Batch<Float3> voxels;
      for (unsigned k = 0; k < batch_size; ++k) voxels[k] = centre + corner_towards(k, 0.5F);
      const unsigned shown = reader.shown_among(reader.labels(voxels));
      // A block that is all empty adds nothing.
      if (shown == 0) continue;
      for (unsigned k = 0; k < batch_size; ++k) {
        const Float3 offset = voxels[k] - position;
        const float room = greater(0, radius * radius - dot(offset, offset));
        slope = slope + offset * ((shown >> k & 1U) != 0 ? room * room : 0);
      }
    }
    return reader.layer.look.frame.slope_in_world(slope);
  }

 private:
  VOXSCOPE_SHARED static Float3 nearest_corner(Float3 position) {
    return {floorf(position.x + 0.5F), floorf(position.y + 0.5F), floorf(position.z + 0.5F)};
  }
};

}  // namespace voxscope
