// The loader's part in files that change: watching them, and reading them again.
#include "engine/loading/loader.hpp"
#include "volume/series/read_step.hpp"
#include "volume/series/step_files.hpp"

namespace voxscope {

void Loader::reload() {
  std::vector<Reading> wanted;
  wanted.reserve(slots_.size());
  for (const auto& [id, slot] : slots_)
    wanted.push_back({.source = slot.data->recipe.source, .series = slot.series});
  reload(wanted);
}

void Loader::reload(const std::vector<Reading>& wanted) {
  since_start_ = {};
  read_at_ = FileWatcher::Time::clock::now();
  const auto read = [settings = settings_for({.scene = *scene_}),
                     reference = scene_->layers[scene_->reference].source,
                     scan = reference_as_scan()](Reading& reading, Progress& progress) {
    if (reading.source.feed || !reading.series) {
      LoadSettings own = settings;
      if (!reading.source.reads_same_as(reference)) own.scan = scan;
      reading.stored = read_source(reading.source, own, progress);
      reading.series = reading.stored->series;
      return;
    }
    wait_for_file_clock();
    const Series* whole = reading.only_adds_steps ? reading.series.get() : nullptr;
    Series series = listed_again(*reading.series, reading.source);
    if (settings.is_watched)
      series = without_unfinished(std::move(series), reading.source, whole, progress);
    // Another run may have another shape.
    if (!reading.only_adds_steps) series.run = Series::new_run();
    reading.series =
        reading.only_adds_steps
            ? std::make_shared<const Series>(std::move(series))
            : read_first_step(std::move(series), reading.source, progress, nullptr).series;
  };
  reloading_ = scheduler_->start(Priority::loading, [wanted, read](Progress& progress) {
    std::vector<Reading> readings;
    for (const Reading& next : wanted) {
      const auto is_same = [&](const Reading& done) {
        return done.source.reads_same_as(next.source);
      };
      if (std::ranges::any_of(readings, is_same)) continue;
      Reading& reading = readings.emplace_back(next);
      try {
        read(reading, progress);
      } catch (const InputError& error) {
        reading.problem = error.diagnostic;
      }
    }
    return readings;
  });
}

void Loader::advance_reload(double milliseconds) {
  if (!reloading_.is_done(milliseconds)) return;
  for (const Reading& reading : reloading_.take()) {
    if (reading.problem && !reading.early_changes.empty() && watcher_) {
      watcher_->tell_again_when_quiet(reading.early_changes);
      continue;
    }
    for (Layer& layer : scene_->layers) {
      Slot& slot = slots_.at(layer.id);
      if (!slot.data->recipe.source.reads_same_as(reading.source) || layer.source.feed) continue;
      slot.reload_problem = reading.problem;
      if (reading.problem) continue;
      if (reading.stored) slot.stored = reading.stored;
      if (!reading.only_adds_steps || slot.step_problem) slot.tried_step.reset();
      if (!reading.series) slot.step_problem.reset();
      take_series(layer, reading.series);
    }
    files_have_changed_ |= reading.series != nullptr;
  }
}

std::vector<FileWatcher::Watched> Loader::watched_files() const {
  std::vector<FileWatcher::Watched> all;
  const auto add = [&](const std::vector<Path>& paths, bool stands_alone) {
    for (const Path& path : paths) all.push_back({path, stands_alone});
  };
  for (const Awaited& it : awaited_) {
    const Source& source = it.opening.scene.layers[it.opening.scene.reference].source;
    add(places_of_steps(source.path), false);
  }
  if (!has_data() || !scene_->watch) return all;
  for (const Layer& layer : scene_->layers) {
    const Slot& slot = slots_.at(layer.id);
    const std::vector<Path> files = slot.data->files();
    add(files,
        slot.series || std::ranges::count(files, Path(layer.source.path)) == std::ssize(files));
    if (!slot.series || slot.series->is_live) continue;
    add(slot.series->awaited, true);
    for (const Step& step : slot.series->steps) all.push_back({step.file, true});
  }
  for (const Layer& layer : scene_->layers) {
    for (const Path& path : files_named_by(layer)) all.push_back({path, true});
  }
  return all;
}

std::optional<Loader::Reading> Loader::reading_after(const FileWatcher::Changes& changes,
                                                     const Slot& slot) const {
  Reading reading{.source = slot.data->recipe.source, .series = slot.series};
  bool has_changed = false;
  const auto note = [&](const Path& path) {
    const auto change = changes.find(path);
    if (change == changes.end()) return false;
    if (!change->second.is_quiet) reading.early_changes.push_back(path);
    return has_changed = true;
  };
  std::ranges::for_each(slot.data->files(), note);
  if (slot.series && !slot.series->is_live) {
    std::ranges::for_each(slot.series->awaited, note);
    // Old steps may be removed to make room.
    reading.only_adds_steps = std::ranges::count_if(slot.series->steps, [&](const Step& it) {
                                return note(it.file) && !changes.at(it.file).has_gone;
                              }) == 0;
  }
  return has_changed ? std::optional(reading) : std::nullopt;
}

void Loader::watch() {
  if (!(has_data() && scene_->watch) && awaited_.empty()) {
    if (openings_.empty()) watcher_.reset();
    return;
  }
  // Changes during a load are kept for after it.
  if (is_busy()) return;
  if (std::exchange(may_lack_steps_, false) && has_data()) return reload();
  if (std::exchange(files_have_changed_, false) || !watcher_) {
    if (!watcher_) watcher_.emplace([scheduler = scheduler_] { scheduler->wake(); });
    watcher_->watch(watched_files(), read_at_);
  }
  const FileWatcher::Changes changes = watcher_->take_changed();
  if (changes.empty()) return;
  std::vector<Reading> wanted;
  for (const auto& [id, slot] : slots_) {
    if (const std::optional<Reading> reading = reading_after(changes, slot))
      wanted.push_back(*reading);
  }
  if (!wanted.empty()) reload(wanted);
  for (Awaited& it : std::exchange(awaited_, {})) openings_.push_back(std::move(it.opening));
  advance_openings(0);
}

}  // namespace voxscope
