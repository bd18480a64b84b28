#include "engine/loading/loader.hpp"

#include <ranges>

#include "engine/loading/placing.hpp"
#include "scene/comparison.hpp"
#include "scene/layer_edits.hpp"
#include "volume/chunks/whole.hpp"

namespace voxscope {
namespace {

using Place = Opening::Place;

const Source& source_of(const Opening& opening) {
  return opening.scene.layers[opening.scene.reference].source;
}

}  // namespace

Loader::Loader(Scene& scene, Scheduler& scheduler, LoadSettings usual)
    : scene_(&scene), scheduler_(&scheduler), usual_(std::move(usual)) {}

void Loader::open(Opening opening) {
  if (opening.place == Place::instead_of_all) abandon();
  openings_.push_back(std::move(opening));
  advance_openings(0);
}

void Loader::open_now(const Scene& scene) {
  const Opening opening{.scene = scene};
  LoadSettings settings = settings_for(opening);
  settings.known = all_data();
  Progress unwatched;
  commit(opening, load(opening, settings, unwatched));
}

void Loader::cancel() {
  openings_.clear();
  loading_ = {};
  reloading_ = {};
  question_.reset();
}

void Loader::abandon() {
  cancel();
  awaited_.clear();
}

void Loader::throw_if_failed() {
  if (question_) throw InputError(question_->asked);
  if (const Diagnostics failures = take_failures(); !failures.empty())
    throw InputError(failures[0]);
}

Loader::Bookmark Loader::bookmark() const { return {*scene_, all_data(), awaited_}; }

void Loader::return_to(const Bookmark& bookmark) {
  cancel();
  awaited_ = bookmark.awaited;
  if (bookmark.data.empty()) {
    *scene_ = bookmark.scene;
    slots_.clear();
    preparing_ = {};
    reading_steps_ = {};
    are_steps_due_ = false;
    files_have_changed_ = true;
    return;
  }
  Loaded loaded;
  for (const LayerDataPtr& data : bookmark.data)
    loaded.layers.push_back({bookmark.scene.layers[loaded.layers.size()], data});
  commit({.scene = bookmark.scene, .reason = Opening::Reason::step}, loaded);
}

std::vector<LayerDataPtr> Loader::all_data() const {
  std::vector<LayerDataPtr> data;
  for (const Layer& layer : scene_->layers) {
    if (slots_.contains(layer.id)) data.push_back(data_of(layer));
  }
  return data;
}

FindScan Loader::reference_as_scan() const {
  const auto slot = slots_.find(scene_->layers[scene_->reference].id);
  if (slot == slots_.end()) return nullptr;
  return [scan = slot->second.data->as_scan()] { return scan; };
}

LoadSettings Loader::settings_for(const Opening& opening) const {
  LoadSettings settings = usual_;
  settings.is_watched = (opening.place == Place::instead_of_all ? opening.scene : *scene_).watch;
  settings.known = opening.known;
  settings.adopt = std::bind_front(&Scheduler::freed_in_background<const Storage>, scheduler_);
  if (opening.place == Place::instead_of_all) return settings;
  settings.below = scene_->layers;
  settings.scan = reference_as_scan();
  if (const auto replaced = index_of(*scene_, opening.beside);
      replaced && opening.place == Place::instead_of_volume) {
    settings.below.resize(*replaced);
    std::erase_if(settings.below, [&](const Layer& layer) {
      return layer.source == scene_->layers[*replaced].source;
    });
    settings.known = all_data();
    if (scene_->layers[*replaced].source == scene_->layers[scene_->reference].source)
      settings.scan = nullptr;
  }
  return settings;
}

void Loader::ask(Question question) {
  question.source = source_of(openings_.front());
  question.is_another_layer = openings_.front().place != Place::instead_of_all;
  question_ = std::move(question);
}

void Loader::advance_openings(double milliseconds) {
  if (loading_.is_done(milliseconds)) {
    try {
      const Loaded loaded = loading_.take();
      commit(openings_.front(), loaded);
      opened_.push_back(std::move(openings_.front()));
      openings_.pop_front();
      add_companions(opened_.back(), loaded.layers);
    } catch (const ChoiceNeeded& error) {
      ask({.asked = error.diagnostic, .choices = error.choices});
    } catch (const ConsentNeeded& error) {
      ask({.asked = error.diagnostic, .urls = error.urls});
    } catch (const std::exception& error) {
      Diagnostic cause = diagnostic_of(error);
      if (cause.source.empty()) cause.source = source_of(openings_.front()).path;
      cause.code == Code::layout_needed ? ask({cause}) : pass_over(openings_.front(), cause);
    }
  }
  if (openings_.empty() || loading_.is_pending() || question_) return;
  if (!has_data()) openings_.front().place = Place::instead_of_all;
  since_start_ = {};
  read_at_ = FileWatcher::Time::clock::now();
  loading_ = scheduler_->start(
      Priority::loading, [opening = openings_.front(), settings = settings_for(openings_.front())](
                             Progress& progress) { return load(opening, settings, progress); });
}

void Loader::add_companions(const Opening& opening, const std::vector<LoadedLayer>& layers) {
  if (!opening.defaults.look || opening.place == Place::instead_of_volume) return;
  const std::vector<std::string>& datasets = layers[0].data->volume.label_datasets;
  const std::size_t count = std::min(datasets.size(), max_layers - scene_->layers.size());
  for (const std::string& dataset : std::views::reverse(std::span(datasets).first(count))) {
    openings_.push_front(layer_opening({.path = source_of(opening).path, .dataset = dataset}));
    openings_.front().reason = Opening::Reason::companion;
  }
}

void Loader::answer(const std::optional<Source>& source) {
  if (!std::exchange(question_, std::nullopt)) return;
  if (!source) return pass_over(openings_.front(), std::nullopt);
  // Its consent is the first thing that a load asks for.
  openings_.front().urls_to_approve.clear();
  const Source asked = source_of(openings_.front());
  for (Layer& layer : openings_.front().scene.layers) {
    if (layer.source.reads_same_as(asked)) layer.source = *source;
  }
}

void Loader::pass_over(Opening opening, const std::optional<Diagnostic>& error) {
  openings_.pop_front();
  const bool is_watched = settings_for(opening).is_watched;
  // The next file takes the place of one that was to become the scene.
  if (opening.place == Place::instead_of_all && !openings_.empty()) {
    Opening& next = openings_.front();
    // A volume takes over the settings of the view. A saved scene has its own, and more layers.
    if (next.defaults.look || next.scene.layers[0].twin != Twin::none) {
      Layer layer = next.scene.layer();
      layer.twin = Twin::none;
      layer.blend = Blend::over;
      next.scene = opening.scene;
      next.scene.layers = {layer};
      next.scene.chosen = next.scene.reference = 0;
    }
    next.place = std::exchange(opening.place, Place::on_top);
  }
  files_have_changed_ = true;
  if (error && is_watched) return awaited_.push_back({opening, *error});
  if (error) failures_.add(*error);
  if (const std::string& table = opening.scene.layer().labels.table; !table.empty())
    failures_.add(
        a_warning(Code::not_opened, "It is not opened, since its volume is not.").about(table));
}

void Loader::commit(const Opening& opening, Loaded loaded) {
  for (LoadedLayer& it : loaded.layers) it.layer.id = ++last_id_;
  if (opening.place == Place::instead_of_all) {
    *scene_ = scene_of(opening, loaded.layers);
    timeline_ = {};
    timelines_.clear();
    reloading_ = {};
  } else {
    std::erase_if(loaded.layers, [](const LoadedLayer& it) { return !it.data; });
    insert_layers(*scene_, opening, loaded.layers);
  }
  for (const auto& [layer, data] : loaded.layers) {
    if (!data) continue;
    const std::shared_ptr<const Volume>& stored = data->recipe.stored;
    may_lack_steps_ |= stored->series && opening.reason == Opening::Reason::step;
    slots_[layer.id] = {.stored = stored,
                        .data = data,
                        .series = stored->series,
                        .tried_step = stored->step,
                        .fed = stored};
  }
  failures_.add(loaded.failures);
  files_have_changed_ = true;
}

/// A layer that the user has copied starts with the data of another layer of its file.
void Loader::match_slots() {
  std::map<int, Slot> slots;
  for (Layer& layer : scene_->layers) {
    if (layer.id == 0 || slots.contains(layer.id)) layer.id = ++last_id_;
    const auto fits = [&](const auto& entry) {
      return entry.second.data->recipe.source.reads_same_as(layer.source);
    };
    auto slot = slots_.find(layer.id);
    if (slot == slots_.end() || !fits(*slot)) slot = std::ranges::find_if(slots_, fits);
    if (slot == slots_.end())
      throw std::logic_error("a layer's file can change only by an Opening");
    slots.emplace(layer.id, slot->second);
  }
  files_have_changed_ |= slots.size() != slots_.size();
  slots_ = std::move(slots);
}

void Loader::replace_stored(const Volume* old, Volume whole) {
  whole.storage = scheduler_->freed_in_background(whole.storage);
  const auto stored = std::make_shared<const Volume>(std::move(whole));
  for (auto& [id, slot] : slots_) {
    if (slot.stored.get() == old) slot.stored = stored;
  }
}

void Loader::fill_volumes() {
  for (auto& [id, slot] : slots_) {
    slot.filled_fraction.reset();
    const std::shared_ptr<ChunkedArray> array = chunks_of(*slot.stored->storage);
    if (!array || !usual_.wants_statistics) continue;
    if (array->whole()) {
      replace_stored(slot.stored.get(), as_whole(*slot.stored));
      continue;
    }
    auto& wish = fillings_.want(slot.stored, [] { return std::nullopt; });
    if (!wish && is_worth_reading_whole(*array)) wish = wish_for_whole(array, Urgency::background);
    // It may have become whole just now, which the next round takes up.
    if (wish && (!wish->is_done() || array->whole())) slot.filled_fraction = wish->fraction();
  }
  fillings_.end_round();
}

bool Loader::is_filling() const {
  return std::ranges::any_of(std::views::values(slots_),
                             [](const Slot& slot) { return slot.filled_fraction.has_value(); });
}

void Loader::wait_for_filling() const {
  fillings_.for_each([](const std::optional<ChunkWish>& wish) {
    if (wish) wish->wait_until_done(Progress());
  });
}

std::optional<double> Loader::filled_fraction(const Layer& layer) const {
  return slots_.at(layer.id).filled_fraction;
}

void Loader::read_whole_now(const Layer& layer) {
  const std::shared_ptr<const Volume> stored = slots_.at(layer.id).stored;
  Progress unwatched;
  if (stored->storage->is_in_chunks()) replace_stored(stored.get(), read_whole(*stored, unwatched));
}

void Loader::advance_preparing(double milliseconds) {
  const auto stale_recipes = [this] {
    Recipes stale;
    for (const Layer& layer : scene_->layers) {
      const Slot& slot = slots_.at(layer.id);
      if (Recipe recipe(slot.stored, layer); recipe != slot.data->recipe)
        stale.emplace_back(layer.id, std::move(recipe));
    }
    return stale;
  };
  if (const Recipes stale = stale_recipes(); stale != being_prepared_) {
    being_prepared_ = stale;
    since_start_ = {};
    preparing_ = {};
    if (stale.empty()) return;
    preparing_ = scheduler_->start(
        Priority::loading,
        [stale, present = all_data(), measures = usual_.wants_statistics](Progress& progress) {
          std::vector<LayerDataPtr> known = present;
          std::vector<Prepared> results;
          for (const auto& [id, recipe] : stale) {
            try {
              results.push_back(
                  {.data = known.emplace_back(prepare(recipe, known, measures, progress))});
            } catch (const InputError& error) {
              results.push_back({.failure = error.diagnostic});
            }
          }
          return results;
        });
  }
  if (!preparing_.is_done(milliseconds)) return;
  const Recipes recipes = std::exchange(being_prepared_, {});
  const std::vector<Prepared> results = preparing_.take();
  for (std::size_t i = 0; i < results.size(); ++i) {
    Slot& slot = slots_.at(recipes[i].first);
    if (results[i].data) {
      slot.data = results[i].data;
      continue;
    }
    // Back to what worked.
    if (slot.series && !slot.series->is_live && slot.stored->step != slot.data->volume.step) {
      slot.step_problem = results[i].failure;
    } else {
      failures_.add(results[i].failure);
    }
    slot.stored = slot.data->recipe.stored;
    Layer& layer = scene_->layers[index_of(*scene_, recipes[i].first).value()];
    layer.source = slot.data->recipe.source;
    if (!slot.step_problem) layer.twin = Twin::none;
  }
  files_have_changed_ = true;
}

void Loader::update(double milliseconds) {
  if (has_data()) share_edits(*scene_);
  advance_openings(milliseconds);
  if (has_data()) {
    share_edits(*scene_);
    match_slots();
    advance_reload(milliseconds);
    follow_steps(milliseconds);
    fill_volumes();
    advance_preparing(milliseconds);
    follow_timelines();
  }
  watch();
}

bool Loader::is_busy() const {
  return (!openings_.empty() && !question_) || reloading_.is_pending() || preparing_.is_pending() ||
         reading_steps_.is_pending() || are_steps_due_;
}

std::optional<Shown::Loading> Loader::slow_load() const {
  if (!is_busy() || since_start_.milliseconds() < 200) return std::nullopt;
  if (loading_.is_pending())
    return Shown::Loading{source_of(openings_.front()).path, loading_.fraction()};
  return Shown::Loading{
      scene_->layer().source.path,
      std::max({reloading_.fraction(), reading_steps_.fraction(), preparing_.fraction()})};
}

Diagnostics Loader::standing_problems() const {
  Diagnostics problems;
  for (const auto& [id, slot] : slots_) {
    if (slot.reload_problem) problems.add(*slot.reload_problem);
  }
  for (const Awaited& it : awaited_)
    problems.add(an_error(Code::awaited, "{}. It opens as soon as it can.", it.problem.text)
                     .about(it.problem.source));
  return problems;
}

std::vector<Path> Loader::input_files() const {
  std::vector<Path> files;
  for (const LayerDataPtr& data : all_data())
    std::ranges::copy(data->files(), std::back_inserter(files));
  for (const auto& [id, slot] : slots_) {
    if (slot.series && !slot.series->is_live)
      std::ranges::transform(slot.series->steps, std::back_inserter(files), &Step::file);
  }
  for (const Layer& layer : scene_->layers)
    std::ranges::copy(files_named_by(layer), std::back_inserter(files));
  return files;
}

}  // namespace voxscope
