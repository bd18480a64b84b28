#include "capture/reading/spans.hpp"

#include <algorithm>

namespace voxscope::capture {

void Spans::append(const Span& span) {
  if (span.size() <= 0) return;
  if (empty() || span.begin > sorted_.back().end) return sorted_.push_back(span);
  sorted_.back().end = std::max(sorted_.back().end, span.end);
}

std::span<const Span> Spans::touching(const Span& span) const {
  const auto first = std::ranges::upper_bound(sorted_, span.begin, {}, &Span::end);
  return {first, std::ranges::lower_bound(first, sorted_.end(), span.end, {}, &Span::begin)};
}

bool Spans::holds(const Span& span) const {
  const std::span<const Span> near = touching(span);
  return !near.empty() && near[0].begin <= span.begin && near[0].end >= span.end;
}

void Spans::replace(const Spans& replaced, const Spans& with) {
  if (replaced.empty()) return;
  // Only the part that may change is made anew, with its neighbours, which it may join.
  const std::span<const Span> old =
      touching({replaced.sorted_.front().begin - 1, replaced.sorted_.back().end + 1});
  std::vector<Span> parts = with.sorted_;
  for (Span rest : old) {
    for (const Span& cut : replaced.touching(rest)) {
      parts.push_back({rest.begin, cut.begin});
      rest.begin = cut.end;
    }
    parts.push_back(rest);
  }
  std::ranges::sort(parts, {}, &Span::begin);
  Spans joined;
  for (const Span& part : parts) joined.append(part);
  const auto first = sorted_.begin() + (old.data() - sorted_.data());
  sorted_.insert(sorted_.erase(first, first + std::ssize(old)), joined.sorted_.begin(),
                 joined.sorted_.end());
}

Spans spans_of(const ByteBox& box) {
  Spans rows;
  for_each_row(box, [&](std::int64_t /*row*/, const Span& span) { rows.append(span); });
  return rows;
}

Spans changed_spans(const Capture& capture, const Use& use) {
  Spans changed;
  Span run;
  for_each_changed_piece(capture, use, [&](std::int64_t offset, auto before, auto after) {
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (before[i] == after[i]) continue;
      const std::int64_t at = offset + static_cast<std::int64_t>(i);
      if (run.size() == 0 || at / 4 > (run.end - 1) / 4 + 1)
        changed.append(std::exchange(run, {at, at}));
      run.end = at + 1;
    }
    return true;
  });
  changed.append(run);
  return changed;
}

}  // namespace voxscope::capture
