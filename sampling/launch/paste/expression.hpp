#pragma once

#include "sampling/launch/paste/value.hpp"
#include "volume/layout.hpp"

namespace voxscope::paste {

struct Variable {
  Type type;
  std::optional<Value> value;  ///< Empty: it is declared, but the text does not say what it holds.
  Remarks remarks;
};

/// What names stand for.
struct Scope {
  Language language = Language::cpp;
  std::map<std::string, Variable> variables;
  std::map<std::string, std::string> given;  ///< By the user, as text.
  Int3 extent{1, 1, 1};
  bool n_is_a_side = false;  ///< See ExtentPart.
};

/// All of the tokens as one expression. Throws InputError for what it does not understand. A name
/// without a value counts as 1, and is listed in the remarks.
Value evaluate(Tokens tokens, const Scope& scope, Remarks& remarks);

}  // namespace voxscope::paste
