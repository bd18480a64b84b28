#include "volume/labels/painter.hpp"

#include <algorithm>
#include <ranges>

#include "base/parallel.hpp"

namespace voxscope {
namespace {

/// Numbers each set of segments that share a voxel.
class Overlaps {
 public:
  explicit Overlaps(std::uint32_t first_number) : first_number_(first_number) {}

  /// What a voxel that holds `number` holds once it is in this segment too.
  std::uint32_t with(std::uint32_t number, std::uint32_t label) {
    constexpr std::size_t most_labels = 1 << 22;
    if (number == 0 || number == label) return label;
    const auto [step, is_new] = steps_.try_emplace({number, label});
    if (!is_new) return step->second;
    std::vector<std::uint32_t> labels =
        number < first_number_ ? std::vector{number} : *sets_[number - first_number_];
    if (std::ranges::count(labels, label) == 0)
      labels.insert(std::ranges::lower_bound(labels, label), label);
    listed_labels_ += labels.size();
    if (listed_labels_ > most_labels) refuse("its segments overlap in too many different ways");
    const auto [set, is_new_set] = numbers_.try_emplace(labels, first_number_ + sets_.size());
    if (is_new_set) sets_.push_back(&set->first);
    return step->second = set->second;
  }

  [[nodiscard]] const auto& numbers() const { return numbers_; }

 private:
  std::uint32_t first_number_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> numbers_;
  std::vector<const std::vector<std::uint32_t>*> sets_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> steps_;
  std::size_t listed_labels_ = 0;
};

}  // namespace

void paint_runs(Volume& volume, std::span<const SegmentRun> runs, Progress& progress) {
  volume.layout = packed_layout(volume.layout.dims, DType::uint32);
  const auto storage = allocate(span_bytes(volume.layout));
  const std::span voxels(reinterpret_cast<std::uint32_t*>(storage->data()),
                         static_cast<std::size_t>(voxel_count(volume.layout.dims)));
  std::map<std::uint32_t, std::int64_t> sizes;
  for (const Label label : std::views::keys(volume.segments.table))
    sizes[static_cast<std::uint32_t>(label)] = 0;
  for (const auto& [first, count, label] : runs) {
    if (first < 0 || first + count > std::ssize(voxels)) refuse("a segment lies outside its grid");
    sizes[label] += count;
  }
  const std::uint32_t highest = sizes.empty() ? 0 : sizes.rbegin()->first;
  if (highest > INT32_MAX) refuse("its segment number {} is too large", highest);
  Overlaps overlaps(highest + 1);
  for (const auto& [first, count, label] : runs) {
    progress.check();
    std::uint32_t before = 0;
    std::uint32_t after = label;
    for (std::uint32_t& voxel : voxels.subspan(static_cast<std::size_t>(first), count)) {
      if (voxel != before) after = overlaps.with(before = voxel, label);
      voxel = after;
    }
  }
  for (const auto& [labels, number] : overlaps.numbers()) {
    std::vector<std::uint32_t>& by_size = volume.segments.overlaps[number] = labels;
    std::ranges::stable_sort(by_size, {}, [&](std::uint32_t label) { return sizes[label]; });
  }
  volume.storage = storage;
  volume.scale = {};
  volume.axes.clear();
  volume.meaning = Meaning::labels;
  volume.segments.masks.clear();
}

Volume paint_masks(Volume volume, Progress& progress) {
  // Each frame and component is read once, however many segments it holds.
  std::map<std::pair<std::int64_t, std::int64_t>, std::map<double, std::uint32_t>> layers;
  for (const auto& [label, frame, component, value] : volume.segments.masks)
    layers[{frame, component}][value] = label;
  const auto [width, height, depth] = volume.layout.dims;
  std::vector<std::vector<SegmentRun>> slices(static_cast<std::size_t>(depth));
  parallel_for(depth, [&](std::int64_t z) {
    std::vector<double> row(static_cast<std::size_t>(width));
    for (const auto& [place, labels] : layers) {
      progress.check();
      const VoxelView view = volume.view(place.first, place.second);
      const auto label_of = [&](std::int64_t x) {
        const double value = row[static_cast<std::size_t>(x)];
        const auto found = value > 0 || value < 0 ? labels.find(std::round(value)) : labels.end();
        return found == labels.end() ? 0 : found->second;
      };
      for (std::int64_t y = 0; y < height; ++y) {
        view.read_real({0, y, z}, row);
        add_runs((z * height + y) * width, width, label_of, slices[static_cast<std::size_t>(z)]);
      }
    }
  });
  volume.storage->check_intact();
  std::vector<SegmentRun> runs;
  for (const std::vector<SegmentRun>& slice : slices)
    runs.insert(runs.end(), slice.begin(), slice.end());
  paint_runs(volume, runs, progress);
  return volume;
}

}  // namespace voxscope
