#pragma once

#include <imgui.h>

#include "app/ui/context.hpp"
#include "render/presenter.hpp"

namespace voxscope {

/// A GL texture of values that a back end fills: directly if it can, else through the host.
class SampledImage {
 public:
  using Draw = std::function<double(Texture&, const ImageTarget&)>;

  /// Resamples only if the job or the resident has changed.
  void sample(const SliceJob& job, Resident& resident, Backends& backends);
  void draw(int width, int height, Resident& resident, Backends& backends, const Draw& kernel);
  void assign(int width, int height, std::span<const std::uint32_t> pixels, double milliseconds);

  [[nodiscard]] const gl::Image& image() const { return image_; }
  [[nodiscard]] const SliceJob& job() const { return job_; }
  [[nodiscard]] bool is_of(const Resident& resident) const { return stamp_ == resident.stamp(); }
  [[nodiscard]] double milliseconds() const { return milliseconds_; }
  /// Grows with each change of content.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  /// "interop", or why the image is copied; empty on the CPU.
  [[nodiscard]] const std::string& route() const { return route_; }

 private:
  void resize(int width, int height);
  void replace(int width, int height);
  SharedImage* shared_with(Backend& gpu);

  gl::Image image_;
  std::unique_ptr<SharedImage> shared_;  // After image_, so that it is unregistered first.
  std::string sharing_failure_;
  std::string route_;
  std::vector<std::uint32_t> host_;
  SliceJob job_;
  std::uint64_t stamp_ = 0;
  std::uint64_t version_ = 0;
  double milliseconds_ = 0;
};

/// A place on the screen, in the window's units.
struct Area {
  ImVec2 low;
  ImVec2 size;

  [[nodiscard]] ImVec2 high() const { return low + size; }
  /// In the framebuffer's pixels, which may be finer.
  [[nodiscard]] dvec2 pixels() const;
  [[nodiscard]] dvec2 to_pixel(ImVec2 point) const;
  [[nodiscard]] ImVec2 to_screen(const dvec2& pixel) const;
};

/// The second and third inputs are null if they are not in use.
Painting painting_of(const Presentation& look, const std::array<const SampledImage*, 3>& inputs,
                     const Area& area);

/// For what lies on a panel, and so cannot be in the backdrop.
void paint_in_panel(Presenter& presenter, const Painting& painting);

/// A range of real values in the units that tex3D returns.
Range in_result_units(const Range& real, const VoxelView& view, ReadMode read_mode);

}  // namespace voxscope
