// What one ray sees in each mode, for host and device.
#pragma once

#include "sampling/rays/ray_path.hpp"

namespace voxscope {

/// `Fetch` is as for interpolate(), and `fetch.bits(coordinates)` gives the results unconverted.
template <class Fetch>
class Ray : RayPath {
 public:
  VOXSCOPE_SHARED Ray(const RayParameters& rays, const RayTables& tables, const Fetch& fetch,
                      int column, int row)
      : RayPath(rays, tables, column, row), fetch_(fetch) {}

  template <RayMode Mode>
  [[nodiscard]] VOXSCOPE_SHARED RayResult cast() const {
    if constexpr (Mode == RayMode::mip) return maximum();
    if constexpr (Mode == RayMode::composite) return composite();
    if constexpr (Mode == RayMode::labels) return label_surface();
    return isosurface();
  }

 private:
  [[nodiscard]] VOXSCOPE_SHARED Batch<float> read(Batch<Float3> positions) const {
    for (Float3& position : positions) position = rays_.sampling.map(position);
    Batch<float> values = fetch_(positions);
    for (float& value : values) value *= rays_.sign;
    return values;
  }

  /// Samples past the last repeat it.
  [[nodiscard]] VOXSCOPE_SHARED Batch<float> read_from(int first) const {
    Batch<Float3> positions;
    for (unsigned k = 0; k < batch_size; ++k)
      positions[k] = at(distance_of(first + static_cast<int>(k)));
    return read(positions);
  }

  [[nodiscard]] VOXSCOPE_SHARED float slice_value() const {
    Batch<Float3> positions;
    for (Float3& position : positions) position = at(exit_);
    return read(positions)[0];
  }

  [[nodiscard]] VOXSCOPE_SHARED Float3 gradient(Float3 position) const {
    const Batch<float> v =
        read({position + Float3{1, 0, 0}, position - Float3{1, 0, 0}, position + Float3{0, 1, 0},
              position - Float3{0, 1, 0}, position + Float3{0, 0, 1}, position - Float3{0, 0, 1},
              position, position});
    return {v[0] - v[1], v[2] - v[3], v[4] - v[5]};
  }

  [[nodiscard]] VOXSCOPE_SHARED float shadow_in_cloud(Float3 position) const {
    const auto opacities = [this](const Batch<Float3>& positions, float steps) {
      Batch<float> values = read(positions);
      for (float& value : values)
        value = lesser(1, tables_.transfer[transfer_index(rays_, value)].a * steps);
      return values;
    };
    const Batch<Float3> corners = corners_around(position, {1, 1, 1});
    const Batch<float> around = where_shown(opacities(corners, 1), corners);
    Float3 slope;
    for (unsigned k = 0; k < batch_size; ++k) slope = slope + (corners[k] - position) * around[k];
    return shadow_at(position, slope, [&](const Batch<Float3>& positions) {
      // Each stands for a stretch of the way.
      return opacities(positions, rays_.shadow_reach / (8 * rays_.step));
    });
  }

  /// Adds what lies behind the volume: a slice, or nothing. `seen` is the sample that counts, if
  /// any.
  [[nodiscard]] VOXSCOPE_SHARED RayResult finish(Rgba sum, float clear, int seen = -1) const {
    const std::uint32_t behind = paints_slice() ? depth_at(exit_) : unwritten_pixel;
    const std::uint32_t depth = seen < 0 ? behind : depth_at(distance_of(seen));
    if (!paints_slice()) return {packed({sum.r, sum.g, sum.b, 1 - clear}), depth};
    const float grey = clear * within_one((slice_value() - rays_.slice_low) / rays_.slice_width);
    return {packed({sum.r + grey, sum.g + grey, sum.b + grey, 1}), depth};
  }

  [[nodiscard]] VOXSCOPE_SHARED RayResult maximum() const {
    if (count_ <= 0 && !ends_on_slice_) return {unwritten_pixel};
    float highest = rays_.floor;
    int where = -1;
    for (int first = skip<true>(0, highest); first < count_;
         first = skip<true>(first + batch_size, highest)) {
      const Batch<float> values = read_from(first);
      for (unsigned k = 0; k < batch_size; ++k) {
        if (values[k] > highest) where = first + static_cast<int>(k);
        highest = greater(highest, values[k]);
      }
    }
    if (ends_on_slice_) highest = greater(highest, slice_value());
    // It met only NaN.
    if (highest == -INFINITY) return {unwritten_pixel};
    return {pixel_of(highest * rays_.sign), finish({}, 1, where).depth};
  }

  /// The last batch that more than some share of the light reached.
  struct Reached {
    float share;
    int first = 0;
    float clear = 1;

    VOXSCOPE_SHARED void note(int batch, float clear_there) {
      if (clear_there >= share) *this = {share, batch, clear_there};
    }
  };

  [[nodiscard]] VOXSCOPE_SHARED RayResult composite() const {
    Rgba sum;
    float clear = 1;
    // Shadows fall on a cloud's outside. Deeper in, it would shade itself.
    Reached outside{0.85F};
    Reached depth{0.5F};
    for (int first = skip_batches(0); first < count_; first = skip_batches(first + batch_size)) {
      const Batch<Rgba> colours = colours_from(first);
      outside.note(first, clear);
      depth.note(first, clear);
      if (rays_.shaded) {
        blend_lit(colours, first, sum, clear);
      } else {
        for (const Rgba& colour : colours) add_behind(colour, sum, clear);
      }
      if (rays_.stop_early && clear < 1.0F / 512 && is_settled(sum, clear)) break;
    }
    if (clear >= depth.share) return finish(sum, clear);
    const RayResult result =
        finish(sum, clear, depth.first + static_cast<int>(samples_within(depth)));
    if (rays_.shadow_reach == 0) return result;
    const float shadow =
        shadow_in_cloud(at(distance_of(outside.first) + samples_within(outside) - 0.5F));
    // It fades out where the ray only just finds a surface.
    return {in_shadow(result.pixel, shadow * lesser(1, (depth.share - clear) * 2.5F)),
            result.depth};
  }

  [[nodiscard]] VOXSCOPE_SHARED Batch<Rgba> colours_from(int first) const {
    const Batch<float> values = read_from(first);
    Batch<Rgba> colours;
    for (unsigned k = 0; k < batch_size; ++k)
      colours[k] = tables_.transfer[transfer_index(rays_, values[k])];
    if (first + batch_size < count_) return colours;
    for (unsigned k = 0; k < batch_size; ++k) {
      const int sample = first + static_cast<int>(k);
      if (sample == count_ - 1 && colours[k].a != 0)
        colours[k].a = partial_opacity(colours[k].a, last_length());
      if (sample >= count_) colours[k].a = 0;
    }
    return colours;
  }

  /// A gradient costs six fetches, so faint samples share the one at their centre of weight.
  VOXSCOPE_SHARED void blend_lit(const Batch<Rgba>& colours, int first, Rgba& sum,
                                 float& clear) const {
    Rgba unlit;
    float moment = 0;
    for (unsigned k = 0; k < batch_size; ++k) {
      moment += clear * colours[k].a * static_cast<float>(k);
      add_behind(colours[k], unlit, clear);
      if (unlit.a == 0 || (unlit.a < 1.0F / 32 && k + 1 < batch_size)) continue;
      const Rgba colour =
          lit(unlit, gradient(at(lesser(distance_of(first) + moment / unlit.a, exit_))));
      sum = {sum.r + colour.r, sum.g + colour.g, sum.b + colour.b, 0};
      unlit = {};
      moment = 0;
    }
  }

  /// How many samples of its batch, with a fraction, leave that share of the light.
  [[nodiscard]] VOXSCOPE_SHARED float samples_within(const Reached& reached) const {
    float clear = reached.clear;
    float samples = 0;
    for (const float value : read_from(reached.first)) {
      const float taken = clear * tables_.transfer[transfer_index(rays_, value)].a;
      if (clear >= reached.share)
        samples +=
            clear - taken >= reached.share ? 1 : lesser(0.99F, (clear - reached.share) / taken);
      clear -= taken;
    }
    return samples;
  }

  /// Where a ray first enters something.
  struct Hit {
    float distance = -1;  ///< Negative if it never does.
    bool is_cut =
        false;  ///< Where the box or the clip plane cuts the object, the cut is the surface.
  };

  /// `first_inside(positions)` gives the first of them that is inside, or else batch_size.
  template <class FirstInside>
  [[nodiscard]] VOXSCOPE_SHARED Hit find_surface(const FirstInside& first_inside) const {
    Batch<Float3> positions;
    int hit = -1;
    for (int first = skip(0); first < count_ && hit < 0; first = skip(first + batch_size)) {
      for (unsigned k = 0; k < batch_size; ++k)
        positions[k] = at(distance_of(first + static_cast<int>(k)));
      if (const int k = first_inside(positions); k < batch_size) hit = first + k;
    }
    if (count_ <= 0) return {};
    float inside =
        hit < 0 ? greater(distance_of(count_ - 1), exit_ - just_inside) : distance_of(hit);
    if (hit < 0) {
      // The surface may yet lie in the last step.
      for (Float3& position : positions) position = at(inside);
      if (first_inside(positions) == batch_size) return {};
      hit = count_;
    }
    if (hit == 0) return {entry_, true};
    float outside = distance_of(hit - 1);
    // Each round shrinks the stretch in which the surface lies to an eighth.
    for (int round = 0; round < 3; ++round) {
      const float part = (inside - outside) / batch_size;
      for (unsigned k = 0; k < batch_size; ++k)
        positions[k] = at(outside + part * static_cast<float>(k + 1));
      outside += part * lesser(batch_size - 1, static_cast<float>(first_inside(positions)));
      inside = outside + part;
    }
    return {inside};
  }

  [[nodiscard]] VOXSCOPE_SHARED RayResult isosurface() const {
    const Hit hit = find_surface([this](const Batch<Float3>& positions) {
      const Batch<float> values = read(positions);
      int first = batch_size;
      for (unsigned k = batch_size; k-- > 0;) {
        if (values[k] >= rays_.iso_value) first = static_cast<int>(k);
      }
      return first;
    });
    if (hit.distance < 0) return finish({}, 1);
    const Float3 slope = hit.is_cut ? entry_normal_ : gradient(at(hit.distance));
    const float shadow = shadow_at(at(hit.distance), slope, [&](const Batch<Float3>& positions) {
      Batch<float> values = read(positions);
      // It fills over about a voxel, since a sudden change would show as contours.
      const float rise = hit.is_cut ? FLT_MIN : sqrtf(dot(slope, slope)) / 2;
      for (float& value : values) value = within_one((value - rays_.iso_value) / rise);
      return values;
    });
    return {in_shadow(packed(lit(rays_.iso_colour, slope)), shadow), depth_at(hit.distance)};
  }

  [[nodiscard]] VOXSCOPE_SHARED bool shows(std::uint32_t label) const {
    return rays_.labels.shows(label, tables_.label_colours);
  }

  [[nodiscard]] VOXSCOPE_SHARED RayResult label_surface() const {
    std::uint32_t label = 0;
    const Hit hit = find_surface([&](const Batch<Float3>& positions) {
      const Batch<std::uint32_t> labels = fetch_.bits(positions);
      int first = batch_size;
      for (unsigned k = batch_size; k-- > 0;) {
        if (!shows(labels[k])) continue;
        first = static_cast<int>(k);
        label = labels[k];
      }
      return first;
    });
    if (hit.distance < 0) return {0};
    const Float3 position = at(hit.distance);
    Rgba colour = unpacked(rays_.labels.colour(label, tables_.label_colours));
    float shadow = 0;
    if (rays_.shaded) {
      const Float3 slope = hit.is_cut ? entry_normal_ : label_slope(position);
      colour = lit(colour, slope);
      shadow = shadow_at(position, slope, [this](const Batch<Float3>& positions) {
        const Batch<std::uint32_t> labels = fetch_.bits(positions);
        Batch<float> filled;
        for (unsigned k = 0; k < batch_size; ++k) filled[k] = shows(labels[k]) ? 1 : 0;
        return filled;
      });
    }
    if (const float fill = rays_.label_fill; fill < 1 && !borders_another(label, position))
      colour = {colour.r * fill, colour.g * fill, colour.b * fill, fill};
    return {in_shadow(packed(colour), shadow), depth_at(hit.distance)};
  }

  VOXSCOPE_SHARED static Batch<Float3> corners_around(Float3 position, Float3 reach) {
    Batch<Float3> corners;
    for (unsigned k = 0; k < batch_size; ++k) {
      corners[k] =
          position + reach * Float3{(k & 1U) != 0 ? 1.0F : -1.0F, (k & 2U) != 0 ? 1.0F : -1.0F,
                                    (k & 4U) != 0 ? 1.0F : -1.0F};
    }
    return corners;
  }

  [[nodiscard]] VOXSCOPE_SHARED bool borders_another(std::uint32_t label, Float3 position) const {
    bool found = false;
    for (const std::uint32_t other : fetch_.bits(corners_around(position, {0.9F, 0.9F, 0.9F})))
      found = found || (other != label && shows(other));
    return found;
  }

  /// Labels have no gradient. This sums the directions in which they lie, at the corners of five
  /// boxes around the position, which smooths the steps of their voxels.
  [[nodiscard]] VOXSCOPE_SHARED Float3 label_slope(Float3 position) const {
    const Float3 boxes[]{{0.6F, 0.6F, 0.6F},
                         {1.5F, 1.5F, 1.5F},
                         {2.2F, 1.0F, 0.4F},
                         {0.4F, 2.2F, 1.0F},
                         {1.0F, 0.4F, 2.2F}};
    Float3 slope;
    for (const Float3& box : boxes) {
      const Batch<Float3> corners = corners_around(position, box);
      const Batch<std::uint32_t> labels = fetch_.bits(corners);
      for (unsigned k = 0; k < batch_size; ++k) {
        if (shows(labels[k]) && rays_.sampling.contains(corners[k]))
          slope = slope + (corners[k] - position);
      }
    }
    return slope;
  }

  const Fetch& fetch_;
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
