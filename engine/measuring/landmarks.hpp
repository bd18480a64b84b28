// Places to go to.
#pragma once

#include "engine/shown.hpp"

namespace voxscope {

enum class Landmark : std::uint8_t {
  maximum,
  minimum,
  first_nan,  ///< These two find an infinity if there is no NaN.
  next_nan,
  next_infinity,
  first_bad_update  ///< A voxel that the update before it had finite.
};

struct Destination {
  dvec3 position;  ///< In the reference layer.
  std::int64_t component = 0;
  std::optional<std::int64_t> frame;  ///< Empty: the present one.
  Timeline timeline;                  ///< That the frame counts in.
};

/// The extremes are the finite ones of the present frame. NaN and infinities are looked for in
/// storage order through all components and, unless the layer `stays_in_frame`, all frames. After
/// the last comes the first again. For any thread. Throws InputError if there is none.
Destination find_landmark(Landmark landmark, const ShownLayer& layer, const dvec3& crosshair,
                          bool stays_in_frame, Progress& progress);

/// The position for text such as "12, 40, 7": the index of one of the layer's voxels, or a place in
/// the reference layer's world. Throws InputError, also for one outside the layer.
dvec3 typed_position(std::string_view text, bool is_in_world, const ShownLayer& layer,
                     const Grid& reference);

}  // namespace voxscope
