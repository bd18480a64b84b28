// Anything that the user should be told besides a result. Banners, the log, standard error and JSON
// all show these. Code goes by `code`, and never by the wording.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "base/enum_names.hpp"

namespace voxscope {

/// A note is for what may well be right.
enum class Level : std::uint8_t { error, warning, note };
constexpr auto enum_names(Level /*tag*/) { return name_list("error", "warning", "note"); }

enum class Code : std::uint8_t {
  bad_input,
  bad_usage,
  failure,        ///< Of the system, or of voxscope itself.
  layout_needed,  ///< These three are questions that the user can answer.
  choice_needed,
  consent_needed,
  not_opened,
  not_slices,  ///< The files of a folder are whole volumes.
  awaited,     ///< A watched file that has never opened.
  changed_on_disk,
  unreadable_chunks,
  geometry,
  placement,  ///< Of one layer on another.
  axes,
  axes_in_doubt,
  values,        ///< They may not be what the file means.
  missing_data,  ///< Zeros or fill values stand for it.
  left_out,
  dataset,  ///< One of several was taken.
  labels,
  labels_failed,  ///< They are not shown as such, or lack their names.
  mipmaps,
  layout,
  texture,
  launch,
  partial,  ///< A result covers less than it may seem to.
  capture,
  gpu,
  program,     ///< About what show() has sent.
  not_finite,  ///< A live array has got a NaN or an infinity.
  case_step,
  preferences,
  saving,
  saved,
  not_saved,
  copied,
};
constexpr auto enum_names(Code /*tag*/) {
  return name_list("bad-input", "bad-usage", "failure", "layout-needed", "choice-needed",
                   "consent-needed", "not-opened", "not-slices", "awaited", "changed-on-disk",
                   "unreadable-chunks", "geometry", "placement", "axes", "axes-in-doubt", "values",
                   "missing-data", "left-out", "dataset", "labels", "labels-failed", "mipmaps",
                   "layout", "texture", "launch", "partial", "capture", "gpu", "program",
                   "not-finite", "case-step", "preferences", "saving", "saved", "not-saved",
                   "copied");
}

struct Diagnostic {
  Code code = Code::bad_input;
  Level level = Level::error;
  std::string source;  ///< The file or layer that it is about, if any.
  std::string text;

  [[nodiscard]] Diagnostic about(std::string name) const {
    return {code, level, std::move(name), text};
  }
  [[nodiscard]] std::string full_text() const {
    return source.empty() ? text : source + ": " + text;
  }
  bool operator==(const Diagnostic&) const = default;
};

template <class... Args>
Diagnostic an_error(Code code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, Level::error, "", fmt::format(format, std::forward<Args>(args)...)};
}
template <class... Args>
Diagnostic a_warning(Code code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, Level::warning, "", fmt::format(format, std::forward<Args>(args)...)};
}
template <class... Args>
Diagnostic a_note(Code code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, Level::note, "", fmt::format(format, std::forward<Args>(args)...)};
}

/// Each is there once.
struct Diagnostics : std::vector<Diagnostic> {
  void add(const Diagnostic& added) {
    if (!holds(added)) push_back(added);
  }
  void add(const Diagnostics& more) {
    for (const Diagnostic& added : more) add(added);
  }
  template <class... Args>
  void warn(Code code, fmt::format_string<Args...> format, Args&&... args) {
    add(a_warning(code, format, std::forward<Args>(args)...));
  }
  [[nodiscard]] bool holds(const Diagnostic& one) const {
    return std::ranges::count(*this, one) > 0;
  }
  /// The first with this code, or null.
  [[nodiscard]] const Diagnostic* find(Code code) const {
    const auto found = std::ranges::find(*this, code, &Diagnostic::code);
    return found == end() ? nullptr : &*found;
  }
};

}  // namespace voxscope
