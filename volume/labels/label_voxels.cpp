#include "volume/labels/label_voxels.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/error.hpp"
#include "volume/analysis/measures.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/labels/numbers.hpp"

namespace voxscope {
namespace {

// Of a volume in chunks, which may be far too large to go through.
constexpr std::int64_t most_streamed_voxels = std::int64_t{1} << 35;

Label label_of_bits(std::int64_t bits, DType dtype) {
  return dtype == DType::uint64 ? Label{static_cast<std::uint64_t>(bits)} : Label{bits};
}

/// The bits of the nearest label at each voxel of another volume. It is 0 outside the labels' own.
class NearestLabels {
 public:
  /// `labels` are those of a box that starts at `origin`.
  NearestLabels(const VoxelView& labels, const Int3& origin, const Matching& matching,
                std::int64_t width)
      : labels_(labels), origin_(origin), matching_(matching) {
    // If rows run along an axis of the labels, each takes the same steps through them.
    const Affine& indices = matching.indices;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (indices[axis][1] == 0 && indices[axis][2] == 0 && indices[(axis + 1) % 3][0] == 0 &&
          indices[(axis + 2) % 3][0] == 0)
        along_ = axis;
    }
    for (std::int64_t x = 0; along_ && x < width; ++x) {
      Int3 voxel{};
      voxel[*along_] = nearest(matching.index_in_b({x, 0, 0}), *along_);
      if (voxel[*along_] >= 0) steps_.push_back(labels.byte_offset(voxel) - labels.byte_offset({}));
      if (steps_.empty()) ++first_inside_;
    }
  }

  void read_row(std::int64_t y, std::int64_t z, std::span<std::int64_t> row) const {
    std::ranges::fill(row, 0);
    visit_dtype(labels_.layout.dtype, [&]<class T>(T) {
      const auto label_at = [bytes = labels_.storage->data(),
                             order = labels_.layout.byte_order](std::int64_t offset) {
        const T label = load<T>(bytes + offset, order);
        return static_cast<std::int64_t>(
            static_cast<std::conditional_t<std::is_integral_v<T>, T, double>>(label));
      };
      if (!along_) {
        for (std::size_t x = 0; x < row.size(); ++x) {
          if (const auto offset = offset_at({static_cast<std::int64_t>(x), y, z}))
            row[x] = label_at(*offset);
        }
      } else if (const auto start = offset_at({0, y, z})) {
        std::ranges::transform(
            steps_, row.begin() + first_inside_,
            [&, from = *start](std::int64_t step) { return label_at(from + step); });
      }
    });
  }

 private:
  /// Negative outside.
  [[nodiscard]] std::int64_t nearest(const Double3& index, std::size_t axis) const {
    const double position = index[axis] + 0.5;
    return position >= static_cast<double>(origin_[axis]) &&
                   position < static_cast<double>(origin_[axis] + labels_.dims()[axis])
               ? static_cast<std::int64_t>(position) - origin_[axis]
               : -1;
  }

  /// Without the part that is in steps_.
  [[nodiscard]] std::optional<std::int64_t> offset_at(const Int3& at) const {
    const Double3 index = matching_.index_in_b(at);
    Int3 voxel{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (axis != along_) voxel[axis] = nearest(index, axis);
      if (voxel[axis] < 0) return std::nullopt;
    }
    return labels_.byte_offset(voxel);
  }

  const VoxelView& labels_;
  Int3 origin_;
  const Matching& matching_;
  std::optional<std::size_t> along_;
  std::int64_t first_inside_ = 0;
  std::vector<std::int64_t> steps_;  ///< In bytes, for the voxels of a row from that one on.
};

void require_within_reach(const VoxelView& numbers, const Int3& dims) {
  if (numbers.storage->is_in_chunks() && voxel_count(dims) > most_streamed_voxels)
    refuse("{} voxels are too many to go through. A coarser --level has fewer", dims_text(dims));
}

/// The labels' voxels that may be the nearest to one in the box; it may reach outside them.
Box labels_around(const Box& box, const Matching& matching) {
  Box around{{INT64_MAX, INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN, INT64_MIN}};
  for (unsigned k = 0; k < 8; ++k) {
    Int3 corner{};
    for (std::size_t axis = 0; axis < 3; ++axis)
      corner[axis] = (k >> axis & 1U) != 0 ? box.last[axis] : box.first[axis];
    const Double3 index = matching.index_in_b(corner);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t nearest = std::llround(std::clamp(index[axis], -1e12, 1e12));
      around.first[axis] = std::min(around.first[axis], nearest - 1);
      around.last[axis] = std::max(around.last[axis], nearest + 1);
    }
  }
  return around;
}

/// Slabs of the other volume, whose labels each fit in the cache.
std::vector<Box> slabs_for(const VoxelView& numbers, const Matching& matching, const Int3& dims) {
  const Box all = whole_box(dims);
  const std::optional<Box> needed = part_within(labels_around(all, matching), numbers.dims());
  if (!needed || !numbers.storage->is_in_chunks()) return {all};
  return slabs_of(all,
                  static_cast<double>(voxel_count(needed->dims()) * size_of(numbers.layout.dtype)) /
                      static_cast<double>(dims[2]));
}

/// The part of a row whose centres lie in the other volume. A row is straight, so that is one run.
std::pair<std::int64_t, std::int64_t> part_inside(const Matching& matching, const Int3& dims,
                                                  std::int64_t width, std::int64_t y,
                                                  std::int64_t z) {
  const Double3 first = matching.index_in_b({0, y, z});
  const Double3 last = matching.index_in_b({width - 1, y, z});
  std::int64_t begin = 0;
  std::int64_t end = width;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // A centre on a face, to within a header's rounding, is inside.
    const double middle = static_cast<double>(dims[axis] - 1) / 2;
    const double reach = static_cast<double>(dims[axis]) / 2 + 1e-3;
    const double sign = last[axis] < first[axis] ? -1 : 1;
    const auto count_before = [&](double offset) {
      if (sign * (first[axis] - middle) >= offset) return std::int64_t{0};
      if (sign * (last[axis] - middle) < offset) return width;
      return *std::ranges::partition_point(
          std::views::iota(std::int64_t{0}, width), [&](std::int64_t x) {
            return sign * (matching.index_in_b({x, y, z})[axis] - middle) < offset;
          });
    };
    begin = std::max(begin, count_before(-reach));
    end = std::min(end, count_before(reach));
  }
  return {begin, std::max(begin, end)};
}

/// Of a slab of the labels that starts at this slice.
void place_slab(const VoxelView& numbers, std::int64_t first_slice, const Segments& segments,
                const Matching& matching, const Int3& dims, LabelPlaces& places,
                Progress& progress) {
  using Found = std::array<std::unordered_set<std::int64_t>, 2>;  // Outside, and inside.
  const std::int64_t width = numbers.dims()[0];
  const auto parts = visit_dtype(numbers.layout.dtype, [&]<class T>(T) {
    struct Part {
      Found found;
      std::vector<T> row;
      std::vector<T> above;
      std::pair<std::int64_t, std::int64_t> inside;
    };
    std::vector<Found> all;
    const auto add_row = [&](Part& part, std::int64_t y, std::int64_t z) {
      part.row.swap(part.above);
      part.row.resize(static_cast<std::size_t>(width));
      const T* row = part.row.data();
      numbers.copy_run({0, y, z}, width, reinterpret_cast<std::byte*>(part.row.data()));
      const auto [begin, end] = part_inside(matching, dims, width, y, first_slice + z);
      // What is the same in the row before has been counted, which leaves little.
      const bool is_alike =
          std::exchange(part.inside, {begin, end}) == std::pair(begin, end) && !part.above.empty();
      constexpr std::int64_t block = 32;
      for (std::int64_t first = 0; first < width; first += block) {
        const std::int64_t last = std::min(first + block, width);
        const T* above = part.above.data();
        if (is_alike && std::memcmp(row + first, above + first,
                                    static_cast<std::size_t>(last - first) * sizeof(T)) == 0)
          continue;
        for (std::int64_t x = first; x < last; ++x) {
          const bool is_known = (is_alike && row[x] == above[x]) ||
                                (x > 0 && x != begin && x != end && row[x] == row[x - 1]);
          if (!is_known && row[x] != 0)
            part.found[x >= begin && x < end ? 1 : 0].insert(static_cast<std::int64_t>(
                static_cast<std::conditional_t<std::is_integral_v<T>, T, double>>(row[x])));
        }
      }
    };
    for (Part& part : for_rows<Part>(numbers.dims(), progress, add_row))
      all.push_back(std::move(part.found));
    return all;
  });
  for (const Found& found : parts) {
    for (std::size_t side = 0; side < 2; ++side) {
      for (const std::int64_t bits : found[side]) {
        for (const Label label : segments.labels_in(label_of_bits(bits, numbers.layout.dtype)))
          (side == 0 ? places.outside : places.inside).insert(label);
      }
    }
  }
}

}  // namespace

std::map<Label, VoxelSet> voxels_of_labels(const Int3& dims, const VoxelView& numbers,
                                           const Segments& segments, const Matching& matching,
                                           Progress& progress) {
  struct Part {
    std::unordered_map<std::int64_t, std::vector<VoxelSet*>> sets_of_number;
    std::map<Label, VoxelSet> sets;
    std::vector<std::int64_t> row;
  };
  require_within_reach(numbers, dims);
  std::map<Label, VoxelSet> all;
  const auto width = static_cast<std::size_t>(dims[0]);
  for (const Box& slab : slabs_for(numbers, matching, dims)) {
    const std::optional<Box> box = part_within(labels_around(slab, matching), numbers.dims());
    if (!box) continue;
    const VoxelView read = as_integers(read_box_of(numbers, *box, progress), progress);
    const NearestLabels nearest(read, box->first, matching, dims[0]);
    const auto add_row = [&](Part& part, std::int64_t y, std::int64_t slice) {
      const std::int64_t z = slab.first[2] + slice;
      part.row.resize(width);
      nearest.read_row(y, z, part.row);
      for (std::size_t begin = 0, end = 0; begin < width; begin = end) {
        const std::int64_t bits = part.row[begin];
        while (end < width && part.row[end] == bits) ++end;
        if (bits == 0) continue;
        std::vector<VoxelSet*>& sets = part.sets_of_number[bits];
        if (sets.empty()) {
          for (const Label label : segments.labels_in(label_of_bits(bits, read.layout.dtype)))
            sets.push_back(&part.sets.try_emplace(label, dims).first->second);
        }
        for (VoxelSet* set : sets)
          set->add({static_cast<std::int64_t>(begin), y, z},
                   static_cast<std::int64_t>(end - begin));
      }
    };
    for (Part& part : for_rows<Part>(slab.dims(), progress, add_row)) {
      for (const auto& [label, set] : std::exchange(part, {}).sets)
        all.try_emplace(label, dims).first->second.append(set);
    }
  }
  numbers.storage->check_intact();
  return all;
}

LabelPlaces place_labels(const VoxelView& numbers, const Segments& segments,
                         const Matching& matching, const Int3& dims, Progress& progress) {
  require_within_reach(numbers, numbers.dims());
  LabelPlaces places;
  for (const Box& slab : slabs_of(whole_box(numbers.dims()), numbers)) {
    place_slab(as_integers(read_box_of(numbers, slab, progress), progress), slab.first[2], segments,
               matching, dims, places, progress);
  }
  return places;
}

}  // namespace voxscope
