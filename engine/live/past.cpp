#include "engine/live/past.hpp"

#include <ranges>

#include "base/os/mirror.hpp"

namespace voxscope::live {
namespace {

bool is_on_a_gpu(const Arrival& arrival) { return remote_of(*arrival.volume->storage) != nullptr; }

Step step_of(const Arrival& arrival) {
  const Stamp& stamp = arrival.stamp;
  return {.number = arrival.volume->step.value(),
          .time = stamp.has_time != 0 ? std::optional(stamp.time) : std::nullopt,
          .kept = arrival.volume};
}

bool goes_on_from(const Arrival& earlier, const Arrival& later) {
  return earlier.stamp.run == later.stamp.run && earlier.volume->step < later.volume->step &&
         has_same_axes(*earlier.volume, *later.volume);
}

}  // namespace

void Past::add(Arrival arrival) {
  Layer& layer = layers_[arrival.layer];
  Arrivals& arrivals = layer.arrivals;
  const auto later = arrivals.lower_bound(arrival.number);
  if (later != arrivals.end() && !goes_on_from(arrival, later->second)) return;
  if (later != arrivals.begin() && !goes_on_from(std::prev(later)->second, arrival)) {
    arrivals.erase(arrivals.begin(), later);
    layer.run = 0;
  }
  if (layer.run == 0) layer.run = Series::new_run();
  arrivals.emplace(arrival.number, std::move(arrival));
}

std::vector<double> Past::steps_to_keep() const {
  std::vector<double> steps;
  for (const auto& [arrivals, run] : layers_) {
    const std::uint64_t bad = arrivals.empty() ? 0 : arrivals.rbegin()->second.stamp.first_bad;
    for (const std::uint64_t number : {bad - 1, bad}) {
      if (const auto found = arrivals.find(number); bad > 0 && found != arrivals.end())
        steps.push_back(found->second.volume->step.value());
    }
  }
  return steps;
}

Past::Arrivals::iterator Past::oldest_to_drop(Arrivals& arrivals,
                                              std::span<const double> kept_steps,
                                              std::optional<bool> is_on_gpu) {
  for (auto it = arrivals.begin(); it != arrivals.end() && std::next(it) != arrivals.end(); ++it) {
    const std::shared_ptr<const Volume>& volume = it->second.volume;
    const bool shows_kept_step = std::ranges::any_of(kept_steps, [&](double step) {
      return volume->step <= step && step < std::next(it)->second.volume->step;
    });
    const bool is_there = !is_on_gpu || *is_on_gpu == is_on_a_gpu(it->second);
    if (is_there && !shows_kept_step && volume.use_count() == 1) return it;
  }
  return arrivals.end();
}

void Past::make_room(const Room& room) {
  const std::vector<double> kept_steps = steps_to_keep();
  Room used;
  for (auto& [arrivals, run] : layers_) {
    if (arrivals.empty()) continue;
    const std::uint32_t asked = arrivals.rbegin()->second.stamp.history;
    // What must stay takes no place from the latest ones.
    while (const auto excess = std::ssize(arrivals) - (asked == 0 ? usual_history : asked)) {
      const auto oldest = oldest_to_drop(arrivals, kept_steps, std::nullopt);
      if (oldest == arrivals.end() || std::distance(arrivals.begin(), oldest) >= excess) break;
      arrivals.erase(oldest);
    }
    for (const Arrival& it : std::views::values(arrivals))
      (is_on_a_gpu(it) ? used.on_gpu : used.on_host) += it.volume->storage->size();
  }
  for (const bool is_on_gpu : {false, true}) {
    for (std::int64_t excess = is_on_gpu ? used.on_gpu - room.on_gpu : used.on_host - room.on_host;
         excess > 0;) {
      Arrivals* owner = nullptr;
      Arrivals::iterator oldest;
      for (auto& [arrivals, run] : layers_) {
        const auto own = oldest_to_drop(arrivals, kept_steps, is_on_gpu);
        if (own != arrivals.end() &&
            (owner == nullptr || own->second.volume->step < oldest->second.volume->step))
          std::tie(owner, oldest) = std::pair(&arrivals, own);
      }
      if (owner == nullptr) break;
      excess -= oldest->second.volume->storage->size();
      owner->erase(oldest);
    }
  }
}

const Arrival* Past::newest(std::uint32_t layer) const {
  const Arrivals& arrivals = layers_[layer].arrivals;
  return arrivals.empty() ? nullptr : &arrivals.rbegin()->second;
}

SeriesPtr Past::series(std::uint32_t layer) const {
  const auto& [arrivals, run] = layers_[layer];
  Series series{.run = run, .is_live = true};
  std::ranges::transform(std::views::values(arrivals), std::back_inserter(series.steps), step_of);
  const Stamp& stamp = newest(layer)->stamp;
  if (const auto bad = arrivals.find(stamp.first_bad); bad != arrivals.end()) {
    const auto good = arrivals.find(stamp.first_bad - 1);
    series.first_bad = {
        step_of(bad->second),
        good == arrivals.end() ? std::nullopt : std::optional(step_of(good->second)),
        stamp.had_some_before != 0};
  }
  return std::make_shared<const Series>(std::move(series));
}

}  // namespace voxscope::live
