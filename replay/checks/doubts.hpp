// Questions that a capture's findings leave open, and a replay can answer.
#pragma once

#include "replay/replayer.hpp"

namespace voxscope::replay {

/// Whether launches that were given NaN make their own, and whether launches touch what another
/// stream writes. What cannot be replayed gets no answer.
std::vector<capture::Record> settle_doubts(const std::shared_ptr<const capture::Capture>& capture,
                                           Replayer& replayer);

}  // namespace voxscope::replay
