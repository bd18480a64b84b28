// What went wrong in a program, as far as its capture shows.
#pragma once

#include "base/diagnostic.hpp"
#include "base/progress.hpp"
#include "capture/capture.hpp"

namespace voxscope::capture {

enum class FindingKind : std::uint8_t {
  refused_call,
  refused_launch,
  unwritten,
  unread,
  ignored_setting,
  freed,
  kernel_fault,
  new_nan,
  half_texel,
  coordinate_units,
  race,
  out_of_bounds,
  uninitialized_read,
  new_inf,
  missing_sync
};
constexpr auto enum_names(FindingKind /*tag*/) {
  return name_list("refused-call", "refused-launch", "unwritten", "unread", "ignored-setting",
                   "freed", "kernel-fault", "new-nan", "half-texel", "coordinate-units", "race",
                   "out-of-bounds", "uninitialized-read", "new-inf", "missing-sync");
}

struct Finding {
  FindingKind kind;
  Level level;
  std::size_t event;
  std::string text;
  std::string lesson;  ///< Its name, or empty.
  /// The memory or texture to show first, and where in that memory.
  Id subject = 0;
  std::int64_t offset = 0;
  std::optional<Int3> voxel;
  std::int64_t count = 1;  ///< How many events have the same cause.
};

struct Report {
  std::vector<Finding> findings;  ///< The gravest first, and then by event.
  /// By event: what is worth knowing there, and is no finding.
  std::map<std::size_t, std::string> remarks;
  Diagnostics notices;

  [[nodiscard]] bool has_warnings() const {
    return !findings.empty() && findings[0].level != Level::note;
  }
};

/// Throws InputError for a damaged capture.
Report examine(const Capture& capture, Progress& progress);

}  // namespace voxscope::capture
