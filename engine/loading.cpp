#include "engine/loading.hpp"

#include <algorithm>

namespace voxscope {
namespace {

// Up to this size a watched file is copied, so that it stays on screen while it is being rewritten.
constexpr std::int64_t largest_snapshot = std::int64_t{1} << 30;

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

Opening layer_opening(const Source& source) {
  return {.scene = {.layers = {{.source = source, .sampler = {.filter = Filter::linear}}}},
          .place = Opening::Place::on_top,
          .defaults = all_defaults};
}

std::shared_ptr<const Volume> read_source(const Source& source, const LoadSettings& settings,
                                          Progress& progress) {
  // Or a write just after the read could seem to have come before it.
  if (settings.is_watched) wait_for_file_clock();
  Volume volume = read_stored(source, progress);
  if (settings.is_watched && volume.storage->size() <= largest_snapshot)
    volume = snapshot(std::move(volume));
  volume.storage = settings.adopt(volume.storage);
  return std::make_shared<Volume>(std::move(volume));
}

Loaded load(const Opening& opening, LoadSettings settings, Progress& progress) {
  Loaded loaded;
  for (const Layer& given : opening.scene.layers) {
    try {
      const LayerDataPtr data = load_layer(given, settings, progress);
      for (const Layer& layer :
           first_look(given, *data, settings.below, opening.defaults, progress))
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
