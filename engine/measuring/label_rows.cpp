#include "engine/measuring/label_rows.hpp"

#include <fmt/ranges.h>
#include <glm/common.hpp>

#include <algorithm>

#include "scene/markups.hpp"
#include "volume/labels/label_voxels.hpp"

namespace voxscope {
namespace {

using LabelSets = std::map<Label, VoxelSet>;

// Of a grid that has grown so as to hold two segmentations.
constexpr double most_grown_voxels = 0x1p34;

std::string listed(const std::vector<Label>& labels, const Segments& segments) {
  constexpr std::size_t most_listed = 6;
  std::vector<std::string> titles;
  for (const Label label : std::span(labels).first(std::min(labels.size(), most_listed)))
    titles.push_back(segments.title_of(label));
  return fmt::format(
      "{}{}", fmt::join(titles, ", "),
      labels.size() > most_listed ? fmt::format(" and {} more", labels.size() - most_listed) : "");
}

/// The voxels in which labels are counted.
struct Lattice {
  std::string name;
  Grid grid;
  Mapping from_reference;
};

/// Two segmentations with no scan are compared over all of both, in the voxels of the first.
Lattice grown_to_hold(Lattice lattice, const MeasuredLayer& other) {
  if (!are_even(lattice.grid.steps)) return lattice;
  const Box around = box_around(whole_box(other.grid.dims),
                                other.from_reference.inverse().then(lattice.from_reference));
  const dvec3 first = min(to_vec(around.first), dvec3(0));
  const dvec3 dims = max(to_vec(around.last) + 1.0, to_vec(lattice.grid.dims)) - first;
  if (dims.x * dims.y * dims.z > most_grown_voxels) return lattice;
  lattice.grid.dims = voxel_of(dims);
  lattice.grid.origin += lattice.grid.axes * first;
  lattice.from_reference.offset -= first;
  return lattice;
}

/// A row must not pass for the whole of a label, nor the rows for all labels.
void note_what_is_left_out(const Lattice& lattice, const MeasuredLayer& labels,
                           const LabelSets& found, Measurement& result, Progress& progress) {
  const Matching back = matching_between(
      labels.grid, labels.from_reference.inverse().then(lattice.from_reference), lattice.grid);
  if (back.is_exact() && back.indices == identity_affine && labels.grid.dims == lattice.grid.dims)
    return;
  const Segments& segments = labels.data->labels->segments;
  const auto [inside, outside] =
      place_labels(labels.view, segments, back, lattice.grid.dims, progress);
  std::vector<Label> beyond;
  std::vector<Label> cut;
  std::vector<Label> between;
  for (const Label label : outside) {
    if (found.contains(label)) cut.push_back(label);
    if (!found.contains(label) && !inside.contains(label)) beyond.push_back(label);
  }
  std::ranges::copy_if(inside, std::back_inserter(between),
                       [&](Label it) { return !found.contains(it); });
  const bool is_one_of_two = result.kind == Measure::scores;
  const auto note = [&](const std::vector<Label>& these, std::string_view what) {
    if (these.empty()) return;
    result.notices.warn(Code::labels, "These labels {}{}: {}.",
                        is_one_of_two ? fmt::format("of {} ", labels.name) : "",
                        fmt::format(fmt::runtime(what), lattice.name,
                                    is_one_of_two ? "count as absent" : "have no row"),
                        listed(these, segments));
  };
  note(beyond, "lie outside {}, and {}");
  note(cut, "reach outside {}, and only the part inside is measured");
  note(between, "fall between the centres of {}'s voxels, and {}");
  std::ranges::merge(beyond, between, std::back_inserter(result.missed_labels));
}

LabelSets sets_of(const Lattice& lattice, const MeasuredLayer& labels, Measurement& result,
                  Progress& progress) {
  LabelSets sets = voxels_of_labels(
      lattice.grid.dims, labels.view, labels.data->labels->segments,
      matching_between(lattice.grid, lattice.from_reference.inverse().then(labels.from_reference),
                       labels.grid),
      progress);
  note_what_is_left_out(lattice, labels, sets, result, progress);
  return sets;
}

/// For labels with no scan. Their voxels may hold the numbers of overlaps, which are no values.
Figures figures_of_itself(Label label, const VoxelSet& set, const Steps3& steps,
                          std::size_t percentiles) {
  const auto value = static_cast<double>(label);
  Figures figures{.values = Moments::of_constant(value, set.count()),
                  .percentiles = std::vector(percentiles, set.runs().empty() ? NAN : value)};
  for (const VoxelSet::Run& run : set.runs())
    figures.size += size_of_run(steps, set.start_of(run), run.length());
  return figures;
}

}  // namespace

Measurement measure_each_label(const MeasureRequest& request, Progress& progress) {
  const MeasuredLayer values = request.layers[0].as_in_file();
  const MeasuredLayer& labels = request.layers[1];
  const MeasuredLayer* against = request.layers.size() > 2 ? &request.layers[2] : nullptr;
  const bool are_alone = values.data->recipe.source == labels.data->recipe.source &&
                         values.data->component == labels.data->component;
  Lattice lattice{values.name, values.grid, values.from_reference};
  Measurement result{.kind = request.kind,
                     .percents = request.percents,
                     .caption = fmt::format("The voxels of {}, each with the nearest label of {}.",
                                            values.name, labels.name),
                     .labels_layer = labels.id};
  if (against != nullptr) {
    if (are_alone) lattice = grown_to_hold(lattice, *against);
    result.caption = fmt::format("A is {} and B is {}, in the voxels of {}.", labels.name,
                                 against->name, values.name);
    result.against_layer = against->id;
    result.length_unit = lattice.grid.unit_name();
  }
  LabelSets own = sets_of(lattice, labels, result, progress);
  LabelSets others =
      against != nullptr ? sets_of(lattice, *against, result, progress) : LabelSets();
  for (const auto& [label, set] : others) own.try_emplace(label, lattice.grid.dims);
  std::erase_if(result.missed_labels, [&](Label label) { return own.contains(label); });

  std::vector<Label> numbers;
  std::vector<const VoxelSet*> sets;
  for (const auto& [label, set] : own) {
    numbers.push_back(label);
    sets.push_back(&set);
    if (against != nullptr) others.try_emplace(label, lattice.grid.dims);
  }
  const std::vector<double> percents = request.median_and_percents();
  const std::vector<Figures> figures =
      are_alone ? std::vector<Figures>() : measure_sets(values.voxels(), sets, percents, progress);
  result.rows.resize(sets.size());
  const Mapping to_reference = lattice.from_reference.inverse();
  parallel_for(std::ssize(sets), [&](std::int64_t index) {
    const auto i = static_cast<std::size_t>(index);
    const Label label = numbers[i];
    MeasuredRow& row = result.rows[i] = values.row_of(
        are_alone ? figures_of_itself(label, *sets[i], lattice.grid.steps, percents.size())
                  : figures[i]);
    row.label = label;
    row.name = labels.data->labels->segments.name_of(label);
    if (against != nullptr) {
      if (row.name.empty()) row.name = against->data->labels->segments.name_of(label);
      row.score = score_of(
          *sets[i], others.at(label),
          [&](const Int3& voxel) { return lattice.grid.world(to_vec(voxel) + 0.5); }, progress);
    }
    const Int3 voxel = row.score ? row.score->worst : sets[i]->middle();
    row.place = request.reference.stored(to_reference(lattice.grid.even(to_vec(voxel) + 0.5)));
  });
  return result;
}

}  // namespace voxscope
