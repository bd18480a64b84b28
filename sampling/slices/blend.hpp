// The blend kernel, for host and device.
#pragma once

#include "sampling/launch/coverage.hpp"
#include "sampling/slices/blend_job.hpp"

namespace voxscope {

/// To about 1e-6, from operations that round alike everywhere, as the library's do not. For
/// positive, finite numbers.
VOXSCOPE_SHARED float binary_log(float number) {
  const std::uint32_t bits = bits_of(number);
  const float mantissa = float_of((bits & 0x007FFFFF) | 0x3F800000);
  const float z = (mantissa - 1) / (mantissa + 1);
  const float s = z * z;
  return static_cast<float>(static_cast<int>(bits >> 23) - 127) +
         2.88539008F * z * (1 + s * (1.0F / 3 + s * (1.0F / 5 + s * (1.0F / 7 + s * (1.0F / 9)))));
}

/// Likewise, for exponents that are not positive.
VOXSCOPE_SHARED float binary_power(float exponent) {
  const float kept = greater(-100, exponent);
  const int whole = static_cast<int>(kept);
  const float x = (kept - static_cast<float>(whole)) * 0.693147181F;
  const float series =
      1 + x * (1 + x * (1.0F / 2 +
                        x * (1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120 + x * (1.0F / 720))))));
  return series * float_of(static_cast<std::uint32_t>(whole + 127) << 23);
}

/// A run of at most `Length` pixels of one row: many on the CPU, and one for a GPU's thread. Each
/// step is a short loop without branches, which the compiler puts on vectors.
template <int Length>
class BlendRun {
 public:
  VOXSCOPE_SHARED BlendRun(const BlendSettings& settings, const BoundLayer* layers, int layer_count,
                           int left, int row, int length)
      : settings_(settings),
        layers_(layers),
        layer_count_(layer_count),
        left_(left),
        row_(row),
        length_(length),
        first_(std::int64_t{row} * settings.width + left) {}

  VOXSCOPE_SHARED void write(std::uint32_t* __restrict picture) {
    each([&](int i) { sum_[i] = 0; });
    for (int index = 0; index < layer_count_; ++index) paint(layers_[index]);
    if (settings_.grid_opacity > 0) draw_grid();
    const std::uint32_t background = settings_.background;
    each([&](int i) {
      sum_[i] = added(sum_[i], mixed(background, 0, weight_of(sum_[i]))) | (background & opaque);
    });
    if (settings_.pixel_blocks.block.x > 0) outline_blocks(settings_.pixel_blocks, Plane{});
    each([&](int i) { picture[first_ + i] = sum_[i]; });
  }

 private:
  using Content = BlendLayer::Content;

  template <class Step>
  VOXSCOPE_SHARED void each(const Step& step) const {
    const int length = Length == 1 ? 1 : length_;
#ifndef __CUDACC__
#pragma omp simd
#endif
    for (int i = 0; i < length; ++i) step(i);
  }

  [[nodiscard]] VOXSCOPE_SHARED std::uint32_t hatch(int i) const {
    return static_cast<unsigned>(left_ + i + row_) % 10 < 3 ? solid(0x8C3338) : solid(0x24171C);
  }

  VOXSCOPE_SHARED static bool is_finite(std::uint32_t bits) {
    return (bits & 0x7F800000) != 0x7F800000;
  }

  VOXSCOPE_SHARED static std::uint32_t special_colour(std::uint32_t bits) {
    const std::uint32_t infinite = bits == 0x7F800000 ? solid(0xFF8C00) : solid(0x00BFF2);
    return (bits & 0x007FFFFF) == 0 ? infinite : solid(0xD926BF);
  }

  VOXSCOPE_SHARED void paint(const BoundLayer& bound) {
    const BlendLayer& layer = bound.layer;
    const std::uint32_t* pixels = bound.pixels + first_;
    if (layer.content == Content::colours) {
      return each(
          [&](int i) { sum_[i] = added(mixed(sum_[i], 0, weight_of(pixels[i])), pixels[i]); });
    }
    if (layer.content == Content::labels) {
      colour_labels(bound);
    } else if (layer.content == Content::coverage) {
      colour_coverage(layer, pixels);
    } else if (layer.content == Content::arrival) {
      colour_arrival(layer, pixels);
    } else if (layer.blend == Blend::difference) {
      colour_difference(layer, layers_[layer.minuend].pixels + first_, pixels);
    } else {
      colour_values(layer, pixels);
    }
    // A label of A counts also where B's volume has ended.
    if (layer.cut && !layer.compares_labels()) mask_outside(layer);
    if (layer.blend == Blend::split || layer.blend == Blend::checkerboard)
      mask_pattern(layer.blend);
    if (row_ >= layer.written_height || left_ + length_ > layer.written_width)
      hatch_unwritten(layer);
    if (layer.blend == Blend::add) {
      each([&](int i) { sum_[i] = added(sum_[i], mixed(0, colour_[i], weight_[i])); });
    } else {
      each([&](int i) { sum_[i] = mixed(sum_[i], colour_[i], weight_[i]); });
    }
    if (layer.voxel_blocks.block.x > 0)
      outline_blocks(layer.voxel_blocks, layer.cut->plane, &layer.cut->extent);
  }

  /// Sets colour_ from `value_at(i)`, as if all values were finite.
  template <class Value>
  VOXSCOPE_SHARED void shade(const Shading& shading, const Value& value_at) {
    float fraction[Length];
    float direction[Length];
    const Ramp rising = shading.rising;
    const Ramp falling = shading.falling;
    const float reach = shading.is_centred ? 127.5F : 255;
    each([&](int i) {
      const float up = rising(value_at(i));
      const float down = falling(value_at(i));
      fraction[i] = greater(up, down);
      direction[i] = down > up ? -reach : reach;
    });
    if (const float gain = shading.log_gain; gain > 0) {
      const float whole = binary_log(1 + gain);
      each([&](int i) { fraction[i] = within_one(binary_log(1 + gain * fraction[i]) / whole); });
    }
    if (const float gamma = shading.gamma; gamma != 1)
      each([&](int i) { fraction[i] = within_one(binary_power(gamma * binary_log(fraction[i]))); });
    const float start = shading.is_centred ? 128 : 0.5F;
    const std::uint32_t* colours = shading.colours.data();
    each(
        [&](int i) { colour_[i] = colours[static_cast<int>(start + fraction[i] * direction[i])]; });
  }

  VOXSCOPE_SHARED void colour_values(const BlendLayer& layer, const std::uint32_t* pixels) {
    const Shading& shading = layer.shading;
    shade(shading, [pixels](int i) { return float_of(pixels[i]); });
    const std::uint32_t opacity = layer.opacity;
    each([&](int i) {
      colour_[i] = is_finite(pixels[i]) ? colour_[i] : special_colour(pixels[i]);
      weight_[i] = pixels[i] == unwritten_pixel ? 0 : opacity;
    });
    if (!shading.has_threshold) return;
    const float low = shading.hidden_above;
    const float high = shading.hidden_below;
    each([&](int i) {
      const float value = float_of(pixels[i]);
      const std::uint32_t weight = weight_[i];
      weight_[i] = (value <= low ? weight : 0) | (value >= high ? weight : 0);
    });
  }

  VOXSCOPE_SHARED void colour_difference(const BlendLayer& layer, const std::uint32_t* first,
                                         const std::uint32_t* second) {
    shade(layer.shading, [&](int i) {
      return float_of(first[i]) -
             (float_of(second[i]) * layer.subtrahend_scale + layer.subtrahend_offset);
    });
    each([&](int i) {
      if (first[i] != second[i] && !(is_finite(first[i]) && is_finite(second[i])))
        colour_[i] = special_colour(nan_pixel);
      weight_[i] = first[i] == unwritten_pixel ? 0 : layer.opacity;
    });
  }

  VOXSCOPE_SHARED void colour_agreement(const BoundLayer& a, const BoundLayer& b) {
    const LabelFilter& in_a = a.layer.labels;
    const LabelFilter& in_b = b.layer.labels;
    for (int i = 0; i < (Length == 1 ? 1 : length_); ++i) {
      const auto label_in = [&](const BoundLayer& side) {
        const Cut& cut = *side.layer.cut;
        return lies_in(cut.plane.at(left_ + i, row_), cut.extent) ? side.pixels[first_ + i] : 0;
      };
      const std::uint32_t of_a = label_in(a);
      const std::uint32_t of_b = label_in(b);
      const bool has_a = in_a.shows(of_a, a.label_colours);
      const bool has_b = in_b.shows(of_b, b.label_colours);
      const bool a_has_more =
          has_a && !(has_b && in_a.is_within(of_a, a.label_colours, in_b, of_b, b.label_colours));
      const bool b_has_more =
          has_b && !(has_a && in_b.is_within(of_b, b.label_colours, in_a, of_a, a.label_colours));
      const Agreement agreement = a_has_more
                                      ? (b_has_more ? Agreement::different : Agreement::only_a)
                                      : (b_has_more ? Agreement::only_b : Agreement::both);
      colour_[i] = colour_for(agreement);
      // The scan shows through where they agree.
      weight_[i] =
          has_a || has_b ? b.layer.outline_opacity / (agreement == Agreement::both ? 3 : 1) : 0;
    }
  }

  VOXSCOPE_SHARED void colour_labels(const BoundLayer& bound) {
    const BlendLayer& layer = bound.layer;
    const std::uint32_t* labels = bound.pixels + first_;
    if (layer.blend == Blend::difference) return colour_agreement(layers_[layer.minuend], bound);
    std::uint32_t colour = 0;
    for (int i = 0; i < (Length == 1 ? 1 : length_); ++i) {
      if (i == 0 || labels[i] != labels[i - 1])
        colour = layer.labels.colour(labels[i], bound.label_colours);
      colour_[i] = colour;
    }
    const std::uint32_t fill = layer.opacity;
    const std::uint32_t outline = layer.outline_opacity;
    each([&](int i) { weight_[i] = colour_[i] == 0 ? 0 : fill; });
    const bool has_overlaps = layer.labels.first_overlap != 0;
    if (outline == fill && !has_overlaps) return;
    const int reach = settings_.outline_width;
    const int last = settings_.width - 1 - left_;
    const int left = left_;
    const std::uint32_t* above = labels - (row_ < reach ? 0 : reach * settings_.width);
    const std::uint32_t* below =
        labels + (row_ + reach < settings_.height ? reach * settings_.width : 0);
    const auto outline_from = [&](const auto& beside) {
      // Each segment has its own outline, also inside others.
      for (int i = 0; has_overlaps && i < (Length == 1 ? 1 : length_); ++i) {
        const std::uint32_t around[]{above[i], below[i], beside(i - reach), beside(i + reach)};
        for (const std::uint32_t other : around) {
          if (other == labels[i] || colour_[i] == 0) continue;
          if (const std::uint32_t line =
                  layer.labels.outline(labels[i], other, bound.label_colours)) {
            colour_[i] = line;
            weight_[i] = outline;
            break;
          }
        }
      }
      if (has_overlaps) return;
      each([&](int i) {
        const std::uint32_t own = labels[i];
        const std::uint32_t changes = (own ^ above[i]) | (own ^ below[i]) |
                                      (own ^ beside(i - reach)) | (own ^ beside(i + reach));
        weight_[i] = (colour_[i] == 0 ? 0 : changes) == 0 ? weight_[i] : outline;
      });
    };
    if (left >= reach && length_ - 1 + reach <= last)
      return outline_from([labels](int i) { return labels[i]; });
    outline_from([=](int i) { return labels[i < -left ? -left : (i > last ? last : i)]; });
  }

  VOXSCOPE_SHARED void colour_coverage(const BlendLayer& layer, const std::uint32_t* states) {
    each([&](int i) {
      const float state = float_of(states[i]);
      const auto is = [state](Written written) { return state == static_cast<float>(written); };
      colour_[i] = is(Written::several) ? solid(0xFFB826) : solid(0xFF3340);
      weight_[i] = is(Written::several) || is(Written::by_a_stray) ? 128 : 0;
      if (is(Written::once) && layer.tints_written) {
        colour_[i] = solid(0x33CC73);
        weight_[i] = 64;
      }
      if (is(Written::never)) {
        colour_[i] = hatch(i);
        weight_[i] = 256;
      }
    });
  }

  /// What is pending has blue stripes that lean the other way than the hatch, and what has failed
  /// has a red mesh.
  VOXSCOPE_SHARED void colour_arrival(const BlendLayer& layer, const std::uint32_t* states) {
    each([&](int i) {
      const float state = float_of(states[i]);
      const bool falls = static_cast<unsigned>(left_ + i + 15 * row_) % 16 < 4;
      const bool rises = static_cast<unsigned>(left_ + i + row_) % 16 < 4;
      const bool has_failed = state == static_cast<float>(Arrival::failed);
      const std::uint32_t pending = falls ? solid(0x34465E) : solid(0x1C2634);
      const std::uint32_t failed = falls || rises ? solid(0xD9404A) : solid(0x3A1418);
      colour_[i] = has_failed ? failed : pending;
      weight_[i] = state == static_cast<float>(Arrival::there) ? 0 : layer.opacity;
    });
  }

  VOXSCOPE_SHARED static bool lies_in(Float3 at, Float3 extent) {
    const Float3 room = extent - at;
    return (lesser(lesser(at.x, at.y), at.z) >= 0 ? lesser(lesser(room.x, room.y), room.z) : 0) > 0;
  }

  VOXSCOPE_SHARED void mask_outside(const BlendLayer& layer) {
    const Cut cut = *layer.cut;
    const auto is_inside = [cut, left = left_, row = row_](int i) {
      return lies_in(cut.plane.at(left + i, row), cut.extent);
    };
    // A row is straight, and the volume convex.
    if (is_inside(0) && is_inside(length_ - 1)) return;
    if (layer.shows_outside) {
      each([&](int i) { colour_[i] = mixed(colour_[i], opaque, is_inside(i) ? 0 : 46); });
    } else {
      each([&](int i) { weight_[i] &= is_inside(i) ? ~0U : 0; });
    }
  }

  VOXSCOPE_SHARED void mask_pattern(Blend blend) {
    const int side = settings_.square;
    each([&](int i) {
      const bool shows = blend == Blend::split ? left_ + i >= settings_.split
                                               : ((left_ + i) / side + row_ / side) % 2 == 1;
      if (!shows) weight_[i] = 0;
    });
  }

  VOXSCOPE_SHARED void hatch_unwritten(const BlendLayer& layer) {
    each([&](int i) {
      if (row_ < layer.written_height && left_ + i < layer.written_width) return;
      colour_[i] = hatch(i);
      weight_[i] = 256;
    });
  }

  VOXSCOPE_SHARED static Float3 floored(Float3 at) {
    return {floorf(at.x), floorf(at.y), floorf(at.z)};
  }
  VOXSCOPE_SHARED static float apart(Float3 a, Float3 b) { return dot(a - b, a - b); }

  VOXSCOPE_SHARED void draw_grid() {
    const Plane plane = settings_.grid;
    const std::uint32_t opacity = settings_.grid_opacity;
    each([&](int i) {
      const Float3 at = plane.at(left_ + i, row_);
      const float change = apart(floored(at), floored(at - plane.right)) +
                           apart(floored(at), floored(at - plane.down));
      const std::uint32_t colour = sum_[i];
      const std::uint32_t brightness =
          3 * (colour & 255) + 6 * (colour >> 8 & 255) + (colour >> 16 & 255);
      sum_[i] =
          mixed(colour, brightness > 892 ? opaque : ~0U, change > 0 && colour != 0 ? opacity : 0);
    });
  }

  /// `threads` gives the index of the thread at each pixel.
  VOXSCOPE_SHARED void outline_blocks(const BlockOutlines& outlines, const Plane& threads,
                                      const Float3* extent = nullptr) {
    struct Owner {
      Float3 block;
      float warp;
    };
    const Float3 size = outlines.block;
    const auto owner_at = [&](int column, int row) {
      const Float3 thread = floored(threads.at(column, row));
      const Float3 block = floored(
          {(thread.x + 0.5F) / size.x, (thread.y + 0.5F) / size.y, (thread.z + 0.5F) / size.z});
      const Float3 within = thread - block * size;
      return Owner{block, floorf((within.x + size.x * (within.y + size.y * within.z) + 0.5F) / 32)};
    };
    each([&](int i) {
      const Float3 at = threads.at(left_ + i, row_);
      if (!lies_in(at, outlines.span) || (extent != nullptr && !lies_in(at, *extent))) return;
      const Owner here = owner_at(left_ + i, row_);
      const Owner before = owner_at(left_ + i - 1, row_);
      const Owner above = owner_at(left_ + i, row_ - 1);
      const bool starts_block =
          apart(here.block, before.block) + apart(here.block, above.block) > 0;
      const bool starts_warp = here.warp != before.warp || here.warp != above.warp;
      sum_[i] = mixed(sum_[i], solid(0x4CC7FF), starts_block ? 218 : (starts_warp ? 90 : 0));
    });
  }

  const BlendSettings& settings_;
  const BoundLayer* layers_;
  int layer_count_;
  int left_;
  int row_;
  int length_;
  std::int64_t first_;
  std::uint32_t sum_[Length];     ///< Premultiplied.
  std::uint32_t colour_[Length];  ///< Of the layer being painted, opaque,
  std::uint32_t weight_[Length];  ///< and how much of it shows, in 256ths.
};

}  // namespace voxscope
