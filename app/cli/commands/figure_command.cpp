// `voxscope figure`: what the views show, with no display.
#include "app/cli/subject.hpp"
#include "app/figure/movie.hpp"
#include "base/os/process.hpp"
#include "scene/navigation.hpp"
#include "session/openings.hpp"

namespace voxscope {
namespace {

struct FigureOptions : VolumeOptions {
  Path output;
  std::optional<std::size_t> axis;
  std::optional<double> index;
  SceneChanges after_loading;
};

/// A figure with a layer missing would mislead, so any failure is thrown.
void load_all(Engine& engine, const FigureOptions& options) {
  Loader& loader = engine.loader();
  Diagnostics unused;
  for (Opening& opening : first_openings(options, Orientation::radiological, unused)) {
    opening.scene.watch = false;
    // Only the window turns to four views for several files.
    if (opening.defaults.look && !options.arrangement)
      opening.scene.view.arrangement = Arrangement::single;
    loader.open(opening);
  }
  engine.finish_loading();
  loader.throw_if_failed();
  std::ranges::for_each(unused, tell);
  if (options.frame && options.frame != engine.scene().frame)
    refuse("there is no frame {}; they run from 0 to {}", *options.frame,
           engine.shown().frames() - 1);
  if (options.component && options.component != engine.scene().layer().component)
    refuse("there is no component {}", *options.component);
}

void place_view(Scene& scene, const Shown& shown, const FigureOptions& options) {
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

int run_figure(const FigureOptions& options) {
  Engine engine({.backend = options.backend});
  load_all(engine, options);
  Scene& scene = engine.scene();
  for (const auto& change : options.after_loading) change(scene);
  if (scene.figure.movie == Movie::turn && !options.arrangement && !scene.view.shows_3d())
    scene.view.arrangement = Arrangement::volume;
  place_view(scene, engine.shown(), options);
  engine.settle();
  if (options.backend == BackendChoice::cuda && !engine.shown().chosen(scene).is_in_chunks())
    engine.chosen_textures();
  std::ranges::for_each(engine.shown().notices, tell);

  const auto report = [](std::int64_t done, std::int64_t steps) {
    if (steps > 1 && errors_go_to_a_terminal())
      print_error(fmt::format("\r{} of {}{}", done, steps, done == steps ? "\n" : ""));
  };
  Progress unwatched;
  write_figure(
      {scene, options.output, options.with_named_files(engine.loader().input_files()), report},
      {engine.shown(), engine.scheduler(), engine.backends().cpu()}, unwatched);
  return 0;
}

}  // namespace

void declare_figure(CommandSetup& add) {
  auto& options = add.runs<FigureOptions>(run_figure);
  add.many_files("Each is a layer; or a scene").required();
  const auto setting = [&](const std::string& name, const std::string& form, auto field, auto read,
                           const std::string& help) {
    return add.setting(
        name, form, [field](Scene& scene) -> auto& { return scene.figure.*field; }, read, help,
        &options.after_loading);
  };
  add.output(options.output, "OUT.png|.mp4", {".png", ".mp4"},
             "Where to write it. A movie's PNGs are numbered: OUT-0000.png and on")
      .required();
  const Option size = add.add(
      "--size", "W,H",
      [&options](const std::string& text) {
        options.after_loading.emplace_back([pixels = read_pixels(text)](Scene& scene) {
          scene.figure.size = pixels;
          scene.figure.millimetres.reset();
        });
      },
      "In pixels; by default a scene's, or 1600,1200");
  setting("--size-mm", "W,H", &FigureSettings::millimetres,
          list_of<2>(between(1.0, most_millimetres)), "In print, with lettering of 8 points")
      .excludes(size);
  setting("--dpi", "N", &FigureSettings::dpi, between(least_dpi, most_dpi),
          "Dots an inch; 300 by default");
  add.choice<Arrangement>("--view", add.volume.arrangement, "The arrangement of views");
  add.value("--axis", "x|y|z", options.axis, read_axis,
            "Of a single slice; in a scan, sagittal, coronal or axial");
  add.value("--index", "N", options.index, read_finite, "The slice along it");
  add.setting(
      "--orientation", choices_of<Orientation>(),
      [](Scene& scene) -> auto& { return scene.view.orientation; }, read_name<Orientation>,
      "Of a scan", &options.after_loading);
  add.window_option("The contrast of the first layer");
  add.vectors_option();
  add.ray_options("Of the 3D view");
  setting("--background", "black|white|transparent|RRGGBB", &FigureSettings::background,
          read_background, "Around the volume");
  for (const auto& [name, field] : {std::pair("scale-bar", &FigureSettings::scale_bar),
                                    {"colour-bar", &FigureSettings::colour_bar},
                                    {"letters", &FigureSettings::letters},
                                    {"crosshair", &FigureSettings::crosshair},
                                    {"positions", &FigureSettings::positions},
                                    {"label-key", &FigureSettings::label_key},
                                    {"rulers", &FigureSettings::rulers}}) {
    add.toggle(
        fmt::format("--{0},!--no-{0}", name),
        [&options, field](bool is_on) {
          options.after_loading.emplace_back(
              [field, is_on](Scene& scene) { scene.figure.*field = is_on; });
        },
        FigureSettings{}.*field ? "Drawn by default" : "Left out by default");
  }
  add.toggle(
      "--time-stamp,!--no-time-stamp",
      [&options](bool is_on) {
        options.after_loading.emplace_back(
            [is_on](Scene& scene) { scene.figure.time_stamp = is_on; });
      },
      "Drawn by default in a movie through time");
  setting(
      "--movie", "slices|time|turn|none", &FigureSettings::movie, read_name<Movie>,
      "Sweep the slices, play time or turn the 3D view; for MP4, by default what suits the view");
  setting("--steps", "N", &FigureSettings::steps, between<std::int64_t>(1, max_movie_steps),
          "Pictures in the movie; by default every slice or frame, or 120 for a turn");
  setting("--rate", "N", &FigureSettings::rate, between(0.1, 240.0), "Pictures a second");
}

}  // namespace voxscope
