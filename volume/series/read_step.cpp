#include "volume/series/read_step.hpp"

#include "volume/axes.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/readers/open.hpp"
#include "volume/series/step_files.hpp"

namespace voxscope {
namespace {

Volume read_file_of(const Step& step, Source source, Progress& progress, const FindScan& scan) {
  source.path = step.file;
  Volume volume = read_one_volume(source, progress, scan);
  // Time is in the files' names, so a short axis with no name holds a vector's components.
  const bool has_unnamed_frames = volume.layout.frames > 1 && !volume.axes.empty() &&
                                  !volume.geometry.is_known() && volume.times.values.empty();
  if (const std::string roles = has_unnamed_frames ? roles_of_vectors(volume) : "";
      !roles.empty() && source.axes.empty()) {
    for (std::size_t i = 0; i < roles.size(); ++i) volume.axes[i].role = roles[i];
    count_voxels(volume, volume.layout.dtype);
    volume.axes_doubt.reset();
    if (kind_of(volume.layout.dtype) == 'f') volume.meaning = Meaning::parts;
  }
  return volume;
}

Volume as_step(Volume volume, const SeriesPtr& series, const Step& step) {
  const auto shape_of = [](const Layout& it) {
    return std::tuple(it.dims, it.frames, it.components);
  };
  if (shape_of(volume.layout) != shape_of(series->shape))
    refuse_file(step.file, "it is {}, and the first step is {}", describe(volume.layout),
                describe(series->shape));
  volume.name = series->name;
  volume.series = series;
  volume.step = step.number;
  volume.notices.add(series->notices);
  return volume;
}

bool is_whole(const Step& step, const Source& source, Progress& progress) try {
  const Volume volume = read_file_of(step, source, progress, nullptr);
  if (const auto array = chunks_of(*volume.storage); array && is_worth_reading_whole(*array))
    read_whole(volume, progress);
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace

Volume read_first_step(Series series, const Source& source, Progress& progress,
                       const FindScan& scan) {
  Volume volume = read_file_of(series.steps[0], source, progress, scan);
  series.shape = volume.layout;
  const auto shared = std::make_shared<const Series>(std::move(series));
  return as_step(std::move(volume), shared, shared->steps[0]);
}

Volume read_step(const SeriesPtr& series, std::size_t index, const Source& source,
                 Progress& progress, const FindScan& scan) {
  const Step& step = series->steps[index];
  return as_step(read_file_of(step, source, progress, scan), series, step);
}

Series listed_again(const Series& series, const Source& source) try {
  std::optional<Series> now = list_steps(source, series.pattern);
  if (!now || now->pattern != series.pattern) refuse("its files {} have gone", series.name);
  now->shape = series.shape;
  now->run = series.run;
  return *now;
} catch (InputError& error) {
  error.blame(source.path);
  throw;
}

Series without_unfinished(Series series, const Source& source, const Series* whole,
                          Progress& progress) {
  // A solver's processes may each write a step at the same time.
  constexpr int most_at_once = 64;
  std::vector<Step>& steps = series.steps;
  // Reading all of a long backlog would delay its newest step.
  int reads_left = whole == nullptr ? 1 : 4;
  int looked_at = 0;
  for (auto step = steps.end(); step != steps.begin() && looked_at++ < most_at_once;) {
    --step;
    if (whole != nullptr && whole->steps[whole->index_at(step->number)].number == step->number)
      continue;
    if (file_writers(step->file) != FileWriters::some &&
        (reads_left <= 0 || is_whole(*step, source, progress))) {
      --reads_left;
      continue;
    }
    series.awaited.emplace_back(step->file);
    step = steps.erase(step);
  }
  if (steps.empty()) refuse_file(source.path, "its first step is still being written");
  return series;
}

}  // namespace voxscope
