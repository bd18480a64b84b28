// Work that does not wait for another stream's.
#include <set>

#include "capture/findings/checks.hpp"
#include "capture/reading/clashes.hpp"

namespace voxscope::capture {
namespace {

/// Empty if they are not known to meet.
std::optional<Level> level_of(const Capture& capture, const Clash& clash) {
  for (const TouchReplay& replay : capture.touch_replays) {
    if (replay.event == clash.other && replay.writer == clash.writer &&
        replay.memory == clash.memory)
      return replay.touches ? std::optional(Level::warning) : std::nullopt;
  }
  if (clash.evidence == Clash::Evidence::none) return std::nullopt;
  return clash.evidence == Clash::Evidence::both_write ? Level::note : Level::warning;
}

std::string advice_for(const Event& first, const Event& second) {
  if (first.is_graph_node && second.is_graph_node && first.stream == second.stream)
    return "Add a dependency between the two nodes.";
  const bool has_default =
      first.queue.id == Ordering::legacy_stream || second.queue.id == Ordering::legacy_stream;
  return fmt::format(
      "{}Put both into one stream, call cudaStreamSynchronize between them, or record an event "
      "after "
      "the first and give it to cudaStreamWaitEvent.",
      has_default ? "The default stream and a non-blocking one do not wait for each other. " : "");
}

}  // namespace

void find_missing_waits(Examination& examination) {
  const Capture& capture = examination.capture;
  std::set<std::pair<std::size_t, std::size_t>> reported;
  for (const Clash& clash : clashes_in(capture)) {
    const auto [earlier, later] = std::minmax(clash.writer, clash.other);
    const std::optional<Level> level = level_of(capture, clash);
    if (!level || !reported.emplace(earlier, later).second) continue;
    const Event& first = capture.events[earlier];
    const Event& second = capture.events[later];
    const bool is_writer_first = clash.writer == earlier;
    const bool are_branches = first.stream == second.stream && second.is_graph_node;
    examination.add(
        examination.origin_of(first) + examination.origin_of(second),
        {.kind = FindingKind::missing_sync,
         .level = *level,
         .event = later,
         .text = fmt::format(
             "{} {} {} without waiting for {} at event {}, which {} it in another {}. The capture "
             "waits after each, so its results look right. {}{}",
             actor_of(capture, second), is_writer_first ? "uses" : "writes",
             array_text(capture, clash.memory, 0), actor_of(capture, first), earlier,
             is_writer_first ? "writes" : "uses", are_branches ? "branch of the graph" : "stream",
             *level == Level::note ? "That is right if both use atomics. " : "",
             advice_for(first, second)),
         .subject = clash.memory});
  }
}

}  // namespace voxscope::capture
