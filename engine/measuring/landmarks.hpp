// Places to go to.
#pragma once

#include "engine/shown.hpp"

namespace voxscope {

enum class Landmark : std::uint8_t { maximum, minimum, first_not_finite, next_not_finite };

struct Destination {
  dvec3 position;  ///< In the reference layer.
  std::int64_t frame = 0;
  std::int64_t component = 0;
};

/// The extremes are the finite ones of the present frame. NaN and infinities are looked for in
/// storage order through all components and frames, and after the last comes the first again. For
/// any thread. Throws InputError if there is none.
Destination find_landmark(Landmark landmark, const ShownLayer& layer, const Destination& present,
                          Progress& progress);

/// The position for text such as "12, 40, 7": the index of one of the layer's voxels, or a place in
/// the reference layer's world. Throws InputError, also for one outside the layer.
dvec3 typed_position(std::string_view text, bool is_in_world, const ShownLayer& layer,
                     const Grid& reference);

}  // namespace voxscope
