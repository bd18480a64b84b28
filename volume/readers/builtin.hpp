#pragma once

#include <span>
#include <string_view>

#include "volume/volume.hpp"

namespace voxscope {

/// Put before a built-in volume's name where a file name is expected.
inline constexpr std::string_view builtin_prefix = "builtin:";

struct Builtin {
  std::string_view name;
  std::string_view title;
  Int3 dims;
  DType dtype;
  double (*value)(const Int3& at, const Int3& dims);
};

/// The first is the one to start with.
std::span<const Builtin> builtins();

/// Throws InputError for an unknown name.
Volume make_builtin(std::string_view name);

}  // namespace voxscope
