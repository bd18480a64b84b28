// What one ray sees of all its layers, for host and device.
//
// Each surface is found first. The ray is then cut wherever it meets one, or enters or leaves a
// cloud, and goes through those pieces in order, sampling all clouds of a piece at the same steps.
#pragma once

#include "sampling/rays/clouds.hpp"
#include "sampling/rays/ray_layers.hpp"
#include "sampling/rays/surfaces.hpp"

namespace voxscope {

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
    layers.for_each([&](int i) {
      Stretch& inside =
          (tracks_[i].path = LayerPath::through(look(i), start_, heading_, shown)).inside;
      if (i > 0) return;
      rays.slices.for_each([&](const HalfSpace& slice) {
        const float distance = -slice.height_of(start_) / dot(slice.normal, heading_);
        if (distance >= inside.entry && distance < inside.exit)
          slice_distance_ = shown.exit = inside.exit = distance;
      });
    });
  }

  [[nodiscard]] VOXSCOPE_SHARED RayResult cast() {
    if constexpr (Layers::is_maximum) {
      return maximum();
    } else {
      layers_.for_each([&](int i) { find_surface(i); });
      float from = -FLT_MAX;
      float to = next_cut(from);
      while (to < FLT_MAX && march(from, to)) {
        meet_surfaces_at(to);
        from = to;
        to = next_cut(from);
      }
      return {pixel(), depth()};
    }
  }

 private:
  using Fetch = Layers::Fetch;
  static constexpr bool is_alone = Layers::capacity == 1;

  /// What the ray knows of one layer.
  struct Track {
    LayerPath path;
    Cloud cloud;
    Hit hit;
    Float3 slope;  ///< Of its surface, pointing inward.
    Rgba surface;
    Rgba light;  ///< Its part of the pixel, before shadows.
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

  [[nodiscard]] VOXSCOPE_SHARED bool is_lit(int i) const {
    return rays_.shaded || layers_.mode(i) == RayMode::iso;
  }

  /// And its light, as if nothing were in front of it.
  VOXSCOPE_SHARED void find_surface(int i) {
    if (is_cloud(i)) return;
    const auto reader = layers_[i];
    Track& track = tracks_[i];
    const bool is_labels = layers_.mode(i) == RayMode::labels;
    track.hit = is_labels ? find_hit(LabelSurface<Fetch>{reader}, reader.layer, track.path)
                          : find_hit(Isosurface<Fetch>{reader}, reader.layer, track.path);
    if (!has_hit(i)) return;
    const Float3 position = track.path.at(track.hit.distance);
    Rgba colour = look(i).iso_colour;
    track.slope = track.path.inside.entry_normal;
    if (is_labels) {
      const LabelSurface<Fetch> surface{reader};
      colour = surface.colour_at(position);
      if (is_lit(i) && !track.hit.is_cut) track.slope = surface.slope_at(position);
    } else if (!track.hit.is_cut) {
      track.slope = reader.gradient(position);
    }
    const float opacity = colour.a * look(i).opacity;
    colour.a = 1;
    track.surface = (is_lit(i) ? lit(colour, track.slope, heading_) : colour) * opacity;
  }

  /// Where two surfaces are one, the upper layer's is in front.
  VOXSCOPE_SHARED void meet_surfaces_at(float distance) {
    const float clear = clear_;
    layers_.for_each([&](int i) {
      if (!has_hit(i) || turn_of(i) != distance) return;
      const Rgba surface = tracks_[i].surface;
      layers_.for_each([&](int lower) {
        if (lower < i && has_hit(lower) && turn_of(lower) == distance)
          tracks_[lower].light = tracks_[lower].light * (1 - surface.a);
      });
      tracks_[i].light = surface * clear;
      clear_ -= clear_ * surface.a;
    });
  }

  /// FLT_MAX if there is none.
  [[nodiscard]] VOXSCOPE_SHARED float next_cut(float after) const {
    float next = FLT_MAX;
    const auto consider = [&](float cut) { next = cut > after ? lesser(next, cut) : next; };
    layers_.for_each([&](int i) {
      const Stretch& inside = tracks_[i].path.inside;
      if (has_hit(i)) consider(turn_of(i));
      if (!is_cloud(i) || inside.is_empty()) return;
      consider(inside.entry);
      consider(inside.exit);
    });
    return next;
  }

  /// Through the clouds of one piece. False once nothing behind could change the pixel.
  VOXSCOPE_SHARED bool march(float from, float to) {
    const Steps steps(from, to, rays_.step, phase_);
    const int count = steps.count();
    int first = -batch_size;
    layers_.for_each([&](int i) {
      const Stretch& inside = tracks_[i].path.inside;
      tracks_[i].cloud.next =
          is_cloud(i) && inside.entry <= from && to <= inside.exit ? first : count;
    });
    for (;;) {
      int next = count;
      layers_.for_each([&](int i) {
        Cloud& cloud = tracks_[i].cloud;
        // A layer that is see-through has hidden all that it may, long before the light is gone.
        const bool is_spent = look(i).opacity < 1 && cloud.own_clear < hardly_any_light;
        if (cloud.next == first)
          cloud.next =
              is_spent ? count
                       : tracks_[i].path.skip_batches(layers_[i].layer, steps, first + batch_size);
        next = cloud.next < next ? cloud.next : next;
      });
      if (next >= count) return true;
      add_batch({steps, first = next});
      // A sum may lie so near the next level that it would never be settled.
      if (clear_ < 1e-5F) return false;
      if (rays_.stop_early && clear_ < hardly_any_light && is_settled()) return false;
    }
  }

  VOXSCOPE_SHARED void add_batch(const RayBatch& batch) {
    const auto sampler = [&](int i) {
      return CloudSampler<Fetch>{layers_[i], tracks_[i].path, batch};
    };
    CloudSamples<is_alone> samples[Layers::capacity];
    unsigned present = 0;
    layers_.for_each([&](int i) {
      Cloud& cloud = tracks_[i].cloud;
      if (is_cloud(i) && cloud.next == batch.first &&
          sampler(i).read(cloud, samples[i], clear_ >= hardly_any_light))
        present |= 1U << i;
    });
    if (present == 0) return;
    Batch<float> gains;
    VOXSCOPE_UNROLL
    for (unsigned k = 0; k < batch_size; ++k) {
      if constexpr (is_alone) {
        gains[k] = clear_;
        clear_ -= clear_ * samples[0].opacities[k];
      } else {
        CloudMix mix;
        layers_.for_each([&](int i) {
          if ((present >> i & 1U) != 0) mix.add(samples[i].opacities[k], look(i).adds);
        });
        gains[k] = mix.gain(clear_);
      }
    }
    layers_.for_each([&](int i) {
      if ((present >> i & 1U) != 0)
        sampler(i).light(samples[i], gains, rays_.shaded, heading_, tracks_[i].light);
    });
  }

  [[nodiscard]] VOXSCOPE_SHARED bool is_settled() const {
    bool all = true;
    layers_.for_each([&](int i) { all = all && stays_the_same(tracks_[i].light, clear_); });
    return all;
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

  /// A place where a layer's light may be shadowed.
  struct Receiver {
    int layer = 0;
    float distance = 0;
    Float3 slope;
    float strength = 0;
    bool is_solid = true;
  };

  /// From 0 to 1. Shadows fade out where the ray only just finds a cloud's surface, and where the
  /// layer is a small part of the pixel.
  [[nodiscard]] VOXSCOPE_SHARED float shadow_strength_on(int i) const {
    if (rays_.shadow_reach == 0 || !is_lit(i)) return 0;
    const float share = unpacked(packed(tracks_[i].light)).a;
    const float found = is_cloud(i) ? (0.5F - tracks_[i].cloud.seen_clear) * 2.5F : 1;
    return within_one(lesser(found, (share - 0.2F) * 5));
  }

  [[nodiscard]] VOXSCOPE_SHARED Receiver receiver_in(int i) const {
    const Track& track = tracks_[i];
    const float distance = is_cloud(i) ? track.cloud.outside : track.hit.distance;
    return {i, distance, is_cloud(i) ? slope_of_cloud(i, distance) : track.slope,
            shadow_strength_on(i), look(i).opacity > 0.5F};
  }

  /// How dark a shadow a layer casts, from 0 to 1. One that is see-through would leave those inside
  /// it black, and one of edges is hollow where its values say that it is full.
  [[nodiscard]] VOXSCOPE_SHARED float darkness_of(int caster, const Receiver& receiver) const {
    const RayLook& it = look(caster);
    if (it.edge_scale != 0) return 0;
    if (caster == receiver.layer) return 1;
    return receiver.is_solid ? greater(0, 2 * it.opacity * it.label_fill - 1) : 0;
  }

  /// How much is in the way of the light, from 0 to 1.
  [[nodiscard]] VOXSCOPE_SHARED float shadow_on(const Receiver& receiver) const {
    const float steepness = sqrtf(dot(receiver.slope, receiver.slope));
    const Float3 normal = receiver.slope * (-1 / steepness);
    if (!(fabsf(dot(normal, normal) - 1) < 0.1F)) return 0;
    // In a cloud, each offset stands for a stretch of the way.
    const float steps = rays_.shadow_reach / (8 * rays_.step);
    const auto filled_at = [&](Batch<Float3> offsets) {
      for (Float3& offset : offsets) offset = offset * (rays_.shadow_reach / 2);
      Batch<float> filled{};
      layers_.for_each([&](int i) {
        const float darkness = darkness_of(i, receiver);
        if (darkness == 0) return;
        const float rise = steepness * look(i).voxel / (2 * look(i).gradient_scale);
        const bool has_slope = i == receiver.layer && !tracks_[i].hit.is_cut;
        const Batch<float> own =
            fills(i, receiver.distance, offsets, steps, has_slope ? rise : FLT_MIN);
        for (unsigned k = 0; k < batch_size; ++k) filled[k] = greater(filled[k], own[k] * darkness);
      });
      keep_within_walls(filled, receiver.distance, offsets);
      float sum = 0;
      for (const float share : filled) sum += share;
      return sum;
    };
    // Each offset costs a fetch from each layer.
    return receiver.strength * filled_share<is_alone ? 12 : 5>(normal, filled_at);
  }

  [[nodiscard]] VOXSCOPE_SHARED std::uint32_t pixel() const {
    std::uint32_t sum = packed({0, 0, 0, 1 - clear_});
    const auto light_of = [&](int i) { return packed(tracks_[i].light) & ~opaque; };
    unsigned waiting = 0;
    layers_.for_each([&](int i) {
      if (shadow_strength_on(i) > 0) {
        waiting |= 1U << i;
      } else {
        sum = added(sum, light_of(i));
      }
    });
    // Each ray takes its own next layer, so that a GPU's threads do not take turns.
    for (; waiting != 0; waiting &= waiting - 1) {
      Receiver receiver;
      std::uint32_t light = 0;
      layers_.for_each([&](int i) {
        if ((waiting & (0 - waiting)) != 1U << i) return;
        receiver = receiver_in(i);
        light = light_of(i);
      });
      sum = added(sum, in_shadow(light, shadow_on(receiver)));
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
    layers_.for_each([&](int i) {
      const float distance = is_cloud(i) ? tracks_[i].cloud.middle : tracks_[i].hit.distance;
      if (distance < 0) return;
      if (look(i).opacity > 0.5F) solid = lesser(solid, distance);
      faint = lesser(faint, distance);
    });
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

}  // namespace voxscope
