#include "session/cases/cases.hpp"

#include <algorithm>

#include "scene/layer_edits.hpp"
#include "scene/navigation.hpp"
#include "scene/shading.hpp"
#include "volume/series/step_files.hpp"

namespace voxscope {
namespace {

const Source& leading_source(const Scene& scene) { return scene.layers[scene.reference].source; }

std::string file_name(const std::string& path) { return Path(path).filename(); }

/// An automatic window would change with the case.
Scene with_fixed_contrast(Scene scene, const Shown& shown) {
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const Statistics& statistics = *shown.layers[i].statistics;
    Contrast& contrast = scene.layers[i].contrast;
    if (!shown.layers[i].is_labels && statistics.summary().min < statistics.summary().max)
      contrast.window = window_of(contrast, statistics);
  }
  return scene;
}

/// Drops what held only for the old files.
void fit_to_case(Scene& scene, const Engine& engine, const std::vector<LayerDataPtr>& data) {
  for (Layer& layer : scene.layers) {
    const auto old = std::ranges::find(engine.scene().layers, layer.id, &Layer::id);
    const LayerDataPtr now = data_read_from(layer.source, data);
    if (old == engine.scene().layers.end() || now == nullptr ||
        now->volume.geometry.spacing() != engine.loader().data_of(*old)->volume.geometry.spacing())
      layer.placement.spacing.reset();
  }
  const Int3& before = engine.shown().reference(engine.scene()).grid.dims;
  const LayerDataPtr leader = data_read_from(leading_source(scene), data);
  if (leader == nullptr || leader->volume.layout.dims == before) return;
  forget_shapes(scene);
  if (!scene.view.crosshair) return;
  const dvec3 share = to_vec(*scene.view.crosshair) / to_vec(before);
  place_crosshair(scene, floor(share * to_vec(leader->volume.layout.dims)) + 0.5);
}

}  // namespace

void Cases::step(int count) {
  if (!is_busy()) since_step_ = {};
  steps_ += count;
  direction_ = count < 0 ? -1 : 1;
}

void Cases::cancel() {
  steps_ = 0;
  listing_ = {};
  target_.reset();
  reading_ = {};
}

std::string Cases::slow_case() const {
  return target_ && since_step_.milliseconds() > 200 ? (*list_.paths)[*target_] : "";
}

std::pair<Scene, std::vector<Cases::Absent>> Cases::scene_of(Scene scene,
                                                             const CaseList::Case& wanted) const {
  for (const auto& [index, layer] : absent_) {
    const std::size_t place = std::min(index, scene.layers.size());
    const std::size_t chosen = scene.chosen;
    insert_layer(scene, place, layer);
    scene.chosen = chosen + (chosen >= place ? 1 : 0);
  }
  std::vector<Absent> absent;
  for (std::size_t i = scene.layers.size(); i-- > 0;) {
    Layer& layer = scene.layers[i];
    const auto file = wanted.files.find(layer.source.path);
    if (file == wanted.files.end() || !layer.source.is_local_file()) continue;
    layer.source.path = file->second.path;
    layer.mip_files.clear();
    if (file->second.exists) continue;
    absent.insert(absent.begin(), {i, layer});
    remove_layer(scene, i);
  }
  return {scene, absent};
}

void Cases::start_listing(Engine& engine) {
  const Source& leader = leading_source(engine.scene());
  if (!leader.is_local_file() || is_glob(leader.path))
    refuse("This volume is not a file in a folder, so there is no next or previous one.");
  std::vector<std::string> others;
  const auto add = [&](const Source& source) {
    if (source.is_local_file() && source.path != leader.path) others.push_back(source.path);
  };
  for (const Layer& layer : engine.scene().layers) add(layer.source);
  for (const Absent& absent : absent_) add(absent.layer.source);
  listing_ = engine.scheduler().start(
      Priority::loading, [path = leader.path, others, earlier = list_](Progress& /*progress*/) {
        return list_cases(path, others, earlier);
      });
}

void Cases::choose_target(Engine& engine) {
  const std::string start = target_ ? (*list_.paths)[*target_] : unreadable_;
  list_ = listing_.take();
  const std::vector<std::string>& paths = *list_.paths;
  const auto found = std::ranges::find(paths, start);
  const std::int64_t from =
      found == paths.end() ? static_cast<std::int64_t>(list_.present) : found - paths.begin();
  const auto to =
      std::clamp<std::int64_t>(from + std::exchange(steps_, 0), 0, std::ssize(paths) - 1);
  if (to == from && !target_)
    refuse("There is no {} file like {} in its folder.", direction_ > 0 ? "later" : "earlier",
           file_name(paths[static_cast<std::size_t>(from)]));
  target_ = static_cast<std::size_t>(to);
  const CaseList::Case wanted = list_.at(*target_);
  if (!reading_.is_pending() || being_read_ != wanted.path) start_reading(engine, wanted);
}

void Cases::start_reading(Engine& engine, const CaseList::Case& wanted) {
  Opening opening{.scene = scene_of(engine.scene(), wanted).first};
  for (const LayerDataPtr& data : engine.loader().all_data()) {
    if (!wanted.files.contains(data->recipe.source.path)) opening.known.push_back(data);
  }
  being_read_ = wanted.path;
  reading_ = engine.scheduler().start(
      target_ ? Priority::loading : Priority::background,
      [opening, settings = engine.loader().settings_for(opening),
       is_ahead = !target_](Progress& progress) {
        Read read;
        for (const Layer& layer : opening.scene.layers) {
          if (is_ahead) read.stamps[layer.source.path] = stamp_of(layer.source.path);
        }
        for (const LoadedLayer& loaded : load(opening, settings, progress).layers) {
          if (loaded.data) read.data.push_back(loaded.data);
        }
        return read;
      });
}

Diagnostics Cases::open_target(Engine& engine) {
  const std::size_t index = *target_;
  const CaseList::Case wanted = list_.at(index);
  unreadable_ = wanted.path;
  const Read read = reading_.take();
  const auto has_changed = [](const auto& it) { return stamp_of(it.first) != it.second; };
  if (std::ranges::any_of(read.stamps, has_changed)) {
    start_reading(engine, wanted);
    return {};
  }
  auto [scene, absent] = scene_of(with_fixed_contrast(engine.scene(), engine.shown()), wanted);
  fit_to_case(scene, engine, read.data);
  Diagnostics notes;
  for (const Absent& it : absent)
    notes.warn(Code::case_step, "This case has no {}.", file_name(it.layer.source.path));
  for (const Layer& layer : engine.scene().layers) {
    if (!wanted.files.contains(layer.source.path) && place_.empty())
      notes.warn(Code::case_step, "{} stays, since its name does not follow that of the case.",
                 file_name(layer.source.path));
  }
  engine.loader().open({.scene = scene, .reason = Opening::Reason::step, .known = read.data});

  target_.reset();
  const std::size_t next = direction_ > 0 ? index + 1 : index - 1;
  if (next < list_.paths->size()) start_reading(engine, list_.at(next));
  shown_path_ = wanted.path;
  unreadable_.clear();
  absent_ = absent;
  place_ = fmt::format("{} of {}", index + 1, list_.paths->size());
  // Files of the same name are told apart by their folders.
  const Path own = wanted.path;
  if (const Path other = (*list_.paths)[index == 0 ? list_.paths->size() - 1 : 0];
      other.parent_path() != own.parent_path())
    place_ += ", " + std::ranges::mismatch(own, other).in1->string();
  return notes;
}

Diagnostics Cases::update(Engine& engine) try {
  if (engine.shown().layers.empty() || engine.loader().is_busy()) return {};
  if (const std::string& path = leading_source(engine.scene()).path; path != shown_path_) {
    Cases fresh;
    fresh.step(target_ || listing_.is_pending() ? 0 : steps_);
    fresh.shown_path_ = path;
    *this = std::move(fresh);
  }
  if (listing_.is_done()) choose_target(engine);
  if (steps_ != 0 && !listing_.is_pending()) start_listing(engine);
  if (target_ && !listing_.is_pending() && reading_.is_done()) return open_target(engine);
  return {};
} catch (InputError& error) {
  cancel();
  error.diagnostic.code = Code::case_step;
  throw;
}

}  // namespace voxscope
