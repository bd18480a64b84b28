#pragma once

#include "capture/reading/contents.hpp"

namespace voxscope::capture {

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

void for_each_row(const ByteBox& box, const auto& visit) {
  for (std::int64_t row = 0; row < box.extent[1] * box.extent[2] && box.extent[0] > 0; ++row) {
    const std::int64_t begin = box.offset_of(row * box.extent[0]);
    visit(row, Span{begin, begin + box.extent[0]});
  }
}

Spans spans_of(const ByteBox& box);

/// What an event changed, in runs of whole words but for the ends of each. Both contents must have
/// been saved. Throws InputError.
Spans changed_spans(const Capture& capture, const Use& use);

}  // namespace voxscope::capture
