#pragma once

#include "serve/gate.hpp"

namespace voxscope::serve {

/// The empty page, which is all that any URL gives, or why not.
Answer answer_with_page(const Request& request, const Gate& gate);

}  // namespace voxscope::serve
