// The few lines around a launch, in CUDA C++ or Python, evaluated as that language would.
#pragma once

#include "sampling/launch/launch.hpp"
#include "sampling/launch/paste/number.hpp"

namespace voxscope {

inline constexpr std::size_t max_launch_text = 16384;

/// Values for names, such as "256" or "16,16".
using GivenNames = std::map<std::string, std::string>;

struct PastedLaunch {
  std::optional<Launch> launch;  ///< Empty if there is a problem.
  std::string problem;
  std::int64_t shared_bytes = 0;  ///< As far as they count against the usual limit.
  bool is_flat = false;           ///< Whether it is meant to have one dimension.
  std::map<std::string, paste::OpenName> names;
  std::vector<std::string> notes;      ///< What may surprise its author.
  std::optional<Int3> extent_in_text;  ///< If it defines sizes that differ from the extent.
};

/// Names such as nx or width take the extent, unless the text defines them or they are given.
PastedLaunch read_launch(std::string_view text, const Int3& extent, const GivenNames& given = {});

}  // namespace voxscope
