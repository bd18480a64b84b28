#include "sampling/launch/paste/statements.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "sampling/launch/paste/extent_names.hpp"

namespace voxscope::paste {
namespace {

constexpr std::string_view assignments = "= += -= *= /= //= %= **= <<= >>= &= |= ^=";

Tokens take_first(Tokens& rest, std::size_t count) {
  count = std::min(count, rest.size());
  return std::exchange(rest, rest.subspan(count)).first(count);
}

Tokens take_group(Tokens& rest) { return take_first(rest, rest.empty() ? 0 : group_length(rest)); }

bool is_type(const Token& token) {
  Tokens alone(&token, 1);
  return take_type(alone).has_value();
}

/// Up to a semicolon, the brace that opens a body, or a line that cannot continue the one before.
std::size_t simple_length(Tokens tokens) {
  const bool has_body = is_one_of(tokens[0].text, "namespace struct class extern enum");
  std::size_t at = 0;
  for (; at < tokens.size() && tokens[at] != ";" && tokens[at] != "}";
       at += group_length(tokens.subspan(at))) {
    if (at == 0) continue;
    const Token& before = tokens[at - 1];
    if (tokens[at] == "{" && (has_body || is_one_of(before.text, ") const noexcept override")))
      break;
    const bool ends_a_value = before.is_number() || is_one_of(before.text, ") }") ||
                              (before.is_name() && !is_type(before));
    if (tokens[at].starts_line && tokens[at].is_name() && ends_a_value) break;
  }
  return std::max<std::size_t>(at, 1);
}

/// The variables that some of these tokens assign to, but for those that they declare.
std::vector<std::string> assigned_in(Tokens tokens) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].is_name() || (i > 0 && (is_type(tokens[i - 1]) || tokens[i - 1] == ".")))
      continue;
    std::string name = tokens[i].text;
    Tokens rest = tokens.subspan(i + 1);
    std::vector<std::string> paths{name};
    while (!rest.empty() && is_one_of(rest[0].text, ". -> ["))
      paths.push_back(name += joined(rest[0] == "[" ? take_group(rest) : take_first(rest, 2)));
    if ((i > 0 && is_one_of(tokens[i - 1].text, "++ --")) ||
        (!rest.empty() &&
         (is_one_of(rest[0].text, assignments) || is_one_of(rest[0].text, "++ -- in"))))
      names.insert(names.end(), paths.begin(), paths.end());
  }
  return names;
}

class Runner {
 public:
  Runner(const Token* launch, Scope& scope) : launch_(launch), scope_(&scope) {}

  void run_all(Tokens rest) {
    while (!rest.empty() && rest.data() <= launch_) run(take_statement(rest));
  }

 private:
  [[nodiscard]] bool has_launch(Tokens tokens) const {
    return tokens.data() <= launch_ && launch_ < tokens.data() + tokens.size();
  }
  [[nodiscard]] bool is_python() const { return scope_->language == Language::python; }

  Tokens take_statement(Tokens& rest) {
    if (rest.empty() || rest[0] == "{") return take_group(rest);
    const Nesting nesting(depth_);
    const Tokens start = rest;
    if (is_one_of(rest[0].text, "if for while switch do")) {
      take_first(rest, 1);
      if (starts_with(rest, "constexpr")) take_first(rest, 1);
      if (starts_with(rest, "(")) take_group(rest);
      take_statement(rest);
      if (start[0] == "if" && starts_with(rest, "else")) {
        take_first(rest, 1);
        take_statement(rest);
      }
    } else {
      take_first(rest, simple_length(rest));
      if (starts_with(rest, "{") || starts_with(rest, ";")) take_group(rest);
    }
    return start.first(start.size() - rest.size());
  }

  void run(Tokens statement) {
    if (statement.empty()) return;
    const Nesting nesting(depth_);
    const std::string& word = statement[0].text;
    Tokens rest = statement.subspan(1);
    if (word == "{") return run_block(statement);
    if (word == "if") return run_if(rest);
    if (word == "else") return run_all(rest);
    if (is_one_of(word, "for while switch do")) {
      if (!has_launch(statement) || word == "switch") return forget(assigned_in(statement));
      if (starts_with(rest, "(")) forget(assigned_in(take_group(rest)));
      return run(rest);
    }
    const Tokens head = statement.first(simple_length(statement));
    const Tokens body = statement.subspan(head.size());
    if (!starts_with(body, "{")) return has_launch(head) ? enter_lambda(head) : run_simple(head);
    if (word == "enum") return declare_all(inside(body), {NumberType{}});
    if (word != "namespace" && !has_launch(body)) return;
    declare_parameters(head);
    run_all(inside(body));
  }

  /// The launch may lie in braces within a call.
  void enter_lambda(Tokens tokens) {
    for (; tokens.data() < launch_; tokens = tokens.subspan(1)) {
      if (tokens[0] == "{" && has_launch(inside(tokens))) return run_all(inside(tokens));
    }
  }

  /// What a block of C++ declares ends with it, unless the launch is in it.
  void run_block(Tokens block) {
    const std::map<std::string, Variable> outer = scope_->variables;
    std::vector<std::string> declared_outside = std::exchange(declared_, {});
    run_all(inside(block));
    for (const std::string& name : std::exchange(declared_, std::move(declared_outside))) {
      if (!has_launch(block))
        scope_->variables[name] = outer.contains(name) ? outer.at(name) : Variable{};
    }
  }

  void run_if(Tokens rest) {
    if (starts_with(rest, "constexpr")) take_first(rest, 1);
    const Tokens condition = take_group(rest);
    const Tokens branches = rest;
    const Tokens first = take_statement(rest);
    take_first(rest, 1);
    if (has_launch(branches)) return run(has_launch(first) ? first : rest);
    Remarks remarks;
    try {
      run(evaluate(condition, *scope_, remarks).single().is_true() ? first : rest);
    } catch (const InputError&) {
      return forget(assigned_in(branches));
    }
    for (const std::string& name : assigned_in(branches)) {
      if (scope_->variables.contains(name)) scope_->variables[name].remarks.add(remarks);
    }
  }

  void run_simple(Tokens tokens) {
    if (is_python()) return assign_in_python(tokens);
    forget_what_pointers_reach(tokens);
    unfollowed_ = assigned_in(tokens);
    Tokens rest = tokens;
    std::optional<Type> type = take_type(rest);
    if (rest.size() > 1 && rest[0].is_name() && rest[1].is_name() &&
        !type.value_or(Type{}).is_known()) {
      type = Type{};
      take_first(rest, 1);
    }
    if (type) {
      declare_all(rest, *type);
    } else {
      for (const Tokens part : split_at_commas(tokens)) assign(part);
    }
    forget(unfollowed_);
  }

  void forget_what_pointers_reach(Tokens tokens) {
    const std::string text = joined(tokens);
    for (const std::string_view only_reads : {"{", "HostToDevice", "ToSymbol"}) {
      if (text.find(only_reads) != std::string::npos) return;
    }
    for (std::size_t i = 2; i < tokens.size(); ++i) {
      if ((tokens[i - 1] == "&" && is_one_of(tokens[i - 2].text, "( , =")) ||
          (tokens[i - 1] == ">>" && tokens[0] == "cin"))
        forget({tokens[i].text});
    }
  }

  void forget(const std::vector<std::string>& names) {
    for (const std::string& name : names)
      scope_->variables[name] = {.type = scope_->variables[name].type};
  }

  void declare_parameters(Tokens head) {
    const Tokens list = head.subspan(find_outside(head, "("));
    if (list.empty()) return;
    for (Tokens parameter : split_at_commas(inside(list))) {
      const Type type = is_python() ? Type{} : take_type(parameter).value_or(Type{});
      if (starts_with(parameter, "&")) take_first(parameter, 1);
      if (!parameter.empty()) scope_->variables[parameter[0].text] = {.type = type};
    }
  }

  void declare_all(Tokens declarators, const Type& type) {
    for (Tokens rest : split_at_commas(declarators)) {
      if (starts_with(rest, "&")) forget({rest.back().text});
      if (rest.empty() || !rest[0].is_name()) continue;
      const std::string& name = declared_.emplace_back(take_first(rest, 1)[0].text);
      const bool is_array = starts_with(rest, "[");
      if (is_array) take_group(rest);
      Variable variable{.type = is_array ? Type{} : type};
      if (rest.empty() && !variable.type.is_dim3) {
        scope_->variables[name] = variable;
        continue;
      }
      set(name, variable, [&](Remarks& remarks) {
        if (rest.empty()) return Value{{.whole = 1}};
        if (rest[0] == "=")
          take_first(rest, 1);
        else if (group_length(rest) == rest.size())
          return list_of(inside(rest), type, remarks);
        Value value = evaluate(rest, *scope_, remarks);
        for (Value& item : value.items) item = converted(item, is_array ? type : Type{}, remarks);
        return value;
      });
    }
  }

  /// A constructor's arguments.
  Value list_of(Tokens tokens, const Type& type, Remarks& remarks) const {
    Value list{{.whole = type.is_dim3 ? 1 : 0}};
    for (const Tokens part : split_at_commas(tokens))
      list.items.push_back(evaluate(part, *scope_, remarks));
    return list.items.size() == 1 ? list.items[0] : list;
  }

  /// `variable` has the type, and the remarks that still hold.
  template <class Compute>
  void set(const std::string& name, Variable variable, const Compute& compute) {
    std::erase(unfollowed_, name);
    try {
      variable.value = converted(compute(variable.remarks), variable.type, variable.remarks);
      // As in `int nx = atoi(argv[1])`, where the variable is the better thing to ask for.
      const bool asks_for_call = std::ranges::any_of(variable.remarks.names, [](const auto& it) {
        return it.second.from == OpenName::From::nowhere && it.first.ends_with(')') &&
               !it.first.starts_with("sizeof");
      });
      if (asks_for_call || (variable.remarks.lacks_names() && extent_part_named(name)))
        variable = {.type = variable.type};
    } catch (const InputError& error) {
      variable.value.reset();
      // With all of its names, it may well be understood.
      if (variable.remarks.lacks_names() && !extent_part_named(name)) {
        variable.value = Value{.items = std::vector<Value>(variable.type.is_dim3 ? 3 : 0)};
        variable.remarks.fail(error.what());
      } else {
        variable.remarks = {
            .notes = {fmt::format("The line that sets {} is left out: {}.", name, error.what())}};
      }
    }
    scope_->variables[name] = variable;
  }

  /// Returns the target, whose value a chain of assignments passes on.
  Tokens assign(Tokens tokens) {
    const Nesting nesting(depth_);
    static const Token one{"1"};
    if (tokens.size() > 1 && is_one_of(tokens[0].text, "++ --"))
      return update(tokens.subspan(1), tokens[0].text.substr(1), {&one, 1});
    if (tokens.size() > 1 && is_one_of(tokens.back().text, "++ --") &&
        find_outside(tokens, assignments) == tokens.size())
      return update(tokens.first(tokens.size() - 1), tokens.back().text.substr(1), {&one, 1});
    const std::size_t at = find_outside(tokens, assignments);
    if (at == 0 || at == tokens.size()) return tokens;
    const std::string& sign = tokens[at].text;
    return update(tokens.first(at), sign.substr(0, sign.size() - 1),
                  assign(tokens.subspan(at + 1)));
  }

  Tokens update(Tokens target, const std::string& operation, Tokens source) {
    const auto compute = [&](Remarks& remarks) {
      Value value = evaluate(source, *scope_, remarks);
      if (operation.empty()) return value;
      return Value{calculate(operation, evaluate(target, *scope_, remarks).single(), value.single(),
                             scope_->language, remarks)};
    };
    const std::size_t member_length = target.back() == "]" ? 3 : 2;
    const std::string owner =
        joined(target.first(target.size() - std::min(member_length, target.size())));
    if (!scope_->variables.contains(owner) || !scope_->variables[owner].value) {
      const std::string name = joined(target);
      if (target.size() > 1) forget({target[0].text});
      set(name, {.type = scope_->variables[name].type}, compute);
      return target;
    }
    const Variable whole = scope_->variables[owner];
    set(owner, whole, [&](Remarks& remarks) {
      Value value = *whole.value;
      const std::size_t index =
          member_length == 2
              ? member_index(target.back().text).value_or(SIZE_MAX)
              : static_cast<std::size_t>(
                    evaluate(target.last(2).first(1), *scope_, remarks).single().whole);
      if (index >= value.items.size()) refuse("there is no {}", joined(target));
      value.items[index] = converted(
          compute(remarks), is_python() ? Type{} : Type{value.items[index].number.type}, remarks);
      return value;
    });
    return target;
  }

  /// With tuples that lack their parentheses, on either side.
  void assign_in_python(Tokens tokens) {
    const std::size_t at = find_outside(tokens, "=");
    if (at == tokens.size()) return void(assign(tokens));
    const Nesting nesting(depth_);
    Tokens left = tokens.first(find_outside(tokens.first(at), ":"));
    Tokens right = tokens.subspan(at + 1);
    assign_in_python(right);
    right = right.first(find_outside(right, "="));
    std::vector<Token> tuple{{"("}};
    tuple.insert(tuple.end(), right.begin(), right.end());
    tuple.push_back({")"});
    if (starts_with(left, "(")) left = inside(left);
    const std::vector<Tokens> targets = split_at_commas(left);
    if (targets.size() == 1 && !targets[0].empty()) return void(update(targets[0], "", tuple));
    const Scope before = *scope_;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      set(joined(targets[i]), {}, [&](Remarks& remarks) {
        const Value all = evaluate(tuple, before, remarks);
        if (all.items.size() != targets.size())
          refuse("{} needs {} numbers", joined(right), targets.size());
        return all.items[i];
      });
    }
  }

  const Token* launch_;
  Scope* scope_;
  std::vector<std::string> declared_;  ///< In the block that is being run.
  std::vector<std::string>
      unfollowed_;  ///< What the present line assigns to, and has not been set.
  int depth_ = 0;
};

}  // namespace

void run_until(Tokens program, const Token* launch, Scope& scope) {
  Runner(launch, scope).run_all(program);
}

}  // namespace voxscope::paste
