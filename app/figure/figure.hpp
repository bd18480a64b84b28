// A scene's views as a picture of any size, with nothing of the window in it.
#pragma once

#include "engine/pictures/regions/view_regions.hpp"
#include "engine/shown.hpp"
#include "volume/writers.hpp"

namespace voxscope {

/// It may be on any one thread, so the window and the command draw alike.
class FigureMaker {
 public:
  FigureMaker(Shown shown, Scheduler& scheduler, Backend& cpu)
      : shown_(std::move(shown)), scheduler_(&scheduler), cpu_(cpu.shared_from_this()) {}

  /// The scene may differ from that of `shown` in its frame and its view. It waits for chunks, and
  /// throws InputError if one cannot be read. `shrink` makes all of it smaller, for a preview.
  Picture draw(Scene scene, Progress& progress, double shrink = 1);

  [[nodiscard]] const Shown& shown() const { return shown_; }

 private:
  struct View {
    ViewRegions regions;
    DrawnPtr drawn;
  };

  void follow(const Scene& scene, Progress& progress);
  const Drawn& draw_view(const std::string& name, std::uint32_t background,
                         const std::function<PictureJob(ViewRegions&)>& job_from,
                         Progress& progress);

  Shown shown_;
  Scheduler* scheduler_;
  std::shared_ptr<Backend> cpu_;
  std::map<std::string, View> views_;
};

}  // namespace voxscope
