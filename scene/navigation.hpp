// Moving about in a scene, by mouse or keys alike.
#pragma once

#include "scene/space.hpp"

namespace voxscope {

void place_crosshair(Scene& scene, const dvec3& position);
/// Places the crosshair, and pans each view that is zoomed in so that it is in the middle.
void show_position(Scene& scene, const Space& space, const dvec3& position);
/// Shows a slice, or the nearest one that can be shown.
void go_to_slice(Scene& scene, const Space& space, std::size_t axis, double index);
/// A fraction of a slice turns on positions between slices.
void scrub(Scene& scene, const Space& space, std::size_t axis, double slices);
/// One voxel right or down on the screen for 1, left or up for -1.
void nudge_crosshair(Scene& scene, const Space& space, int right, int down);
/// `anchor`, in pixels from the view's centre, stays where it is.
void zoom_view(ViewSettings& view, std::size_t axis, double factor, const dvec2& anchor,
               double pixel_size);
void pan_by(Double2& pan, const dvec2& distance);
/// The markups and the crop box.
void forget_shapes(Scene& scene);
/// Zoom, pan, tilt, camera and contrast.
void reset_view(Scene& scene);

/// What the probe passes to the fetch for a layer. `pointer` is the layer's position under the
/// pointer, if that is over a slice.
Float3 probe_coordinate(const Scene& scene, const Space& space, const Mapping& from_reference,
                        const Sampling& sampling, const std::optional<Float3>& pointer = {});

}  // namespace voxscope
