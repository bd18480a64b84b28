#pragma once

#include "replay/messages.hpp"

namespace voxscope::replay {

/// With the first NVRTC that opens. Throws InputError if there is none.
CompileAnswer compile(const CompileRequest& request, const std::vector<std::string>& compilers,
                      int architecture);

}  // namespace voxscope::replay
