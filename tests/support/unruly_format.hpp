#pragma once

#include "volume/workers/plan.hpp"

namespace voxscope::test {

/// A format whose library misbehaves in the way that the request's dataset names.
extern const WorkerFormat unruly_format;

}  // namespace voxscope::test
