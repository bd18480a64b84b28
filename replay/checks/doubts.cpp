#include "replay/checks/doubts.hpp"

#include <cstring>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "capture/reading/clashes.hpp"
#include "capture/reading/nonfinite_search.hpp"
#include "replay/questions.hpp"

namespace voxscope::replay {
namespace {

using namespace capture;
using CapturePtr = std::shared_ptr<const Capture>;

constexpr double most_milliseconds_of_a_kind = 5000;

/// Takes back what only the replay has made NaN, which the values put in its inputs may have
/// caused.
void keep_shared_nans(const FloatFormat& format, std::string& replayed, std::string_view before,
                      std::string_view recorded) {
  for (std::size_t at = 0; at + format.size <= replayed.size(); at += format.size) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &recorded[at], format.size);
    if (!format.is_nan(bits)) replayed.replace(at, format.size, before.substr(at, format.size));
  }
}

std::optional<NanReplay> without_nans(const CapturePtr& capture, std::size_t event,
                                      const LaunchFloats& floats, Replayer& replayer) try {
  SavedLaunch launch = prepared_launch(capture, event, replayer, Progress());
  if (!launch.unsaved.empty()) return std::nullopt;
  std::deque<std::string> contents;
  for (std::size_t i = 0; i < floats.arrays.size(); ++i) {
    std::string& before = contents.emplace_back(floats.arrays[i].before);
    replace_nans(likely_numbers(floats.arrays[i]), before);
    if (const auto index = launch.index_of(floats.uses[i]->memory)) {
      SavedMemory& saved = launch.memories[*index];
      saved.read = [read = saved.read, &before](std::byte* out) {
        read(out);
        std::memcpy(out, before.data(), before.size());
      };
    }
  }
  const Outcome outcome = replayer.run(std::make_shared<SavedLaunch>(launch), launch.call,
                                       all_results(launch), Progress());
  if (!outcome.failure.empty()) return std::nullopt;
  std::vector<JudgedArray> arrays;
  for (std::size_t i = 0; i < floats.arrays.size(); ++i) {
    const std::string& before = contents[i];
    const auto index = launch.index_of(floats.uses[i]->memory);
    std::string& after = contents.emplace_back(
        index ? outcome.results[*index]->text().substr(0, before.size()) : before);
    const Numbers numbers = likely_numbers(floats.arrays[i]);
    keep_shared_nans(float_format(numbers), after, before, floats.arrays[i].after);
    arrays.push_back({numbers, before, after});
  }
  const auto verdict =
      judge_nans({launch.kernel, launch.call.arguments, launch.code->functions.data(), arrays});
  if (!verdict) return NanReplay{event};
  if (verdict->doubt != Verdict::Doubt::none) return std::nullopt;
  return NanReplay{event, floats.uses[verdict->array]->memory, verdict->first, verdict->count};
} catch (const InputError&) {
  return std::nullopt;
}

void settle_nans(const CapturePtr& capture, Replayer& replayer, std::vector<Record>& answers) {
  NonfiniteSearch search(*capture);
  std::set<std::int64_t> finished;
  double spent = 0;
  for (std::size_t index = 0; index < capture->events.size(); ++index) {
    const Event& event = capture->events[index];
    const auto floats =
        finished.contains(event.process) ? std::nullopt : search.judge(index, false);
    if (!floats || !floats->nans) continue;
    if (floats->nans->doubt == Verdict::Doubt::none) finished.insert(event.process);
    // One that the watch has saved, long after the others, always gets its turn.
    const bool is_alone = !capture->events[index - std::min<std::size_t>(index, 1)].was_awaited;
    if (floats->nans->doubt != Verdict::Doubt::input_had_nan ||
        (spent > most_milliseconds_of_a_kind && !is_alone))
      continue;
    const Stopwatch own;
    if (const std::optional<NanReplay> answer = without_nans(capture, index, *floats, replayer)) {
      answers.emplace_back(*answer);
      if (answer->memory != 0) finished.insert(event.process);
    }
    spent += own.milliseconds();
  }
}

std::optional<bool> touches(const CapturePtr& capture, const Clash& clash, Replayer& replayer) try {
  const auto launch =
      std::make_shared<SavedLaunch>(prepared_launch(capture, clash.other, replayer, Progress()));
  const std::optional<std::size_t> index = launch->index_of(clash.memory);
  // Fetches are not traced.
  if (!index || std::ranges::count(launch->textures, clash.memory, &TextureObject::memory) > 0)
    return std::nullopt;
  Tracing tracing{.logged = decltype(Tracing::logged)(launch->memories.size())};
  tracing.logged[*index] = {clash.written.all().front().begin, clash.written.all().back().end};
  const Outcome outcome = replayer.run(launch, launch->call, {.tracing = tracing}, Progress());
  if (!outcome.failure.empty()) return std::nullopt;
  const bool is_from_launch = capture->events[clash.writer].as<KernelLaunch>() != nullptr;
  const TracedMemory& memory = outcome.trace.memories[*index];
  for (const Access& access : outcome.trace.accesses) {
    const auto offset = static_cast<std::int64_t>(access.address - memory.begin);
    // Two launches may share by atomics, and may write equal values.
    if (!clash.written.touching({offset, offset + access.size}).empty() &&
        (access.is_plain() || !is_from_launch) &&
        (access.does_read() || clash.evidence == Clash::Evidence::both_write))
      return true;
  }
  // Nor are asynchronous copies, so seeing nothing at all proves nothing.
  const bool has_seen = std::ranges::any_of(outcome.trace.memories, &TracedMemory::was_read);
  return outcome.trace.is_whole && has_seen ? std::optional(false) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

void settle_clashes(const CapturePtr& capture, Replayer& replayer, std::vector<Record>& answers) {
  std::vector<Clash> clashes = clashes_in(*capture);
  std::ranges::stable_sort(clashes, std::greater(), &Clash::evidence);
  const Stopwatch spent;
  for (const Clash& clash : clashes) {
    if (clash.evidence == Clash::Evidence::sure ||
        spent.milliseconds() > most_milliseconds_of_a_kind)
      continue;
    if (const std::optional<bool> answer = touches(capture, clash, replayer))
      answers.emplace_back(TouchReplay{clash.other, clash.writer, clash.memory, *answer});
  }
}

}  // namespace

std::vector<Record> settle_doubts(const CapturePtr& capture, Replayer& replayer) {
  std::vector<Record> answers;
  settle_nans(capture, replayer, answers);
  settle_clashes(capture, replayer, answers);
  return answers;
}

}  // namespace voxscope::replay
