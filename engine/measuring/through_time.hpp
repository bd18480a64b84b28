#pragma once

#include "engine/measuring/measurement.hpp"

namespace voxscope {

/// A series is read a step at a time.
Measurement measure_through_time(const MeasureRequest& request, Progress& progress);

/// Whether two such requests differ at most in the frame that is shown, and in which steps there
/// are.
bool follow_the_same(const MeasureRequest& a, const MeasureRequest& b);

}  // namespace voxscope
