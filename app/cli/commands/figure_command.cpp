// `voxscope figure`: what the views show, with no display.
#include "app/cli/subject.hpp"
#include "app/figure/movie.hpp"
#include "base/os/process.hpp"
#include "scene/navigation.hpp"
#include "session/openings.hpp"

namespace voxscope {
namespace {

/// A figure with a layer missing would mislead, so any failure is thrown.
void load_all(Engine& engine, const Options& options) {
  Loader& loader = engine.loader();
  for (Opening& opening : first_openings(options, Orientation::radiological)) {
    opening.is_chosen = false;
    opening.scene.watch = false;
    loader.open(opening);
  }
  engine.finish_loading();
  if (loader.question()) std::rethrow_exception(loader.question()->error);
  for (const std::exception_ptr& failure : loader.take_failures()) std::rethrow_exception(failure);
  if (options.frame && options.frame != engine.scene().frame)
    refuse("there is no frame {}; they run from 0 to {}", *options.frame,
           engine.shown().frames - 1);
  if (options.component && options.component != engine.scene().layer().component)
    refuse("there is no component {}", *options.component);
}

void place_view(Scene& scene, const Shown& shown, const Options& options) {
  scene.view.axis = options.axis.value_or(scene.view.axis);
  if (!options.index) return;
  scene.view.between_slices |= *options.index != std::round(*options.index);
  const Space space = shown.space(scene);
  const std::size_t axis = scene.view.axis;
  const Range range{space.slice_number(axis, space.index_range(axis).low),
                    space.slice_number(axis, space.index_range(axis).high)};
  if (*options.index < range.low || *options.index > range.high)
    refuse("there is no slice {}; they run from {} to {}", *options.index, range.low, range.high);
  go_to_slice(scene, space, axis, space.slice_index(axis, *options.index));
}

}  // namespace

int run_figure(const Options& options) {
  Engine engine({.backend = options.backend});
  load_all(engine, options);
  Scene& scene = engine.scene();
  for (const auto& change : options.figure_changes) change(scene);
  scene.figure.size = options.size.value_or(scene.figure.size);
  if (scene.figure.movie == Movie::turn && !options.arrangement && !scene.view.shows_3d())
    scene.view.arrangement = Arrangement::volume;
  place_view(scene, engine.shown(), options);
  engine.settle();
  if (options.backend == BackendChoice::cuda && !engine.shown().chosen(scene).is_in_chunks())
    engine.chosen_textures();
  for (const Notice& notice : engine.shown().notices) print_notice("note", notice.text);

  const auto report = [](std::int64_t done, std::int64_t steps) {
    if (steps > 1 && errors_go_to_a_terminal())
      print_error(fmt::format("\r{} of {}{}", done, steps, done == steps ? "\n" : ""));
  };
  Progress unwatched;
  write_figure(
      {scene, options.output, with_named_files(engine.loader().input_files(), options), report},
      {engine.shown(), engine.scheduler(), engine.backends().cpu()}, unwatched);
  return 0;
}

}  // namespace voxscope
