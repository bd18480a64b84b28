// Memory that is copied back or sampled while it still holds the marker.
#include <ranges>
#include <set>

#include "base/text.hpp"
#include "capture/findings/checks.hpp"
#include "capture/findings/short_launch.hpp"

namespace voxscope::capture {
namespace {

/// The largest padding in a struct, and the largest struct that is looked for.
constexpr std::int64_t most_padding = 12;
constexpr std::int64_t largest_struct = 256;
/// Among this many random bytes, one word is the marker about once in 4,000 times.
constexpr std::int64_t enough_for_chance = 4 << 20;

struct Suspect {
  std::size_t event;
  const Use* use;
};

bool may_overlap(const Capture& capture, const Event& event, const Use& use, const Span& span) {
  const Copy* copy = event.as<Copy>();
  const Fill* fill = event.as<Fill>();
  if ((copy == nullptr && fill == nullptr) || event.refusal) return use.offset < span.end;
  const Side& to = copy != nullptr ? copy->to : fill->to;
  return span_of(
             box_of(to, copy != nullptr ? copy->extent : fill->extent, capture.memory(to.memory)))
      .overlaps(span);
}

/// The last event before `limit` that wrote some of the span, or was refused. Failing that, the
/// last that could have.
std::optional<Suspect> last_writer(const Capture& capture, Id memory, const Span& span,
                                   std::size_t limit) {
  std::optional<Suspect> idle;
  for (const std::size_t index : capture.events_using(memory) | std::views::reverse) {
    if (index >= limit) continue;
    const Event& event = capture.events[index];
    const CallArguments arguments(capture, event);
    const Use* nearest = nullptr;
    for (const Use& use : event.uses) {
      if (use.memory == memory && arguments.may_write(use) &&
          may_overlap(capture, event, use, span) &&
          (nearest == nullptr ||
           std::abs(use.offset - span.begin) < std::abs(nearest->offset - span.begin)))
        nearest = &use;
    }
    if (nearest == nullptr) continue;
    if (nearest->before == 0 || nearest->after == 0 || changed_span(capture, *nearest, span))
      return Suspect{index, nearest};
    // A later launch may only be reading it.
    idle = Suspect{index, nearest};
  }
  return idle;
}

/// A copy on the GPU only passes on what its source lacked.
std::optional<Suspect> first_at_fault(const Capture& capture, Id memory, Span span,
                                      std::size_t limit) {
  std::optional<Suspect> suspect = last_writer(capture, memory, span, limit);
  while (suspect) {
    const Event& event = capture.events[suspect->event];
    const Copy* copy = event.as<Copy>();
    if (copy == nullptr || event.refusal || copy->from.memory == 0 ||
        voxel_count(copy->extent) < span.size())
      break;
    span = span_of(box_of(copy->from, copy->extent, capture.memory(copy->from.memory)));
    const auto earlier = last_writer(capture, copy->from.memory, span, suspect->event);
    if (!earlier) break;
    suspect = earlier;
  }
  return suspect;
}

Reason short_transfer(const Capture& capture, const Event& event, const Side& to,
                      const Int3& extent, std::int64_t value_size, const Unwritten& left) {
  const Memory& memory = capture.memory(to.memory);
  const std::int64_t copied = voxel_count(extent);
  const std::string start = fmt::format("{} filled only {} of its {}", event.call, counted(copied),
                                        amount(left.out_of, "byte"));
  if (memory.pitch > memory.extent[0] && (extent[1] == 1 || to.pitch != memory.pitch)) {
    return {fmt::format("{} ignored its pitch: rows of {} start {} bytes apart. Use cudaMemcpy2D "
                        "or cudaMemcpy3D with that pitch.",
                        event.call, amount(memory.extent[0], "byte"), memory.pitch),
            "pitch"};
  }
  if (copied >= left.out_of)
    return {fmt::format("{} filled it from memory that had not been written either.", event.call)};
  if (value_size > 1 && copied * value_size == left.out_of) {
    return {fmt::format("{}. Its {} is in bytes, and was given in elements: multiply it by {}.",
                        start, extent[1] > 1 ? "width" : "count", value_size),
            "pitch"};
  }
  if (extent[1] == 1 && memory.kind != MemoryKind::array) return {start + ". Check its count."};
  return {fmt::format("{}: its extent is {} bytes. Check the extent's size and order.", start,
                      dims_text(extent)),
          "axis-order"};
}

Reason unwritten_reason(const Capture& capture, const std::optional<Suspect>& suspect,
                        const Shape& shape, const Unwritten& left, std::size_t seen_at) {
  const std::size_t since = suspect ? suspect->event : 0;
  for (const Event& event : std::span(capture.events).first(seen_at).subspan(since)) {
    if (event.as<UnfollowedCall>() != nullptr && event.process == capture.events[seen_at].process)
      return {fmt::format("Why is not known, since {} is not followed.", event.call)};
  }
  if (!suspect)
    return {"No copy or launch was given this memory to write to. Check which pointer they got."};
  const Event& event = capture.events[suspect->event];
  if (event.refusal)
    return {fmt::format("CUDA refused {}, which would have written it.", actor_of(capture, event))};
  if (const auto* it = event.as<Copy>())
    return short_transfer(capture, event, it->to, it->extent, shape.value_size(), left);
  if (const auto* it = event.as<Fill>())
    return short_transfer(capture, event, it->to, it->extent, shape.value_size(), left);
  return why_launch_fell_short(capture, event, *suspect->use, shape, left);
}

/// A library often copies back one struct, such as a value and its index.
bool is_padding_in_one_struct(const Unwritten& left, const Shape& shape) {
  return !shape.is_type_known && left.out_of <= 32 && left.runs == 1 && left.bytes < 8 &&
         left.first > 0 && (left.first + left.bytes) % 8 == 0 &&
         left.first + left.bytes < left.out_of;
}

/// What a right program leaves too.
std::string harmless_cause(const Unwritten& left, const Shape& shape) {
  const bool is_plain_number = shape.is_type_known && shape.layout.components == 1;
  if (!is_plain_number && left.longest_run <= most_padding && left.bytes < left.out_of &&
      left.runs * largest_struct >= left.out_of &&
      (left.runs > 1 || (left.out_of <= 64 && left.bytes < 8)))
    return "The gaps are short and regular, so they may be a struct's padding.";
  const bool is_at_an_end = left.first == 0 || left.first + left.bytes == left.out_of;
  if (left.longest_run < 8 && left.runs <= 1 + left.out_of / (1 << 30) &&
      left.out_of > enough_for_chance && !is_at_an_end)
    return "So few values are affected that they may equal the marker by chance.";
  return "";
}

/// `use` is how the event at `seen_at` reads the box.
void report(Examination& examination, std::size_t seen_at, const Use& use, const ByteBox& box,
            Unwritten left, const std::string& how_read) {
  const Capture& capture = examination.capture;
  const Memory& memory = capture.memory(use.memory);
  const std::optional<Suspect> suspect = first_at_fault(capture, use.memory, span_of(box), seen_at);
  const Shape shape = shape_of(capture, seen_at, use);
  const std::int64_t size = left.out_of % shape.value_size() == 0 ? shape.value_size() : 1;
  const std::int64_t part = size == 1 ? 1 : size_of(shape.layout.dtype);
  if (use.before != 0) {
    const Unwritten exact = unwritten_in(capture, use.before, memory, box, part);
    if (exact.bytes > 0) left = exact;
  }
  if (is_padding_in_one_struct(left, shape)) return;
  const std::string harmless = harmless_cause(left, shape);
  const Reason reason = harmless.empty() ? unwritten_reason(capture, suspect, shape, left, seen_at)
                                         : Reason{harmless};
  const std::int64_t unit = left.bytes % size == 0 && left.longest_run >= size ? size : 1;
  const std::size_t event = suspect && harmless.empty() ? suspect->event : seen_at;
  examination.add(examination.origin_of(capture.events[event]) + capture.label(use.memory),
                  {.kind = FindingKind::unwritten,
                   .level = harmless.empty() ? Level::warning : Level::note,
                   .event = event,
                   .text = fmt::format(
                       "{} of {} in {} {} never written, yet {}. {}", counted(left.bytes / unit),
                       amount(left.out_of / unit, unit == shape.value_size() ? "value" : "byte"),
                       capture.label(use.memory, memory.kind == MemoryKind::array ? 0 : box.offset),
                       left.bytes == unit ? "was" : "were", how_read, reason.text),
                   .lesson = reason.lesson,
                   .subject = use.memory,
                   .offset = box.offset,
                   .voxel = shape.voxel_at_offset(box.offset_of(left.first))});
}

/// Whether anything may write some memory from an event on.
bool is_written_from(const Capture& capture, Id memory, std::size_t first) {
  return std::ranges::any_of(capture.events_using(memory), [&](std::size_t index) {
    const Event& event = capture.events[index];
    return index >= first && std::ranges::any_of(event.uses, [&](const Use& use) {
             return use.memory == memory && CallArguments(capture, event).may_write(use);
           });
  });
}

void check_textures(Examination& examination, std::size_t index, const Event& event,
                    std::set<std::pair<Id, Hash>>& checked) {
  const Capture& capture = examination.capture;
  for (const Use& use : event.uses) {
    const TextureObject& texture = capture.texture(use.texture);
    const Memory& memory = capture.memory(use.memory);
    if (texture.format.size() == 0 || texture.is_surface || !memory.is_marked || use.before == 0 ||
        use.before != use.after || checked.contains({use.texture, use.before}))
      continue;
    const Certainty certainty = CallArguments(capture, event).certainty_of(use);
    if (certainty == Certainty::no) continue;
    const ByteBox box = box_of(texture, memory);
    const Unwritten left =
        box.end() > memory.size ? Unwritten{} : unwritten_in(capture, use.before, memory, box, 4);
    // If this launch may not be using it, it may just not have been filled yet.
    if (left.bytes > 0 && certainty == Certainty::maybe &&
        is_written_from(capture, use.memory, index))
      continue;
    checked.insert({use.texture, use.before});
    if (left.bytes == 0) continue;
    report(examination, index, use, box, left,
           fmt::format("it is bound to {}, which {} {} at event {}", capture.label(use.texture),
                       actor_of(capture, event), certainty == Certainty::yes ? "gets" : "may get",
                       index));
  }
}

void remark_on_padding(Examination& examination, std::size_t index, const Event& event,
                       std::set<std::pair<std::string, Id>>& checked) {
  const Capture& capture = examination.capture;
  for (const Use& use : event.uses) {
    const Memory& memory = capture.memory(use.memory);
    if (memory.pitch == 0 || use.before == use.after ||
        !checked.insert({examination.origin_of(event), use.memory}).second ||
        !changed_padding(capture, use))
      continue;
    examination.report.remarks[index] = fmt::format(
        "It wrote into the padding of {}, whose rows have {} and start {} bytes apart. A missing "
        "guard or a wrong pitch does that.",
        capture.label(use.memory), amount(memory.extent[0], "byte"), memory.pitch);
  }
}

}  // namespace

void find_unwritten(Examination& examination) {
  const Capture& capture = examination.capture;
  std::set<std::pair<Id, Hash>> checked_textures;
  std::set<std::pair<std::string, Id>> checked_paddings;
  std::set<std::tuple<Id, std::int64_t, std::int64_t, std::int64_t>> reported;
  examination.for_each_event([&](std::size_t index, const Event& event) {
    if (event.as<KernelLaunch>() != nullptr && event.ran()) {
      check_textures(examination, index, event, checked_textures);
      remark_on_padding(examination, index, event, checked_paddings);
    }
    const Copy* copy = event.as<Copy>();
    const auto source = std::ranges::find(event.uses, Use::Route::source, &Use::route);
    if (copy == nullptr || copy->unwritten.bytes == 0 || voxel_count(copy->extent) == 0 ||
        source == event.uses.end())
      return;
    const ByteBox box = box_of(copy->from, copy->extent, capture.memory(source->memory));
    if (!reported.insert({source->memory, box.offset, box.end(), copy->unwritten.bytes}).second)
      return;
    report(examination, index, *source, box, copy->unwritten,
           fmt::format("event {} copies it to the host", index));
  });
}

}  // namespace voxscope::capture
