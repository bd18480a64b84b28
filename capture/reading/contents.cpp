#include "capture/reading/contents.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace voxscope::capture {
namespace {

void require_held(bool is_held) {
  if (!is_held) refuse("it is damaged: some memory is shorter than its events say");
}

void require_within(const Content& content, const Span& span) {
  require_held(span.begin >= 0 && span.begin <= span.end &&
               span.end <= std::ssize(content.pieces) * piece_size);
}

}  // namespace

std::int64_t size_of_content(const Capture& capture, Hash content) {
  const std::vector<Hash>& pieces = capture.content(content).pieces;
  return pieces.empty()
             ? 0
             : (std::ssize(pieces) - 1) * piece_size + std::ssize(capture.piece(pieces.back()));
}

void read_into(std::byte* out, const Capture& capture, Hash content, const Span& span) {
  const Content& whole = capture.content(content);
  require_within(whole, span);
  for (std::int64_t at = span.begin; at < span.end;) {
    const std::string piece =
        capture.piece(whole.pieces[static_cast<std::size_t>(at / piece_size)]);
    const std::int64_t size = std::min(span.end - at, piece_size - at % piece_size);
    require_held(at % piece_size + size <= std::ssize(piece));
    std::copy_n(piece.data() + at % piece_size, size,
                reinterpret_cast<char*>(out) + (at - span.begin));
    at += size;
  }
}

std::string read(const Capture& capture, Hash content, const Span& span) {
  require_within(capture.content(content), span);
  check_fits_in_memory(span.size());
  std::string bytes(static_cast<std::size_t>(span.size()), 0);
  read_into(reinterpret_cast<std::byte*>(bytes.data()), capture, content, span);
  return bytes;
}

void for_each_changed_piece(
    const Capture& capture, const Use& use,
    const std::function<bool(std::int64_t, std::string_view, std::string_view)>& visit) {
  if (use.before == use.after) return;
  const std::vector<Hash>& before = capture.content(use.before).pieces;
  const std::vector<Hash>& after = capture.content(use.after).pieces;
  require_held(before.size() == after.size());
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (before[i] == after[i]) continue;
    const std::string old = capture.piece(before[i]);
    const std::string now = capture.piece(after[i]);
    require_held(old.size() == now.size());
    if (!visit(static_cast<std::int64_t>(i) * piece_size, old, now)) return;
  }
}

const Use& use_leading_to(const Event& event, Id memory, std::int64_t offset) {
  return *std::ranges::min_element(event.uses, {}, [&](const Use& use) {
    return std::tuple(use.memory != memory, use.texture != 0, use.offset > offset,
                      std::abs(offset - use.offset));
  });
}

Span reach_of(const Capture& capture, const Event& event, const Use& use) {
  Span span{use.offset, capture.memory(use.memory).size};
  for (const Use& other : event.uses) {
    if (other.memory == use.memory && other.offset > use.offset)
      span.end = std::min(span.end, other.offset);
  }
  return span;
}

std::optional<Span> changed_span(const Capture& capture, const Use& use, const Span& within) {
  std::optional<Span> changed;
  for_each_changed_piece(capture, use, [&](std::int64_t offset, auto before, auto after) {
    const auto differs = [&](std::int64_t at) {
      return before[static_cast<std::size_t>(at - offset)] !=
             after[static_cast<std::size_t>(at - offset)];
    };
    Span part{std::max(offset, within.begin), std::min(offset + std::ssize(after), within.end)};
    while (part.size() > 0 && !differs(part.begin)) ++part.begin;
    while (part.size() > 0 && !differs(part.end - 1)) --part.end;
    if (part.size() > 0) changed = {changed.value_or(part).begin, part.end};
    return offset < within.end;
  });
  return changed;
}

bool changed_padding(const Capture& capture, const Use& use) {
  const Memory& memory = capture.memory(use.memory);
  if (memory.pitch == 0 || use.before == 0 || use.after == 0) return false;
  bool has_changed = false;
  for_each_changed_piece(capture, use, [&](std::int64_t offset, auto before, auto after) {
    for (std::size_t i = 0; i < after.size() && !has_changed; ++i) {
      has_changed = before[i] != after[i] &&
                    (offset + static_cast<std::int64_t>(i)) % memory.pitch >= memory.extent[0];
    }
    return !has_changed;
  });
  return has_changed;
}

Unwritten unwritten_in(const Capture& capture, Hash content, const Memory& memory,
                       const ByteBox& box, std::int64_t value_size) {
  const auto [width, rows, slices] = box.extent;
  // Rows that overlap could be counted many times over.
  if (voxel_count(box.extent) == 0 || (rows > 1 && box.pitch < width) ||
      (slices > 1 && box.slice_pitch < (rows - 1) * box.pitch + width))
    return {};
  const std::string bytes = read(capture, content, span_of(box));
  ByteBox copy = box;
  copy.offset = 0;
  return find_unwritten(memory, box, reinterpret_cast<const std::byte*>(bytes.data()), copy,
                        value_size);
}

}  // namespace voxscope::capture
