#pragma once

#include "base/stopwatch.hpp"
#include "engine/pictures/picture.hpp"

namespace voxscope {

/// One view's picture, slice or 3D, drawn in the background unless it is a slice that a GPU has
/// proved quick at. One that would take longer than a frame or two is drawn coarsely while it
/// changes, and in full once it rests. For one thread.
class Canvas {
 public:
  Canvas(Scheduler& scheduler, Backend& cpu)
      : scheduler_(&scheduler), cpu_(cpu.shared_from_this()) {}

  /// Call it for every frame. The newest picture wins.
  void show(PictureJob job);
  /// Takes up a picture that is finished, or is expected in time and comes within this long.
  void collect(double milliseconds = 0);

  /// The last finished picture, which may be of an earlier job. Null before the first.
  [[nodiscard]] const DrawnPtr& drawn() const { return drawn_[0]; }
  /// Whether that is of the present job, and whether it is so in full.
  [[nodiscard]] bool is_current() const { return drawn_version_ == version_; }
  [[nodiscard]] bool is_final() const { return is_current() && drawn_coarseness_ == 1; }
  /// Whether a picture is under way that is expected within a frame.
  [[nodiscard]] bool is_nearly_there() const;
  /// Why the present job could not be drawn.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  /// Grows with each picture.
  [[nodiscard]] std::int64_t pictures() const { return pictures_; }

 private:
  struct Pass {
    Job<Drawn> job;
    std::int64_t version = 0;
    double coarseness = 1;
    bool is_refinement = false;
    double expected_milliseconds = 0;
    Stopwatch since_start;
  };

  [[nodiscard]] double expected_milliseconds(const PictureJob& job) const;
  void learn_costs(const Drawn& drawn);
  void finish_pass(const std::function<Drawn()>& result);
  void advance();
  /// Returns whether that worked.
  bool draw_inline(const PictureJob& job);
  void start(double coarseness, bool is_refinement);

  Scheduler* scheduler_;
  std::shared_ptr<Backend> cpu_;
  PictureJob wanted_;
  std::int64_t version_ = 0;
  Stopwatch since_change_;
  Pass pass_;
  std::array<DrawnPtr, 2>
      drawn_;  ///< The last, and the last in full, whose images may serve again.
  std::int64_t drawn_version_ = 0;
  double drawn_coarseness_ = 1;
  std::int64_t pictures_ = 0;
  std::string failure_;

  /// In milliseconds: of one fetch or ray of each part, and of blending one pixel.
  std::vector<double> image_costs_;
  double blend_cost_ = 0;
  bool are_costs_measured_ = false;
};

}  // namespace voxscope
