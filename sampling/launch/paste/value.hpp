// Numbers, dim3s and tuples; the types that hold them; and the functions that make them.
#pragma once

#include "sampling/launch/paste/number.hpp"

namespace voxscope::paste {

struct Value {
  Number number;
  std::vector<Value> items;  ///< Of a dim3, a tuple or a list in braces. A number has none.

  /// Throws InputError if it has items.
  [[nodiscard]] const Number& single() const;
};

/// One that is neither is `auto`, or a type that we do not know.
struct Type {
  std::optional<NumberType> number;
  bool is_dim3 = false;

  [[nodiscard]] bool is_known() const { return number || is_dim3; }
};

/// Removes words such as `const unsigned int` from the front. Empty if there are none.
std::optional<Type> take_type(Tokens& rest);
/// Of a type such as `float` or `uchar4`.
std::optional<Whole> size_in_bytes(Tokens type);

/// Throws InputError.
Value converted(const Value& value, const Type& type, Remarks& remarks);
/// Where a member such as `y` or `height` lies among the items.
std::optional<std::size_t> member_index(std::string_view member);

/// Whether call() knows it. `name` may have a module or a namespace in front.
bool is_function(std::string_view name);
Value call(std::string_view name, const std::vector<Value>& arguments, Language language,
           Remarks& remarks);

}  // namespace voxscope::paste
