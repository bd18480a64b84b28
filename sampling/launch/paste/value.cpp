#include "sampling/launch/paste/value.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope::paste {
namespace {

const std::map<std::string, NumberType, std::less<>> one_word_types{
    {"bool", bool_type},         {"float", float_type},     {"double", double_type},
    {"size_t", size_type},       {"ssize_t", long_type},    {"ptrdiff_t", long_type},
    {"uint", unsigned_type},     {"ulong", size_type},      {"ushort", {16, false}},
    {"uchar", {8, false}},       {"int8_t", {8}},           {"uint8_t", {8, false}},
    {"int16_t", {16}},           {"uint16_t", {16, false}}, {"int32_t", {}},
    {"uint32_t", unsigned_type}, {"int64_t", long_type},    {"uint64_t", size_type}};

using Function = double (*)(double);
const std::map<std::string, Function, std::less<>> real_functions{
    {"ceil", std::ceil}, {"floor", std::floor}, {"round", std::round}, {"trunc", std::trunc},
    {"sqrt", std::sqrt}, {"cbrt", std::cbrt},   {"log2", std::log2}};

constexpr std::string_view makers = "makeint2 makeint3 makeuint2 makeuint3 makecudaextent";
constexpr std::string_view rounding_up = "divup idivup ceildiv divceil cdiv divroundup divideup";
constexpr std::string_view python_casts = "int int32 int64 uint32 uint64 intp float float64";

/// In lower case, and without a module or underscores.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name.substr(name.find_last_of(".:") + 1));
  std::erase(plain, '_');
  return plain;
}

/// "ceil" for "ceilf", which takes a float.
std::string_view without_f(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with('f') ? 1 : 0));
}

Number call_real(std::string_view name, const Number& argument, Language language,
                 Remarks& remarks) {
  const std::string plain = plain_name(name);
  const bool is_python = language == Language::python;
  NumberType type = argument.type.is_float ? argument.type : double_type;
  if (plain.ends_with('f')) type = float_type;
  Number result = converted(argument, type, remarks);
  result.real = is_python && plain == "round"
                    ? std::nearbyint(result.real)
                    : real_functions.find(without_f(plain))->second(result.real);
  result.is_sum = false;
  // NumPy's rounding gives a float, and Python's own an integer.
  const bool gives_integer = is_python && is_one_of(plain, "ceil floor round trunc") &&
                             (name == plain || name.starts_with("math."));
  return converted(result, gives_integer ? long_type : type, remarks);
}

Number extreme(const std::vector<Value>& arguments, bool is_least, Language language,
               Remarks& remarks) {
  Number best = arguments[0].single();
  for (const Value& argument : arguments) {
    const Number& other = argument.single();
    const bool wins = calculate(is_least ? "<" : ">", other, best, language, remarks).is_true();
    const NumberType type = common_type(best.type, other.type);
    if (wins) best = other;
    if (language == Language::cpp) best = converted(best, type, remarks);
  }
  return best;
}

}  // namespace

const Number& Value::single() const {
  if (!items.empty()) refuse("{} numbers stand where one is needed", items.size());
  return number;
}

std::optional<Type> take_type(Tokens& rest) {
  std::optional<Type> type;
  for (; !rest.empty(); rest = rest.subspan(1)) {
    const std::string& word = rest[0].text;
    Type next = type.value_or(Type{});
    if (is_one_of(word, "int unsigned signed long short char")) {
      NumberType& number = next.number.emplace(next.number.value_or(NumberType{}));
      number.is_signed &= word != "unsigned";
      if (word == "long") number.bits = 64;
      if (word == "short" || word == "char") number.bits = word == "short" ? 16 : 8;
    } else if (one_word_types.contains(word)) {
      next.number = one_word_types.at(word);
    } else if (word == "dim3") {
      next.is_dim3 = true;
    } else if (!is_one_of(word,
                          "auto const constexpr static inline volatile extern __constant__")) {
      break;
    }
    type = next;
  }
  return type;
}

std::optional<Whole> size_in_bytes(Tokens type) {
  std::vector<Token> element(type.begin(), type.end());
  if (element.empty()) return std::nullopt;
  std::string& last = element.back().text;
  if (last == "*") return 8;
  const int count =
      last.size() > 1 && last.back() >= '2' && last.back() <= '4' ? last.back() - '0' : 1;
  if (count > 1) last.pop_back();
  if (is_one_of(last, "half __half")) return 2 * count;
  Tokens rest = element;
  const std::optional<Type> known = take_type(rest);
  if (!known || !known->number || !rest.empty()) return std::nullopt;
  return std::max(known->number->bits / 8, 1) * count;
}

Value converted(const Value& value, const Type& type, Remarks& remarks) {
  if (type.number)
    return {converted((value.items.size() == 1 ? value.items[0] : value).single(), *type.number,
                      remarks)};
  if (!type.is_dim3) return value;
  Value sizes = value.items.empty() ? Value{.items = {value}} : value;
  if (sizes.items.size() == 1 && !sizes.items[0].items.empty())
    return converted(sizes.items[0], type, remarks);
  if (sizes.items.size() > 3)
    refuse("a dim3 has three numbers at most, and not {}", sizes.items.size());
  sizes.items.resize(3, {{.whole = 1}});
  for (Value& size : sizes.items) size.number = converted(size.single(), unsigned_type, remarks);
  return sizes;
}

std::optional<std::size_t> member_index(std::string_view member) {
  for (std::size_t index = 0; const std::string_view names : {"x width", "y height", "z depth"}) {
    if (is_one_of(member, names)) return index;
    ++index;
  }
  return std::nullopt;
}

bool is_function(std::string_view name) {
  const std::string plain = plain_name(name);
  return real_functions.contains(without_f(plain)) || is_one_of(plain, "min max pow") ||
         is_one_of(plain, makers) || is_one_of(plain, rounding_up) ||
         is_one_of(plain, python_casts);
}

Value call(std::string_view name, const std::vector<Value>& arguments, Language language,
           Remarks& remarks) {
  const std::string plain = plain_name(name);
  if (arguments.empty()) refuse("{} has no arguments", name);
  if (is_one_of(plain, makers)) return {.items = arguments};
  if (plain == "min" || plain == "max") {
    const bool is_list = arguments.size() == 1 && !arguments[0].items.empty();
    return {extreme(is_list ? arguments[0].items : arguments, plain == "min", language, remarks)};
  }
  const std::size_t count = plain == "pow" || is_one_of(plain, rounding_up) ? 2 : 1;
  if (arguments.size() != count)
    refuse("{} is understood with {} only", name, count == 1 ? "one argument" : "two arguments");
  const Number& a = arguments[0].single();
  const Number& b = arguments.back().single();
  const auto step = [&](std::string_view operation, const Number& left, const Number& right) {
    return calculate(operation, left, right, language, remarks);
  };
  if (plain == "pow") {
    const bool is_built_in = language == Language::python && name == plain;
    return {step("**", is_built_in ? a : converted(a, double_type, remarks), b)};
  }
  if (is_one_of(plain, python_casts))
    return {converted(a, plain[0] == 'f' ? double_type : long_type, remarks)};
  if (count == 1) return {call_real(name, a, language, remarks)};
  remarks.note(fmt::format("{} is taken to divide and round up.", name));
  return {
      step(language == Language::cpp ? "/" : "//", step("+", a, step("-", b, {.whole = 1})), b)};
}

}  // namespace voxscope::paste
