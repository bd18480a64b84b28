#include "scene/shading.hpp"

#include <algorithm>

#include "sampling/slices/blend.hpp"
#include "sampling/texels.hpp"

namespace voxscope {
namespace {

/// For a logarithm of a window that does not lie above zero: it shows three powers of ten.
constexpr double usual_log_gain = 1000;

/// Evenly spaced, as 0xRRGGBB.
std::vector<std::uint32_t> stops_of(ColourMap map) {
  switch (map) {
    case ColourMap::viridis:
      return {0x440154, 0x482475, 0x414487, 0x355F8D, 0x2A788E, 0x21918C,
              0x22A884, 0x44BF70, 0x7AD151, 0xBDDF26, 0xFDE725};
    case ColourMap::plasma:
      return {0x0D0887, 0x41049D, 0x6A00A8, 0x8F0DA4, 0xB12A90, 0xCC4778,
              0xE16462, 0xF2844B, 0xFCA636, 0xFCCE25, 0xF0F921};
    case ColourMap::hot:
      return {0x400000, 0x800000, 0xBF0000, 0xFF0000, 0xFF4000, 0xFF8000,
              0xFFBF00, 0xFFFF00, 0xFFFF55, 0xFFFFAA, 0xFFFFFF};
    case ColourMap::blue_red:
      return {0x053061, 0x2166AC, 0x4393C3, 0x92C5DE, 0xD1E5F0, 0xF7F7F7,
              0xFDDBC7, 0xF4A582, 0xD6604D, 0xB2182B, 0x67001F};
    case ColourMap::brown_green:
      return {0x543005, 0x8C510A, 0xBF812D, 0xDFC27D, 0xF6E8C3, 0xF5F5F5,
              0xC7EAE5, 0x80CDC1, 0x35978F, 0x01665E, 0x003C30};
    case ColourMap::cold_hot:
      return {0xC8FFFF, 0x28D2FF, 0x148CFF, 0x1E46F0, 0x141E96, 0x000000,
              0x960F0A, 0xEB280A, 0xFF7800, 0xFFC800, 0xFFFFA0};
    default: return {0x000000, 0xFFFFFF};
  }
}

ColourTable table_through(const std::vector<Colour>& stops) {
  ColourTable table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const float at = static_cast<float>(i * (stops.size() - 1)) / 255;
    const std::size_t stop = std::min(static_cast<std::size_t>(at), stops.size() - 2);
    const auto channel = [&](std::size_t c) {
      return std::lerp(stops[stop][c], stops[stop + 1][c], at - static_cast<float>(stop));
    };
    table[i] = packed({channel(0), channel(1), channel(2), 1});
  }
  return table;
}

ColourTable table_of(const Contrast& contrast) {
  static const auto tables = [] {
    std::vector<ColourTable> all;
    for (const ColourMap map : all_values<ColourMap>()) {
      std::vector<Colour> stops;
      std::ranges::transform(stops_of(map), std::back_inserter(stops), colour_of);
      all.push_back(table_through(stops));
    }
    return all;
  }();
  ColourTable table = contrast.map == ColourMap::tint
                          ? table_through({Colour{}, contrast.tint})
                          : tables[static_cast<std::size_t>(contrast.map)];
  if (contrast.inverted) std::ranges::reverse(table);
  return table;
}

Ramp ramp_between(double from, double to, const ValueScale& scale) {
  return {.start = finite_float(scale.stored(from)),
          .slope = finite_float(scale.slope / (to - from))};
}

template <int Count>
std::array<std::uint32_t, Count> colours_along(const Contrast& contrast, const Range& window,
                                               const Range& values) {
  std::array<std::uint32_t, Count> pixels{};
  std::array<std::uint32_t, Count> colours{};
  const ValueScale scale{
      .slope =
          std::ldexp(1.0, texel_exponent_for(DType::float64, std::max(-window.low, window.high)))};
  for (std::size_t i = 0; i < Count; ++i) {
    const double value = i == 0 ? values.low : values.at(static_cast<double>(i) / (Count - 1));
    pixels[i] = pixel_of(std::isfinite(value) ? finite_float(scale.stored(value))
                                              : static_cast<float>(value));
  }
  const BoundLayer layer{.layer = {.shading = shading_of(contrast, window, scale)},
                         .pixels = pixels.data()};
  BlendRun<Count>({.width = Count}, &layer, 1, 0, 0, Count).write(colours.data());
  return colours;
}

/// From clear at `start` to nearly solid at `end`, which may be the lower one.
void add_slope(TransferFunction& points, const Contrast& contrast, const Range& window,
               const Range& slope) {
  // A threshold makes a surface, while a channel only glows.
  const double least = contrast.threshold ? 0.85 : 0;
  const double most = contrast.threshold ? 0.95 : 0.5;
  for (const double share : {0.0, 0.02, 0.2, 0.4, 0.6, 0.8, 1.0}) {
    const Rgba colour = unpacked(colour_at(
        contrast, window, slope.at(contrast.threshold ? 0.25 + 0.75 * share : 0.4 + 0.6 * share)));
    points.push_back({slope.at(share),
                      share == 0 ? 0 : std::lerp(least, most, share * share),
                      {colour.r, colour.g, colour.b}});
  }
}

}  // namespace

Range window_of(const Contrast& contrast, const Statistics& statistics) {
  if (contrast.window) return *contrast.window;
  Range window = statistics.automatic_contrast();
  if (contrast.is_centred()) {
    const double reach = std::max(-window.low, window.high);
    return {.low = -reach, .high = reach};
  }
  if (contrast.logarithmic && window.low == 0) {
    const double least_positive = statistics.quantile(0.002, 0);
    if (least_positive < window.high) window.low = least_positive;
  }
  return window;
}

Shading shading_of(const Contrast& contrast, const Range& window, const ValueScale& scale) {
  Shading shading{.is_centred = contrast.is_centred(),
                  .gamma = static_cast<float>(contrast.gamma),
                  .colours = table_of(contrast)};
  if (shading.is_centred) {
    if (window.high > 0)
      shading.rising = ramp_between(std::max(window.low, 0.0), window.high, scale);
    if (window.low < 0)
      shading.falling = ramp_between(std::min(window.high, 0.0), window.low, scale);
  } else {
    shading.rising = ramp_between(window.low, window.high, scale);
  }
  if (contrast.logarithmic)
    shading.log_gain = static_cast<float>(
        window.low > 0 ? std::clamp(window.width() / window.low, 1e-2, 1e37) : usual_log_gain);
  if (const std::optional<double> threshold = contrast.threshold) {
    const auto [low, high] =
        std::minmax({scale.stored(shading.is_centred ? -std::max(*threshold, 0.0) : -HUGE_VAL),
                     scale.stored(shading.is_centred ? std::max(*threshold, 0.0) : *threshold)});
    shading.has_threshold = true;
    shading.hidden_above = static_cast<float>(low);
    shading.hidden_below = static_cast<float>(high);
  }
  return shading;
}

ColourTable colour_bar(const Contrast& contrast, const Range& window) {
  return colours_along<256>(contrast, window, window);
}

std::uint32_t colour_at(Contrast contrast, const Range& window, double value) {
  contrast.threshold.reset();
  return colours_along<1>(contrast, window, {.low = value})[0];
}

bool has_slice_colours(const Layer& layer) {
  const TransferPreset preset = layer.material.preset;
  return preset == TransferPreset::colour_map ||
         (preset == TransferPreset::automatic && layer.contrast.map != ColourMap::grey);
}

TransferFunction transfer_of(const Layer& layer, const Statistics& statistics) {
  const Material& material = layer.material;
  if (material.transfer) return *material.transfer;
  const Contrast& contrast = layer.contrast;
  const Range window = window_of(contrast, statistics);
  if (material.preset != TransferPreset::colour_map) {
    TransferFunction points = make_transfer(material.preset, statistics);
    // The dark end of a map would hide the shape.
    const Range lit{.low = std::max(points[0].value, window.at(0.35)), .high = window.high};
    for (std::size_t i = 0; has_slice_colours(layer) && i < points.size(); ++i) {
      const Rgba colour = unpacked(
          colour_at(contrast, window,
                    lit.at(static_cast<double>(i) / static_cast<double>(points.size() - 1))));
      points[i].colour = {colour.r, colour.g, colour.b};
    }
    return points;
  }
  const double start =
      iso_value_of({.contrast = contrast, .material = {.preset = material.preset}}, statistics);
  const double least_width = window.width() / 10;
  TransferFunction points;
  add_slope(points, contrast, window,
            {.low = start, .high = std::max(window.high, start + least_width)});
  if (contrast.is_centred())
    add_slope(points, contrast, window,
              {.low = -start, .high = std::min(window.low, -start - least_width)});
  std::ranges::stable_sort(points, {}, &TransferPoint::value);
  return points;
}

double iso_value_of(const Layer& layer, const Statistics& statistics) {
  if (layer.material.iso_value) return *layer.material.iso_value;
  if (layer.material.preset != TransferPreset::colour_map) return default_iso_value(statistics);
  const Range window = window_of(layer.contrast, statistics);
  if (!layer.contrast.is_centred()) return layer.contrast.threshold.value_or(window.at(0.2));
  return std::abs(layer.contrast.threshold.value_or(window.high / 3));
}

}  // namespace voxscope
