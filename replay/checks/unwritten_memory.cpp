#include "replay/checks/unwritten_memory.hpp"

#include "capture/reading/arguments.hpp"

namespace voxscope::replay {
namespace {

using namespace capture;

/// `bytes` lie at `offset` in their memory.
void put_marker(std::string& bytes, std::int64_t offset, const Spans& unwritten) {
  const Span all{offset, offset + std::ssize(bytes)};
  for (const Span& span : unwritten.touching(all)) {
    if (!has_whole_word(span)) continue;
    for (std::int64_t at = std::max(span.begin, all.begin); at < std::min(span.end, all.end); ++at)
      bytes[static_cast<std::size_t>(at - offset)] = static_cast<char>(marker_byte(at));
  }
}

}  // namespace

const Spans* UnwrittenMemory::in(Id memory) const {
  const auto found = followed_.find(memory);
  return found == followed_.end() || found->second.unwritten.empty() ? nullptr
                                                                     : &found->second.unwritten;
}

void UnwrittenMemory::set(Id memory, Spans unwritten) {
  if (capture_->memory(memory).fresh != 0)
    followed_[memory] = {.unwritten = std::move(unwritten), .is_settled = true};
}

void UnwrittenMemory::mark(Id memory, Hash& content, Hash& unmarked) {
  const Spans* unwritten = in(memory);
  if (unwritten == nullptr || content == 0 || capture_->run.settings.marks) return;
  std::vector<Hash> pieces = capture_->content(content).pieces;
  for (std::int64_t offset = 0; Hash& piece : pieces) {
    const Span whole{offset, offset + piece_size};
    offset = whole.end;
    const std::span<const Span> inside = unwritten->touching(whole);
    if (inside.empty()) continue;
    Wire<true> key;
    key(piece);
    for (const Span& span : inside) {
      std::array ends{std::max(span.begin, whole.begin) - whole.begin,
                      std::min(span.end, whole.end) - whole.begin};
      bool is_marked = has_whole_word(span);
      key(ends, is_marked);
    }
    Hash& marked = marked_pieces_[key.bytes()];
    if (marked == 0) {
      std::string bytes = capture_->piece(piece);
      put_marker(bytes, whole.begin, *unwritten);
      marked = file_->add_piece(std::move(bytes));
    }
    piece = marked;
  }
  unmarked = std::exchange(content, file_->add_content(std::move(pieces)));
}

void UnwrittenMemory::follow_from_start(const Memory& memory) {
  if (memory.fresh == 0) return;
  followed_[memory.id].content = memory.fresh;
  followed_[memory.id].unwritten.append({0, memory.size});
}

void UnwrittenMemory::begin(Event& event) {
  for (Use& use : event.uses) {
    const Memory& memory = capture_->memory(use.memory);
    if (memory.pool != 0 && seen_parts_.insert(memory.id).second) follow_from_start(memory);
    const auto found = followed_.find(use.memory);
    if (found == followed_.end()) continue;
    found->second.is_settled = false;
    if (event.ran() && (use.before != found->second.content || event.has_company))
      followed_.erase(found);
  }
  for (Use& use : event.uses) mark(use.memory, use.before, use.unmarked_before);
}

void UnwrittenMemory::follow_copy(Copy& copy) {
  const Memory& source = capture_->memory(copy.from.memory);
  const Memory& target = capture_->memory(copy.to.memory);
  const ByteBox from = box_of(copy.from, copy.extent, source);
  const ByteBox to = box_of(copy.to, copy.extent, target);
  const Spans* lacking = in(source.id);
  if (lacking != nullptr && lacking->touching(span_of(from)).empty()) lacking = nullptr;
  const bool is_to_host =
      target.id == 0 ? copy.to.place == Side::Place::host || copy.to.place == Side::Place::anywhere
                     : target.kind == MemoryKind::pinned;
  if (lacking != nullptr && is_to_host && !capture_->run.settings.marks) {
    std::string bytes(static_cast<std::size_t>(span_of(from).size()), 0);
    put_marker(bytes, from.offset, *lacking);
    ByteBox in_bytes = from;
    in_bytes.offset = 0;
    copy.unwritten =
        find_unwritten(source, from, reinterpret_cast<const std::byte*>(bytes.data()), in_bytes, 4);
  }
  if (target.fresh == 0 || (lacking == nullptr && in(target.id) == nullptr)) return;
  Spans passed_on;
  for_each_row(from, [&](std::int64_t row, const Span& span) {
    const std::int64_t shift = to.offset_of(row * to.extent[0]) - span.begin;
    for (const Span& part : lacking != nullptr ? lacking->touching(span) : std::span<const Span>())
      passed_on.append(
          {std::max(part.begin, span.begin) + shift, std::min(part.end, span.end) + shift});
  });
  followed_[target.id].unwritten.replace(spans_of(to), passed_on);
}

void UnwrittenMemory::end(Event& event) {
  if (!event.ran()) return;
  if (const auto* made = event.as<Allocation>()) follow_from_start(capture_->memory(made->memory));
  if (const auto* freed = event.as<Release>()) forget(freed->memory);
  if (event.as<UnfollowedCall>() != nullptr) forget_all();
  if (auto* copy = std::get_if<Copy>(&event.details)) follow_copy(*copy);
  if (const auto* fill = event.as<Fill>(); fill != nullptr && in(fill->to.memory) != nullptr)
    followed_[fill->to.memory].unwritten.replace(
        spans_of(box_of(fill->to, fill->extent, capture_->memory(fill->to.memory))));

  const CallArguments arguments(*capture_, event);
  for (const Use& use : event.uses) {
    const auto found = followed_.find(use.memory);
    if (found == followed_.end()) continue;
    found->second.content = use.after;
    const bool is_in_doubt = event.as<KernelLaunch>() != nullptr && !found->second.is_settled &&
                             (arguments.may_write(use) || use.real_before() != use.after);
    if (use.after == 0 || is_in_doubt) followed_.erase(found);
  }
  for (Use& use : event.uses) {
    if (use.route != Use::Route::source) {
      // With the marker on one side alone, memory that is no longer followed would seem to have
      // changed.
      if (use.after != 0 && use.unmarked_before != 0 && !followed_.contains(use.memory))
        use.before = std::exchange(use.unmarked_before, 0);
      mark(use.memory, use.after, use.unmarked_after);
    } else if (use.after != 0) {
      use.after = use.before;
      use.unmarked_after = use.unmarked_before;
    }
  }
}

}  // namespace voxscope::replay
