#pragma once

#include "engine/measuring/measurement.hpp"

namespace voxscope {

/// A row for each label, with scores if the request has labels to score against.
Measurement measure_each_label(const MeasureRequest& request, Progress& progress);

}  // namespace voxscope
