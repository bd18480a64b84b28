#include "replay/checks/check_capture.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "capture/findings/checks.hpp"
#include "replay/checks/doubts.hpp"
#include "replay/checks/poison.hpp"
#include "replay/checks/strays.hpp"
#include "replay/checks/unwritten_memory.hpp"
#include "replay/questions.hpp"

namespace voxscope::replay {
namespace {

using namespace capture;

/// For launches after the first of their kernel and shape, which only unwritten memory calls for.
constexpr int most_seconds_of_repeats = 5;
constexpr int most_traces_of_a_shape = 3;
constexpr int oldest_traced_architecture = 70;

SavedLaunch with_poison(SavedLaunch launch, const UnwrittenMemory& unwritten) {
  for (SavedMemory& saved : launch.memories) {
    const Spans* spans = unwritten.in(saved.memory.id);
    if (spans == nullptr) continue;
    saved.read = [read = saved.read, all = spans->all()](std::byte* out) {
      read(out);
      for (const Span& span : all) std::fill(out + span.begin, out + span.end, std::byte{poison});
    };
  }
  return launch;
}

class Checker {
 public:
  Checker(std::shared_ptr<const Capture> capture, FileWriter& file, Replayer& replayer)
      : capture_(std::move(capture)), unwritten_(*capture_, file), replayer_(&replayer) {}

  /// Returns it with the marker in its contents.
  Event check(std::size_t index) {
    Event event = capture_->events[index];
    if (std::exchange(process_, event.process) != event.process) live_.clear();
    unwritten_.begin(event);
    if (event.as<KernelLaunch>() != nullptr && event.ran()) check_launch(index);
    unwritten_.end(event);
    const auto* made = event.as<Allocation>();
    if (const Memory& memory = capture_->memory(made != nullptr ? made->memory : 0);
        memory.address != 0 && memory.kind != MemoryKind::array)
      live_[memory.address] = &memory;
    if (const auto* freed = event.as<Release>(); freed != nullptr && event.ran())
      live_.erase(capture_->memory(freed->memory).address);
    return event;
  }

  void add_findings(FileWriter& file) const {
    for (const BadAccess& access : found_) file.add(access);
    for (const auto& [why, kernels] : unchecked_) {
      constexpr std::size_t most_named = 3;
      std::vector<std::string> names(kernels.begin(), kernels.end());
      if (names.size() > most_named + 1) {
        names.resize(most_named);
        names.push_back(fmt::format("and {} more", kernels.size() - most_named));
      }
      file.add(Gap{
          Gap::Kind::unchecked,
          fmt::format("{}: {}. {}.", why.first, fmt::join(names, ", "), as_sentence(why.second))});
    }
  }

 private:
  struct LaunchShape {
    int traces = 0;
    bool reads_unwritten = false;
    bool reaches_other_buffers = false;
  };

  void leave_unchecked(std::size_t index, const std::string& why,
                       const std::string& what = "Not checked by replay") {
    unchecked_[{what, why}].insert(actor_of(*capture_, capture_->events[index]));
  }

  void check_launch(std::size_t index) {
    const Event& event = capture_->events[index];
    const KernelLaunch& launch = *event.as<KernelLaunch>();
    // The capture's other notices say why such a launch was not saved.
    if (!event.was_awaited && !event.fault) return;
    if (event.has_company) return leave_unchecked(index, "another thread used the GPU meanwhile");
    if (launch.code == 0) {
      if (!capture_->has_gap(Gap::Kind::over_budget))
        leave_unchecked(index, why_not_replayable(*capture_, index));
      return;
    }
    const auto [entry, is_first] = shapes_.try_emplace({launch.kernel, launch.grid, launch.block});
    LaunchShape& shape = entry->second;
    const bool has_unwritten = std::ranges::any_of(
        event.uses, [&](const Use& use) { return unwritten_.in(use.memory) != nullptr; });
    if (shape.reaches_other_buffers) return unwritten_.forget_all();
    if (!is_first && !has_unwritten) return;
    if (clock_.milliseconds() > 1000.0 * most_seconds_of_checks)
      return leave_unchecked(index,
                             fmt::format("the checks stop after {} s", most_seconds_of_checks));
    if (!is_first && repeats_ > 1000.0 * most_seconds_of_repeats)
      return leave_unchecked(index,
                             fmt::format("later launches get {} s in all", most_seconds_of_repeats),
                             "Not followed for unwritten memory to the end");
    const Stopwatch own;
    try {
      if (why_no_replay_.empty()) replay(index, shape, has_unwritten && !event.fault);
    } catch (const InputError& error) {
      leave_unchecked(index, error.what());
    }
    if (!why_no_replay_.empty()) leave_unchecked(index, why_no_replay_);
    if (!is_first) repeats_ += own.milliseconds();
  }

  /// Empty if accesses can be traced.
  std::string why_no_tracing() try {
    const Machine& machine = replayer_->machine(progress_);
    return machine.architecture < oldest_traced_architecture
               ? "tracing needs a GPU of compute capability 7.0 or later"
               : machine.why_no_tracing;
  } catch (const InputError& error) {
    why_no_replay_ = error.what();
    throw;
  }

  void replay(std::size_t index, LaunchShape& shape, bool has_unwritten) {
    const std::string obstacle = why_no_tracing();
    std::shared_ptr<const KernelCode>& code =
        codes_[capture_->events[index].as<KernelLaunch>()->kernel];
    const SavedLaunch launch = prepared_launch(capture_, index, *replayer_, progress_, code);
    code = launch.code;
    if (!launch.unsaved.empty()) refuse("some of its memory was not saved");

    std::optional<Poisoned> found;
    // It runs after the first trace, since a launch that reaches other buffers would fault in it.
    const auto poisoned = [&]() -> Poisoned& {
      if (!found) found = has_unwritten ? run_poisoned(launch) : Poisoned{};
      return *found;
    };
    if (!obstacle.empty()) {
      leave_unchecked(index, obstacle, "Not checked for races and bad accesses");
    } else if (shape.traces == 0 ||
               (!shape.reads_unwritten && shape.traces < most_traces_of_a_shape &&
                poisoned().has_spread)) {
      ++shape.traces;
      trace(index, launch, shape, [&] { return poisoned().has_spread; });
    }
    if (shape.reaches_other_buffers || poisoned().has_failed) return unwritten_.forget_all();
    for (auto& [memory, spans] : poisoned().unwritten) unwritten_.set(memory, std::move(spans));
  }

  struct Poisoned {
    std::map<Id, Spans> unwritten;
    bool has_spread = false;
    bool has_failed = false;
  };

  Poisoned run_poisoned(const SavedLaunch& launch) {
    const Outcome outcome =
        replayer_->run(std::make_shared<SavedLaunch>(with_poison(launch, unwritten_)), launch.call,
                       all_results(launch), progress_);
    if (!outcome.failure.empty()) return {.has_spread = true, .has_failed = true};
    Poisoned poisoned;
    for (std::size_t i = 0; i < launch.memories.size(); ++i) {
      const SavedMemory& saved = launch.memories[i];
      if (saved.after == 0) continue;
      PoisonTrace found = follow_poison(read(*capture_, saved.after, {0, saved.memory.size}),
                                        outcome.results[i]->text());
      poisoned.has_spread |= found.has_spread;
      poisoned.unwritten[saved.memory.id] = std::move(found.unwritten);
    }
    return poisoned;
  }

  /// If the log cannot hold all accesses, it is for those that can be at fault.
  Outcome run_traced(const SavedLaunchPtr& launch) {
    Wanted wanted = all_results(*launch);
    wanted.tracing.emplace();
    for (const auto& [address, memory] : live_)
      wanted.tracing->absent.push_back(
          {address, address + static_cast<std::uint64_t>(memory->size)});
    Outcome outcome = replayer_->run(launch, launch->call, wanted, progress_);
    if (outcome.trace.is_whole || !outcome.failure.empty()) return outcome;
    bool spares_some = false;
    for (std::size_t i = 0; i < launch->memories.size(); ++i) {
      const Memory& memory = launch->memories[i].memory;
      const bool is_logged =
          outcome.trace.memories[i].was_written != 0 || unwritten_.in(memory.id) != nullptr;
      wanted.tracing->logged.push_back({0, is_logged ? memory.size : 0});
      spares_some |= !is_logged && outcome.trace.memories[i].was_read != 0;
    }
    return spares_some ? replayer_->run(launch, launch->call, wanted, progress_) : outcome;
  }

  void trace(std::size_t index, SavedLaunch launch, LaunchShape& shape,
             const std::function<bool()>& does_poison_spread) {
    const bool has_faulted = capture_->events[index].fault.has_value();
    launch.is_spaced = can_be_spaced(launch);
    Outcome outcome = run_traced(std::make_shared<SavedLaunch>(launch));
    const bool is_out_of_time = !outcome.failure.empty() && !outcome.has_faulted;
    if (launch.is_spaced && !is_out_of_time &&
        (outcome.has_faulted ? !has_faulted : !has_worked_spaced(launch, outcome.trace, live_))) {
      launch.is_spaced = false;
      outcome = run_traced(std::make_shared<SavedLaunch>(launch));
    }
    const Trace& trace = outcome.trace;
    const bool is_misplaced = outcome.has_moved && launch.has_stored_pointers;
    const Strays strays = sort_strays(launch, trace, live_, has_faulted && outcome.has_faulted);
    shape.reaches_other_buffers =
        !strays.other_buffers.empty() || is_misplaced || (outcome.has_faulted && !has_faulted);
    if (shape.reaches_other_buffers)
      return leave_unchecked(index,
                             "it reaches memory through pointers that the replay could not follow");
    for (const Mishap& mishap : strays.out_of_bounds) keep(index, launch, trace, mishap);
    if (has_faulted) return;
    if (!outcome.failure.empty())
      return leave_unchecked(index, outcome.failure, "Not checked for races and bad accesses");
    if (!trace.is_whole)
      leave_unchecked(
          index,
          fmt::format("only the first {} accesses of a launch are kept", counted(most_logged)),
          "Checked for races and uninitialized reads only in part");

    std::vector<StartingState> states;
    states.reserve(launch.memories.size());
    for (const SavedMemory& saved : launch.memories)
      states.push_back({[&] { return read(*capture_, saved.before, {0, saved.memory.size}); },
                        unwritten_.in(saved.memory.id)});
    // The blocks of a cluster have barriers of their own.
    const bool is_clustered = launch.call.cluster[0] > 0 || launch.code->syncs_clusters;
    if (is_clustered) leave_unchecked(index, "it runs in clusters", "Not checked for races");
    for (Mishap mishap :
         find_mishaps(trace, {launch.code->has_fences, launch.code->syncs_warps}, states)) {
      if (mishap.kind == BadAccess::Kind::uninitialized_read) {
        // Results that vary by themselves say nothing about the poison.
        const bool is_used =
            mishap.accesses[0].is_atomic() ||
            (does_poison_spread() && differences(*capture_, launch, outcome).empty());
        if (!is_used) mishap.kind = BadAccess::Kind::uninitialized_copy;
        shape.reads_unwritten |= is_used;
      }
      if (mishap.kind != BadAccess::Kind::race || !is_clustered) keep(index, launch, trace, mishap);
    }
  }

  void keep(std::size_t index, const SavedLaunch& launch, const Trace& trace,
            const Mishap& mishap) {
    const SavedMemory& saved = launch.memories[mishap.memory];
    BadAccess access{.kind = mishap.kind,
                     .event = index,
                     .memory = saved.memory.id,
                     .offset = mishap.offset,
                     .count = mishap.count};
    if (saved.memory.id == 0) access.variable = saved.memory.name;
    for (const Access& it : mishap.accesses)
      access.threads.push_back(accessor_of(launch, launch.call, trace, it));
    found_.push_back(std::move(access));
  }

  std::shared_ptr<const Capture> capture_;
  UnwrittenMemory unwritten_;
  Replayer* replayer_;
  Progress progress_;
  Stopwatch clock_;
  double repeats_ = 0;  ///< In milliseconds.
  std::string why_no_replay_;
  std::int64_t process_ = 0;
  LiveBuffers live_;
  std::map<Id, std::shared_ptr<const KernelCode>> codes_;  ///< By the kernel.
  std::map<std::tuple<Id, Int3, Int3>, LaunchShape> shapes_;
  std::vector<BadAccess> found_;
  /// Kernels, by what was not done and why.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> unchecked_;
};

}  // namespace

void check_capture(const Path& path) {
  const std::shared_ptr<const Storage> original = map_file(path);
  const auto capture = std::make_shared<const Capture>(original);
  if (capture->events.empty()) return;
  FileWriter file;
  Replayer replayer;
  const std::vector<Record> answers = settle_doubts(capture, replayer);
  Checker checker(capture, file, replayer);
  std::size_t next_event = 0;
  file.add_file(original, [&](Record& record) {
    if (auto* run = std::get_if<ProgramRun>(&record)) run->settings.checks = true;
    if (auto* event = std::get_if<Event>(&record)) *event = checker.check(next_event++);
    if (auto* memory = std::get_if<Memory>(&record)) memory->is_marked |= memory->fresh != 0;
  });
  checker.add_findings(file);
  for (const Record& answer : answers) file.add(answer);
  write_file(path, std::move(file).finish());
}

}  // namespace voxscope::replay
