#include "capture/diff/launch_pairs.hpp"

#include <algorithm>

namespace voxscope::capture {
namespace {

constexpr std::size_t most_extra_in_a_row = 256;

struct NamedLaunch {
  std::size_t event;
  std::size_t name;  ///< A hash.
};
using Launches = std::vector<NamedLaunch>;

/// Threads take turns as they please, so each has a list. Their ids rise as they are started.
std::vector<Launches> launches_in(const Capture& capture, bool by_thread) {
  std::map<std::pair<std::int64_t, std::int64_t>, Launches> lists;
  std::map<Id, std::size_t> names;
  for (std::size_t index = 0; index < capture.events.size(); ++index) {
    const Event& event = capture.events[index];
    const KernelLaunch* launch = event.as<KernelLaunch>();
    if (launch == nullptr || event.is_in_graph) continue;
    const auto [name, is_new] = names.try_emplace(launch->kernel);
    if (is_new) name->second = std::hash<std::string>()(capture.kernel(launch->kernel).name);
    lists[by_thread ? std::pair(event.process, event.thread) : decltype(lists)::key_type()]
        .push_back({index, name->second});
  }
  std::vector<Launches> all;
  all.reserve(lists.size());
  for (auto& [thread, list] : lists) all.push_back(std::move(list));
  return all;
}

/// How many launches at the start of `own` are extra. Only the longer of two lists has any.
std::size_t extra_at_start(std::span<const NamedLaunch> own, std::span<const NamedLaunch> other) {
  if (other.empty()) return own.size();
  if (own.size() <= other.size()) return 0;
  const auto near = own.first(std::min(own.size() - other.size(), most_extra_in_a_row) + 1);
  const auto same = std::ranges::find(near, other[0].name, &NamedLaunch::name);
  return same == near.end() ? 0 : static_cast<std::size_t>(same - near.begin());
}

}  // namespace

std::vector<LaunchPair> pair_launches(const Capture& a, const Capture& b) {
  std::vector<Launches> of_a = launches_in(a, true);
  std::vector<Launches> of_b = launches_in(b, true);
  if (of_a.size() != of_b.size()) {
    (of_a = launches_in(a, false)).resize(1);
    (of_b = launches_in(b, false)).resize(1);
  }
  std::multimap<std::size_t, LaunchPair> by_place;
  for (std::size_t list = 0; list < of_a.size(); ++list) {
    std::span<const NamedLaunch> left = of_a[list];
    std::span<const NamedLaunch> right = of_b[list];
    const auto take = [](std::span<const NamedLaunch>& rest) {
      return std::exchange(rest, rest.subspan(1))[0].event;
    };
    for (std::size_t place = left.empty() ? 0 : left[0].event; !left.empty() || !right.empty();) {
      const bool takes_left = extra_at_start(right, left) == 0;
      const bool takes_right = extra_at_start(left, right) == 0;
      LaunchPair pair;
      if (takes_left) pair.a = place = take(left);
      if (takes_right) pair.b = take(right);
      by_place.emplace(place, pair);
    }
  }
  std::vector<LaunchPair> pairs;
  pairs.reserve(by_place.size());
  for (const auto& [place, pair] : by_place) pairs.push_back(pair);
  return pairs;
}

}  // namespace voxscope::capture
