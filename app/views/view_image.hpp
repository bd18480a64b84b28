#pragma once

#include "app/views/area.hpp"
#include "engine/pictures/canvas.hpp"
#include "engine/pictures/regions/view_regions.hpp"
#include "render/screen.hpp"

namespace voxscope {

/// A canvas, and the surface that its pictures go to: directly from a GPU if that can be done,
/// and else through the host. For the window's thread.
class ViewImage {
 public:
  ViewImage(Scheduler& scheduler, Backend& cpu, Screen& screen)
      : screen_(&screen), canvas_(scheduler, cpu), regions_(scheduler) {}

  void show(PictureJob job, const Area& area);
  /// Brings the surfaces up to date with the canvases.
  static void upload(std::span<ViewImage* const> images);
  /// Empty before the first picture.
  [[nodiscard]] std::optional<Painting> painting() const;
  /// Says on the view if its picture has failed, is of a coarser level, or has been unfinished for
  /// a while.
  void draw_state(const std::string& name) const;

  [[nodiscard]] ViewRegions& regions() { return regions_; }
  [[nodiscard]] bool is_loading() const { return regions_.loading().has_value(); }
  [[nodiscard]] Canvas& canvas() { return canvas_; }
  [[nodiscard]] const Canvas& canvas() const { return canvas_; }
  /// Whether the surface has the present picture in full.
  [[nodiscard]] bool is_final() const {
    return canvas_.is_final() && uploaded_ == canvas_.pictures() && !is_loading();
  }
  /// "interop", or why a GPU's pictures are copied.
  [[nodiscard]] std::string route() const;

 private:
  /// Null if the picture must go through the host.
  SharedImage* prepare_surface();
  void replace_surface(int width, int height);
  void upload_through_host();

  Screen* screen_;
  Canvas canvas_;
  ViewRegions regions_;
  Area area_;
  Stopwatch since_final_;
  std::unique_ptr<Surface> surface_;
  std::unique_ptr<SharedImage> shared_;  // After surface_, so that it is unregistered first.
  std::string sharing_failure_;
  std::int64_t uploaded_ = 0;  ///< Which of the canvas's pictures.
  std::array<int, 2> uploaded_size_{};
};

/// For what lies on a panel, and so cannot be in the backdrop.
void paint_in_panel(const Painting& painting, const Area& area);

}  // namespace voxscope
