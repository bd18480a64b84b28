#include "capture/reading/signature.hpp"

#include <algorithm>
#include <charconv>

namespace voxscope::capture {
namespace {

constexpr int opens(char letter) {
  if (std::string_view("<({[").find(letter) != std::string_view::npos) return 1;
  return std::string_view(">)}]").find(letter) != std::string_view::npos ? -1 : 0;
}

/// Where the bracket opens that the text's last character closes.
std::size_t opening_of_last(std::string_view text) {
  int depth = 0;
  for (std::size_t i = text.size(); i-- > 0;) {
    depth += opens(text[i]);
    if (depth == 0) return i;
  }
  return 0;
}

bool drop_suffix(std::string_view& text, std::string_view suffix) {
  const bool has_it = text.ends_with(suffix);
  if (has_it) text.remove_suffix(suffix.size());
  return has_it;
}

ParameterType type_of(std::string_view text) {
  if (text.starts_with(' ')) text.remove_prefix(1);
  ParameterType type{.text = std::string(text)};
  // "Array<float, 3, C, mutable, aligned>"
  const std::size_t comma = text.find(", ");
  if (text.starts_with("Array<") && text.ends_with("aligned>") && comma != std::string_view::npos) {
    type.is_pointer = true;
    type.value = value_type_named(text.substr(6, comma - 6));
    type.numba_rank = std::strtoul(type.text.c_str() + comma + 2, nullptr, 10) % 64;
    return type;
  }
  // "float (*) [4]" points to rows of floats.
  if (const std::size_t rows = text.find(" (*) ["); rows != std::string_view::npos) {
    type.is_pointer = true;
    text = text.substr(0, rows);
  }
  type.is_pointer = type.is_pointer || drop_suffix(text, "*");
  drop_suffix(text, " volatile");
  type.is_const = drop_suffix(text, " const");
  type.value = value_type_named(text);
  return type;
}

}  // namespace

std::optional<ElementType> value_type_named(std::string_view name) {
  using enum DType;
  constexpr auto scalars =
      std::to_array<std::pair<std::string_view, DType>>({{"float", float32},
                                                         {"double", float64},
                                                         {"__half", float16},
                                                         {"bool", boolean},
                                                         {"char", int8},
                                                         {"signed char", int8},
                                                         {"uchar", uint8},
                                                         {"unsigned char", uint8},
                                                         {"short", int16},
                                                         {"ushort", uint16},
                                                         {"unsigned short", uint16},
                                                         {"int", int32},
                                                         {"uint", uint32},
                                                         {"unsigned int", uint32},
                                                         {"long", int64},
                                                         {"ulong", uint64},
                                                         {"unsigned long", uint64},
                                                         {"long long", int64},
                                                         {"longlong", int64},
                                                         {"ulonglong", uint64},
                                                         {"unsigned long long", uint64},
                                                         {"c10::Half", float16}});
  if (name == "__nv_bfloat16" || name == "c10::BFloat16") return ElementType{float16, 1, true};
  if (name == "__nv_bfloat162") return ElementType{float16, 2, true};
  std::int64_t components = 1;
  if (!name.empty() && name.back() >= '1' && name.back() <= '4') {
    components = name.back() - '0';
    name.remove_suffix(1);
  }
  const auto found = std::ranges::find(scalars, name, [](const auto& it) { return it.first; });
  if (found == scalars.end()) return std::nullopt;
  return ElementType{.dtype = found->second, .components = components};
}

std::optional<ElementType> value_type_coded(std::string_view code) {
  std::int64_t size = 0;
  if (code.size() < 2) return std::nullopt;
  std::from_chars(code.data() + 1, code.data() + code.size(), size);
  if (code == "B2") return ElementType{DType::float16, 1, true};
  const std::int64_t components = code[0] == 'c' ? 2 : 1;
  const std::optional<DType> dtype = dtype_of(code[0] == 'c' ? 'f' : code[0], size / components);
  return dtype ? std::optional(ElementType{*dtype, components}) : std::nullopt;
}

std::vector<ParameterType> parameter_types(std::string_view name) {
  std::vector<ParameterType> types;
  if (!name.ends_with(')')) return types;
  name.remove_prefix(opening_of_last(name) + 1);
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    depth += opens(name[i]);
    if (depth >= 0 && (depth > 0 || name[i] != ',')) continue;
    if (i > start) types.push_back(type_of(name.substr(start, i - start)));
    start = i + 1;
  }
  return types;
}

std::string short_name(std::string_view name) {
  const std::string_view whole = name;
  for (const char closing : {')', '>'}) {
    if (name.ends_with(closing)) name = name.substr(0, opening_of_last(name));
  }
  // Numba adds tags such as [abi:v1].
  while (name.ends_with(']')) name = name.substr(0, opening_of_last(name));
  name.remove_prefix(name.find_last_of(": ") + 1);
  return std::string(name.empty() ? whole : name);
}

}  // namespace voxscope::capture
