#pragma once

#include <cstdint>

namespace voxscope::test {

/// Feeds seeded mutations of good input to the parsers of .npy headers, scenes and pasted launches.
/// Throws std::logic_error if one accepts what it should not. Returns how many were accepted.
std::int64_t fuzz_parsers(std::int64_t rounds, std::uint64_t seed);

}  // namespace voxscope::test
