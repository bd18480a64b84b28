#pragma once

#include "app/views/sampled_image.hpp"

namespace voxscope {

/// The 3D view. On the CPU it renders in the background: coarsely while things change, then in
/// full.
class VolumeView {
 public:
  void handle_input(Context& context, const Area& area);
  void draw(Context& context, const Area& area, Presenter& presenter);
  [[nodiscard]] bool is_busy() const { return rendering_.is_pending(); }
  /// Stops any background work, for when the view is hidden.
  void rest();

 private:
  struct Rendered {
    RayJob job;
    std::vector<std::uint32_t> pixels;
    double milliseconds;
  };

  void update_job(Context& context, const Area& area);
  void render_in_background(Resident& resident);
  void pick(Context& context, const dvec2& pixel) const;

  RayJob job_;
  bool is_current_ = false;  ///< Whether the image is of job_, at any resolution.
  bool is_final_ = false;
  std::uint64_t stamp_ = 0;
  std::shared_ptr<const BrickRanges> bricks_;
  double milliseconds_a_pixel_ = 2e-3;
  bool rendering_in_full_ = false;
  bool rendering_is_current_ = false;
  RayParameters shown_;
  SampledImage image_;
  Task<Rendered> rendering_;
};

}  // namespace voxscope
