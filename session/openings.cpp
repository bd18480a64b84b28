#include "session/openings.hpp"

#include "scene/comparison.hpp"
#include "scene/files/documents.hpp"
#include "volume/labels/tables.hpp"

namespace voxscope {

bool is_label_table(const Source& source) {
  return !source.raw && is_label_table_path(source.path);
}

bool is_whole_capture(const Source& source) { return is_capture(source) && source.dataset.empty(); }

std::vector<Opening> openings_for(std::span<const Source> sources, Diagnostics& unused) {
  std::vector<Opening> openings;
  for (const Source& source : sources) {
    const auto pass_over = [&](const std::string& path, std::string_view why) {
      unused.add(a_warning(Code::not_opened, "It is not opened, since {}.", why).about(path));
    };
    const bool is_other_run = openings.size() == 1 && is_whole_capture(source);
    if (!openings.empty() && is_whole_capture(sources[0]) && !is_other_run) {
      pass_over(source.path, "a capture opens alone, or with one other capture");
    } else if (is_label_table(source) && !openings.empty()) {
      const std::string earlier =
          std::exchange(openings.back().scene.layer().labels.table, source.path);
      if (is_label_table(*(&source - 1))) pass_over(earlier, "a later table names the same labels");
    } else if (const std::optional<Scene> saved = scene_saved_in(source)) {
      openings.push_back(
          {.scene = *saved, .place = Opening::Place::on_top, .urls_to_approve = urls_in(*saved)});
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

std::vector<Opening> first_openings(const VolumeOptions& options, Orientation orientation,
                                    Diagnostics& unused) {
  std::vector<Opening> openings =
      openings_for(options.sources.empty() ? std::vector{Source{}} : options.sources, unused);
  make_first(openings[0], orientation,
             openings.size() > 1 ? std::optional(Arrangement::four) : std::nullopt);
  Scene& scene = openings[0].scene;
  options.apply_to(scene);
  for (Opening& opening : openings) {
    opening.reason = Opening::Reason::named_with_others;
    if (options.may_connect) opening.urls_to_approve.clear();
    if (&opening.scene != &scene) options.sampler.apply_to(opening.scene.layer().sampler);
    const bool is_volume = opening.defaults.look;
    const Defaults::Channels channels = opening.defaults.channels;
    if (is_volume) options.apply_to(opening.defaults);
    // --component is about the first file.
    if (&opening.scene != &scene && !options.sampler.kind && !options.sampler.channels)
      opening.defaults.channels = channels;
  }
  if (options.vectors) openings.back().scene.layer().vectors.style = *options.vectors;
  if (options.second && is_whole_capture(scene.layer().source)) {
    std::vector<Source> sources{scene.layer().source, *options.second};
    if (openings.size() > 1) sources.insert(sources.begin() + 1, openings[1].scene.layer().source);
    if (auto both = openings_for(sources, unused); both.size() > openings.size())
      openings.push_back(std::move(both[1]));
  } else if (options.second) {
    openings[0].defaults = {.sampler = openings[0].defaults.sampler};
    openings.insert(openings.begin() + 1,
                    {.scene = {.layers = {other_volume_of(scene.layer(), *options.second)}},
                     .place = Opening::Place::above_layer});
  }
  return openings;
}

}  // namespace voxscope
