// Launches whose output nothing uses. Whatever may have used it is taken to have.
#include <ranges>

#include "capture/findings/checks.hpp"

namespace voxscope::capture {
namespace {

struct ProcessFacts {
  std::size_t last_unfollowed = 0;
  std::size_t last_launch = 0;
  std::size_t last_copy_from_gpu = 0;
  std::map<Id, int> launches;  ///< By kernel.
  bool has_faulted = false;
  Span addresses{largest_size, 0};  ///< From its lowest buffer on the GPU to its highest.
};

std::span<const std::size_t> users_after(const Capture& capture, Id memory, std::size_t event) {
  const std::span<const std::size_t> users = capture.events_using(memory);
  return {std::ranges::upper_bound(users, event), users.end()};
}

/// A refused copy shows what the program meant to read.
Span read_by(const Capture& capture, const Event& event, const Copy& copy) {
  const Memory& memory = capture.memory(copy.from.memory);
  return event.refusal ? Span{copy.from.offset, memory.size}
                       : span_of(box_of(copy.from, copy.extent, memory));
}

bool is_used(const Capture& capture, std::size_t launch, Id memory, const Span& span) {
  for (const std::size_t index : users_after(capture, memory, launch)) {
    const Event& event = capture.events[index];
    const Copy* copy = event.as<Copy>();
    if (event.as<KernelLaunch>() != nullptr || (copy != nullptr && copy->from.memory == memory &&
                                                read_by(capture, event, *copy).overlaps(span)))
      return true;
    if (copy == nullptr || copy->to.memory != memory || !event.ran()) continue;
    const Span replaced = span_of(box_of(copy->to, copy->extent, capture.memory(memory)));
    if (replaced.begin <= span.begin && replaced.end >= span.end && copy->extent[1] == 1)
      return false;
  }
  return false;
}

/// The same launch again writes the same values, so its changes count from before the first.
Use since_first_repeat(const Capture& capture, std::size_t launch, Use use) {
  const KernelLaunch& own = *capture.events[launch].as<KernelLaunch>();
  const std::span<const std::size_t> users = capture.events_using(use.memory);
  for (const std::size_t index :
       std::span(users.begin(), std::ranges::lower_bound(users, launch)) | std::views::reverse) {
    const Event& event = capture.events[index];
    const KernelLaunch* other = event.as<KernelLaunch>();
    if (other == nullptr || other->kernel != own.kernel || other->arguments != own.arguments) break;
    const Use& earlier = *std::ranges::find(event.uses, use.memory, &Use::memory);
    // The marker that a check has put into only one of them is no change.
    const Hash before = use.unmarked_after != 0 ? earlier.before : earlier.real_before();
    if (before == 0) break;
    use.before = before;
  }
  return use;
}

struct Output {
  const Use* use;
  Span changed;
};

/// A later copy to the host of something that the launch was given and left as it was.
std::optional<std::pair<std::size_t, const Use*>> input_copied_back(
    const Capture& capture, std::size_t launch, const std::vector<const Use*>& uses,
    const Output& output) {
  for (const Use* use : uses) {
    for (const std::size_t index : users_after(capture, use->memory, launch)) {
      const Event& event = capture.events[index];
      const Copy* copy = event.as<Copy>();
      if (copy == nullptr || copy->from.memory != use->memory) break;
      const Span read = read_by(capture, event, *copy);
      const bool is_to_host =
          copy->to.memory == 0 || capture.memory(copy->to.memory).kind == MemoryKind::pinned;
      if (is_to_host && read.begin == use->offset && read.size() >= output.changed.size() &&
          !changed_span(capture, *use, read))
        return std::pair(index, use);
    }
  }
  return std::nullopt;
}

/// The host writes managed and pinned memory unseen, so a pointer there may lead a kernel anywhere.
bool holds_hosts_pointers(const Capture& capture, const Use& use, const Span& device_addresses,
                          std::unordered_map<Hash, bool>& known) {
  const Memory& memory = capture.memory(use.memory);
  if (memory.kind != MemoryKind::managed && memory.kind != MemoryKind::pinned) return false;
  if (use.before == 0) return true;
  return std::ranges::any_of(capture.content(use.before).pieces, [&](Hash piece) {
    const auto [entry, is_new] = known.try_emplace(piece);
    const std::string bytes = is_new ? capture.piece(piece) : "";
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
      const auto word = Argument{.bytes = bytes}.as<std::int64_t>(at);
      entry->second |= word >= device_addresses.begin && word < device_addresses.end;
    }
    return entry->second;
  });
}

void check_launch(Examination& examination, std::size_t index, const ProcessFacts& process,
                  const std::map<Id, std::size_t>& bound_until) {
  const Capture& capture = examination.capture;
  const Event& event = capture.events[index];
  const CallArguments arguments(capture, event);
  const std::vector<const Use*> uses = arguments.uses();
  const auto goes_to_a_launch = [&](const Use* use) {
    const std::span<const std::size_t> later = users_after(capture, use->memory, index);
    return !later.empty() && capture.events[later[0]].as<KernelLaunch>() != nullptr;
  };
  if (std::ranges::any_of(arguments.all, &Argument::is_unknown_pointer) ||
      std::ranges::any_of(uses, [&](const Use* use) {
        return use->before == 0 || use->after == 0 ||
               (use->before != use->after && goes_to_a_launch(use));
      }))
    return;

  std::optional<Output> output;
  for (const Use* use : uses) {
    const Memory& memory = capture.memory(use->memory);
    // A framework's arrays are read under other names, or only by a backward pass.
    if (memory.pool != 0) return;
    if (goes_to_a_launch(use)) continue;
    const auto changed =
        changed_span(capture, since_first_repeat(capture, index, *use), {0, memory.size});
    if (!changed) continue;
    const bool is_sampled = process.last_launch > index && bound_until.contains(memory.id) &&
                            bound_until.at(memory.id) > index;
    if ((memory.kind != MemoryKind::device && memory.kind != MemoryKind::array) || is_sampled ||
        is_used(capture, index, memory.id, *changed))
      return;
    if (use->offset <= changed->begin && (!output || use->offset > output->use->offset))
      output = {use, *changed};
  }
  if (!output) return;

  const auto mistaken = input_copied_back(capture, index, uses, *output);
  // Scratch space, a warm-up and a benchmark's loop go unread too, and rightly.
  const bool was_forgotten = process.last_launch == index && process.last_copy_from_gpu < index &&
                             process.launches.at(event.as<KernelLaunch>()->kernel) == 1 &&
                             capture.run.status == 0;
  const std::string name = capture.label(output->use->memory, output->use->offset);
  examination.add(
      examination.origin_of(event),
      {.kind = FindingKind::unread,
       .level = mistaken || was_forgotten ? Level::warning : Level::note,
       .event = index,
       .text = fmt::format(
           "{} wrote {}, which is {}, but nothing reads that. {}", actor_of(capture, event), name,
           arguments.name_of(*output->use),
           mistaken ? fmt::format("Event {} copies back {} instead, which is {} and did not "
                                  "change. Copy from {}.",
                                  mistaken->first,
                                  capture.label(mistaken->second->memory, mistaken->second->offset),
                                  arguments.name_of(*mistaken->second), name)
                    : "If it is the result, copy it to the host."),
       .lesson = mistaken ? "struct-fields" : "",
       .subject = output->use->memory,
       .offset = output->use->offset});
}

}  // namespace

void find_unread(Examination& examination) {
  const Capture& capture = examination.capture;
  using enum Gap::Kind;
  for (const Gap::Kind kind : {reached_otherwise, too_many_events, disk_full, recorder_failed}) {
    if (capture.has_gap(kind)) return;
  }
  if (capture.run.signal != 0) return;
  std::map<std::int64_t, ProcessFacts> processes;
  std::map<Id, std::size_t> bound_until;
  std::unordered_map<Hash, bool> with_pointers;
  examination.for_each_event([&](std::size_t index, const Event& event) {
    ProcessFacts& facts = processes[event.process];
    if (event.as<UnfollowedCall>() != nullptr) facts.last_unfollowed = index;
    if (const auto* made = event.as<Allocation>()) {
      const Memory& memory = capture.memory(made->memory);
      const auto address = static_cast<std::int64_t>(memory.address % largest_size);
      if (memory.kind == MemoryKind::device && address != 0)
        facts.addresses = {std::min(facts.addresses.begin, address),
                           std::max(facts.addresses.end, address + memory.size)};
    }
    if (const auto* launch = event.as<KernelLaunch>()) {
      if (std::ranges::any_of(event.uses, [&](const Use& use) {
            return holds_hosts_pointers(capture, use, facts.addresses, with_pointers);
          }))
        facts.last_unfollowed = index;
      facts.last_launch = index;
      ++facts.launches[launch->kernel];
    }
    if (std::ranges::count(event.uses, Use::Route::source, &Use::route) > 0)
      facts.last_copy_from_gpu = index;
    facts.has_faulted |= event.fault || (event.refusal && is_kernel_fault(event.refusal->code));
    if (const auto* made = event.as<TextureCreation>()) {
      std::size_t& until = bound_until[capture.texture(made->texture).memory];
      until = std::max(until, capture.end_of(made->texture).value_or(capture.events.size()));
    }
  });
  examination.for_each_event([&](std::size_t index, const Event& event) {
    const ProcessFacts& facts = processes[event.process];
    if (event.as<KernelLaunch>() != nullptr && event.was_awaited && !event.has_company &&
        facts.last_unfollowed <= index && !facts.has_faulted)
      check_launch(examination, index, facts, bound_until);
  });
}

}  // namespace voxscope::capture
