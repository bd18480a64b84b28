// One time axis, whether its frames are those of a 4D file, a file each, or a program's updates.
#pragma once

#include "engine/loading/layer_data.hpp"

namespace voxscope {

/// When a frame is.
struct Instant {
  std::int64_t frame = 0;
  std::optional<double> step;
  std::optional<double> time;
  std::string unit;

  /// "step 40, t = 0.25 s", with as much as is known, or else "frame 3".
  [[nodiscard]] std::string text() const;
  bool operator==(const Instant&) const = default;
};

/// The steps of a series, each with the frames that its own volume has. Cheap to copy, and for any
/// thread.
struct Timeline {
  LayerDataPtr data;  ///< Of any one step.
  SeriesPtr series;   ///< Null if that is all there is.

  [[nodiscard]] bool is_live() const { return series && series->is_live; }
  [[nodiscard]] std::int64_t frames_a_step() const { return data ? data->volume.layout.frames : 1; }
  [[nodiscard]] std::int64_t frames() const {
    return frames_a_step() * (series ? std::ssize(series->steps) : 1);
  }
  /// In these, the last frame stands for any later one. Its step's index,
  [[nodiscard]] std::size_t step_index(std::int64_t frame) const;
  /// and its place in that step's volume.
  [[nodiscard]] std::int64_t own_frame(std::int64_t frame) const;
  /// A time that is inside a step's file is known only if `data` is of that step.
  [[nodiscard]] Instant instant(std::int64_t frame) const;
  /// The first frame of the step with this number, or else of the one before it.
  [[nodiscard]] std::int64_t frame_of_step(double number) const;

  /// The frame to show while `leader` shows this one: by time, by step or else by count.
  [[nodiscard]] std::int64_t frame_with(const Timeline& leader, std::int64_t frame) const;
  /// The same frame as `earlier` had, now that steps may have come and gone.
  [[nodiscard]] std::int64_t carried_from(const Timeline& earlier, std::int64_t frame) const;

  /// With the data of this frame's step. That may be in chunks. Throws InputError.
  [[nodiscard]] Timeline at(std::int64_t frame, bool wants_statistics, Progress& progress) const;
  /// Whether a program's step has made room since.
  [[nodiscard]] bool has_lost(std::int64_t frame) const;

  bool operator==(const Timeline&) const = default;
};

/// The one that the scene's frame counts in: the longest, or the steps of all of a program's
/// arrays.
Timeline leading_timeline(std::span<const Timeline> all);

}  // namespace voxscope
