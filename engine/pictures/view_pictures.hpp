// The pictures that the slice views of a scene show.
#pragma once

#include "engine/pictures/picture.hpp"
#include "engine/shown.hpp"

namespace voxscope {

struct SliceRequest {
  std::size_t axis = 2;
  std::optional<double> index;  ///< Empty: at the crosshair.
  dvec2 size{1, 1};             ///< In pixels.
  double scale = 1;             ///< How many of them a line is wide.
  /// For the gallery: the chosen layer alone, through this, and with its outside.
  std::optional<Sampler> sampler;
};

/// A slice, placed in the scene.
struct PlacedSlice {
  PlacedSlice(const Scene& scene, const Shown& shown, const SliceRequest& slice);

  /// The shorter side of a layer's texel, in pixels.
  [[nodiscard]] double texel_size(const Mapping& from_reference) const;

  SliceRequest request;
  ViewSettings view;
  Space space;
  double index;
  Viewport viewport;
};

/// The job of the chosen layer's kernel, with the user's launch.
SliceJob chosen_slice_job(const Scene& scene, const Shown& shown, const PlacedSlice& slice);

PictureJob slice_picture(const Scene& scene, const Shown& shown, const PlacedSlice& slice);

}  // namespace voxscope
