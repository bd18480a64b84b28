// What a kernel's demangled name says about its parameters. The recorder uses this too.
#pragma once

#include <string>
#include <vector>

#include "volume/dtype.hpp"

namespace voxscope::capture {

/// A number, or one of CUDA's vectors of them.
struct ElementType {
  DType dtype = DType::uint8;
  std::int64_t components = 1;
  bool is_bfloat16 = false;  ///< Then `dtype` is float16, for its size.

  [[nodiscard]] std::int64_t size() const { return size_of(dtype) * components; }
  bool operator==(const ElementType&) const = default;
};

struct ParameterType {
  std::string text;
  bool is_pointer = false;
  bool is_const = false;             ///< What it points to.
  std::optional<ElementType> value;  ///< Of itself, or of what it points to. Empty for a struct.
  std::optional<std::size_t> numba_rank;  ///< An array of Numba's counts as a pointer.

  /// Numba passes two owners, the count, the item size, the pointer, the shape and the strides.
  [[nodiscard]] std::size_t parameter_count() const { return numba_rank ? 5 + 2 * *numba_rank : 1; }
  /// Pitched memory of any type is passed as char*.
  [[nodiscard]] std::optional<ElementType> pointed_type() const {
    return is_pointer && text != "char*" && text != "char const*" ? value : std::nullopt;
  }
};

/// Empty for a kernel that is extern "C".
std::vector<ParameterType> parameter_types(std::string_view name);

/// "fill" from "void lib::fill<float>(float*, int)"
std::string short_name(std::string_view name);

/// For "float", "unsigned short" or "uchar4".
std::optional<ElementType> value_type_named(std::string_view name);

/// For an ArrayLayout's type. A complex number has two components.
std::optional<ElementType> value_type_coded(std::string_view code);

}  // namespace voxscope::capture
