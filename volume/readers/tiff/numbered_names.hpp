// The array that files make by the numbers in their names, such as s_z03_ch01.tif.
#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/os/storage.hpp"

namespace voxscope {

struct NumberedFiles {
  std::vector<std::int64_t> lengths;  ///< Of each axis, slowest first.
  /// From the word before each number, such as "ch" or "t". Unnamed where that says nothing.
  std::string roles;
  std::vector<Path> files;  ///< In that order.
  Diagnostics notices;
};

/// The files share a name_pattern(). Throws InputError if their names promise one that is missing.
NumberedFiles arrange_by_numbers(const std::vector<Path>& files);

}  // namespace voxscope
