#include "engine/measuring/through_time.hpp"

#include <map>

namespace voxscope {
namespace {

using Reading = Measurement::Reading;

std::vector<Reading> readings_of(const MeasureRequest& request, Progress& progress) {
  std::vector<Reading> readings;
  if (request.followed == Followed::voxel) {
    for (const MeasuredLayer& layer : request.layers) {
      const Int3 voxel = voxel_of(layer.from_reference(to_vec(request.line[0])));
      readings.push_back({{.layer = layer.id, .name = layer.name}, layer.value_at(voxel)});
    }
    return readings;
  }
  const bool has_labels = request.followed == Followed::labels;
  const std::vector<MeasuredRow> rows = measure(request, progress).rows;
  for (std::size_t i = 0; const MeasuredRow& row : rows) {
    const MeasuredLayer& layer = request.layers[has_labels ? 0 : i++ % request.layers.size()];
    std::string part = row.markup.empty() ? row.region : row.markup;
    if (has_labels) part = request.layers[1].data->labels->segments.title_of(row.label);
    readings.push_back({{.layer = layer.id,
                         .name = layer.name,
                         .part = part,
                         .index = has_labels ? row.label : static_cast<Label>(i)},
                        row.values.summary().mean});
  }
  return readings;
}

/// Goes through the frames, and reads only the steps that it needs.
class Walk {
 public:
  explicit Walk(const MeasureRequest& request) : whole_(&request), present_(request) {
    present_.kind = request.followed == Followed::labels ? Measure::labels : Measure::region;
    for (std::size_t i = 0; request.earlier && i < request.earlier->columns.size(); ++i)
      known_[request.earlier->columns[i].key] = &request.earlier->columns[i];
  }

  Measurement::Column column_at(std::int64_t frame, Progress& progress) {
    Measurement::Column column{.instant = whole_->timeline.instant(frame)};
    std::vector<std::int64_t> frames;
    bool is_kept = true;
    for (const MeasuredLayer& layer : present_.layers) {
      const Timeline& own = layer.timeline;
      frames.push_back(layer.held_frame.value_or(own.frame_with(whole_->timeline, frame)));
      const std::optional<double> step = own.instant(frames.back()).step;
      column.key.emplace_back(step.value_or(0), own.own_frame(frames.back()));
      is_kept &= !own.has_lost(frames.back()) &&
                 (!own.is_live() || layer.held_frame || !(step > column.instant.step));
    }
    if (const auto found = known_.find(column.key); found != known_.end() && is_kept) {
      if (!column.instant.time) take_time(found->second->instant, column.instant);
      column.readings = found->second->readings;
    } else if (is_kept) {
      read(frames, column, progress);
    }
    if (column.readings.empty()) column.key.clear();
    return column;
  }

 private:
  static void take_time(const Instant& from, Instant& to) {
    to.time = from.time;
    to.unit = from.unit;
  }

  void read(const std::vector<std::int64_t>& frames, Measurement::Column& column,
            Progress& progress) {
    for (std::size_t i = 0; i < frames.size(); ++i) {
      MeasuredLayer& layer = present_.layers[i];
      try {
        layer.go_to(layer.timeline.at(frames[i], false, progress), frames[i]);
      } catch (const InputError&) {
        if (layer.timeline.has_lost(frames[i])) return;
        throw;
      }
      // A program may have sent another shape.
      if (layer.view.dims() != layer.grid.dims) return;
      if (const Instant own = layer.timeline.instant(frames[i]);
          !column.instant.time && !layer.held_frame && own.step == column.instant.step &&
          (own.step || own.frame == column.instant.frame))
        take_time(own, column.instant);
    }
    column.readings = readings_of(present_, progress);
  }

  const MeasureRequest* whole_;
  MeasureRequest present_;
  std::map<Measurement::Column::Key, const Measurement::Column*> known_;
};

/// Times if every frame has one and they rise, or else steps, or else frames.
void choose_axis(Measurement& result) {
  const auto try_axis = [&](const std::string& caption, const auto& place_of) {
    std::vector<double> places;
    for (const Measurement::Column& column : result.columns) {
      const std::optional<double> place = place_of(column.instant);
      if (!place || (!places.empty() && *place <= places.back())) return false;
      places.push_back(*place);
    }
    result.steps = std::move(places);
    result.caption = caption;
    return true;
  };
  const std::string& unit = result.columns[0].instant.unit;
  if (try_axis(unit.empty() ? "time" : "time in " + unit, std::mem_fn(&Instant::time)) ||
      try_axis("step", std::mem_fn(&Instant::step)))
    return;
  try_axis("frame", [](const Instant& it) { return static_cast<double>(it.frame); });
}

}  // namespace

Measurement measure_through_time(const MeasureRequest& request, Progress& progress) {
  Measurement result{
      .kind = Measure::time, .followed = request.followed, .timeline = request.timeline};
  if (request.followed == Followed::labels) result.labels_layer = request.layers[1].id;
  Walk walk(request);
  const std::int64_t count = request.timeline.frames();
  std::map<std::pair<std::ptrdiff_t, Label>, Measurement::Curve> curves;
  for (std::int64_t frame = 0; frame < count; ++frame) {
    progress.check();
    for (const auto& [subject, value] :
         result.columns.emplace_back(walk.column_at(frame, progress)).readings) {
      const auto place = std::ranges::find(request.layers, subject.layer, &MeasuredLayer::id);
      Measurement::Curve& curve =
          curves.try_emplace({place - request.layers.begin(), subject.index}, subject)
              .first->second;
      curve.values.resize(static_cast<std::size_t>(count), NAN);
      curve.values[static_cast<std::size_t>(frame)] = value;
    }
  }
  for (auto& [place, curve] : curves) result.curves.push_back(std::move(curve));
  if (result.curves.empty()) refuse("No frame has anything to measure.");
  choose_axis(result);
  return result;
}

bool follow_the_same(const MeasureRequest& a, const MeasureRequest& b) {
  const auto is_same = [](const MeasuredLayer& one, const MeasuredLayer& other) {
    const SeriesPtr& series = one.timeline.series;
    Recipe recipe = one.data->recipe;
    if (series && other.timeline.series && series->run == other.timeline.series->run)
      recipe.stored = other.data->recipe.stored;
    const auto rest = [](const MeasuredLayer& it) {
      return std::tie(it.id, it.name, it.grid, it.from_reference, it.held_frame);
    };
    return recipe == other.data->recipe && rest(one) == rest(other);
  };
  const auto rest = [](const MeasureRequest& it) {
    return std::tie(it.kind, it.followed, it.reference, it.markups, it.line);
  };
  return rest(a) == rest(b) && std::ranges::equal(a.layers, b.layers, is_same);
}

}  // namespace voxscope
