#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>

namespace voxscope {

/// Versions are as CUDA gives them: 13000 for 13.0.
inline std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// A runtime works with any driver of its own major version or a later one. 0 is no driver.
inline std::optional<std::string> driver_problem(int driver, int runtime) {
  if (driver == 0) return "no NVIDIA driver";
  if (driver / 1000 >= runtime / 1000) return std::nullopt;
  const int major = runtime / 1000;
  return fmt::format(
      "the NVIDIA driver is too old: it supports CUDA {}, and this build needs {}.0{}",
      cuda_version_text(driver), major,
      major <= 13 ? fmt::format(" (driver {} or later)", major == 12 ? 525 : 580) : "");
}

/// Why the kernels do not load on a GPU, for which `error` is CUDA's name.
inline std::string missing_code_problem(std::string_view error, int major, int minor) {
  return fmt::format(
      "this build has no machine code for compute capability {}.{}, and the driver cannot make it "
      "({}). Build on this machine with scripts/run, or with -DVOXSCOPE_GPUS={}{}-real",
      major, minor, error, major, minor);
}

}  // namespace voxscope
