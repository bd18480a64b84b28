#pragma once

#include "sampling/launch/paste/expression.hpp"

namespace voxscope::paste {

/// Follows declarations, assignments and `if` up to the token `launch`. What a loop, a pointer or a
/// line that is not understood may have changed loses its value. Throws InputError only for nesting
/// that is too deep.
void run_until(Tokens program, const Token* launch, Scope& scope);

}  // namespace voxscope::paste
