#include "sampling/launch/paste/preprocessor.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"

namespace voxscope::paste {
namespace {

constexpr std::size_t most_tokens = 50'000;

struct Macro {
  std::optional<std::vector<Tokens>> parameters;
  Tokens body;
};

class Preprocessor {
 public:
  Preprocessed run(Tokens rest) {
    while (!rest.empty()) {
      const bool is_directive = rest[0] == "#";
      const auto end = std::find_if(rest.begin() + 1, rest.end(), [&](const Token& token) {
        return token.starts_line && (is_directive || token == "#");
      });
      const Tokens part(rest.begin(), end);
      rest = rest.subspan(part.size());
      if (is_directive && part.size() > 1) obey(part[1].text, part.subspan(2));
      if (!is_directive && is_active()) expand(part, result_.tokens);
    }
    for (const auto& [name, macro] : macros_) {
      if (!macro.parameters) expand(macro.body, result_.constants[name]);
    }
    return result_;
  }

 private:
  [[nodiscard]] bool is_active() const { return std::ranges::count(branches_, false) == 0; }

  void obey(const std::string& directive, Tokens rest) {
    const std::string argument = joined(rest);
    if (directive == "elif" || (directive == "if" && is_active() && !is_one_of(argument, "0 1")))
      refuse("#{} is not understood: keep only the lines that apply", directive);
    if (directive == "ifdef" && is_active() && !macros_.contains(argument))
      result_.notes.push_back(fmt::format("{} is taken to be undefined.", argument));
    if (directive == "if") branches_.push_back(argument == "1");
    if (is_one_of(directive, "ifdef ifndef"))
      branches_.push_back(macros_.contains(argument) == (directive == "ifdef"));
    if (directive == "else" && !branches_.empty()) branches_.back().flip();
    if (directive == "endif" && !branches_.empty()) branches_.pop_back();
    if (!is_active() || rest.empty()) return;
    if (directive == "undef") macros_.erase(argument);
    if (directive != "define") return;
    Macro& macro = macros_[rest[0].text] = {.body = rest.subspan(1)};
    if (!starts_with(macro.body, "(") || macro.body[0].spaces_before > 0) return;
    macro.parameters = split_at_commas(inside(macro.body));
    macro.body = macro.body.subspan(group_length(macro.body));
  }

  /// The body with the arguments in place of the parameters.
  std::vector<Token> filled(const Macro& macro, Tokens call) {
    const std::vector<Tokens> arguments = split_at_commas(call);
    std::vector<Token> body;
    for (const Token& token : macro.body) {
      const auto index = static_cast<std::size_t>(
          std::ranges::find(*macro.parameters, token.text, joined) - macro.parameters->begin());
      if (index < std::min(macro.parameters->size(), arguments.size())) {
        expand(arguments[index], body);
      } else {
        body.push_back(token);
      }
    }
    return body;
  }

  void expand(Tokens rest, std::vector<Token>& out) {
    const Nesting nesting(depth_);
    while (!rest.empty()) {
      if (++token_count_ > most_tokens)
        refuse("its macros expand to more than {} tokens", most_tokens);
      const Token& token = rest[0];
      rest = rest.subspan(1);
      const auto found = macros_.find(token.text);
      if (found == macros_.end() || std::ranges::count(expanding_, token.text) > 0 ||
          (found->second.parameters && !starts_with(rest, "("))) {
        out.push_back(token);
        continue;
      }
      const Macro& macro = found->second;
      std::vector<Token> body(macro.body.begin(), macro.body.end());
      if (macro.parameters) {
        body = filled(macro, inside(rest));
        rest = rest.subspan(group_length(rest));
      }
      expanding_.push_back(token.text);
      expand(body, out);
      expanding_.pop_back();
    }
  }

  std::map<std::string, Macro> macros_;
  std::vector<bool> branches_;  ///< Whether each #if that is open applies.
  std::vector<std::string> expanding_;
  std::size_t token_count_ = 0;
  int depth_ = 0;
  Preprocessed result_;
};

}  // namespace

Preprocessed preprocess(Tokens source) { return Preprocessor().run(source); }

}  // namespace voxscope::paste
