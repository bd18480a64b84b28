#include "tests/support/engine_rig.hpp"

#include <thread>

namespace voxscope::test {

Blockade::Blockade(Scheduler& scheduler, Priority priority) {
  const auto started = std::make_shared<std::atomic<int>>(0);
  const std::shared_future<void> lifted = lifted_.get_future();
  for (int i = 0; i < threads_a_priority(); ++i) {
    jobs_.push_back(scheduler.start(priority, [started, lifted](Progress& /*progress*/) {
      ++*started;
      lifted.wait();
      return true;
    }));
  }
  while (*started < threads_a_priority()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void EngineRig::start_opening(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    Opening opening = layer_opening({.path = path});
    opening.reason = Opening::Reason::named_with_others;
    if (&path == paths.data()) opening.place = Opening::Place::instead_of_all;
    engine.loader().open(opening);
  }
}

void EngineRig::open(const std::vector<std::string>& paths) {
  start_opening(paths);
  engine.settle();
}

void EngineRig::update_until(const std::function<bool()>& condition) {
  for (const Stopwatch waited; engine.update(), !condition();
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (waited.milliseconds() > 30'000) throw std::runtime_error("it did not come true");
  }
}

std::vector<std::string> EngineRig::names() const {
  std::vector<std::string> all;
  std::ranges::transform(shown.layers, std::back_inserter(all), &ShownLayer::name);
  return all;
}

std::string EngineRig::notices() const {
  std::string all;
  for (const Notice& notice : shown.notices) all += notice.full_text();
  return all;
}

PictureJob EngineRig::slice_job(const dvec2& size) {
  engine.settle();
  return slice_picture(scene, shown, {scene, shown, {.size = size}});
}

std::vector<std::uint32_t> EngineRig::pixels_of(const PictureJob& job) {
  Progress unwatched;
  const Drawn drawn = draw_picture(job, engine.backends().cpu(), {}, unwatched);
  return drawn.backend->download(drawn.colours);
}

std::uint32_t EngineRig::colour_at(const Int3& voxel) {
  constexpr int side = 201;
  const dvec3 centre = to_vec(voxel) + 0.5;
  scene.view.crosshair = to_array(centre);
  scene.view.texel_grid = false;
  const std::vector<std::uint32_t> pixels = pixels_of(slice_job({side, side}));
  const dvec2 at = PlacedSlice(scene, shown, {.size = {side, side}}).viewport.pixel_at(centre);
  return solid(pixels.at(static_cast<std::size_t>(at.y) * side + static_cast<std::size_t>(at.x)) &
               ~opaque) &
         ~opaque;
}

}  // namespace voxscope::test
