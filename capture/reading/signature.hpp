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

  [[nodiscard]] std::int64_t size() const { return size_of(dtype) * components; }
  bool operator==(const ElementType&) const = default;
};

struct ParameterType {
  std::string text;
  bool is_pointer = false;
  bool is_const = false;             ///< What it points to.
  std::optional<ElementType> value;  ///< Of itself, or of what it points to. Empty for a struct.
  std::optional<std::size_t> numba_rank;  ///< An array of Numba's counts as a pointer.
};

/// Empty for a kernel that is extern "C".
std::vector<ParameterType> parameter_types(std::string_view name);

/// "fill" from "void lib::fill<float>(float*, int)"
std::string short_name(std::string_view name);

/// For "float", "unsigned short" or "uchar4".
std::optional<ElementType> value_type_named(std::string_view name);

}  // namespace voxscope::capture
