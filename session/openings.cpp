#include "session/openings.hpp"

#include "scene/files/documents.hpp"
#include "scene/layer_edits.hpp"
#include "volume/labels/tables.hpp"

namespace voxscope {

bool is_label_table(const Source& source) {
  return !source.raw && is_label_table_path(source.path);
}

std::vector<Opening> openings_for(std::span<const Source> sources) {
  std::vector<Opening> openings;
  for (const Source& source : sources) {
    if (is_label_table(source) && !openings.empty()) {
      openings.back().scene.layer().labels.table = source.path;
    } else if (const std::optional<Scene> saved = scene_saved_in(source)) {
      openings.push_back({.scene = *saved, .place = Opening::Place::on_top, .needs_consent = true});
    } else {
      openings.push_back(layer_opening(source));
    }
  }
  return openings;
}

void make_first(Opening& opening, Orientation orientation, std::optional<Arrangement> arrangement) {
  opening.place = Opening::Place::instead_of_all;
  if (!opening.defaults.look) return;
  const LabelSettings labels = opening.scene.layer().labels;
  opening.scene = scene_for(opening.scene.layer().source);
  opening.scene.layer().labels = labels;
  opening.scene.view.orientation = orientation;
  if (arrangement) opening.scene.view.arrangement = *arrangement;
}

std::vector<Opening> first_openings(const Options& options, Orientation orientation) {
  std::vector<Opening> openings =
      openings_for(options.sources.empty() ? std::vector{Source{}} : options.sources);
  make_first(openings[0], orientation,
             openings.size() > 1 ? std::optional(Arrangement::four) : std::nullopt);
  Scene& scene = openings[0].scene;
  options.apply_to(scene);
  for (Opening& opening : openings) {
    opening.needs_consent &= !options.may_connect;
    if (&opening.scene != &scene) options.apply_to(opening.scene.layer().sampler);
    const bool is_volume = opening.defaults.look;
    const Defaults::Channels channels = opening.defaults.channels;
    if (is_volume) options.apply_to(opening.defaults);
    // --component is about the first file.
    if (&opening.scene != &scene && !options.kind && !options.channels)
      opening.defaults.channels = channels;
  }
  if (options.compare) {
    openings[0].defaults = {.sampler = openings[0].defaults.sampler};
    openings.insert(openings.begin() + 1,
                    {.scene = {.layers = {other_volume_of(scene.layer(), *options.compare)}},
                     .place = Opening::Place::above_layer});
  }
  return openings;
}

}  // namespace voxscope
