#include "engine/loading.hpp"

#include <algorithm>

#include "capture/items.hpp"

namespace voxscope {
namespace {

// Up to this size a watched file is copied, so that it stays on screen while it is being rewritten.
constexpr std::int64_t largest_snapshot = std::int64_t{1} << 30;

Volume read_from_capture(const Source& source) {
  const std::shared_ptr<const capture::Capture> opened = capture::open_capture(source.path);
  try {
    return read_dataset(*opened, source.dataset);
  } catch (const InputError& error) {
    refuse("{}: {}", source.path, error.what());
  }
}

LayerDataPtr load_layer(const Layer& layer, LoadSettings& settings, Progress& progress) {
  const auto known = std::ranges::find_if(settings.known, [&](const LayerDataPtr& data) {
    return data->recipe.source.reads_same_as(layer.source);
  });
  const Recipe recipe(known != settings.known.end() ? (*known)->recipe.stored
                                                    : read_source(layer.source, settings, progress),
                      layer);
  return settings.known.emplace_back(
      prepare(recipe, settings.known, settings.wants_statistics, progress));
}

}  // namespace

bool is_capture(const Source& source) {
  return !source.raw && !source.values && !source.feed && capture::is_capture_path(source.path);
}

Opening layer_opening(const Source& source) {
  return {.scene = {.layers = {{.source = source, .sampler = {.filter = Filter::linear}}}},
          .place = Opening::Place::on_top,
          .defaults = all_defaults};
}

std::shared_ptr<const Volume> read_source(const Source& source, const LoadSettings& settings,
                                          Progress& progress) {
  if (source.feed) return source.feed->newest();
  // Or a write just after the read could seem to have come before it.
  if (settings.is_watched) wait_for_file_clock();
  Volume volume = is_capture(source) ? read_from_capture(source) : read_stored(source, progress);
  if (settings.is_watched && volume.storage->size() <= largest_snapshot)
    volume = snapshot(std::move(volume));
  volume.storage = settings.adopt(volume.storage);
  return std::make_shared<Volume>(std::move(volume));
}

Loaded load(const Opening& opening, LoadSettings settings, Progress& progress) {
  Loaded loaded;
  for (const Layer& given : opening.scene.layers) {
    try {
      Layer fitted = given;
      if (opening.defaults.last_axis != Defaults::LastAxis::as_read && given.source.axes.empty()) {
        fitted.source.axes = axes_with_channels(
            *load_layer({.source = given.source}, settings, progress)->recipe.stored,
            given.sampler.kind, opening.defaults.last_axis);
      }
      const LayerDataPtr data = load_layer(fitted, settings, progress);
      if (opening.defaults.texture_channels)
        fitted.sampler.channels = channels_for(data->volume.layout.components);
      for (const Layer& layer :
           first_look(fitted, *data, settings.below, opening.defaults, progress))
        loaded.layers.push_back({layer, load_layer(layer, settings, progress)});
    } catch (const InputError&) {
      if (&given == &opening.scene.layers[opening.scene.reference]) throw;
      loaded.layers.push_back({.layer = given});
      loaded.failures.push_back(std::current_exception());
    }
  }
  return loaded;
}

}  // namespace voxscope
