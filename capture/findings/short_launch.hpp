#pragma once

#include "capture/findings/checks.hpp"

namespace voxscope::capture {

/// Why a launch left some of a buffer unwritten, from where it stopped.
Reason why_launch_fell_short(const Capture& capture, const Event& event, const Use& use,
                             const Shape& shape, const Unwritten& left);

}  // namespace voxscope::capture
