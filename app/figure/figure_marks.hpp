// Where the parts of a figure go, and all that is drawn on and around its pictures.
#pragma once

#include "app/figure/sheet.hpp"
#include "app/views/arrangement.hpp"
#include "app/views/legends.hpp"
#include "app/views/vector_marks.hpp"

namespace voxscope {

/// Letters and bars lie on the background and not on the pictures, so they are legible on any.
class FigureMarks {
 public:
  /// Gives the scene's slices one scale. All three must outlive it.
  FigureMarks(Sheet& sheet, Scene& scene, const Shown& shown);

  /// The areas of the pictures, without their margins.
  [[nodiscard]] const Cells& cells() const { return cells_; }

  void mark_slice(const SliceCell& cell, const PlacedSlice& slice, std::span<const Stroke> strokes);
  void mark_volume();
  /// The scale bar, the legends and the key. `with_keys` may be null.
  void mark_foot(std::span<const Drawn* const> slices, const Drawn* with_keys);

 private:
  /// Returns what it leaves for the views.
  Area reserve_foot(Area whole);
  void reserve_margins();
  void share_one_scale();
  [[nodiscard]] Area frame_of(const SliceCell& cell, const PlacedSlice& slice) const;

  Sheet& sheet_;
  Scene& scene_;
  const Shown& shown_;
  const Grid& grid_;
  Cells cells_;
  ImVec2 letter_margin_;
  float caption_height_ = 0;
  double pixel_size_ = 1;  ///< Of the slices, or else of the 3D view. In the world.
  std::optional<Area> key_;
  std::optional<Area> time_stamp_;
  std::optional<Area> scale_bar_;
  std::optional<Area> legends_;
};

inline dvec2 pixels_of(const Area& area) { return {area.size.x, area.size.y}; }

}  // namespace voxscope
