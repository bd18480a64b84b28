#pragma once

#include "capture/reading/contents.hpp"

namespace voxscope::replay {

using capture::Span;

/// Fewer bytes may match a pattern by chance, so they are never taken for unwritten.
constexpr bool has_whole_word(const Span& span) { return (span.begin + 3) / 4 < span.end / 4; }

/// Some of a memory's bytes.
class Spans {
 public:
  /// It must not begin before any other.
  void append(const Span& span);
  /// Within `replaced`, it becomes `with`.
  void replace(const Spans& replaced, const Spans& with = {});

  /// Those that overlap it, uncut.
  [[nodiscard]] std::span<const Span> touching(const Span& span) const;
  [[nodiscard]] bool holds(const Span& span) const;
  [[nodiscard]] bool empty() const { return sorted_.empty(); }
  [[nodiscard]] const std::vector<Span>& all() const { return sorted_; }

 private:
  std::vector<Span> sorted_;  ///< With a gap after each.
};

}  // namespace voxscope::replay
