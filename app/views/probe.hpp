#pragma once

#include "app/ui/context.hpp"

namespace voxscope {

/// Sets `context.probe` from the model. It comes before the views, which show it.
void explain_probe(Context& context);

/// Adds the GPU's own result. After the views, the GPU has usually fetched that along with an
/// image.
void fetch_probe(Context& context);

}  // namespace voxscope
