// The parsers that voxscope has written, each behind a function that takes any bytes.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace voxscope::test {

struct FuzzTarget {
  std::string_view name;
  /// Throws InputError if it refuses the input, and std::logic_error if it wrongly accepts it.
  std::function<void(const std::string& input)> parse;
};

std::span<const FuzzTarget> fuzz_targets();
const FuzzTarget& fuzz_target(std::string_view name);

}  // namespace voxscope::test
