#include "replay/questions.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "capture/reading/describe.hpp"

namespace voxscope::replay {
namespace {

using namespace capture;

constexpr std::size_t most_choices_of_a_kind = 6;
constexpr double most_milliseconds_of_search = 2000;

std::string likely_cause(const Capture& capture, std::size_t event, const SavedLaunch& launch,
                         const Outcome& outcome) {
  const auto has = [&](BadAccess::Kind kind) {
    return std::ranges::any_of(capture.bad_accesses, [&](const BadAccess& it) {
      return it.event == event && it.kind == kind;
    });
  };
  if (!launch.unsaved.empty())
    return fmt::format("The capture did not save {}.", fmt::join(launch.unsaved, ", "));
  if (outcome.has_moved && launch.has_stored_pointers)
    return "Its memory holds pointers, and their addresses were taken in the replay. Try again.";
  if (has(BadAccess::Kind::out_of_bounds)) return "It goes out of bounds.";
  if (has(BadAccess::Kind::race)) return "It has a race.";
  if (capture.events[event].has_company)
    return "Another thread of the program used the GPU meanwhile.";
  if (outcome.has_faulted)
    return "It may use memory that was not saved, through a pointer that the capture did not see.";
  if (launch.code->has_atomics) return "It uses atomics, whose order varies from run to run.";
  return "It depends on something that is not saved, such as the clock, a race, or shared memory "
         "that it did not set.";
}

}  // namespace

Wanted all_results(const SavedLaunch& launch) {
  Wanted wanted{.results = std::vector<std::size_t>(launch.memories.size())};
  std::iota(wanted.results.begin(), wanted.results.end(), 0);
  return wanted;
}

SavedLaunch prepared_launch(const std::shared_ptr<const Capture>& capture, std::size_t event,
                            Replayer& replayer, const Progress& progress,
                            std::shared_ptr<const KernelCode> known) {
  SavedLaunch launch = saved_launch(capture, event, std::move(known));
  const std::vector<HandlePlace> all = launch.call.handles;
  if (all.size() < 2 || capture->events[event].failure() ||
      !replayer.can_run(*launch.code, progress))
    return launch;
  // All of them, then all but one, then one alone. Sizes tend to come after handles.
  std::vector<std::vector<HandlePlace>> choices{all};
  for (std::size_t i = all.size(); i-- > 0 && choices.size() <= most_choices_of_a_kind;)
    std::erase(choices.emplace_back(all), all[i]);
  for (std::size_t i = 0; all.size() > 2 && i < std::min(all.size(), most_choices_of_a_kind); ++i)
    choices.push_back({all[i]});

  const auto shared = std::make_shared<const SavedLaunch>(launch);
  std::optional<std::vector<HandlePlace>> first_to_run;
  const Stopwatch searching;
  for (const std::vector<HandlePlace>& choice : choices) {
    launch.call.handles = choice;
    const Outcome outcome = replayer.run(shared, launch.call, all_results(launch), progress);
    if (outcome.failure.empty() && differences(*capture, launch, outcome).empty()) return launch;
    if (outcome.failure.empty() && !first_to_run) first_to_run = choice;
    if (first_to_run && searching.milliseconds() > most_milliseconds_of_search) break;
  }
  launch.call.handles = first_to_run.value_or(all);
  return launch;
}

std::vector<ChangedBytes> differences(const Capture& capture, const SavedLaunch& launch,
                                      const Outcome& outcome) {
  std::vector<ChangedBytes> found;
  for (std::size_t i = 0; i < outcome.results.size(); ++i) {
    const SavedMemory& saved = launch.memories[i];
    if (!outcome.results[i] || saved.after == 0) continue;
    const std::string recorded = read(capture, saved.after, {0, saved.memory.size});
    const std::string_view replayed = outcome.results[i]->text();
    if (recorded == replayed) continue;
    found.push_back({i,
                     std::transform_reduce(recorded.begin(), recorded.end(), replayed.begin(),
                                           std::int64_t{0}, std::plus(), std::not_equal_to()),
                     std::ranges::mismatch(recorded, replayed).in1 - recorded.begin()});
  }
  return found;
}

std::string why_unfaithful(const Capture& capture, std::size_t event, const SavedLaunch& launch,
                           const Outcome& outcome) {
  if (const auto& failure = capture.events[event].failure())
    return fmt::format("In the program it ended with {}, so there is no result to compare with.",
                       failure->name);
  if (!outcome.failure.empty())
    return fmt::format("In the replay, {}. {}", outcome.failure,
                       likely_cause(capture, event, launch, outcome));
  if (const std::vector<ChangedBytes> found = differences(capture, launch, outcome); !found.empty())
    return fmt::format("{} of {} differ. {}", amount(found[0].bytes, "byte"),
                       launch.memories[found[0].memory].label,
                       likely_cause(capture, event, launch, outcome));
  if (!launch.unsaved.empty()) return likely_cause(capture, event, launch, outcome);
  const auto unknown = std::ranges::find_if(
      launch.memories, [](const SavedMemory& it) { return it.before != 0 && it.after == 0; });
  return unknown == launch.memories.end()
             ? ""
             : fmt::format("The capture did not save {} after the launch.", unknown->label);
}

Accessor accessor_of(const SavedLaunch& launch, const KernelCall& call, const Trace& trace,
                     const Access& access) {
  using enum Accessor::Action;
  return {
      .block = voxel_at(call.grid, static_cast<std::int64_t>(access.thread / numbers_in_a_block)),
      .thread = voxel_at(call.block, static_cast<std::int64_t>(access.thread % numbers_in_a_block)),
      .action = access.is_atomic() ? atomic : (access.does_write() ? write : read),
      .place = launch.code->place_of(trace, access)};
}

std::vector<WritingThread> writers_of(Replayer& replayer, const SavedLaunchPtr& launch,
                                      const KernelCall& call, std::size_t memory, const Span& bytes,
                                      const Progress& progress) {
  if (launch->memories.at(memory).memory.kind == MemoryKind::array)
    refuse("writes to a surface are not traced");
  Tracing tracing;
  tracing.logged.resize(launch->memories.size());
  tracing.logged[memory] = {bytes.begin, bytes.end};
  const Outcome outcome = replayer.run(launch, call, {.tracing = tracing}, progress);
  if (!outcome.failure.empty()) refuse("in the replay, {}", outcome.failure);
  if (!outcome.trace.is_whole) refuse("that element has more accesses than a trace holds");
  const TracedMemory& traced = outcome.trace.memories[memory];
  std::map<std::uint64_t, Access> by_thread;
  for (const Access& access : outcome.trace.accesses) {
    if (access.does_write() && access.address < traced.logged_end &&
        access.address + access.size > traced.logged_begin)
      by_thread.try_emplace(access.thread, access);
  }
  std::vector<WritingThread> writers;
  writers.reserve(by_thread.size());
  for (const auto& [number, access] : by_thread)
    writers.push_back({number, accessor_of(*launch, call, outcome.trace, access)});
  return writers;
}

std::vector<TracedFetch> fetches_by(Replayer& replayer, const SavedLaunchPtr& launch,
                                    const KernelCall& call, std::uint64_t thread,
                                    const Progress& progress) {
  if (!launch->code->cubin.has_fetch_log) return {};
  std::vector<TracedFetch> fetches =
      replayer.run(launch, call, {.fetching_thread = thread}, progress).fetches;
  std::erase_if(fetches, [&](const TracedFetch& it) {
    const auto index_in = [](const Int3& sizes, const auto& at) {
      return static_cast<std::uint64_t>(linear_index(sizes, {at[0], at[1], at[2]}));
    };
    return index_in(call.grid, it.block) * numbers_in_a_block + index_in(call.block, it.thread) !=
           thread;
  });
  return fetches;
}

}  // namespace voxscope::replay
