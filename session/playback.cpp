#include "session/playback.hpp"

#include "scene/navigation.hpp"

namespace voxscope {

double play_rate(const Scene& scene, const Shown& shown) {
  const double steps = shown.frames() > 1
                           ? static_cast<double>(shown.frames())
                           : shown.space(scene).index_range(scene.view.axis).width() + 1;
  return scene.view.play_rate.value_or(std::clamp(std::round(steps / 6), 5.0, 60.0));
}

void Playback::advance(Engine& engine, bool is_playing, bool is_drawn) {
  Scene& scene = engine.scene();
  const Shown& shown = engine.shown();
  engine.set_looking_ahead(is_playing && shown.frames() > 1);
  if (!is_playing || shown.layers.empty() || !is_drawn) return;
  const double period = 1000 / play_rate(scene, shown);
  const double now = clock_.milliseconds();
  // A little early will do, since the display's own rhythm is never quite this one.
  if (now < due_ - std::min(period / 4, 4.0)) return;
  if (shown.frames() > 1) {
    const std::int64_t next = (scene.frame + 1) % shown.frames();
    if (!engine.is_ready(next)) return;
    scene.frame = next;
  } else {
    const Space space = shown.space(scene);
    const Range range = space.index_range(scene.view.axis);
    const double next = space.shown_index(scene.view.axis) + (scene.view.between_slices ? 0.25 : 1);
    go_to_slice(scene, space, scene.view.axis, next > range.high ? range.low : next);
  }
  due_ = (now - due_ < period ? due_ : now) + period;
}

}  // namespace voxscope
