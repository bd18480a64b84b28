// A width that cudaMalloc3D or cudaMallocPitch was given in elements, though it is in bytes.
#include "capture/findings/checks.hpp"
#include "capture/reading/spans.hpp"

namespace voxscope::capture {
namespace {

constexpr std::array<std::int64_t, 5> element_sizes{4, 8, 2, 12, 16};
constexpr std::size_t most_users_tried = 8;

/// Whether a launch goes along each row for `size` times its width.
bool goes_too_far(const Capture& capture, std::size_t index, const Use& use, std::int64_t size) {
  const Event& event = capture.events[index];
  const Memory& memory = capture.memory(use.memory);
  const std::int64_t width = memory.extent[0];
  const std::optional<ElementType> type = declared_type(capture, index, use);
  const std::vector<std::int64_t> numbers = CallArguments(capture, event).whole_numbers();
  const auto is_given = [&](std::int64_t it) { return std::ranges::count(numbers, it) > 0; };
  if ((type ? type->size() != size : size == 2) || !is_given(width) ||
      (type && width % size == 0 && is_given(width / size) &&
       std::ranges::count(memory.extent, width / size) == 0))
    return false;
  if (width * size > memory.pitch) {
    return std::ranges::any_of(capture.bad_accesses, [&](const BadAccess& it) {
      return it.event == index && it.memory == memory.id &&
             it.kind == BadAccess::Kind::out_of_bounds && it.offset >= memory.size &&
             it.count >= width - memory.pitch / size &&
             (it.count == width - memory.pitch / size || width * size > 2 * memory.pitch);
    });
  }
  if (use.before == 0 || use.after == 0) return false;
  const std::optional<Span> row =
      changed_span(capture, use, {memory.size - memory.pitch, memory.size});
  return row && divide_up(row->end - (memory.size - memory.pitch), size) == width;
}

/// The event that shows it, and the size of an element.
std::optional<std::pair<std::size_t, std::int64_t>> evidence_in(const Capture& capture,
                                                                const Memory& memory) {
  const std::span<const std::size_t> users = capture.events_using(memory.id);
  for (const std::size_t index : users.first(std::min(users.size(), most_users_tried))) {
    const Event& event = capture.events[index];
    const Use& use = use_leading_to(event, memory.id, 0);
    const Copy* copy = event.as<Copy>();
    for (const std::int64_t size : element_sizes) {
      const std::int64_t row = memory.extent[0] * size;
      if (copy != nullptr
              ? copy->extent[0] == row && copy->extent[1] > 1 && row != memory.pitch
              : event.as<KernelLaunch>() != nullptr && goes_too_far(capture, index, use, size))
        return std::pair(index, size);
    }
  }
  return std::nullopt;
}

/// A copy that the runtime refuses has no uses.
std::optional<std::pair<std::size_t, std::int64_t>> refusal_in(const Examination& examination,
                                                               const Memory& memory) {
  for (const Finding& finding : examination.report.findings) {
    const Copy* copy = examination.capture.events[finding.event].as<Copy>();
    if (finding.kind != FindingKind::refused_call || copy == nullptr ||
        (copy->from.memory != memory.id && copy->to.memory != memory.id))
      continue;
    for (const std::int64_t size : element_sizes)
      if (copy->extent[0] == memory.extent[0] * size) return std::pair(finding.event, size);
  }
  return std::nullopt;
}

}  // namespace

void blame_widths_in_elements(Examination& examination) {
  const Capture& capture = examination.capture;
  examination.for_each_event([&](std::size_t index, const Event& event) {
    const auto* made = event.as<Allocation>();
    const Memory& memory = capture.memory(made != nullptr ? made->memory : 0);
    if (memory.pitch == 0 || memory.size < memory.pitch) return;
    auto evidence = refusal_in(examination, memory);
    if (!evidence) evidence = evidence_in(capture, memory);
    if (!evidence) return;
    const auto [witness, size] = *evidence;
    std::vector<Finding>& findings = examination.report.findings;
    std::erase_if(findings, [&](const Finding& it) {
      using enum FindingKind;
      return it.subject == memory.id &&
             std::ranges::count(std::array{race, out_of_bounds, unwritten, uninitialized_read},
                                it.kind) > 0;
    });
    for (const std::size_t user : capture.events_using(memory.id))
      examination.report.remarks.erase(user);
    findings.push_back(
        {.kind = FindingKind::out_of_bounds,
         .level = Level::error,
         .event = index,
         .text = fmt::format(
             "{0} was given the width {1}, which is in bytes. But {2} at event {3} takes a "
             "row of {4} for {1} elements of {5} bytes. Multiply the width by {5}.",
             event.call, memory.extent[0], actor_of(capture, capture.events[witness]), witness,
             capture.label(memory.id), size),
         .lesson = "pitch",
         .subject = memory.id});
  });
}

}  // namespace voxscope::capture
