#pragma once

#include "app/views/sampled_image.hpp"
#include "volume/stopwatch.hpp"

namespace voxscope {

/// One slice on the screen.
struct SliceCell {
  enum class Role : std::uint8_t { view, montage_tile, gallery_tile };

  std::string name;
  Area area;
  Role role = Role::view;
  std::size_t axis = 2;
  std::optional<double> index;     ///< Empty: at the crosshair.
  std::optional<Sampler> sampler;  ///< Empty: the scene's.
  bool has_keys = false;
};

/// A cell, placed in the volume.
struct PlacedCell {
  PlacedCell(const Context& context, const SliceCell& slice_cell);

  [[nodiscard]] ImVec2 on_screen(const dvec3& position) const {
    return cell.area.to_screen(viewport.pixel_at(position));
  }

  const SliceCell& cell;
  ViewSettings view;
  Space space;
  double index;
  Viewport viewport;
};

/// Reacts to the mouse. It comes before drawing, so that a change shows in the same frame.
void handle_slice_input(Context& context, const SliceCell& cell);

class SliceView {
 public:
  void draw(Context& context, const SliceCell& cell, Presenter& presenter);
  /// Whether it shows a coarse picture, and needs another frame to refine it.
  [[nodiscard]] bool is_coarse() const { return coarseness_ > 1; }
  /// The real values on screen, as a .npy file.
  [[nodiscard]] std::string values_as_npy() const;

 private:
  SliceJob job_to_run(const Context& context, const PlacedCell& placed, const SliceJob& wanted,
                      const Resident& resident);
  void compare(Context& context, const PlacedCell& placed, SliceJob job, Presentation& look);

  SampledImage first_;
  SampledImage second_;
  SampledImage coverage_;
  VoxelView shown_;

  SliceJob wanted_;
  Stopwatch since_change_;
  int coarseness_ = 1;

  Difference difference_;
  std::array<std::uint64_t, 2> compared_versions_{};
};

}  // namespace voxscope
