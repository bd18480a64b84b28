#include "app/figure/captions.hpp"

#include <unordered_set>

#include "scene/label_colours.hpp"
#include "scene/layer_edits.hpp"
#include "volume/labels/numbers.hpp"

namespace voxscope {
namespace {

std::unordered_set<std::uint32_t> texels_in(std::span<const Drawn* const> slices, int layer) {
  std::unordered_set<std::uint32_t> found;
  for (const Drawn* drawn : slices) {
    const std::optional<std::size_t> part = drawn->part_of(layer);
    if (!part) continue;
    const auto& job = get<SliceJob>(drawn->job.parts[*part].job);
    const std::vector<std::uint32_t> pixels = drawn->backend->download(drawn->images[*part].pixels);
    std::uint32_t last = 0;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      const auto [row, column] = std::div(static_cast<int>(i), job.width);
      if (pixels[i] != last && job.sampling.contains(job.plane.at(column, row)))
        found.insert(last = pixels[i]);
    }
  }
  return found;
}

bool is_compared(const Scene& scene, std::size_t index) {
  for (std::size_t upper = index; upper < scene.layers.size(); ++upper) {
    const Layer& layer = scene.layers[upper];
    if (layer.visible && layer.blend == Blend::difference &&
        (upper == index || layer_below(scene, upper) == index))
      return true;
  }
  return false;
}

}  // namespace

std::string position_text(const PlacedSlice& slice, const Grid& grid) {
  const std::size_t axis = slice.request.axis;
  const bool is_tilted = slice.view.tilt != Double3{};
  if (is_tilted || grid.kind <= Grid::Kind::sized || grid.kind == Grid::Kind::geographic ||
      slice.view.orientation == Orientation::storage) {
    return fmt::format("{} slice {:g}{}", slice.space.view_name(axis),
                       std::round(slice.space.slice_number(axis, slice.index) * 1000) / 1000 + 0.0,
                       is_tilted ? ", tilted" : "");
  }
  const double place =
      grid.world(slice.space.stack(axis).moved_to(slice.space.crosshair(), slice.index))[axis];
  // A tenth of a voxel or less is enough, and hides a header's rounding.
  const double step = std::pow(10.0, std::floor(std::log10(slice.space.unit_length())) - 1);
  const double rounded = std::round(place / step) * step;
  return fmt::format("{} = {}{:.9g} {}", axis_letters[axis], rounded < 0 ? "−" : "",
                     std::abs(rounded), grid.unit_name());
}

std::vector<Swatch> label_key(const Scene& scene, const Shown& shown,
                              std::span<const Drawn* const> slices) {
  std::vector<Swatch> key;
  const auto has_labels = [](const Layer& layer) { return layer.visible && layer.is_labels; };
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const Layer& layer = scene.layers[i];
    const ShownLayer& values = shown.layers[i];
    if (!layer.visible || !values.is_labels ||
        (is_compared(scene, i) && !(scene.view.shows_3d() && layer.is_in_3d())))
      continue;
    const Segments& segments = values.data->labels->segments;
    std::unordered_set<std::uint32_t> seen = texels_in(slices, layer.id);
    for (const auto& [number, labels] : segments.overlaps) {
      if (seen.contains(texel_for(number))) seen.insert(labels.begin(), labels.end());
    }
    const std::string owner = std::ranges::count_if(scene.layers, has_labels) > 1
                                  ? values.name.substr(0, values.name.find('.')) + ": "
                                  : "";
    const auto known = values.known_labels();
    for (const Label label : *known) {
      if (!is_shown(label, layer.labels) || (!slices.empty() && !seen.contains(texel_for(label))))
        continue;
      const std::string name = segments.name_of(label);
      key.push_back({values.colour_of(label, layer.labels),
                     owner + (name.empty() ? fmt::to_string(label) : name)});
    }
  }
  return key;
}

}  // namespace voxscope
