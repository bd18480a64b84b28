#include "session/event_rows.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "capture/reading/describe.hpp"

namespace voxscope {
namespace {

constexpr std::size_t least_folded_events = 12;

}  // namespace

EventRows::EventRows(std::shared_ptr<const capture::Capture> capture, const capture::Report& report)
    : capture_(std::move(capture)) {
  for (const capture::Repeat& repeat : repeats_in(*capture_))
    if (repeat.length * (repeat.steps - 1) >= least_folded_events)
      loops_.push_back({.repeat = repeat, .shown_steps = {0}});
  for (const capture::Finding& finding : report.findings)
    findings_.emplace_back(finding.event,
                           fmt::format("{} {}", name_of(finding.kind), finding.text));
  list_all();
}

void EventRows::search(const std::string& text) {
  searched_ = text;
  trimmed(text).empty() ? list_all() : list_matches();
}

void EventRows::toggle(std::size_t loop) {
  loops_[loop].is_open = !loops_[loop].is_open;
  loops_[loop].shown_steps = {0};
  list_all();
}

void EventRows::show(std::size_t event) {
  const auto loop =
      std::ranges::upper_bound(loops_, event, {}, [](const Loop& it) { return it.repeat.end(); });
  if (loop == loops_.end() || event < loop->repeat.begin) return;
  if (loop->shown_steps.insert((event - loop->repeat.begin) / loop->repeat.length).second)
    search(searched_);
}

void EventRows::list_all() {
  rows_.clear();
  std::size_t entry = 0;
  const auto list_up_to = [&](std::size_t event) {
    for (; entry < findings_.size() + event; ++entry) rows_.push_back({.entry = entry});
  };
  for (std::size_t index = 0; index < loops_.size(); ++index) {
    const auto& [repeat, is_open, shown_steps] = loops_[index];
    list_up_to(repeat.begin);
    rows_.push_back({Row::Kind::repeat, entry, index, repeat.steps});
    for (auto shown = shown_steps.begin(); !is_open && shown != shown_steps.end();) {
      const std::size_t next = *shown + 1;
      list_up_to(repeat.begin + next * repeat.length);
      const std::size_t folded = (++shown == shown_steps.end() ? repeat.steps : *shown) - next;
      if (folded > 0) rows_.push_back({Row::Kind::folded, entry, index, folded});
      entry += folded * repeat.length;
    }
  }
  list_up_to(capture_->events.size());
}

void EventRows::list_matches() {
  rows_.clear();
  const std::string wanted = lower_case(trimmed(searched_));
  const auto matches = [&](const std::string& text) {
    return lower_case(text).find(wanted) != std::string::npos;
  };
  std::set<std::size_t> found;
  for (std::size_t entry = 0; entry < findings_.size(); ++entry) {
    if (!matches(findings_[entry].second)) continue;
    rows_.push_back({.entry = entry});
    found.insert(findings_[entry].first);
  }
  std::map<std::tuple<capture::Id, capture::Id, std::string_view>, bool> known;
  for (std::size_t index = 0; index < capture_->events.size(); ++index) {
    const capture::Event& event = capture_->events[index];
    const auto* launch = event.as<capture::KernelLaunch>();
    const capture::Id kernel = launch != nullptr ? launch->kernel : 0;
    const auto [match, is_new] = known.try_emplace({kernel, event.site, event.call});
    if (is_new)
      match->second = matches(title_of(*capture_, event)) ||
                      matches(capture::short_name(capture_->kernel(kernel).name)) ||
                      matches(place_of(*capture_, event));
    if (match->second || found.contains(index))
      rows_.push_back({.entry = findings_.size() + index});
  }
}

std::optional<std::size_t> EventRows::row_of(std::size_t entry) const {
  const auto after = std::ranges::upper_bound(rows_, entry, {}, &Row::entry);
  if (after == rows_.begin() || after[-1].entry != entry || after[-1].kind != Row::Kind::entry)
    return std::nullopt;
  return after - rows_.begin() - 1;
}

std::size_t EventRows::neighbour_of(std::size_t entry, bool is_next) const {
  if (trimmed(searched_).empty()) return is_next ? entry + 1 : entry - 1;
  const auto [from, after] = std::ranges::equal_range(rows_, entry, {}, &Row::entry);
  if (is_next) return after == rows_.end() ? SIZE_MAX : after->entry;
  return from == rows_.begin() ? SIZE_MAX : from[-1].entry;
}

}  // namespace voxscope
