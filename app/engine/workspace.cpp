#include "app/engine/workspace.hpp"

#include <algorithm>

#include "app/scene/lesson_facts.hpp"
#include "sampling/single_fetch.hpp"

namespace voxscope {
namespace {

// Up to this size a watched file is copied, so that it stays on screen while it is being rewritten.
constexpr std::int64_t largest_snapshot = std::int64_t{1} << 30;

Volume load(const Source& source, bool is_watched, Progress& progress) {
  Volume volume = read_stored(source, progress);
  return is_watched && volume.storage->size() <= largest_snapshot ? snapshot(std::move(volume))
                                                                  : volume;
}

void fit_to_volume(Scene& scene, const Volume& volume) {
  for (const Advice& advice : review(scene.sampler, texel_type(volume.layout.dtype))) {
    if (advice.refused) scene.sampler = advice.fixed;
  }
  if (!volume.geometry.ras_affine || volume.layout.dims[2] > 1) return;
  // A single image is best seen as it is, not cut by an anatomical plane.
  scene.view.orientation = Orientation::storage;
}

}  // namespace

Workspace::Workspace(Backends& backends) : backends_(&backends) {}

void Workspace::open(const Scene& next, bool is_fresh) {
  next_ = next;
  is_fresh_ = is_fresh;
  start_loading(Purpose::open);
}

void Workspace::reload() {
  next_ = scene;
  start_loading(Purpose::reload);
}

void Workspace::rearrange(const std::string& axes, Derived derived, std::int64_t component) {
  next_ = scene;
  next_.component = component;
  next_.reinterpretation.reset();
  next_.source.derived = derived;
  next_.source.axes = axes;
  if (auto& second = next_.comparison.second) {
    if (second->axes == scene.source.axes) second->axes = axes;
    second->derived = derived;
  }
  start_loading(Purpose::rearrange);
}

void Workspace::start_loading(Purpose purpose) {
  purpose_ = purpose;
  loading_ = {};
  since_opening_ = {};
  const auto kept = purpose == Purpose::rearrange ? std::optional(stored_) : std::nullopt;
  loading_ = Task<Result>([next = next_, kept](Progress& progress) {
    Result result;
    auto& [stored, arranged] = result;
    stored.first = kept ? kept->first : load(next.source, next.watch, progress);
    arranged.first = arrange(stored.first, next.source, progress);
    const std::optional<Source>& source = next.comparison.second;
    if (!source) return result;
    stored.second = kept && kept->second ? *kept->second : load(*source, next.watch, progress);
    const Volume& second = arranged.second.emplace(arrange(*stored.second, *source, progress));
    const Int3 dims =
        next.reinterpretation ? next.reinterpretation->dims : arranged.first.layout.dims;
    if (second.layout.dims != dims) {
      refuse("{}: it is {}, and cannot be compared with a volume of {}", source->path,
             dims_text(second.layout.dims), dims_text(dims));
    }
    return result;
  });
}

void Workspace::finish_loading() {
  Result result = loading_.take();
  stored_ = std::move(result.stored);
  loaded_ = std::move(result.arranged);
  ++loads_;
  if (purpose_ == Purpose::rearrange) take_arrangement();
  if (purpose_ == Purpose::open) {
    scene = next_;
    if (is_fresh_) fit_to_volume(scene, loaded_.first);
  }
  if (purpose_ != Purpose::reload) launch_run_.clear();
  shown_ = loaded_.first;
  select();
}

/// Keeps the settings, but for those that were about other values or another shape.
void Workspace::take_arrangement() {
  if (next_.source.axes != scene.source.axes) {
    scene.frame = 0;
    scene.view.crosshair.reset();
    scene.view.ruler.reset();
    scene.view.zoom = ViewSettings{}.zoom;
    scene.view.pan = {};
  }
  if (next_.source.derived != scene.source.derived) {
    scene.contrast.window.reset();
    scene.rendering.transfer.reset();
    scene.rendering.iso_value.reset();
  }
  scene.source = next_.source;
  scene.component = next_.component;
  if (scene.comparison.second) scene.comparison.second = next_.comparison.second;
  scene.reinterpretation.reset();
}

void Workspace::select() {
  scene.frame =
      std::min(scene.frame, std::max(shown_.layout.frames, loaded_.first.layout.frames) - 1);
  scene.component = std::min(scene.component, loaded_.first.layout.components - 1);
  const Selection wanted{loads_, scene.reinterpretation, scene.frame, scene.component,
                         scene.comparison.second.has_value()};
  if (selection_ == wanted) return;
  selection_ = wanted;
  try {
    shown_ = shown_volume(scene, loaded_.first);
    layout_problem_.clear();
  } catch (const InputError& error) {
    layout_problem_ = error.what();
  }
  const auto view_of = [this](const Volume& volume) {
    return volume.view(std::min(scene.frame, volume.layout.frames - 1),
                       std::min(scene.component, volume.layout.components - 1));
  };
  comparing_ = {};
  difference_.reset();
  second_.reset();
  first_ = std::make_unique<Resident>(view_of(shown_), *backends_);
  if (!wanted.has_second || !loaded_.second || loaded_.second->layout.dims != shown_.layout.dims)
    return;
  second_ = std::make_unique<Resident>(view_of(*loaded_.second), *backends_);
  comparing_ = Task<Difference>([a = first_->view(), b = second_->view()](Progress& progress) {
    return compare_volumes(a, b, progress);
  });
}

void Workspace::watch() {
  std::vector<Path> paths;
  if (scene.watch) {
    paths = input_files();
    if (scene.source.is_file()) paths.emplace_back(scene.source.path);
  }
  if (paths != watched_) {
    watched_ = paths;
    watcher_.reset();
    if (!paths.empty()) watcher_ = std::make_unique<FileWatcher>(paths);
  }
  reload_wanted_ = watcher_ && (watcher_->take_change() || reload_wanted_);
  if (reload_wanted_ && !is_loading()) {
    reload_wanted_ = false;
    reload();
  }
}

void Workspace::update() {
  backends_->poll();
  try {
    if (loading_.is_done()) finish_loading();
    if (has_volume()) watch();
  } catch (const std::exception&) {
    failure_ = {
        .error = std::current_exception(), .scene = next_, .was_reload = purpose_ != Purpose::open};
  }
  if (!has_volume()) return;
  select();
  first_->poll();
  if (second_) second_->poll();
  if (comparing_.is_done()) difference_ = comparing_.take();
  if (scene.volume_launch.enabled && voxel_count(shown_.layout.dims) <= max_copy_voxels) {
    launch_run_.update(copy_job(), *first_, *backends_);
  } else {
    launch_run_.clear();
  }
}

CopyJob Workspace::copy_job() const {
  return {.shape = scene.volume_launch.shape(shown_.layout.dims),
          .sampling = resolve_single_fetch(scene.sampler, first_->view())};
}

bool Workspace::is_busy() const {
  return is_loading() || backends_->is_starting() || comparing_.is_pending() ||
         launch_run_.is_busy() || (first_ && first_->is_busy()) || (second_ && second_->is_busy());
}

Range Workspace::contrast() const {
  return scene.contrast.window.value_or(first_->statistics().automatic_contrast());
}

std::vector<std::string> Workspace::notices() const {
  std::vector<std::string> all = loaded_.first.notices;
  if (!loaded_.second) return all;
  for (const std::string& notice : loaded_.second->notices)
    all.push_back(fmt::format("{}: {}", loaded_.second->name, notice));
  return all;
}

std::vector<Path> Workspace::input_files() const {
  std::vector<Path> files = loaded_.first.files;
  if (loaded_.second)
    files.insert(files.end(), loaded_.second->files.begin(), loaded_.second->files.end());
  return files;
}

bool Workspace::is_intact() const {
  return shown_.storage->intact() && (!second_ || second_->view().storage->intact());
}

}  // namespace voxscope
