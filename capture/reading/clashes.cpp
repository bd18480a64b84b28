#include "capture/reading/clashes.hpp"

#include <deque>

#include "capture/reading/shape.hpp"
#include "capture/reading/work_clocks.hpp"

namespace voxscope::capture {
namespace {

using Evidence = Clash::Evidence;

constexpr std::size_t most_remembered = 16;  // Writers of one memory, and as many others.
constexpr int most_looks_at_two_places = 16;

/// One event's dealings with one memory.
struct Visit {
  std::size_t event;
  Id memory;
  bool writes;
  const Use* use = nullptr;  ///< Of a launch.
  ByteBox box;               ///< Of a copy or a fill.
};

std::vector<Visit> visits_of(const Capture& capture, std::size_t index) {
  const Event& event = capture.events[index];
  std::vector<Visit> visits;
  const auto add = [&](const Side& side, const Int3& extent, bool writes) {
    if (side.memory != 0)
      visits.push_back(
          {index, side.memory, writes, nullptr, box_of(side, extent, capture.memory(side.memory))});
  };
  if (const auto* copy = event.as<Copy>()) {
    add(copy->from, copy->extent, false);
    add(copy->to, copy->extent, true);
  } else if (const auto* fill = event.as<Fill>()) {
    add(fill->to, fill->extent, true);
  } else if (event.as<KernelLaunch>() != nullptr) {
    for (const Use& use : event.uses) {
      const bool is_changed = use.before != 0 && use.after != 0 && use.before != use.after;
      if (use.memory != 0 && std::ranges::count(visits, use.memory, &Visit::memory) == 0)
        visits.push_back({index, use.memory, is_changed && !event.has_company, &use});
    }
  }
  return visits;
}

/// Of a launch, only what it changed is known.
Spans spans_at(const Capture& capture, const Visit& visit) {
  if (visit.use != nullptr) return visit.writes ? changed_spans(capture, *visit.use) : Spans();
  return visit.box.end() <= capture.memory(visit.memory).size &&
                 visit.box.extent[1] * visit.box.extent[2] <= capture.memory(visit.memory).size
             ? spans_of(visit.box)
             : Spans();
}

bool overlap(const Spans& a, const Spans& b) {
  return std::ranges::any_of(a.all(), [&](const Span& it) { return !b.touching(it).empty(); });
}

/// A struct may hold pointers that its kernel never follows.
bool is_given_all_of(const Capture& capture, const Visit& launch, const Spans& written) {
  const Event& event = capture.events[launch.event];
  const Use& use = *launch.use;
  const CallArguments arguments(capture, event);
  if (launch.writes || use.route != Use::Route::argument ||
      arguments.certainty_of(use) != Certainty::yes ||
      (arguments.argument_of(use).bytes.size() > 8 && capture.memory(use.memory).pool == 0) ||
      (capture.memory(use.memory).kind == MemoryKind::array &&
       capture.memory(use.memory).format.size() == 0))
    return false;
  const Shape shape = shape_of(capture, launch.event, use);
  const Span all = shape.span();
  const std::span<const Span> inside = written.touching(all);
  std::int64_t bytes = 0;
  for (const Span& it : inside) bytes += it.size();
  return !inside.empty() &&
         (inside.back().end - inside.front().begin) * 100 >= all.size() * 99 - 800 &&
         2 * bytes > voxel_count(shape.layout.dims) * shape.value_size();
}

std::optional<Clash> clash_of(const Capture& capture, const Visit& writer, const Visit& other) {
  if (!writer.writes) return std::nullopt;
  Clash clash{writer.event, other.event, other.memory, spans_at(capture, writer), Evidence::none};
  if (overlap(clash.written, spans_at(capture, other))) {
    clash.evidence =
        writer.use != nullptr && other.use != nullptr ? Evidence::both_write : Evidence::sure;
  } else if (other.use == nullptr || clash.written.empty()) {
    return std::nullopt;
  } else if (is_given_all_of(capture, other, clash.written)) {
    clash.evidence = Evidence::likely;
  }
  return clash;
}

class ClashSearch {
 public:
  explicit ClashSearch(const Capture& capture) : capture_(&capture) {}

  void take(const Ordering& ordering) {
    enter(ordering.process);
    clocks_.add(ordering);
  }

  void take(std::size_t index) {
    const Event& event = capture_->events[index];
    if (event.queue.id == 0 || !event.ran()) return;
    enter(event.process);
    clocks_.add_work(event.queue, index);
    for (const Visit& visit : visits_of(*capture_, index)) {
      const Memory& memory = capture_->memory(visit.memory);
      // Parts of a pool come and go at one address.
      auto& [writers, others] =
          visits_[memory.pool != 0 ? std::pair(true, memory.address) : std::pair(false, memory.id)];
      for (const Visit& earlier : writers) look_at(earlier, visit);
      for (const Visit& earlier : others)
        if (visit.writes) look_at(earlier, visit);
      std::deque<Visit>& own = visit.writes ? writers : others;
      own.push_back(visit);
      if (own.size() > most_remembered) own.pop_front();
      // The host may be spinning on a flag there.
      if (visit.use != nullptr && memory.kind == MemoryKind::pinned &&
          (visit.writes || !event.was_awaited))
        clocks_.add({.earlier = event.queue.id, .later = Ordering::host});
    }
  }

  std::vector<Clash> clashes;

 private:
  void enter(std::int64_t process) {
    if (std::exchange(process_, process) == process) return;
    clocks_ = {};
    visits_.clear();
  }

  void look_at(const Visit& earlier, const Visit& later) {
    const Event& first = capture_->events[earlier.event];
    const Event& second = capture_->events[later.event];
    if (clocks_.precedes(earlier.event, first.queue.id, second.queue.id)) return;
    const auto kernel_of = [](const Event& it) {
      return it.as<KernelLaunch>() != nullptr ? it.as<KernelLaunch>()->kernel : 0;
    };
    const bool has_launch = earlier.use != nullptr || later.use != nullptr;
    int& looks = looks_[{kernel_of(first), first.site, kernel_of(second), second.site}];
    if (looks >= most_looks_at_two_places) return;
    const std::size_t known = clashes.size();
    for (const auto& clash :
         {clash_of(*capture_, earlier, later), clash_of(*capture_, later, earlier)})
      if (clash) clashes.push_back(*clash);
    looks += has_launch || clashes.size() > known ? 1 : 0;
  }

  const Capture* capture_;
  std::int64_t process_ = 0;
  WorkClocks clocks_;
  std::map<std::pair<bool, std::uint64_t>, std::array<std::deque<Visit>, 2>> visits_;
  std::map<std::array<Id, 4>, int> looks_;
};

}  // namespace

std::vector<Clash> clashes_in(const Capture& capture) {
  ClashSearch search(capture);
  auto ordering = capture.orderings.begin();
  for (std::size_t index = 0; index < capture.events.size(); ++index) {
    for (; ordering != capture.orderings.end() && ordering->first <= index; ++ordering)
      search.take(ordering->second);
    search.take(index);
  }
  return std::move(search.clashes);
}

}  // namespace voxscope::capture
