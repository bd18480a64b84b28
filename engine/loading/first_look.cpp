#include "engine/loading/first_look.hpp"

#include <algorithm>

#include "base/os/mirror.hpp"
#include "base/text.hpp"
#include "sampling/explain/advice.hpp"
#include "volume/labels/masks.hpp"
#include "volume/labels/numbers.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t most_channels = 8;

bool is_rgb(const Volume& volume) {
  const Layout& layout = volume.layout;
  if (layout.components != 3 && layout.components != 4) return false;
  return volume.meaning == Meaning::rgb ||
         (volume.meaning == Meaning::unknown && layout.dtype == DType::uint8 &&
          layout.component_stride == 1);
}

/// Components with negative values are more likely a vector's.
bool has_channels(const LayerData& data) {
  const Volume& volume = data.volume;
  const std::int64_t count = volume.layout.components;
  if (count == 1 || count > most_channels || volume.is_complex || volume.meaning == Meaning::parts)
    return false;
  if (volume.meaning == Meaning::channels || volume.meaning == Meaning::rgb) return true;
  for (std::int64_t component = 0; component < count && kind_of(volume.layout.dtype) != 'u';
       ++component) {
    if (Statistics::quick(data.specimen(component)).summary().min < 0) return false;
  }
  return volume.meaning == Meaning::unknown;
}

/// Green and magenta come first, since nearly everyone can tell them apart. A stain for nuclei is
/// blue by custom.
std::vector<std::uint32_t> usual_colours(std::span<const Channel> channels) {
  std::vector<std::uint32_t> colours{0x00FF00, 0xFF00FF, 0x0080FF, 0xFFC800,
                                     0x00FFFF, 0xFF2800, 0xFFFFFF, 0x9650FF};
  const auto nuclei = std::ranges::find_if(channels, [](const Channel& channel) {
    const std::string name = lower_case(channel.name);
    return name.starts_with("dapi") || name.starts_with("hoechst");
  });
  if (const auto index = nuclei - channels.begin();
      nuclei != channels.end() && index < most_channels) {
    const std::uint32_t blue = colours[2];
    std::erase(colours, blue);
    colours.insert(colours.begin() + index, blue);
  }
  return colours;
}

/// A layer in its own colour for each component.
std::vector<Layer> channel_layers(const Layer& layer, const LayerData& data) {
  const Volume& volume = data.volume;
  const bool rgb = is_rgb(volume);
  const std::int64_t count = rgb ? 3 : std::min(volume.layout.components, most_channels);
  std::optional<Range> shared_window;
  for (std::int64_t component = 0; rgb && component < count; ++component) {
    // One window for all three, or the colours would change.
    const double top = volume.layout.dtype == DType::uint8
                           ? 255
                           : Statistics::quick(data.specimen(component)).full_range().high;
    if (top > 0)
      shared_window = {.low = 0, .high = std::max(top, shared_window ? shared_window->high : 0)};
  }
  const std::vector<std::uint32_t> colours = usual_colours(volume.channels);
  std::vector<Layer> layers;
  for (std::size_t i = 0; std::cmp_less(i, count); ++i) {
    Channel channel =
        std::ssize(volume.channels) == volume.layout.components ? volume.channels[i] : Channel{};
    if (rgb) channel = {std::array{"red", "green", "blue"}[i], colour_of(0xFF0000U >> 8 * i)};
    Layer& added = layers.emplace_back(layer);
    added.id = 0;
    added.component = static_cast<std::int64_t>(i);
    added.name = rgb ? channel.name : channel_name(volume, added.component);
    added.blend = Blend::add;
    added.contrast = {.window = shared_window,
                      .map = ColourMap::tint,
                      .tint = channel.colour.value_or(colour_of(colours[i]))};
    added.material = {.preset = TransferPreset::colour_map};
  }
  return layers;
}

/// With two significant digits.
double rounded(double value) {
  return parse_number<double>(fmt::format("{:.2g}", value)).value_or(value);
}

/// Values to both sides of zero, and most of them near it, unlike a CT's.
bool is_signed_map(const Statistics& statistics) {
  const double below = -statistics.quantile(0.001);
  const double above = statistics.quantile(0.999);
  const double reach = std::max(below, above);
  return std::min(below, above) > reach / 10 && statistics.quantile(0.2) > -0.6 * below &&
         std::abs(statistics.quantile(0.5)) < reach / 4;
}

void show_as_overlay(Layer& layer, const LayerData& data) {
  const Statistics& statistics = *data.statistics;
  layer.material.preset = TransferPreset::colour_map;
  const bool is_statistic = data.volume.meaning == Meaning::statistic;
  if (is_statistic ? statistics.summary().min < 0 : is_signed_map(statistics)) {
    layer.contrast = {.map = ColourMap::cold_hot,
                      .threshold = rounded(statistics.magnitude_quantile(0.85))};
    layer.opacity = 0.9;
  } else {
    layer.contrast = {.map = ColourMap::hot, .threshold = statistics.automatic_contrast().at(0.12)};
    const double neater = rounded(*layer.contrast.threshold);
    if (std::abs(neater - *layer.contrast.threshold) < statistics.automatic_contrast().width() / 20)
      layer.contrast.threshold = neater;
    layer.opacity = is_statistic ? 0.9 : 0.5;
  }
}

void show_as_labels(Layer& layer, std::span<const Layer> below) {
  layer.is_labels = true;
  const bool would_hide_colours = std::ranges::any_of(below, [](const Layer& other) {
    return other.visible && (other.is_labels || other.contrast.map != ColourMap::grey);
  });
  layer.labels.fill = below.empty() ? LabelFill::filled
                                    : (would_hide_colours ? LabelFill::outlined : LabelFill::both);
}

/// Labels that have a channel for each of their image's get a layer for each.
std::vector<Layer> label_layers(Layer layer, const LayerData& data, std::span<const Layer> below,
                                const Defaults& defaults) {
  show_as_labels(layer, below);
  const std::int64_t count = data.volume.layout.components;
  if (count == 1 || count > most_channels || layer.labels.are_masks ||
      !data.volume.segments.masks.empty() || defaults.channels == Defaults::Channels::one)
    return {layer};
  std::vector<Layer> layers(static_cast<std::size_t>(count), layer);
  for (std::int64_t component = 0; Layer& it : layers) {
    it.name = channel_name(data.volume, component);
    it.component = component++;
  }
  return layers;
}

/// Telling takes a pass over all of it, which the first layer and a GPU's array must not wait for.
bool has_class_masks(const LayerData& data, const std::optional<Scan>& scan,
                     const Defaults& defaults, Progress& progress) {
  const Storage& storage = *data.volume.storage;
  const bool is_quick = remote_of(storage) == nullptr && (scan || storage.size() <= 64 << 20);
  return (defaults.labels == Defaults::Labels::yes || is_quick) &&
         data.recipe.source.is_users_own() && looks_like_class_masks(data.volume, scan, progress);
}

}  // namespace

bool looks_like_labels(const LayerData& data, bool is_overlay, Progress& progress) {
  const Volume& volume = data.volume;
  if (volume.meaning == Meaning::labels) return true;
  if (volume.meaning == Meaning::statistic || volume.layout.components > 1 ||
      !data.recipe.source.is_users_own())
    return false;
  if (!is_overlay && kind_of(volume.stored_type.value_or(volume.layout.dtype)) == 'f') return false;
  const VoxelView view = data.middle ? data.specimen(0) : data.view(0);
  // A sample can miss a small mask altogether. The first layer must not wait for more, though.
  const bool has_seen_all = data.statistics && (data.statistics->exact() || !is_overlay);
  const int count = count_likely_labels(
      view, has_seen_all ? *data.statistics : Statistics::refined({&view, 1}, progress),
      volume.stored_type.has_value());
  return count >= (is_overlay ? 2 : 3);
}

std::string axes_with_channels(const Volume& stored, TextureKind kind, Defaults::LastAxis rule) {
  if (rule == Defaults::LastAxis::channels_if_in_doubt && !stored.axes_doubt) return "";
  const std::size_t spatial = std::max(coordinate_count(kind), 1U) + (is_layered(kind) ? 1 : 0);
  const bool is_plain_array =
      !stored.geometry.is_known() && !stored.is_column_major && stored.layout.components == 1;
  if (!is_plain_array || stored.axes.size() != spatial + 1 || stored.axes.back().length > 4)
    return "";
  return std::string("zyxc").substr(3 - spatial);
}

int channels_for(std::int64_t components) {
  if (components > 4) return 1;
  return components == 3 ? 4 : static_cast<int>(components);
}

std::vector<Layer> first_look(Layer layer, const LayerData& data, std::span<const Layer> below,
                              const std::optional<Scan>& scan, const Defaults& defaults,
                              Progress& progress) {
  for (const Advice& advice : review(layer.sampler, texel_type(data.volume.layout.dtype))) {
    if (advice.refused && defaults.sampler) layer.sampler = advice.fixed;
  }
  if (!defaults.look) return {layer};
  const bool is_overlay = !below.empty();
  if (layer.vectors.style != VectorStyle::none) {
    if (is_overlay) {
      layer.opacity = 0;
      layer.vectors.colour = colour_of(0xFFE14D);
    }
    return {layer};
  }
  // Someone who asks for a filter wants to see it at work.
  const bool may_be_labels =
      defaults.labels != Defaults::Labels::no && (defaults.sampler || is_overlay);
  const bool must_be_labels = defaults.labels == Defaults::Labels::yes;
  layer.labels.are_masks =
      (must_be_labels ||
       (may_be_labels && defaults.channels == Defaults::Channels::by_their_look)) &&
      has_class_masks(data, scan, defaults, progress);
  if (must_be_labels || layer.labels.are_masks) return label_layers(layer, data, below, defaults);
  if (defaults.channels == Defaults::Channels::together ||
      (defaults.channels == Defaults::Channels::by_their_look && has_channels(data)))
    return channel_layers(layer, data);
  if (!layer.labels.table.empty() ||
      (may_be_labels && looks_like_labels(data, is_overlay, progress)))
    return label_layers(layer, data, below, defaults);
  if (is_overlay) {
    show_as_overlay(layer, data);
  } else if (data.volume.meaning == Meaning::statistic && data.statistics->summary().min < 0) {
    layer.contrast.map = ColourMap::cold_hot;
    layer.material.preset = TransferPreset::colour_map;
  } else if (data.volume.is_lowest_white) {
    layer.contrast.inverted = true;
  }
  return {layer};
}

}  // namespace voxscope
