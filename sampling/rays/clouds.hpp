// One composite layer's part in a ray: a cloud that absorbs and reflects. For host and device.
#pragma once

#include "sampling/rays/layer_reader.hpp"
#include "sampling/rays/lighting.hpp"
#include "sampling/rays/ray_path.hpp"

namespace voxscope {

/// Less light than this changes a pixel by under half a level.
inline constexpr float hardly_any_light = 1.0F / 512;

/// What a ray has met in one cloud so far.
struct Cloud {
  int next = 0;          ///< The first sample of the next batch that matters.
  float own_clear = 1;   ///< The light that it would let through alone, at full opacity,
  float seen_clear = 1;  ///< and the same as far as other layers let the ray see.
  float outside = -1;    ///< Where shadows fall on it. Deeper in, it would shade itself.
  float middle = -1;     ///< Where it has taken half the light.
};

/// A cloud's samples in one batch. Several clouds' colours would not fit in a GPU's registers, so
/// those are looked up a second time.
template <bool KeepsColours>
struct CloudSamples {
  Batch<float> opacities;
  Batch<std::conditional_t<KeepsColours, Rgba, std::uint16_t>> colours;
};

/// Samples that are read and lit together.
struct RayBatch {
  const Steps& steps;
  int first;
  Batch<float> distances = steps.distances_from(first);
};

template <class Fetch>
struct CloudSampler {
  LayerReader<Fetch> reader;
  const LayerPath& path;
  const RayBatch& batch;

  /// False if all are clear.
  template <bool KeepsColours>
  VOXSCOPE_SHARED bool read(Cloud& cloud, CloudSamples<KeepsColours>& samples,
                            bool is_in_sight) const {
    const RayLook& look = reader.layer.look;
    const Batch<float> values = reader.values(path.at(batch.distances));
    Batch<float>& opacities = samples.opacities;
    float sum = 0;
    for (unsigned k = 0; k < batch_size; ++k) {
      const int entry = look.transfer_index(values[k]);
      if constexpr (KeepsColours) {
        opacities[k] = (samples.colours[k] = reader.layer.transfer[entry]).a;
      } else {
        samples.colours[k] = static_cast<std::uint16_t>(entry);
        opacities[k] = reader.layer.transfer[entry].a;
      }
      sum += opacities[k];
    }
    if (sum == 0) return false;
    if (look.edge_scale != 0 || batch.first + batch_size >= batch.steps.count()) correct(opacities);

    const float before = cloud.own_clear;
    float after = before;
    for (const float opacity : opacities) after -= after * opacity;
    cloud.own_clear = after;
    if (is_in_sight) {
      cloud.seen_clear = after;
      if (before >= 0.85F && after < 0.85F) cloud.outside = where_left(0.85F, before, opacities);
      if (before >= 0.5F && after < 0.5F) cloud.middle = where_left(0.5F, before, opacities);
    }
    if (look.opacity < 1) thin_out(opacities, before);
    return true;
  }

  /// Adds the batch's light to `sum`. `gains` turn a sample's opacity into its share of the pixel.
  /// A gradient costs six fetches, so faint samples share the one at their centre of weight.
  template <bool KeepsColours>
  VOXSCOPE_SHARED void light(const CloudSamples<KeepsColours>& samples, const Batch<float>& gains,
                             bool is_shaded, Float3 heading, Rgba& sum) const {
    const float enough = is_shaded ? 1.0F / 32 : FLT_MAX;
    VOXSCOPE_KEEP_LOOP
    for (unsigned next = 0; next < batch_size;) {
      Rgba unlit;
      float moment = 0;
      VOXSCOPE_UNROLL
      for (unsigned k = 0; k < batch_size; ++k) {
        if (k != next || unlit.a >= enough) continue;
        const float weight = gains[k] * samples.opacities[k];
        const Rgba colour = colour_of(samples.colours[k]);
        unlit = unlit + Rgba{colour.r, colour.g, colour.b, 1} * weight;
        moment += weight * static_cast<float>(k);
        ++next;
      }
      if (is_shaded && unlit.a != 0) {
        const float centre =
            batch.steps.distance_of(static_cast<float>(batch.first) + moment / unlit.a);
        // Where a wall cuts the cloud, the cut is the surface, and the gradient only its noise.
        const bool is_cut = centre < path.inside.entry + 1.5F * reader.layer.look.voxel;
        unlit = lit(unlit, is_cut ? path.inside.entry_normal : reader.gradient(path.at(centre)),
                    heading);
      }
      sum = sum + unlit;
    }
  }

 private:
  VOXSCOPE_SHARED static Rgba colour_of(const Rgba& colour) { return colour; }
  [[nodiscard]] VOXSCOPE_SHARED Rgba colour_of(std::uint16_t entry) const {
    return reader.layer.transfer[entry];
  }

  /// For the gradient, and for the last step, which is shorter.
  VOXSCOPE_SHARED void correct(Batch<float>& opacities) const {
    const float edge_scale = reader.layer.look.edge_scale;
    const Steps& steps = batch.steps;
    VOXSCOPE_KEEP_LOOP
    for (int sample = batch.first; sample < batch.first + batch_size; ++sample) {
      float opacity = take_first(opacities);
      if (sample >= steps.count()) opacity = 0;
      if (opacity != 0 && edge_scale != 0) {
        const Float3 slope =
            reader.gradient(path.at(steps.distance_of(static_cast<float>(sample)))) * edge_scale;
        opacity *= lesser(1, dot(slope, slope));
      }
      if (opacity != 0 && sample == steps.count() - 1)
        opacity = partial_opacity(opacity, steps.last_part());
      opacities[batch_size - 1] = opacity;
    }
  }

  /// The distance at which that share of the light is left, given `clear` before the batch.
  [[nodiscard]] VOXSCOPE_SHARED float where_left(float share, float clear,
                                                 const Batch<float>& opacities) const {
    float samples = -0.5F;
    VOXSCOPE_UNROLL
    for (const float opacity : opacities) {
      const float taken = clear * opacity;
      if (clear >= share) samples += clear - taken >= share ? 1 : (clear - share) / taken;
      clear -= taken;
    }
    return batch.steps.distance_of(static_cast<float>(batch.first) + samples);
  }

  /// Makes the layer take only its `opacity` of the light that it otherwise would.
  VOXSCOPE_SHARED void thin_out(Batch<float>& opacities, float own_clear) const {
    const float share = reader.layer.look.opacity;
    VOXSCOPE_UNROLL
    for (float& opacity : opacities) {
      const float taken = own_clear * opacity;
      opacity = share * taken / (1 - share + share * own_clear);
      own_clear -= taken;
    }
  }
};

/// The opacities of all clouds at one sample.
class CloudMix {
 public:
  VOXSCOPE_SHARED void add(float opacity, bool adds) {
    // Channels are one substance, as dense as the densest. So red and green give a full yellow.
    if (adds) {
      channels_ = greater(channels_, opacity);
    } else {
      sum_ += opacity;
      together_ += opacity - together_ * opacity;
    }
  }

  /// Takes the sample's share from `clear`. Each cloud's part of that is the result times its
  /// opacity.
  [[nodiscard]] VOXSCOPE_SHARED float gain(float& clear) const {
    const float sum = sum_ + channels_;
    const float opacity = together_ + (channels_ - together_ * channels_);
    const float before = clear;
    clear -= clear * opacity;
    return opacity == sum ? before : before * (opacity / sum);
  }

 private:
  float sum_ = 0;
  float together_ = 0;
  float channels_ = 0;
};

}  // namespace voxscope
