#include "session/history.hpp"

#include <algorithm>

#include "scene/files/documents.hpp"

namespace voxscope {
namespace {

constexpr std::size_t most_steps = 500;
constexpr double pause_milliseconds = 800;

/// Loading a scene again gives its layers new ids.
bool is_same(Scene first, Scene second) {
  for (Scene* scene : {&first, &second}) {
    for (Layer& layer : scene->layers) layer.id = 0;
  }
  if (first == second) return true;
  const bool has_nan = !std::equal_to()(first, first);
  return has_nan && scene_to_json(first) == scene_to_json(second);
}

bool is_only_moved(Scene scene, const Scene& from) {
  scene.frame = from.frame;
  scene.view.axis = from.view.axis;
  scene.view.crosshair = from.view.crosshair;
  scene.view.zoom = from.view.zoom;
  scene.view.pan = from.view.pan;
  scene.rendering.camera = from.rendering.camera;
  return is_same(scene, from);
}

std::vector<const Feed*> feeds_of(const Scene& scene) {
  std::vector<const Feed*> feeds;
  for (const Layer& layer : scene.layers) {
    if (layer.source.feed) feeds.push_back(layer.source.feed.get());
  }
  std::ranges::sort(feeds);
  feeds.erase(std::ranges::unique(feeds).begin(), feeds.end());
  return feeds;
}

bool is_moving_on(const Engine& engine) {
  const Timeline& timeline = engine.loader().timeline();
  return timeline.is_live() || (timeline.series && engine.scene().watch);
}

}  // namespace

void History::note(const Engine& engine) {
  if (!engine.loader().has_data() || engine.loader().is_busy()) return;
  const Scene& scene = engine.scene();
  // Which arrays a program shows is up to that program, and old steps would keep them in memory.
  if (!steps_.empty() && feeds_of(scene) != feeds_of(steps_[present_])) *this = {};
  if (steps_.empty()) steps_.push_back(scene);
  // Steps come and go by themselves.
  if (is_moving_on(engine)) steps_[present_].frame = scene.frame;
  if (std::exchange(is_restoring_, false)) steps_[present_] = scene;
  if (is_same(scene, steps_[present_])) return;
  const bool is_move = is_only_moved(scene, steps_[present_]);
  if (!is_move || !since_move_ || since_move_->milliseconds() > pause_milliseconds) ++present_;
  since_move_ = is_move ? std::optional(Stopwatch()) : std::nullopt;
  steps_.resize(present_);
  steps_.push_back(scene);
  if (steps_.size() <= most_steps) return;
  steps_.pop_front();
  --present_;
}

void History::undo(Engine& engine) {
  if (!can_undo()) return;
  --present_;
  restore(engine);
}

void History::redo(Engine& engine) {
  if (!can_redo()) return;
  ++present_;
  restore(engine);
}

void History::restore(Engine& engine) {
  Scene wanted = steps_[present_];
  if (is_moving_on(engine)) wanted.frame = engine.scene().frame;
  Loader& loader = engine.loader();
  const std::vector<LayerDataPtr> data = loader.all_data();
  const auto is_loaded = [&](const Layer& layer) {
    return data_read_from(layer.source, data) != nullptr;
  };
  if (std::ranges::all_of(wanted.layers, is_loaded)) {
    loader.cancel();
    engine.scene() = wanted;
  } else {
    loader.open({.scene = wanted, .reason = Opening::Reason::step, .known = data});
  }
  is_restoring_ = true;
  since_move_.reset();
}

}  // namespace voxscope
