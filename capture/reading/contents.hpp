// Reading and comparing saved memory. Everything here throws InputError for a damaged capture.
#pragma once

#include "capture/capture.hpp"
#include "capture/reading/boxes.hpp"

namespace voxscope::capture {

/// Bytes of some memory, up to but without `end`.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  [[nodiscard]] bool overlaps(const Span& other) const {
    return begin < other.end && other.begin < end;
  }
};

inline Span span_of(const ByteBox& box) { return {box.offset, box.end()}; }

/// The event's last pointer before that place, or else its first. It must use that memory.
const Use& use_leading_to(const Event& event, Id memory, std::int64_t offset);

/// From a pointer up to the event's next one into the same memory.
Span reach_of(const Capture& capture, const Event& event, const Use& use);

std::int64_t size_of_content(const Capture& capture, Hash content);
void read_into(std::byte* out, const Capture& capture, Hash content, const Span& span);
std::string read(const Capture& capture, Hash content, const Span& span);

/// Calls `visit(offset, before, after)` for each piece that differs, until that returns false. Both
/// contents must have been saved.
void for_each_changed_piece(
    const Capture& capture, const Use& use,
    const std::function<bool(std::int64_t, std::string_view, std::string_view)>& visit);

/// From the first byte in `within` that the event changed to the last. Empty if there is none.
std::optional<Span> changed_span(const Capture& capture, const Use& use, const Span& within);

/// Whether the event changed the bytes between the rows of pitched memory.
bool changed_padding(const Capture& capture, const Use& use);

Unwritten unwritten_in(const Capture& capture, Hash content, const Memory& memory,
                       const ByteBox& box, std::int64_t value_size);

}  // namespace voxscope::capture
