// The loader's part in time: which step of its series each layer has.
#include "engine/loading/loader.hpp"

namespace voxscope {
namespace {

/// Whether its last step is the first bad one of any of `all`, with no mask of NaN before it.
bool ends_at_a_bad_step(const Timeline& leading, std::span<const Timeline> all) {
  return std::ranges::any_of(all, [&](const Timeline& it) {
    return it.series && it.series->first_bad && !it.series->first_bad->had_some_before &&
           it.series->first_bad->step.number == leading.series->steps.back().number;
  });
}

}  // namespace

Timeline Loader::timeline_of(const Layer& layer) const {
  const Slot& slot = slots_.at(layer.id);
  return {slot.data, slot.series};
}

std::int64_t Loader::frame_of(const Layer& layer) const {
  const Timeline own = timeline_of(layer);
  return layer.held_frame ? std::min(*layer.held_frame, own.frames() - 1)
                          : own.frame_with(timeline_, scene_->frame);
}

const std::optional<Diagnostic>& Loader::step_problem(const Layer& layer) const {
  return slots_.at(layer.id).step_problem;
}

void Loader::take_series(Layer& layer, SeriesPtr series) {
  const Timeline before = timeline_of(layer);
  slots_.at(layer.id).series = std::move(series);
  if (layer.held_frame)
    layer.held_frame = timeline_of(layer).carried_from(before, *layer.held_frame);
}

void Loader::follow_timelines() {
  std::vector<Timeline> all;
  for (Layer& layer : scene_->layers) {
    if (const std::shared_ptr<Feed>& feed = layer.source.feed) take_series(layer, feed->series());
    all.push_back(timeline_of(layer));
  }
  if (all == timelines_) return;
  const std::vector<Timeline> all_before = std::exchange(timelines_, std::move(all));
  const Timeline before = std::exchange(timeline_, leading_timeline(timelines_));
  std::int64_t& frame = scene_->frame;
  if (!timeline_.series || timeline_.series == before.series) return;
  const bool grows = timeline_.is_live() || scene_->watch;
  const bool is_same_series = before.series && before.is_live() == timeline_.is_live();
  const bool was_at_end = is_same_series
                              ? before.step_index(frame) + 1 == before.series->steps.size()
                              : timeline_.is_live() || frame == 0;
  // The window has gone to that step, unless a new run has taken its place.
  const bool stays = is_same_series && ends_at_a_bad_step(before, all_before) &&
                     ends_at_a_bad_step(before, timelines_);
  if (grows && was_at_end && !stays) {
    frame = timeline_.frames() - timeline_.frames_a_step() +
            std::min(before.own_frame(frame), timeline_.frames_a_step() - 1);
  } else if (is_same_series) {
    frame = timeline_.carried_from(before, frame);
  }
}

/// Of the steps that are still kept, the first from this one on.
void Loader::take_kept_step(Slot& slot, std::size_t index) {
  std::shared_ptr<const Volume> volume;
  for (; slot.series && !volume && index < slot.series->steps.size(); ++index)
    volume = slot.series->steps[index].kept.lock();
  if (!volume) volume = slot.data->recipe.source.feed->newest();
  if (slot.fed.lock() != volume) slot.fed = slot.stored = volume;
}

void Loader::take_read_steps() {
  for (const StepReading& reading : reading_steps_.take()) {
    for (auto& [id, slot] : slots_) {
      if (std::ranges::count(reading.layers, id) == 0 || !slot.series ||
          slot.series->run != reading.series->run)
        continue;
      slot.step_problem = reading.problem;
      slot.tried_step = reading.series->steps[reading.index].number;
      if (reading.stored) slot.stored = reading.stored;
    }
  }
}

void Loader::follow_steps(double milliseconds) {
  follow_timelines();
  const bool has_read = reading_steps_.is_done(milliseconds);
  if (has_read) take_read_steps();
  std::vector<StepReading> wanted;
  for (const Layer& layer : scene_->layers) {
    Slot& slot = slots_.at(layer.id);
    const std::size_t index = timeline_of(layer).step_index(frame_of(layer));
    if (layer.source.feed) take_kept_step(slot, index);
    if (layer.source.feed || !slot.series || slot.tried_step == slot.series->steps[index].number)
      continue;
    const auto same = std::ranges::find_if(wanted, [&](const StepReading& it) {
      return it.source.reads_same_as(layer.source) && it.index == index;
    });
    (same != wanted.end() ? *same : wanted.emplace_back(layer.source, slot.series, index))
        .layers.push_back(layer.id);
  }
  are_steps_due_ = !wanted.empty();
  // Each step that is read gets to be shown, or a drag would show none until it ended.
  if (!are_steps_due_ || has_read || reading_steps_.is_pending() || preparing_.is_pending()) return;
  since_start_ = {};
  reading_steps_ =
      scheduler_->start(Priority::loading, [wanted, settings = settings_for({.scene = *scene_}),
                                            reference = scene_->layers[scene_->reference].source,
                                            scan = reference_as_scan()](Progress& progress) {
        std::vector<StepReading> readings = wanted;
        for (StepReading& it : readings) {
          LoadSettings own = settings;
          if (!it.source.reads_same_as(reference)) own.scan = scan;
          try {
            it.stored = read_step_of(it.series, it.index, it.source, own, progress);
          } catch (const InputError& error) {
            it.problem = error.diagnostic;
          }
        }
        return readings;
      });
}

}  // namespace voxscope
