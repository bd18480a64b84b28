// Pasted C++ or Python as tokens. Nothing is refused here: what matters is only known later.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/handles.hpp"

namespace voxscope::paste {

enum class Language : std::uint8_t { cpp, python };

struct Token {
  std::string text;
  bool starts_line = false;
  std::size_t spaces_before = 0;  ///< At the start of a line, its indentation.

  [[nodiscard]] bool is_name() const;
  [[nodiscard]] bool is_number() const;
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::span<const Token>;

/// Of brackets, statements and macros.
inline constexpr int deepest_nesting = 64;

/// Without comments. A string becomes one token, and so does `<< <`.
std::vector<Token> tokenize(std::string_view text, Language language);

/// Python's lines and indentation as C++'s semicolons and braces.
std::vector<Token> with_braces(Tokens python);

/// Whether `word` is among `list`, which has spaces between its words.
bool is_one_of(std::string_view word, std::string_view list);
bool starts_with(Tokens tokens, std::string_view first);
std::string joined(Tokens tokens);

/// How many tokens the first one spans: 1, or for a bracket all up to its partner or the end.
std::size_t group_length(Tokens tokens);
/// What lies between the bracket at the start and its partner.
Tokens inside(Tokens tokens);
/// The first of `list` that is outside all brackets, or else the size.
std::size_t find_outside(Tokens tokens, std::string_view list);
/// At commas outside all brackets. A last comma adds nothing.
std::vector<Tokens> split_at_commas(Tokens tokens);

/// Counts one level of nesting while it lives, and refuses too many.
class Nesting : Immovable {
 public:
  explicit Nesting(int& depth);
  ~Nesting() { --*depth_; }

 private:
  int* depth_;
};

}  // namespace voxscope::paste
