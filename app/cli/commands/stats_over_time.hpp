// What `voxscope stats --over-time` prints.
#pragma once

#include "engine/measuring/measurement.hpp"

namespace voxscope {

void print_curves(const Measurement& means);
void print_curves_as_json(const Measurement& means);

}  // namespace voxscope
