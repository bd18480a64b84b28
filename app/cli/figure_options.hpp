// The options of `voxscope figure`. A header, so that only parse.cpp compiles CLI11.
#pragma once

#include "app/cli/adder.hpp"

namespace voxscope {

inline void add_figure_options(CLI::App& app, Options& options) {
  using namespace option_values;
  const Adder add(app);
  // These change a scene that is not loaded yet.
  const auto setting = [&]<class T>(const std::string& name, const std::string& form,
                                    T FigureSettings::* field, auto read, const std::string& help) {
    add.add(
        name, form,
        [&options, field, read](const std::string& text) {
          options.figure_changes.emplace_back(
              [field, value = read(text)](Scene& scene) { scene.figure.*field = value; });
        },
        help);
  };
  add.value("-o,--output", "OUT.png|.mp4", options.output, ending_in({".png", ".mp4"}),
            "Where to write it. A movie's PNGs are numbered: OUT-0000.png and on")
      ->required();
  add.value("--size", "W,H", options.size, read_pixels,
            "In pixels; by default a scene's, or 1600,1200");
  add.choice<Arrangement>("--view", options.arrangement, "The arrangement of views");
  add.value("--axis", "x|y|z", options.axis, read_axis,
            "Of a single slice; in a scan, sagittal, coronal or axial");
  add.value("--index", "N", options.index, read_finite, "The slice along it");
  add.add(
      "--orientation", "radiological|neurological|storage",
      [&options](const std::string& text) {
        options.figure_changes.emplace_back([value = read_name<Orientation>(text)](Scene& scene) {
          scene.view.orientation = value;
        });
      },
      "Of a scan");
  add.value("--window", "LOW,HIGH", options.window, read_window, "The contrast of the first layer");
  add.choice<RayMode>("--mode", options.mode, "Of the 3D view");
  add.value("--iso", "VALUE", options.iso_value, read_finite, "Of the isosurface, in real units");
  setting("--background", "black|white|transparent|RRGGBB", &FigureSettings::background,
          read_background, "Around the volume");
  for (const auto& [name, field] : {std::pair("scale-bar", &FigureSettings::scale_bar),
                                    {"colour-bar", &FigureSettings::colour_bar},
                                    {"letters", &FigureSettings::letters},
                                    {"crosshair", &FigureSettings::crosshair}}) {
    app.add_flag_function(
        fmt::format("--{0},!--no-{0}", name),
        [&options, field](std::int64_t count) {
          options.figure_changes.emplace_back(
              [field, count](Scene& scene) { scene.figure.*field = count > 0; });
        },
        FigureSettings{}.*field ? "Drawn by default" : "Left out by default");
  }
  setting(
      "--movie", "slices|time|turn|none", &FigureSettings::movie, read_name<Movie>,
      "Sweep the slices, play time or turn the 3D view; for MP4, by default what suits the view");
  setting("--steps", "N", &FigureSettings::steps, between<std::int64_t>(1, max_movie_steps),
          "Pictures in the movie; by default every slice or frame, or 120 for a turn");
  setting("--rate", "N", &FigureSettings::rate, between(0.1, 240.0), "Pictures a second");
}

}  // namespace voxscope
