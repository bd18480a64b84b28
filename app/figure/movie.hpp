// A figure's files: one picture, or a movie as numbered pictures or MP4.
#pragma once

#include "app/figure/figure.hpp"

namespace voxscope {

/// What suits the scene: its frames if it has several, a turn of the 3D view if that is all it
/// shows, and else its slices.
Movie usual_movie(const Scene& scene, const Shown& shown);

/// Of the scene's movie: 1 if it has none.
std::int64_t movie_steps(const Scene& scene, const Shown& shown);
/// Steps a second.
double movie_rate(const Scene& scene, const Shown& shown);

/// Throws InputError if the scene cannot give its movie.
void check_movie(const Scene& scene, const Shown& shown);

struct FigureOrder {
  Scene scene;
  Path path;  ///< An MP4 file has usual_movie() if the scene has none.
  std::vector<Path> inputs;
  std::function<void(std::int64_t done, std::int64_t steps)> report;
};

/// Returns what it wrote, in words. An MP4 file appears only when it is whole.
std::string write_figure(FigureOrder order, FigureMaker maker, Progress& progress);

}  // namespace voxscope
