// Arrows and streamlines in a slice. They follow the part of each vector that lies in its plane.
#pragma once

#include "engine/pictures/view_pictures.hpp"

namespace voxscope {

/// One layer's vectors.
struct VectorField {
  std::vector<VoxelView> components;
  Mapping from_reference;
  dmat3 to_reference{1};  ///< From components to a direction in the reference layer's positions.
  std::optional<double> usual_length;  ///< Of the long ones. Empty: by those in view.
  VectorSettings settings;

  bool operator==(const VectorField&) const = default;
};

/// All that a view's strokes depend on.
struct StrokeJob {
  std::vector<VectorField> fields;
  Viewport viewport;
  dmat3 to_world{1};
  dvec2 size{};
  double scale = 1;  ///< Pixels for one length of the layout.

  bool operator==(const StrokeJob&) const = default;
};

struct Stroke {
  std::vector<dvec3> points;       ///< In the reference layer, the way that the field goes.
  std::vector<std::size_t> heads;  ///< The points that have an arrow's head.
  Colour colour;
};

/// Without fields if no visible layer shows vectors.
StrokeJob stroke_job(const Scene& scene, const Shown& shown, const PlacedSlice& slice);

/// For any thread. Throws InputError if values cannot be read.
std::vector<Stroke> trace_strokes(const StrokeJob& job, Progress& progress);

}  // namespace voxscope
