// What one ray sees of all its layers, for host and device.
//
// Each surface is found first. The ray is then cut wherever it meets one, or enters or leaves a
// cloud, and goes through those pieces in order, sampling all clouds of a piece at the same steps.
#pragma once

#include "sampling/rays/clouds.hpp"
#include "sampling/rays/surfaces.hpp"

namespace voxscope {

/// The layers of a ray, if there is one, and its mode is known when compiling.
template <RayMode Mode, class Fetch>
struct OneLayer {
  using Fetcher = Fetch;
  static constexpr int capacity = 1;
  static constexpr bool is_maximum = Mode == RayMode::mip;

  BoundRayLayer layer;
  Fetch fetch;

  VOXSCOPE_SHARED static constexpr int count() { return 1; }
  VOXSCOPE_SHARED static constexpr RayMode mode(int /*index*/) { return Mode; }
  VOXSCOPE_SHARED LayerReader<Fetch> operator[](int /*index*/) const { return {layer, fetch}; }
};

/// A ray needs room for `Capacity` layers on its stack. A layer's Fetch is made from its `Source`.
template <int Capacity, class Fetch, class Source>
struct SeveralLayers {
  using Fetcher = Fetch;
  static constexpr int capacity = Capacity;
  static constexpr bool is_maximum = false;

  const FetchedLayer<Source>* __restrict__ all;
  int size;

  [[nodiscard]] VOXSCOPE_SHARED int count() const { return size; }
  [[nodiscard]] VOXSCOPE_SHARED RayMode mode(int index) const { return all[index].layer.look.mode; }
  VOXSCOPE_SHARED LayerReader<Fetch> operator[](int index) const {
    return {all[index].layer, static_cast<Fetch>(all[index].fetch)};
  }
};

template <class Layers>
class Ray {
 public:
  VOXSCOPE_SHARED Ray(const RayParameters& rays, const Layers& layers, int column, int row)
      : rays_(rays), layers_(layers), start_(rays.start.at(column, row)) {
    const Float3 direction = rays.direction.at(column, row);
    heading_ = direction * (1 / sqrtf(dot(direction, direction)));
    // A different phase for each pixel turns the rings of a fixed step into fine grain.
    const unsigned scattered =
        (static_cast<unsigned>(column) * 49471U + static_cast<unsigned>(row) * 37345U) % 65536U;
    if (rays.jitter) phase_ = static_cast<float>(scattered | 1U) / 65536;

    Stretch shown;
    rays.walls.for_each([&](const HalfSpace& wall) {
      shown.keep(wall.height_of(start_), dot(wall.normal, heading_), wall.normal);
    });
    for (int i = 0; i < layers.count(); ++i) {
      Stretch& inside =
          (tracks_[i].path = LayerPath::through(look(i), start_, heading_, shown)).inside;
      if (i > 0) continue;
      rays.slices.for_each([&](const HalfSpace& slice) {
        const float distance = -slice.height_of(start_) / dot(slice.normal, heading_);
        if (distance >= inside.entry && distance < inside.exit)
          slice_distance_ = shown.exit = inside.exit = distance;
      });
    }
  }

  [[nodiscard]] VOXSCOPE_SHARED RayResult cast() {
    if constexpr (Layers::is_maximum) {
      return maximum();
    } else {
      for (int i = 0; i < layers_.count(); ++i) find_surface(i);
      for (float from = -FLT_MAX, to = next_cut(from); to < FLT_MAX; to = next_cut(from = to)) {
        if (!march(from, to)) break;
        // Where two surfaces are one, the upper layer's shows.
        for (int i = layers_.count(); i-- > 0;) {
          if (has_hit(i) && turn_of(i) == to) light_surface(i);
        }
      }
      return {pixel(), depth()};
    }
  }

 private:
  using Fetch = Layers::Fetcher;

  /// What the ray knows of one layer.
  struct Track {
    LayerPath path;
    Cloud cloud;
    Hit hit;
    Float3 slope;          ///< Of its surface, pointing inward.
    float rise = FLT_MIN;  ///< Of an isosurface's values over a voxel.
    Rgba light;            ///< Its part of the pixel, before shadows.
  };

  [[nodiscard]] VOXSCOPE_SHARED const RayLook& look(int i) const { return layers_[i].layer.look; }
  [[nodiscard]] VOXSCOPE_SHARED bool is_cloud(int i) const {
    return layers_.mode(i) == RayMode::composite;
  }
  [[nodiscard]] VOXSCOPE_SHARED bool has_hit(int i) const {
    return !is_cloud(i) && tracks_[i].hit.distance >= 0;
  }
  [[nodiscard]] VOXSCOPE_SHARED float turn_of(int i) const {
    return tracks_[i].hit.distance - look(i).lead;
  }
  [[nodiscard]] VOXSCOPE_SHARED bool paints_slice() const {
    return slice_distance_ >= 0 && look(0).slice_width != 0;
  }
  [[nodiscard]] VOXSCOPE_SHARED float slice_value() const {
    return layers_[0].value(tracks_[0].path.at(slice_distance_));
  }

  [[nodiscard]] VOXSCOPE_SHARED RayResult maximum() const {
    const auto reader = layers_[0];
    const LayerPath& path = tracks_[0].path;
    const Steps steps(path.inside.entry, path.inside.exit, rays_.step, phase_);
    if (steps.count() <= 0 && slice_distance_ < 0) return {unwritten_pixel};
    float highest = look(0).floor;
    float value = look(0).by_magnitude ? look(0).zero : highest;
    float where = paints_slice() ? slice_distance_ : -1;
    const auto consider = [&](float sample, float distance) {
      const float rank = look(0).rank_of(sample);
      where = rank > highest ? distance : where;
      value = rank > highest ? sample : value;
      highest = greater(highest, rank);
    };
    for (int first = path.template skip<true>(reader.layer, steps, 0, highest);
         first < steps.count();
         first = path.template skip<true>(reader.layer, steps, first + batch_size, highest)) {
      const Batch<float> distances = steps.distances_from(first);
      const Batch<float> values = reader.values(path.at(distances));
      for (unsigned k = 0; k < batch_size; ++k) consider(values[k], distances[k]);
    }
    if (slice_distance_ >= 0) consider(slice_value(), slice_distance_);
    // It met only NaN.
    if (highest == -INFINITY) return {unwritten_pixel};
    return {pixel_of(value * look(0).sign), where < 0 ? unwritten_pixel : pixel_of(where)};
  }

  VOXSCOPE_SHARED void find_surface(int i) {
    const auto reader = layers_[i];
    Track& track = tracks_[i];
    if (layers_.mode(i) == RayMode::iso)
      track.hit = find_hit(Isosurface<Fetch>{reader}, reader.layer, track.path);
    if (layers_.mode(i) == RayMode::labels)
      track.hit = find_hit(LabelSurface<Fetch>{reader}, reader.layer, track.path);
  }

  /// FLT_MAX if there is none.
  [[nodiscard]] VOXSCOPE_SHARED float next_cut(float after) const {
    float next = FLT_MAX;
    const auto consider = [&](float cut) { next = cut > after ? lesser(next, cut) : next; };
    for (int i = 0; i < layers_.count(); ++i) {
      const Stretch& inside = tracks_[i].path.inside;
      if (has_hit(i)) consider(turn_of(i));
      if (!is_cloud(i) || inside.is_empty()) continue;
      consider(inside.entry);
      consider(inside.exit);
    }
    return next;
  }

  /// Through the clouds of one piece. False once nothing behind could change the pixel.
  VOXSCOPE_SHARED bool march(float from, float to) {
    const Steps steps(from, to, rays_.step, phase_);
    const int count = steps.count();
    int first = count;
    const auto go_on = [&](int i, int sample, bool takes_part) {
      Track& track = tracks_[i];
      // A layer that is see-through has hidden all that it may, long before the light is gone.
      const bool is_spent = look(i).opacity < 1 && track.cloud.own_clear < hardly_any_light;
      track.cloud.next = takes_part && !is_spent
                             ? track.path.skip_batches(layers_[i].layer, steps, sample)
                             : count;
    };
    for (int i = 0; i < layers_.count(); ++i) {
      const Stretch& inside = tracks_[i].path.inside;
      go_on(i, 0, is_cloud(i) && inside.entry <= from && to <= inside.exit);
      first = tracks_[i].cloud.next < first ? tracks_[i].cloud.next : first;
    }
    while (first < count) {
      add_batch({steps, first});
      if (rays_.stop_early && clear_ < hardly_any_light && is_settled()) return false;
      const int done = first;
      first = count;
      for (int i = 0; i < layers_.count(); ++i) {
        if (tracks_[i].cloud.next == done) go_on(i, done + batch_size, true);
        first = tracks_[i].cloud.next < first ? tracks_[i].cloud.next : first;
      }
    }
    return true;
  }

  VOXSCOPE_SHARED void add_batch(const RayBatch& batch) {
    const auto sampler = [&](int i) {
      return CloudSampler<Fetch>{layers_[i], tracks_[i].path, batch};
    };
    CloudMix mix;
    unsigned present = 0;
    for (int i = 0; i < layers_.count(); ++i) {
      Cloud& cloud = tracks_[i].cloud;
      if (!is_cloud(i) || cloud.next != batch.first ||
          !sampler(i).read(cloud, clear_ >= hardly_any_light))
        continue;
      present |= 1U << i;
      if constexpr (Layers::capacity > 1) mix.add(cloud.opacities, look(i).adds);
    }
    if (present == 0) return;
    Batch<float> gains;
    if constexpr (Layers::capacity > 1) {
      gains = mix.gains(clear_);
    } else {
      for (unsigned k = 0; k < batch_size; ++k) {
        gains[k] = clear_;
        clear_ -= clear_ * tracks_[0].cloud.opacities[k];
      }
    }
    for (int i = 0; i < layers_.count(); ++i) {
      if ((present >> i & 1U) != 0)
        sampler(i).light(tracks_[i].cloud, gains, rays_.shaded, heading_, tracks_[i].light);
    }
  }

  [[nodiscard]] VOXSCOPE_SHARED bool is_settled() const {
    bool all = true;
    for (int i = 0; i < layers_.count(); ++i) all = all && stays_the_same(tracks_[i].light, clear_);
    return all;
  }

  [[nodiscard]] VOXSCOPE_SHARED bool is_lit(int i) const {
    return rays_.shaded || layers_.mode(i) == RayMode::iso;
  }

  VOXSCOPE_SHARED void light_surface(int i) {
    Track& track = tracks_[i];
    const Float3 position = track.path.at(track.hit.distance);
    Rgba colour = look(i).iso_colour;
    track.slope = track.path.inside.entry_normal;
    if (layers_.mode(i) == RayMode::labels) {
      const LabelSurface<Fetch> surface{layers_[i]};
      colour = surface.colour_at(position);
      if (is_lit(i) && !track.hit.is_cut) track.slope = surface.slope_at(position);
    } else if (!track.hit.is_cut) {
      track.slope = layers_[i].gradient(position);
      track.rise = sqrtf(dot(track.slope, track.slope)) * look(i).voxel / 2;
    }
    const float weight = clear_ * colour.a * look(i).opacity;
    colour.a = 1;
    track.light = (is_lit(i) ? lit(colour, track.slope, heading_) : colour) * weight;
    clear_ -= weight;
  }

  /// How much of a layer is at these offsets, in the world, from a point of the ray.
  [[nodiscard]] VOXSCOPE_SHARED Batch<float> fills(int i, float distance, Batch<Float3> offsets,
                                                   float steps, float rise) const {
    const Float3 position = tracks_[i].path.at(distance);
    for (Float3& offset : offsets) offset = position + look(i).frame.vector(offset);
    return layers_[i].fills(layers_.mode(i), offsets, steps, rise);
  }

  VOXSCOPE_SHARED void keep_within_walls(Batch<float>& values, float distance,
                                         const Batch<Float3>& offsets) const {
    rays_.walls.for_each([&](const HalfSpace& wall) {
      const float height = wall.height_of(start_ + heading_ * distance);
      for (unsigned k = 0; k < batch_size; ++k) {
        if (height + dot(wall.normal, offsets[k]) < 0) values[k] = 0;
      }
    });
  }

  /// Of its opacity, pointing inward.
  [[nodiscard]] VOXSCOPE_SHARED Float3 slope_of_cloud(int i, float distance) const {
    Batch<Float3> corners;
    for (unsigned k = 0; k < batch_size; ++k) corners[k] = corner_towards(k, look(i).voxel);
    Batch<float> around = fills(i, distance, corners, 1, 1);
    keep_within_walls(around, distance, corners);
    Float3 slope;
    for (unsigned k = 0; k < batch_size; ++k) slope = slope + corners[k] * around[k];
    return slope;
  }

  /// How dark a shadow one layer casts on another, from 0 to 1. One that is see-through would leave
  /// those inside it black, and one of edges is hollow where its values say that it is full.
  [[nodiscard]] VOXSCOPE_SHARED float shadow_strength(int caster, int receiver) const {
    const RayLook& it = look(caster);
    if (it.edge_scale != 0) return 0;
    return caster == receiver ? 1 : greater(0, 2 * it.opacity * it.label_fill - 1);
  }

  /// How much is in the way of a layer's light, from 0 to 1.
  [[nodiscard]] VOXSCOPE_SHARED float shadow_on(int receiver) const {
    const Track& track = tracks_[receiver];
    // It fades out where the ray only just finds a cloud's surface.
    const float fade = is_cloud(receiver) ? lesser(1, (0.5F - track.cloud.seen_clear) * 2.5F) : 1;
    if (fade <= 0) return 0;
    const float distance = is_cloud(receiver) ? track.cloud.outside : track.hit.distance;
    const Float3 slope = is_cloud(receiver) ? slope_of_cloud(receiver, distance) : track.slope;
    const Float3 normal = slope * (-1 / sqrtf(dot(slope, slope)));
    if (!(fabsf(dot(normal, normal) - 1) < 0.1F)) return 0;
    // In a cloud, each offset stands for a stretch of the way.
    const float steps = rays_.shadow_reach / (8 * rays_.step);
    return fade * filled_share(normal, [&](Batch<Float3> offsets) {
             for (Float3& offset : offsets) offset = offset * (rays_.shadow_reach / 2);
             Batch<float> filled{};
             for (int i = 0; i < layers_.count(); ++i) {
               const float strength = shadow_strength(i, receiver);
               if (strength == 0) continue;
               const Batch<float> own =
                   fills(i, distance, offsets, steps, i == receiver ? track.rise : FLT_MIN);
               for (unsigned k = 0; k < batch_size; ++k)
                 filled[k] = greater(filled[k], own[k] * strength);
             }
             keep_within_walls(filled, distance, offsets);
             float sum = 0;
             for (const float share : filled) sum += share;
             return sum;
           });
  }

  [[nodiscard]] VOXSCOPE_SHARED std::uint32_t pixel() const {
    std::uint32_t sum = packed({0, 0, 0, 1 - clear_});
    for (int i = 0; i < layers_.count(); ++i) {
      const std::uint32_t light = packed(tracks_[i].light) & ~opaque;
      const bool shows_shadows = rays_.shadow_reach > 0 && is_lit(i) && (light & 0xFCFCFCU) != 0;
      sum = added(sum, shows_shadows ? in_shadow(light, shadow_on(i)) : light);
    }
    if (!paints_slice()) return sum;
    const float grey =
        clear_ * within_one((slice_value() - look(0).slice_low) / look(0).slice_width);
    return added(sum, packed({grey, grey, grey, 1}));
  }

  /// Of the nearest solid thing. A layer that is see-through counts only if no other is there.
  [[nodiscard]] VOXSCOPE_SHARED std::uint32_t depth() const {
    float solid = paints_slice() ? slice_distance_ : FLT_MAX;
    float faint = FLT_MAX;
    for (int i = 0; i < layers_.count(); ++i) {
      const float distance = is_cloud(i) ? tracks_[i].cloud.middle : tracks_[i].hit.distance;
      if (distance < 0) continue;
      if (look(i).opacity > 0.5F) solid = lesser(solid, distance);
      faint = lesser(faint, distance);
    }
    const float nearest = solid < FLT_MAX ? solid : faint;
    return nearest < FLT_MAX ? pixel_of(nearest) : unwritten_pixel;
  }

  const RayParameters& rays_;
  const Layers& layers_;
  Float3 start_;
  Float3 heading_;
  float phase_ = 0.5F;
  float slice_distance_ = -1;  ///< Negative unless the ray ends on a slice.
  float clear_ = 1;            ///< The share of the light that gets this far.
  Track tracks_[Layers::capacity];
};

/// Passes the mode as a compile-time constant, so that each mode has code of its own.
template <class Function>
void visit_mode(RayMode mode, const Function& function) {
  if (mode == RayMode::mip) function(std::integral_constant<RayMode, RayMode::mip>{});
  if (mode == RayMode::composite) function(std::integral_constant<RayMode, RayMode::composite>{});
  if (mode == RayMode::labels) function(std::integral_constant<RayMode, RayMode::labels>{});
  if (mode == RayMode::iso) function(std::integral_constant<RayMode, RayMode::iso>{});
}

}  // namespace voxscope
