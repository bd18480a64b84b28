// Kernels that faulted, and kernels that were given memory that is gone.
#include <set>

#include "base/text.hpp"
#include "capture/findings/checks.hpp"
#include "sampling/launch/launch.hpp"

namespace voxscope::capture {
namespace {

/// Memory that has been freed, by its process and address.
using Freed = std::map<std::pair<std::int64_t, std::uint64_t>, Id>;

struct StrayPointer {
  std::size_t argument;
  std::uint64_t address;
  Id freed;
};

/// Arguments that are pointers, and lead to no memory that is allocated.
std::vector<StrayPointer> stray_pointers(const Capture& capture, const Event& event,
                                         const Freed& freed) {
  std::vector<StrayPointer> strays;
  const CallArguments arguments(capture, event);
  for (std::size_t i = 0; i < arguments.all.size(); ++i) {
    const Argument& argument = arguments.all[i];
    if (!argument.type.is_pointer || !argument.uses.empty()) continue;
    const auto address = argument.as<std::uint64_t>();
    const auto end_of = [&](Id id) {
      return capture.memory(id).address + static_cast<std::uint64_t>(capture.memory(id).size);
    };
    if (std::ranges::any_of(event.uses,
                            [&](const Use& it) { return end_of(it.memory) == address; }))
      continue;
    const auto above = freed.upper_bound({event.process, address});
    const bool is_freed = above != freed.begin() &&
                          std::prev(above)->first.first == event.process &&
                          address < end_of(std::prev(above)->second);
    strays.push_back({i + 1, address, is_freed ? std::prev(above)->second : 0});
  }
  return strays;
}

std::string freed_text(const Capture& capture, const StrayPointer& stray) {
  return fmt::format(
      "Argument {} points into {}, which was freed at event {}. Free it after the last launch that "
      "uses it.",
      stray.argument, capture.label(stray.freed), capture.end_of(stray.freed).value());
}

Reason fault_reason(const Capture& capture, std::size_t index, const Failure& failure,
                    const Freed& freed) {
  const Event& event = capture.events[index];
  const KernelLaunch* launch = event.as<KernelLaunch>();
  if (launch == nullptr) return {};
  if (failure.code == 710) return {"An assert in it failed. Standard error says which."};
  if (failure.code == 716)
    return {
        "It used an address that is no multiple of its type's size. Step rows in bytes, and by the "
        "pitch.",
        "pitch"};
  const CallArguments arguments(capture, event);
  for (const Use* use : arguments.uses()) {
    if (use->texture != 0 && capture.end_of(use->memory).value_or(index) < index)
      return {fmt::format("The memory of {} had been freed.", capture.label(use->texture))};
  }
  for (const StrayPointer& stray : stray_pointers(capture, event, freed)) {
    if (stray.freed != 0) return {freed_text(capture, stray)};
    if (stray.address == 0)
      return {fmt::format("Argument {} is a null pointer. Check that it was allocated.",
                          stray.argument)};
    return {
        fmt::format("Argument {}, {:#x}, points to no GPU memory that the capture knows. If it is "
                    "the host's, copy the data to the GPU and pass that.",
                    stray.argument, stray.address)};
  }
  const Count threads = product(launch->grid) * product(launch->block);
  for (const Use& use : event.uses) {
    const auto type = use.texture == 0 ? declared_type(capture, index, use) : std::nullopt;
    const std::int64_t values =
        type ? (capture.memory(use.memory).size - use.offset) / type->size() : 0;
    if (values <= 1 || threads <= static_cast<Count>(values)) continue;
    return {fmt::format("It has {} threads, and {} has {}. Check its guard and its index.",
                        counted(threads), capture.label(use.memory), amount(values, "value")),
            "no-guard"};
  }
  return {"Check its indices. compute-sanitizer can name the line.", "no-guard"};
}

void report_fault(Examination& examination, std::size_t seen_at, const Freed& freed) {
  const Capture& capture = examination.capture;
  const Event& seen = capture.events[seen_at];
  const Failure& failure = seen.fault ? *seen.fault : *seen.refusal;
  // Any work since the last that was seen to end may be at fault, unless this was seen to start.
  std::vector<std::size_t> suspects;
  for (std::size_t index = seen_at + 1; index-- > 0;) {
    const Event& event = capture.events[index];
    if (event.process != seen.process ||
        (event.was_awaited && event.as<KernelLaunch>() != nullptr && event.stream == seen.stream &&
         !suspects.empty()))
      break;
    const bool is_work =
        event.as<KernelLaunch>() != nullptr || event.as<UnfollowedCall>() != nullptr;
    if (is_work && event.ran() && !event.was_awaited) suspects.push_back(index);
    if (event.fault && is_work && !event.has_company) break;
  }
  const std::size_t culprit = suspects.empty() ? seen_at : suspects[0];
  const std::string name = actor_of(capture, capture.events[culprit]);
  const bool is_certain = suspects.size() == 1 && !capture.has_gap(Gap::Kind::too_many_events);
  Reason reason;
  if (is_certain) reason = fault_reason(capture, culprit, failure, freed);
  std::string text = fmt::format("{} faulted with {}, and every later call fails. {}", name,
                                 failure.name, reason.text);
  if (!is_certain) {
    text = fmt::format(
        "A kernel faulted with {}, which came to light at event {}. It is one of those that the "
        "recorder did not wait for, so it cannot tell which.{} Capture again with --kernel, --skip "
        "or --count.",
        failure.name, seen_at,
        suspects.empty() ? "" : fmt::format(" The last of them was {}.", name));
  }
  examination.add(std::to_string(seen.process), {.kind = FindingKind::kernel_fault,
                                                 .level = Level::error,
                                                 .event = culprit,
                                                 .text = text,
                                                 .lesson = reason.lesson});
}

}  // namespace

bool is_kernel_fault(int code) {
  // An ECC error, an illegal address, a timeout, an assert, and the others that end a context.
  return code == 214 || code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719);
}

void find_faults(Examination& examination) {
  const Capture& capture = examination.capture;
  Freed freed;
  std::set<std::int64_t> faulted;
  examination.for_each_event([&](std::size_t index, const Event& event) {
    if (const auto* release = event.as<Release>();
        release && capture.end_of(release->memory) == index) {
      const Memory& memory = capture.memory(release->memory);
      if (memory.kind != MemoryKind::array) freed[{event.process, memory.address}] = memory.id;
    }
    if ((event.fault || (event.refusal && is_kernel_fault(event.refusal->code))) &&
        faulted.insert(event.process).second)
      report_fault(examination, index, freed);
    if (freed.empty() || !(event.was_awaited || event.fault)) return;
    for (const StrayPointer& stray : stray_pointers(capture, event, freed)) {
      if (stray.freed == 0) continue;
      examination.add(examination.origin_of(event),
                      {.kind = FindingKind::freed,
                       .level = Level::warning,
                       .event = index,
                       .text = fmt::format("{} was given memory that is gone. {}",
                                           actor_of(capture, event), freed_text(capture, stray))});
    }
  });
}

}  // namespace voxscope::capture
