#include "capture/diff/parting.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "capture/reading/describe.hpp"

namespace voxscope::capture {
namespace {

RunLaunch launch_at(Run& run, std::size_t event) {
  return {run.capture, run.capture.events[event], operands_of(run, event)};
}

/// By their places among the arguments. Those of another kernel are only its results, in order.
OperandPairs pair_operands(const RunLaunch& a, const RunLaunch& b) {
  const bool by_role =
      a.kernel().name == b.kernel().name ||
      std::ranges::equal(a.operands, b.operands, {}, &Operand::role, &Operand::role);
  std::vector<const Operand*> unpaired;
  for (const Operand& it : b.operands)
    if (by_role || it.changes()) unpaired.push_back(&it);
  OperandPairs pairs;
  for (const Operand& it : a.operands) {
    if (!by_role && !it.changes()) continue;
    const auto other =
        by_role ? std::ranges::find(unpaired, it.role, &Operand::role) : unpaired.begin();
    pairs.emplace_back(&it, other != unpaired.end() ? *other : nullptr);
    if (other != unpaired.end()) unpaired.erase(other);
  }
  for (const Operand* it : unpaired) pairs.emplace_back(nullptr, it);
  // Variables belong to a module, which one of the captures may lack.
  std::erase_if(pairs, [&](const auto& pair) {
    const Operand* alone =
        pair.first == nullptr ? pair.second : (pair.second == nullptr ? pair.first : nullptr);
    return alone != nullptr && alone->is_variable() &&
           (a.launch().code == 0 || b.launch().code == 0);
  });
  return pairs;
}

/// Whether all that it may have written was saved.
bool is_seen(const RunLaunch& it) {
  if (it.event.failure()) return true;
  const CallArguments arguments(it.capture, it.event);
  return it.event.was_awaited && (it.launch().code != 0 || it.kernel().symbol.empty()) &&
         !it.capture.has_gap(Gap::Kind::no_arguments) &&
         std::ranges::none_of(arguments.all,
                              [](const Argument& argument) {
                                return argument.is_unknown_pointer() && !argument.type.is_const;
                              }) &&
         std::ranges::all_of(it.operands, [](const Operand& operand) {
           return operand.is_saved() || !operand.may_write;
         });
}

bool has_results(const RunLaunch& it) {
  return std::ranges::any_of(it.operands,
                             [](const Operand& one) { return one.changes().has_value(); });
}

std::string ending_of(const RunLaunch& it) {
  return it.event.failure() ? "ends with " + it.event.failure()->name : "succeeds";
}

std::string difference_text(const Difference& found, const std::string& name, std::int64_t count) {
  const std::string place =
      count > 1 ? fmt::format("{} and {}", name, amount(count - 1, "other result")) : name;
  if (found.differing == 0) return fmt::format("It writes more of {} in one of the runs.", place);
  std::string text = fmt::format("In {}, {} differ{}", place, amount(found.differing, "value"),
                                 found.differing == 1 ? "s" : "");
  if (found.largest > 0) text += fmt::format(" by up to {:.6g}", found.largest);
  if (found.mismatches > 0)
    text += fmt::format(". {} {} NaN or infinite in one run alone", counted(found.mismatches),
                        found.mismatches == 1 ? "is" : "are");
  return text + ".";
}

std::optional<Parting> compare_launches(const RunLaunch& a, const RunLaunch& b, double tolerance) {
  Parting parting{.kernel = a.kernel().name};
  const OperandPairs pairs = pair_operands(a, b);
  std::string name;
  std::int64_t count = 0;
  for (const auto& [one, other] : pairs) {
    const Operand& either = one != nullptr ? *one : *other;
    const bool has_both =
        one != nullptr && other != nullptr && one->is_saved() && other->is_saved();
    Difference found;
    if (has_both) found = compare_results(*one, *other, tolerance);
    if ((one == nullptr || other == nullptr) && either.changes()) found.outside = 1;
    if (found.differing == 0 && found.outside == 0) continue;
    if (const bool is_worst = parting.difference.merge(found); count++ > 0 && !is_worst) continue;
    name = either.item.name;
    if (has_both && one->item.use.memory != 0) parting.items = {one->item, other->item};
  }
  if (ending_of(a) != ending_of(b)) {
    parting.text = fmt::format("It {} in A, and {} in B.", ending_of(a), ending_of(b));
  } else if (count > 0) {
    parting.text = difference_text(parting.difference, name, count);
  } else {
    return std::nullopt;
  }
  const auto [cause, why] = explain_difference(a, b, pairs);
  parting.cause = cause;
  parting.text += " " + why;
  return parting;
}

std::string place_text(const LaunchPair& pair) {
  if (pair.a && pair.b && pair.a != pair.b)
    return fmt::format("event {} of A and event {} of B", *pair.a, *pair.b);
  return fmt::format("event {}{}", pair.a ? *pair.a : pair.b.value(),
                     pair.a == pair.b ? "" : (pair.a ? " of A" : " of B"));
}

/// What a run did before an event that no launch in its capture shows.
void note_hidden_work(const Capture& capture, char name, std::size_t end, RunDiff& diff) {
  const auto note = [&](const std::string& text) {
    diff.is_complete = false;
    diff.notices.warn(Code::capture, "{}", text);
  };
  const auto events = std::span(capture.events).first(end);
  const auto unfollowed = std::ranges::find_if(
      events, [](const Event& it) { return it.as<UnfollowedCall>() != nullptr; });
  if (unfollowed != events.end())
    note(fmt::format("What {} wrote, from event {} of {} on, is not compared.", unfollowed->call,
                     unfollowed - events.begin(), name));
  if (std::ranges::any_of(events, [&](const Event& it) {
        const auto* launch = it.as<KernelLaunch>();
        return launch != nullptr && it.was_awaited && capture.kernel(launch->kernel).symbol.empty();
      }))
    diff.notices.add(a_note(Code::capture,
                            "{} is from before voxscope saved code and __device__ variables, so "
                            "those are not compared.",
                            name));
  using enum Gap::Kind;
  if (!diff.first && std::ranges::any_of(std::array{no_callbacks, too_many_events, disk_full,
                                                    recorder_failed, later_records},
                                         [&](Gap::Kind kind) { return capture.has_gap(kind); }))
    note(fmt::format("{} does not list all that its program did. Its report says why.", name));
}

}  // namespace

std::string RunDiff::verdict() const {
  if (first) return first->text;
  if (equal == 0) return is_complete ? "Neither run has a launch." : "No launch could be compared.";
  const std::string launches = fmt::format("{} launch{}", counted(equal), equal == 1 ? "" : "es");
  return is_complete
             ? fmt::format("The runs have equal results, in {}.", launches)
             : fmt::format("No difference is seen in {}, but the rest is not compared.", launches);
}

RunDiff compare_runs(const Capture& a, const Capture& b, double tolerance, Progress& progress) {
  RunDiff diff{.pairs = pair_launches(a, b)};
  Run run_a(a);
  Run run_b(b);
  const LaunchPair* first_unseen = nullptr;
  std::optional<Parting> extra;
  for (const LaunchPair& pair : diff.pairs) {
    progress.report(&pair - diff.pairs.data(), std::ssize(diff.pairs));
    const RunLaunch one = pair.a ? launch_at(run_a, *pair.a) : launch_at(run_b, pair.b.value());
    if (!pair.a || !pair.b) {
      if (!extra && (!is_seen(one) || has_results(one)))
        extra = {.events = pair,
                 .kernel = one.kernel().name,
                 .cause = Cause::launch,
                 .text = fmt::format("{} at {} is launched in that run alone.",
                                     actor_of(one.capture, one.event), place_text(pair))};
      continue;
    }
    const RunLaunch other = launch_at(run_b, *pair.b);
    bool is_whole = is_seen(one) && is_seen(other);
    // What was saved of a launch may differ, though the rest is unseen.
    diff.first = compare_launches(one, other, tolerance);
    // Such a difference may be another thread's doing.
    if (diff.first && (one.event.has_company || other.event.has_company)) {
      diff.first.reset();
      is_whole = false;
    }
    if (diff.first) {
      diff.first->events = pair;
      diff.first->text = fmt::format("The runs part in {}, at {}. {}", actor_of(a, one.event),
                                     place_text(pair), diff.first->text);
      break;
    }
    ++(is_whole ? diff.equal : diff.unseen);
    if (!is_whole && first_unseen == nullptr) first_unseen = &pair;
  }
  if (extra && diff.first) diff.notices.add(a_note(Code::capture, "Before that, {}", extra->text));
  if (first_unseen != nullptr) {
    diff.is_complete = false;
    diff.notices.warn(
        Code::capture,
        "{} of the launches{} may differ unseen, as results were not saved or another thread ran "
        "meanwhile. The first is {}. --budget, --kernel, --skip and --count choose what is saved.",
        counted(diff.unseen), diff.first ? " before it" : "", place_text(*first_unseen));
  }
  note_hidden_work(a, 'A', diff.first ? diff.first->events.a.value() : a.events.size(), diff);
  note_hidden_work(b, 'B', diff.first ? diff.first->events.b.value() : b.events.size(), diff);
  if (!diff.first) diff.first = extra;
  return diff;
}

std::optional<Item> counterpart_of(const Capture& a, const Item& item, const Capture& b,
                                   std::size_t event_b) {
  Run run_a(a);
  Run run_b(b);
  const RunLaunch of_a = launch_at(run_a, item.event);
  const RunLaunch of_b = launch_at(run_b, event_b);
  for (const auto& [one, other] : pair_operands(of_a, of_b))
    if (one != nullptr && other != nullptr && one->item.name == item.name && other->is_saved())
      return other->item;
  return std::nullopt;
}

}  // namespace voxscope::capture
