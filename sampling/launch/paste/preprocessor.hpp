// As much of C++'s preprocessor as the lines around a launch need.
#pragma once

#include <map>

#include "sampling/launch/paste/tokens.hpp"

namespace voxscope::paste {

struct Preprocessed {
  std::vector<Token> tokens;
  std::map<std::string, std::vector<Token>> constants;  ///< Macros without parameters, expanded.
  std::vector<std::string> notes;
};

/// Throws InputError for an #if that it cannot decide.
Preprocessed preprocess(Tokens source);

}  // namespace voxscope::paste
