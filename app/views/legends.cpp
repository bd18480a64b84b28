#include "app/views/legends.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "scene/layer_edits.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

constexpr ui::Pen::Lettering small{.size = 13};
constexpr float swatch_inset = 12;
constexpr float widest_swatch_name = 260;

/// Without its end, if it is too wide.
std::string shortened(const ui::Pen& pen, std::string text, float width) {
  if (pen.width_of(text, small) <= width) return text;
  const auto continues_a_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  text.resize(std::min<std::size_t>(text.size(), 200));
  while (!text.empty() && pen.width_of(text + "…", small) > width) {
    while (text.size() > 1 && continues_a_character(text.back())) text.pop_back();
    text.pop_back();
  }
  return text.empty() ? "" : text + "…";
}

float width_of(const ui::Pen& pen, const Swatch& swatch) {
  return std::min(pen.width_of(swatch.name, small), pen.px(widest_swatch_name)) + pen.px(29);
}

/// The left end and the row of each.
std::vector<std::pair<float, int>> places_of(const ui::Pen& pen, std::span<const Swatch> swatches,
                                             float width) {
  std::vector<std::pair<float, int>> places;
  const float inset = pen.px(swatch_inset);
  std::pair next(inset, 0);
  for (const Swatch& swatch : swatches) {
    if (next.first > inset && next.first + width_of(pen, swatch) > width + 1)
      next = {inset, next.second + 1};
    places.push_back(next);
    next.first += width_of(pen, swatch);
  }
  return places;
}

std::vector<Swatch> agreement_key(const Scene& scene, const Shown& shown, std::size_t upper) {
  const std::optional<std::size_t> lower = layer_below(scene, upper);
  if (!lower || !shown.layers[*lower].is_labels || scene.layers[upper].blend != Blend::difference)
    return {};
  std::vector<Swatch> key{{colour_for(Agreement::only_a), "only A"},
                          {colour_for(Agreement::only_b), "only B"},
                          {colour_for(Agreement::both), "both"}};
  const auto known = shown.layers[upper].known_labels();
  const bool is_one_label = scene.layers[upper].labels.only || scene.layers[*lower].labels.only ||
                            (known->size() == 1 && *known == *shown.layers[*lower].known_labels());
  if (!is_one_label) key.push_back({colour_for(Agreement::different), "other label"});
  return key;
}

}  // namespace

int rows_for(const ui::Pen& pen, std::span<const Swatch> swatches, float width) {
  return swatches.empty() ? 0 : places_of(pen, swatches, width).back().second + 1;
}

void draw_swatches(ui::Pen& pen, const Area& area, std::span<const Swatch> swatches) {
  const float height = pen.px(legend_height);
  const auto places = places_of(pen, swatches, area.size.x);
  const auto rows = static_cast<int>(std::lround(area.size.y / height));
  for (std::size_t i = 0; i < swatches.size(); ++i) {
    const auto [left, row] = places[i];
    const ImVec2 at(std::round(area.low.x + left),
                    std::round(area.low.y + height * (static_cast<float>(row) + 0.5F)));
    if (i + 1 < swatches.size() && places[i + 1].second >= rows)
      return pen.label(at, {0, 0.5F}, fmt::format("+{}", swatches.size() - i), small, pen.ink());
    const float half = std::round(pen.px(5));
    pen.box(at - ImVec2(1, half + 1), at + ImVec2(2 * half + 1, half + 1),
            ui::faded(pen.ink(), 0.45F));
    pen.box(at - ImVec2(0, half), at + ImVec2(2 * half, half), swatches[i].colour);
    pen.label(at + ImVec2(pen.px(15), 0), {0, 0.5F},
              shortened(pen, swatches[i].name, pen.px(widest_swatch_name)), small, pen.ink());
    pen.name(fmt::format("key.{}", i), at - ImVec2(0, half), at + ImVec2(2 * half, half),
             swatches[i].name);
  }
}

std::vector<Legend> legends_of(const Scene& scene, const Shown& shown, const Drawn* drawn) {
  if (drawn != nullptr && drawn->job.measured) {
    const BlendLayer& difference = drawn->job.blend.layers[*drawn->job.measured];
    const PicturePart& lower = drawn->job.parts[static_cast<std::size_t>(difference.minuend)];
    const double reach =
        result_scale(lower.view, get<SliceJob>(lower.job).sampling.descriptor.read_mode).slope /
        difference.shading.rising.slope;
    return {{"A − B", difference.shading.colours, {.low = -reach, .high = reach}}};
  }
  std::vector<Legend> legends;
  // Surfaces do not have the colours of the slices' values.
  if (scene.view.arrangement == Arrangement::volume && scene.rendering.mode != RayMode::mip)
    return legends;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const Layer& layer = scene.layers[i];
    if (!layer.visible || shown.layers[i].is_labels || layer.twin != Twin::none) continue;
    const Range window = window_of(layer.contrast, *shown.layers[i].statistics);
    legends.push_back({shown.layers[i].name, colour_bar(layer.contrast, window), window});
  }
  if (legends.size() == 1) legends[0].name.clear();
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    if (!scene.layers[i].visible || !shown.layers[i].is_labels) continue;
    if (const auto key = agreement_key(scene, shown, i); !key.empty()) {
      legends.push_back({.swatches = key});
      break;
    }
  }
  return legends;
}

void draw_legends(ui::Pen& pen, const Area& strip, std::span<const Legend> legends) {
  const float gap = pen.px(6);
  float right = strip.high().x - 2 * gap;
  if (!legends.empty() && !legends.back().swatches.empty()) {
    float width = pen.px(swatch_inset);
    for (const Swatch& swatch : legends.back().swatches) width += width_of(pen, swatch);
    right = strip.high().x - width;
    draw_swatches(pen, {{right, strip.low.y}, {width, strip.size.y}}, legends.back().swatches);
    right -= gap;
    legends = legends.first(legends.size() - 1);
  }
  const float room = (right - strip.low.x) / static_cast<float>(legends.size());
  const float middle = std::round(strip.low.y + strip.size.y / 2);
  for (std::size_t index = legends.size(); index-- > 0;) {
    const Legend& legend = legends[index];
    const std::string low = readable(legend.range.low, 4);
    const std::string high = readable(legend.range.high, 4);
    const float spare = room - pen.width_of(low, small) - pen.width_of(high, small) - 6 * gap;
    const float width = std::round(std::clamp(spare / 2, pen.px(12), pen.px(150)));
    const auto write = [&](const std::string& text, float opacity) {
      pen.label({std::round(right), middle}, {1, 0.5F}, text, small, ui::faded(pen.ink(), opacity));
      right -= pen.width_of(text, small) + gap;
    };
    write(high, 1);
    const ImVec2 corner(std::round(right - width), middle - std::round(pen.px(4)));
    const ImVec2 size(width, 2 * std::round(pen.px(4)));
    pen.box(corner - ImVec2(1, 1), corner + size + ImVec2(1, 1), ui::faded(pen.ink(), 0.45F));
    for (int column = 0; column < static_cast<int>(width); ++column) {
      const auto x = static_cast<float>(column);
      pen.box(corner + ImVec2(x, 0), corner + ImVec2(x + 1, size.y),
              legend.colours[static_cast<std::size_t>(std::lround(255 * x / (width - 1)))]);
    }
    pen.name(fmt::format("legend.{}", index), corner, corner + size,
             fmt::format("{} {}", low, high));
    right -= width + gap;
    write(low, 1);
    write(shortened(pen, legend.name, spare - width), 0.7F);
    right -= 2 * gap;
  }
}

}  // namespace voxscope
