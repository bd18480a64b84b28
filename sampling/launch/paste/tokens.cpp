#include "sampling/launch/paste/tokens.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope::paste {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

/// Up to and with `end`, which is looked for from `from` on; or else all of it.
std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == npos ? text.size() : at + end.size();
}

/// Of what counts as a space. Web pages and editors add the last three.
std::size_t blank_length(std::string_view text, Language language) {
  for (const std::string_view blank : {" ", "\t", "\\\n", "\\\r\n", "\u00A0", "\u200B", "\uFEFF"}) {
    if (text.starts_with(blank)) return blank.size();
  }
  if (text.starts_with(language == Language::cpp ? "//" : "#"))
    return std::min(text.find_first_of("\r\n"), text.size());
  return language == Language::cpp && text.starts_with("/*") ? length_through(text, "*/", 2) : 0;
}

std::size_t string_length(std::string_view text, Language language) {
  const std::string triple(3, text[0]);
  if (language == Language::python && text.starts_with(triple))
    return length_through(text, triple, 3);
  std::size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at < text.size() && text[at] == '\n' ? at : at + 1, text.size());
}

/// Of a name or a number.
std::size_t word_length(std::string_view text, bool is_number) {
  const bool is_hexadecimal = lower_case(text.substr(0, 2)) == "0x";
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    const char letter = text[at];
    const bool signs_exponent = (letter == '+' || letter == '-') && !is_hexadecimal &&
                                (text[at - 1] == 'e' || text[at - 1] == 'E');
    const bool only_in_numbers = letter == '.' || letter == '\'' || signs_exponent;
    if (!is_letter(letter) && !is_digit(letter) && !(is_number && only_in_numbers)) break;
  }
  return at;
}

/// Of three `<` or three `>` with any spaces between them, or else 0.
std::size_t chevrons_length(std::string_view text) {
  if (text[0] != '<' && text[0] != '>') return 0;
  std::size_t at = 0;
  for (int count = 1; count < 3; ++count) {
    at = text.find_first_not_of(" \t", at + 1);
    if (at == npos || text[at] != text[0]) return 0;
  }
  return at + 1;
}

std::size_t token_length(std::string_view text, Language language) {
  if (text[0] == '"' || text[0] == '\'') return string_length(text, language);
  const bool is_number = Token{std::string(text.substr(0, 2))}.is_number();
  if (is_number || is_letter(text[0])) return word_length(text, is_number);
  for (const std::size_t length : {3U, 2U}) {
    const std::string_view sign = text.substr(0, length);
    if (is_one_of(sign, "<<= >>= ... << >> <= >= == != += -= *= /= %= &= |= ^=") ||
        is_one_of(sign, language == Language::cpp ? "&& || ++ -- -> ::" : "//= **= // **"))
      return sign.size();
  }
  // The bytes of a character beyond ASCII stay together.
  const auto next =
      std::ranges::find_if(text.substr(1), [](char byte) { return (byte & 0xC0) != 0x80; });
  return static_cast<std::size_t>(next - text.begin());
}

/// With any that its brackets hold together.
Tokens take_python_line(Tokens& rest) {
  std::size_t length = group_length(rest);
  while (length < rest.size() && !rest[length].starts_line)
    length += group_length(rest.subspan(length));
  const Tokens line = rest.first(length);
  rest = rest.subspan(length);
  return line;
}

}  // namespace

bool Token::is_name() const { return is_letter(text[0]); }

bool Token::is_number() const { return is_digit(text[0]) || (text[0] == '.' && is_digit(text[1])); }

std::vector<Token> tokenize(std::string_view text, Language language) {
  std::vector<Token> tokens;
  Token next{.starts_line = true};
  while (!text.empty()) {
    if (text[0] == '\n' || text[0] == '\r') {
      next = {.starts_line = true};
      text.remove_prefix(1);
    } else if (const std::size_t blank = blank_length(text, language)) {
      ++next.spaces_before;
      text.remove_prefix(blank);
    } else {
      const std::size_t chevrons = chevrons_length(text);
      const std::size_t length = chevrons > 0 ? chevrons : token_length(text, language);
      next.text = chevrons > 0 ? std::string(3, text[0]) : text.substr(0, length);
      text.remove_prefix(length);
      // Lines that were left out, Python's prompts and `std::` change no value.
      const bool is_prompt =
          next.starts_line && (next == "..." || (next == ">>>" && language == Language::python));
      const bool is_std = next == "std" && text.starts_with("::");
      if (is_std) text.remove_prefix(2);
      if (!is_prompt && !is_std) tokens.push_back(std::exchange(next, {}));
    }
  }
  return tokens;
}

std::vector<Token> with_braces(Tokens python) {
  std::vector<Token> tokens;
  const auto add = [&](std::string_view texts, Tokens then = {}) {
    for (const std::string_view text : words(texts)) tokens.push_back({std::string(text)});
    tokens.insert(tokens.end(), then.begin(), then.end());
  };
  std::vector<std::size_t> open;  // The indentation of each block's first line.
  while (!python.empty()) {
    const Tokens line = take_python_line(python);
    for (; !open.empty() && open.back() >= line[0].spaces_before; open.pop_back()) add("}");
    const std::string& word = line[0].text;
    const std::size_t colon = find_outside(line, ":");
    if (colon == line.size() ||
        !is_one_of(word, "if elif else for while def class with try except finally")) {
      add("", line);
    } else {
      const bool is_branch = is_one_of(word, "if elif");
      const bool is_loop = is_one_of(word, "for while");
      if (is_one_of(word, "elif else")) add("else");
      if (is_branch || is_loop) add(is_branch ? "if (" : "for (", line.subspan(1, colon - 1));
      if (is_branch || is_loop) add(")");
      if (is_one_of(word, "def class")) add("", line.subspan(1, colon - 1));
      add("{", line.subspan(colon + 1));
      open.push_back(line[0].spaces_before);
    }
    add(";");
  }
  return tokens;
}

bool is_one_of(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (take_word(list) == word) return true;
  }
  return false;
}

bool starts_with(Tokens tokens, std::string_view first) {
  return !tokens.empty() && tokens[0] == first;
}

std::string joined(Tokens tokens) {
  std::string text;
  for (bool follows_word = false; const Token& token : tokens) {
    const bool is_word = token.is_name() || token.is_number();
    text += (std::exchange(follows_word, is_word) && is_word ? " " : "") + token.text;
  }
  return text;
}

std::size_t group_length(Tokens tokens) {
  std::size_t length = 0;
  int open = 0;
  do {
    const char letter = tokens[length++].text[0];
    if (letter == '(' || letter == '[' || letter == '{') ++open;
    if (letter == ')' || letter == ']' || letter == '}') --open;
  } while (open > 0 && length < tokens.size());
  return length;
}

Tokens inside(Tokens tokens) {
  const Tokens rest = tokens.subspan(1);
  return rest.first(find_outside(rest, ") ] }"));
}

std::size_t find_outside(Tokens tokens, std::string_view list) {
  std::size_t at = 0;
  while (at < tokens.size() && !is_one_of(tokens[at].text, list))
    at += group_length(tokens.subspan(at));
  return at;
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  while (!tokens.empty()) {
    const std::size_t length = parts.emplace_back(tokens.first(find_outside(tokens, ","))).size();
    tokens = tokens.subspan(std::min(length + 1, tokens.size()));
  }
  return parts;
}

Nesting::Nesting(int& depth) : depth_(&depth) {
  if (depth == deepest_nesting) refuse("it nests deeper than {} levels", deepest_nesting);
  ++depth;
}

}  // namespace voxscope::paste
