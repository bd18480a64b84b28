#include "engine/loading/timeline.hpp"

#include "base/text.hpp"
#include "engine/loading/opening.hpp"

namespace voxscope {
namespace {

bool has_listed_times(const Series& series) {
  return std::ranges::all_of(series.steps, [](const Step& it) { return it.time.has_value(); }) &&
         std::ranges::is_sorted(series.steps, {}, &Step::time);
}

}  // namespace

std::string Instant::text() const {
  std::string count = step ? fmt::format("step {:.15g}", *step) : fmt::format("frame {}", frame);
  if (!time) return count;
  return fmt::format("{}t = {}{}{}", step ? count + ", " : "", readable(*time, 7),
                     unit.empty() ? "" : " ", unit);
}

std::size_t Timeline::step_index(std::int64_t frame) const {
  return static_cast<std::size_t>(std::clamp<std::int64_t>(frame, 0, frames() - 1) /
                                  frames_a_step());
}

std::int64_t Timeline::own_frame(std::int64_t frame) const {
  return std::clamp<std::int64_t>(frame, 0, frames() - 1) % frames_a_step();
}

Instant Timeline::instant(std::int64_t frame) const {
  Instant instant{.frame = std::clamp<std::int64_t>(frame, 0, frames() - 1)};
  if (series) {
    const Step& step = series->steps[step_index(frame)];
    instant = {instant.frame, step.number, step.time, series->time_unit};
  }
  if (!data || instant.time || data->volume.step != instant.step) return instant;
  if (const Times& times = data->volume.times; std::ssize(times.values) == frames_a_step())
    return {instant.frame, instant.step, times.values[static_cast<std::size_t>(own_frame(frame))],
            times.unit};
  return instant;
}

std::int64_t Timeline::frame_of_step(double number) const {
  return series ? static_cast<std::int64_t>(series->index_at(number)) * frames_a_step() : 0;
}

std::int64_t Timeline::frame_with(const Timeline& leader, std::int64_t frame) const {
  const std::int64_t by_count = std::clamp<std::int64_t>(frame, 0, frames() - 1);
  if (!series) return by_count;
  if (!leader.series || is_live() != leader.is_live())
    return is_live() ? frames() - frames_a_step() + std::min(by_count, frames_a_step() - 1)
                     : by_count;
  const Step& step = leader.series->steps[leader.step_index(frame)];
  const std::int64_t within = std::min(leader.own_frame(frame), frames_a_step() - 1);
  if (is_live()) return frame_of_step(step.number) + within;
  if (series != leader.series && step.time && has_listed_times(*series)) {
    // Two runs round the same time differently.
    const auto later = std::ranges::upper_bound(
        series->steps, std::optional(*step.time + 1e-9 * std::abs(*step.time)), {}, &Step::time);
    return std::max<std::int64_t>(later - series->steps.begin() - 1, 0) * frames_a_step() + within;
  }
  return frames() == leader.frames() ? by_count : frame_of_step(step.number) + within;
}

std::int64_t Timeline::carried_from(const Timeline& earlier, std::int64_t frame) const {
  if (!series || !earlier.series || series == earlier.series) return frame;
  const auto same = std::ranges::lower_bound(series->steps, earlier.instant(frame).step.value(), {},
                                             &Step::number);
  return std::min(same - series->steps.begin(), std::ssize(series->steps) - 1) * frames_a_step() +
         std::min(earlier.own_frame(frame), frames_a_step() - 1);
}

bool Timeline::has_lost(std::int64_t frame) const {
  return is_live() && series->steps[step_index(frame)].kept.expired();
}

Timeline Timeline::at(std::int64_t frame, bool wants_statistics, Progress& progress) const {
  if (!series || data->volume.step == series->steps[step_index(frame)].number) return *this;
  Recipe recipe = data->recipe;
  recipe.stored = read_step_of(
      series, step_index(frame), recipe.source,
      {.wants_statistics = wants_statistics, .shows_to_scale = data->uneven.has_value()}, progress);
  return {prepare(recipe, {&data, 1}, wants_statistics, progress), series};
}

Timeline leading_timeline(std::span<const Timeline> all) {
  Timeline leader = *std::ranges::max_element(all, {}, [](const Timeline& it) {
    return std::pair(it.is_live() && it.series->steps.size() > 1, it.frames());
  });
  const auto is_another = [&](const Timeline& it) {
    return it.is_live() && it.series != leader.series;
  };
  if (!leader.is_live() || std::ranges::none_of(all, is_another)) return leader;
  Series joined = *leader.series;
  for (const Timeline& other : all) {
    if (!is_another(other)) continue;
    std::vector<Step> steps;
    std::ranges::set_union(joined.steps, other.series->steps, std::back_inserter(steps), {},
                           &Step::number, &Step::number);
    joined.steps = std::move(steps);
  }
  return {leader.data, std::make_shared<const Series>(std::move(joined))};
}

}  // namespace voxscope
