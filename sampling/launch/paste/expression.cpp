#include "sampling/launch/paste/expression.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sampling/launch/paste/extent_names.hpp"

namespace voxscope::paste {
namespace {

constexpr std::size_t most_items = 16;
constexpr std::string_view comparisons = "== != < <= > >=";

/// Operators, from the loosest to the tightest.
const std::vector<std::string_view> cpp_levels{"|| or", "&& and",    "|",     "^",   "&",
                                               "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};
const std::vector<std::string_view> python_levels{"or", "and",   comparisons, "|",       "^",
                                                  "&",  "<< >>", "+ -",       "* / // %"};

std::size_t item_count(const Value& value) {
  std::size_t count = value.items.size();
  for (const Value& item : value.items) count += item_count(item);
  return count;
}

class Parser {
 public:
  Parser(Tokens tokens, const Scope& scope, Remarks& remarks, int& depth)
      : rest_(tokens), scope_(&scope), remarks_(&remarks), depth_(&depth) {}

  Value all() {
    Value value = conditional();
    if (!rest_.empty()) refuse("{} is not understood here", excerpt(joined(rest_)));
    return value;
  }

 private:
  [[nodiscard]] bool is_python() const { return scope_->language == Language::python; }
  [[nodiscard]] bool next_is(std::string_view list) const {
    return !rest_.empty() && is_one_of(rest_[0].text, list);
  }

  const Token& take() {
    if (rest_.empty()) refuse("a number is missing at the end");
    return std::exchange(rest_, rest_.subspan(1))[0];
  }

  bool accept(std::string_view list) {
    if (!next_is(list)) return false;
    take();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      refuse("expected {} at {}", token, rest_.empty() ? "the end" : excerpt(joined(rest_)));
  }

  /// What lies in the brackets that come next.
  Tokens take_group() {
    const char opening = take().text[0];
    const Tokens content = rest_.first(find_outside(rest_, ") ] }"));
    rest_ = rest_.subspan(content.size());
    expect(opening == '(' ? ")" : (opening == '[' ? "]" : "}"));
    return content;
  }

  [[nodiscard]] Value value_of(Tokens tokens) const {
    return Parser(tokens, *scope_, *remarks_, *depth_).all();
  }

  [[nodiscard]] Value list_of(Tokens tokens) const {
    Value list;
    for (const Tokens part : split_at_commas(tokens)) list.items.push_back(value_of(part));
    if (item_count(list) > most_items) refuse("a list has more than {} numbers", most_items);
    return list;
  }

  /// A branch that is not taken has only a type.
  template <class Parse>
  Value branch(bool is_taken, const Parse& parse) {
    const Remarks before = *remarks_;
    Value value = parse();
    if (!is_taken) *remarks_ = before;
    return value;
  }

  Value conditional() {
    const Nesting nesting(*depth_);
    const auto rest = [this] { return conditional(); };
    if (const std::size_t at = is_python() ? find_outside(rest_, "if") : rest_.size();
        at < rest_.size()) {
      const Tokens first = std::exchange(rest_, rest_.subspan(at + 1)).first(at);
      const bool holds = binary(0).single().is_true();
      expect("else");
      const Value other = branch(!holds, rest);
      return holds ? value_of(first) : other;
    }
    Value condition = binary(0);
    if (!accept("?")) return condition;
    const bool holds = condition.single().is_true();
    const Value first = branch(holds, rest);
    expect(":");
    const Value second = branch(!holds, rest);
    if (!first.items.empty() || !second.items.empty() || first.number.type == second.number.type)
      return holds ? first : second;
    return {converted((holds ? first : second).number,
                      common_type(first.number.type, second.number.type), *remarks_)};
  }

  Value binary(std::size_t level) {
    const std::vector<std::string_view>& levels = is_python() ? python_levels : cpp_levels;
    if (level == levels.size()) return unary();
    if (levels[level] == comparisons && accept("not")) {
      const Nesting nesting(*depth_);
      return {calculate("!", binary(level).single(), *remarks_)};
    }
    Value left = binary(level + 1);
    while (next_is(levels[level])) {
      const std::string& operation = take().text;
      if (level < 2) {
        const bool is_decided = left.single().is_true() == (level == 0);
        const Value right = branch(!is_decided, [&] { return binary(level + 1); });
        if (!is_decided) left = right;
        if (!is_python()) left = {truth(left.single().is_true())};
        continue;
      }
      const Value right = binary(level + 1);
      left = {calculate(operation, left.single(), right.single(), scope_->language, *remarks_)};
      if (levels[level] == comparisons && next_is(comparisons))
        refuse("a chain of comparisons is not understood");
    }
    return left;
  }

  Value unary() {
    if (next_is("+ - ~ !")) {
      const Nesting nesting(*depth_);
      const std::string& operation = take().text;
      return {calculate(operation, unary().single(), *remarks_)};
    }
    if (next_is("(") && !is_python()) {
      Tokens content = inside(rest_);
      if (const std::optional<Type> type = take_type(content); type && content.empty()) {
        const Nesting nesting(*depth_);
        take_group();
        return converted(unary(), *type, *remarks_);
      }
    }
    Value value = with_members(operand());
    if (!accept("**")) return value;
    const Nesting nesting(*depth_);
    return {calculate("**", value.single(), unary().single(), scope_->language, *remarks_)};
  }

  Value with_members(Value value) {
    while (next_is(". [")) {
      std::optional<std::size_t> index;
      const Tokens start = rest_;
      if (accept(".")) {
        index = member_index(take().text);
      } else if (const Number at = value_of(take_group()).single(); !at.type.is_float) {
        index = static_cast<std::size_t>(at.whole < 0 && is_python() ? at.whole + value.items.size()
                                                                     : at.whole);
      }
      if (!index || *index >= value.items.size())
        refuse("there is no {}", excerpt(joined(start.first(start.size() - rest_.size()))));
      value = Value(value.items[*index]);
    }
    return value;
  }

  Value parenthesized() {
    const Tokens content = take_group();
    if (find_outside(content, ",") == content.size()) return value_of(content);
    Value list = list_of(content);
    if (is_python()) return list;
    std::vector<std::string> texts;
    texts.reserve(list.items.size());
    for (const Value& item : list.items) texts.push_back(item.single().text());
    remarks_->has_comma_operator = true;
    remarks_->note(fmt::format("({0}) is the comma operator, which gives {1}. Write dim3({0}).",
                               fmt::join(texts, ", "), texts.back()));
    return list.items.back();
  }

  /// The `<unsigned>` after a cast or a function.
  Type template_argument() {
    expect("<");
    const std::optional<Type> type = take_type(rest_);
    if (!type || !type->is_known()) refuse("the type at {} is not known", excerpt(joined(rest_)));
    expect(">");
    return *type;
  }

  Value constructed(const Type& type) {
    if (!next_is("( {")) expect("(");
    Value arguments = list_of(take_group());
    if (arguments.items.empty() && type.is_dim3) arguments.number.whole = 1;
    return converted(arguments, type, *remarks_);
  }

  Value operand() {
    if (next_is("(")) return parenthesized();
    if (next_is(is_python() ? "[" : "{")) return list_of(take_group());
    if (next_is("true false True False")) return {truth(is_one_of(take().text, "true True"))};
    if (accept("static_cast")) return constructed(template_argument());
    if (const auto type = is_python() ? std::nullopt : take_type(rest_)) return constructed(*type);
    if (next_is("sizeof") && starts_with(rest_.subspan(1), "(")) {
      if (const auto size = size_in_bytes(inside(rest_.subspan(1)))) {
        take();
        take_group();
        return {{.type = size_type, .whole = *size}};
      }
    }
    accept("::");
    const Token& token = take();
    if (token.is_number()) return {literal(token.text, scope_->language, *remarks_)};
    if (!token.is_name()) refuse("{} is not understood here", excerpt(token.text + joined(rest_)));
    return named(token.text);
  }

  [[nodiscard]] bool has_value(const std::string& name) const {
    const auto found = scope_->variables.find(name);
    return (found != scope_->variables.end() && found->second.value) ||
           scope_->given.contains(name);
  }

  /// A name runs on through members, indices and calls, until it is one that has a value.
  Value named(std::string name) {
    while (!has_value(name) && next_is(". -> :: [ ( <")) {
      if (is_function(name) && next_is("( <")) return called(name);
      if (next_is("<")) break;
      const std::size_t length = std::min(next_is("[ (") ? group_length(rest_) : 2, rest_.size());
      name += joined(std::exchange(rest_, rest_.subspan(length)).first(length));
    }
    const auto found = scope_->variables.find(name);
    const Variable variable = found == scope_->variables.end() ? Variable{} : found->second;
    remarks_->add(variable.remarks);
    if (variable.value) return *variable.value;
    return converted(open_value(name),
                     name.starts_with("sizeof(") ? Type{size_type} : variable.type, *remarks_);
  }

  Value called(const std::string& name) {
    const Type type = next_is("<") ? template_argument() : Type{};
    if (!next_is("(")) expect("(");
    Value arguments = list_of(take_group());
    for (Value& argument : arguments.items) argument = converted(argument, type, *remarks_);
    return call(name, arguments.items, scope_->language, *remarks_);
  }

  Value open_value(const std::string& name) {
    if (name == "warpSize") return {integer(32, scope_->language)};
    OpenName& open = remarks_->names[name];
    if (scope_->given.contains(name)) {
      open = {OpenName::From::user, scope_->given.at(name)};
      return given_value(name, open.value);
    }
    const std::optional<ExtentPart> part = extent_part_named(name);
    if (!part) return {integer(1, scope_->language)};
    const bool is_count =
        part == ExtentPart::count || (part == ExtentPart::n && !scope_->n_is_a_side);
    const std::size_t axis = part < ExtentPart::count ? static_cast<std::size_t>(*part) : 0;
    const std::int64_t size = is_count ? voxel_count(scope_->extent) : scope_->extent[axis];
    open = {OpenName::From::extent, std::to_string(size)};
    return {integer(size, scope_->language)};
  }

  Value given_value(const std::string& name, const std::string& text) {
    const std::vector<Token> tokens = tokenize(text, scope_->language);
    const Scope empty{.language = scope_->language};
    Remarks own;
    try {
      const Value list = Parser({}, empty, own, *depth_).list_of(tokens);
      if (!list.items.empty() && own.names.empty() && own.problem.empty())
        return list.items.size() == 1 ? list.items[0] : list;
    } catch (const InputError& error) {
      own.fail(error.what());
    }
    remarks_->fail(fmt::format("{} is given as {}, which is not a number", name, excerpt(text)));
    return {integer(1, scope_->language)};
  }

  Tokens rest_;
  const Scope* scope_;
  Remarks* remarks_;
  int* depth_;
};

}  // namespace

Value evaluate(Tokens tokens, const Scope& scope, Remarks& remarks) {
  int depth = 0;
  return Parser(tokens, scope, remarks, depth).all();
}

}  // namespace voxscope::paste
