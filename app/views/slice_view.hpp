#pragma once

#include "app/ui/panel_context.hpp"
#include "app/views/area.hpp"
#include "engine/pictures/canvas.hpp"
#include "engine/pictures/view_pictures.hpp"

namespace voxscope {

/// One slice on the screen.
struct SliceCell {
  enum class Role : std::uint8_t { view, montage_tile, gallery_tile };

  std::string name;
  Area area;
  Role role = Role::view;
  std::size_t axis = 2;
  std::optional<double> index;     ///< Empty: at the crosshair.
  std::optional<Sampler> sampler;  ///< Empty: each layer's own.
  bool has_keys = false;
};

/// A cell, placed in the scene.
struct PlacedCell : PlacedSlice {
  PlacedCell(const PanelContext& context, const SliceCell& slice_cell);

  /// Of the reference layer.
  [[nodiscard]] ImVec2 on_screen(const dvec3& position) const {
    return cell.area.to_screen(viewport.pixel_at(position));
  }

  const SliceCell& cell;
};

/// Reacts to the mouse. It comes before drawing, so that a change shows in the same frame.
std::optional<Pointer> handle_slice_input(const PanelContext& context, const SliceCell& cell);

/// All that lies over a slice's picture. `canvas` has that picture.
void annotate_slice(const PanelContext& context, const PlacedCell& placed, const Canvas& canvas);

}  // namespace voxscope
