#include "sampling/rays/bricks.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace voxscope {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr std::int64_t most_bricks = 1 << 19;

/// The texels of a brick along one axis, and one more on each side for the filter.
std::pair<std::int64_t, std::int64_t> reach(std::int64_t brick, int shift, std::int64_t length) {
  return {std::max<std::int64_t>((brick << shift) - 1, 0),
          std::min(((brick + 1) << shift) + 1, length)};
}

void measure_row(const VoxelView& view, std::int64_t brick_y, std::int64_t brick_z,
                 BrickRanges& ranges) {
  const auto width = static_cast<std::size_t>(view.dims()[0]);
  std::vector<float> row(width);
  std::vector<float> low(width, infinity);
  std::vector<float> high(width, -infinity);
  const auto [first_y, end_y] = reach(brick_y, ranges.shift, view.dims()[1]);
  const auto [first_z, end_z] = reach(brick_z, ranges.shift, view.dims()[2]);
  for (std::int64_t z = first_z; z < end_z; ++z) {
    for (std::int64_t y = first_y; y < end_y; ++y) {
      view.read_stored({0, y, z}, row);
      for (std::size_t x = 0; x < width; ++x) {
        low[x] = lesser(low[x], row[x]);
        high[x] = greater(high[x], row[x]);
      }
    }
  }
  for (std::int64_t x = 0; x < ranges.bricks[0]; ++x) {
    const auto [first, end] = reach(x, ranges.shift, view.dims()[0]);
    const auto brick = static_cast<std::size_t>(linear_index(ranges.bricks, {x, brick_y, brick_z}));
    ranges.low[brick] = *std::min_element(low.begin() + first, low.begin() + end);
    ranges.high[brick] = *std::max_element(high.begin() + first, high.begin() + end);
  }
}

/// Turns 0 for "matters" and 255 for "does not" into the chessboard distance to the nearest 0.
void spread_distances(std::vector<std::uint8_t>& distance, const Int3& bricks) {
  static constexpr int farthest = 32;
  // Along x a sweep each way is enough.
  for (auto row = distance.begin(); row != distance.end(); row += bricks[0]) {
    int gap = farthest;
    const auto step = [&gap](std::uint8_t& value) {
      gap = std::min({gap + 1, int{value}, farthest});
      value = static_cast<std::uint8_t>(gap);
    };
    for (std::int64_t x = 0; x < bricks[0]; ++x) step(row[x]);
    for (std::int64_t x = bricks[0]; x-- > 0;) step(row[x]);
  }
  std::vector<std::uint8_t> before;
  std::int64_t stride = bricks[0];
  for (const std::int64_t length : {bricks[1], bricks[2]}) {
    before = distance;
    const std::int64_t block = stride * length;
    for (int offset = 1; offset < farthest && offset < length; ++offset) {
      const std::int64_t jump = offset * stride;
      const auto least = static_cast<std::uint8_t>(offset);
      for (std::int64_t start = 0; start < std::ssize(distance); start += block) {
        std::uint8_t* __restrict to = distance.data() + start;
        const std::uint8_t* __restrict from = before.data() + start;
        for (std::int64_t i = jump; i < block; ++i)
          to[i] = std::min(to[i], std::max(from[i - jump], least));
        for (std::int64_t i = jump; i < block; ++i)
          to[i - jump] = std::min(to[i - jump], std::max(from[i], least));
      }
    }
    stride = block;
  }
}

/// For each axis, whether a sample at its ends may read the border colour or the far side.
std::array<bool, 3> reads_elsewhere(const Descriptor& descriptor) {
  std::array<bool, 3> by_axis{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Address mode = effective_address(descriptor.address[axis], descriptor.normalized);
    by_axis[axis] = mode == Address::wrap || mode == Address::border;
  }
  return by_axis;
}

bool is_outer(const Int3& brick, const Int3& bricks, const std::array<bool, 3>& along) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // The last brick can be so thin that the one before it reaches the edge too.
    if (along[axis] && (brick[axis] == 0 || brick[axis] >= bricks[axis] - 2)) return true;
  }
  return false;
}

}  // namespace

BrickRanges measure_bricks(const VoxelView& view, Progress& progress) {
  BrickRanges ranges;
  const auto count = [&](std::size_t axis) {
    return divide_up(view.dims()[axis], std::int64_t{1} << ranges.shift);
  };
  while (count(0) * count(1) * count(2) > most_bricks) ++ranges.shift;
  ranges.bricks = {count(0), count(1), count(2)};
  ranges.low.resize(static_cast<std::size_t>(voxel_count(ranges.bricks)));
  ranges.high.resize(ranges.low.size());
  const std::int64_t rows = ranges.bricks[1] * ranges.bricks[2];
  parallel_for(rows, [&](std::int64_t row) {
    progress.check();
    measure_row(view, row % ranges.bricks[1], row / ranges.bricks[1], ranges);
  });
  for (std::size_t axis = 0; axis < 3; ++axis)
    ranges.slabs[axis].assign(static_cast<std::size_t>(ranges.bricks[axis]), {infinity, -infinity});
  for (std::size_t i = 0; i < ranges.low.size(); ++i) {
    const Int3 brick = voxel_at(ranges.bricks, static_cast<std::int64_t>(i));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      auto& [low, high] = ranges.slabs[axis][static_cast<std::size_t>(brick[axis])];
      low = std::min(low, ranges.low[i]);
      high = std::max(high, ranges.high[i]);
    }
  }
  return ranges;
}

std::shared_ptr<const SkipGrid> make_skip_grid(const BrickRanges& ranges, const RayLayer& layer,
                                               TexelType type) {
  const RayLook& look = layer.look;
  const Descriptor& descriptor = look.sampling.descriptor;
  if (!look.sampling.is_faithful()) return nullptr;
  std::array<int, transfer_size + 1> visible_below{};
  for (std::size_t i = 0; layer.transfer && i < transfer_size; ++i) {
    visible_below[i + 1] = visible_below[i] + ((*layer.transfer)[i].a > 0 ? 1 : 0);
  }
  const auto highest_rank = [&](float low, float high) {
    return low > high ? -infinity : std::max(look.rank_of(low), look.rank_of(high));
  };
  const auto matters = [&](float low, float high) {
    if (low > high) return false;
    if (look.mode == RayMode::labels) {
      const LabelFilter& labels = look.labels;
      if (!labels.shows_one) return low != 0 || high != 0;
      const auto lies_in = [&](auto label) {
        return low <= static_cast<float>(label) && static_cast<float>(label) <= high;
      };
      return lies_in(labels.only) || lies_in(static_cast<std::int32_t>(labels.only)) ||
             (labels.first_overlap != 0 && high >= static_cast<float>(labels.first_overlap));
    }
    if (look.mode == RayMode::mip) return highest_rank(low, high) > look.floor;
    if (look.mode == RayMode::iso) return high >= look.iso_value;
    const auto entry = [&](float value) {
      return static_cast<std::size_t>(look.transfer_index(value));
    };
    return visible_below[entry(high) + 1] > visible_below[entry(low)];
  };
  const bool normalizes = descriptor.read_mode == ReadMode::normalized_float;
  const float one = normalizes ? static_cast<float>(normalized_one(type)) : 1;
  // Whatever the filter is now, so that a change of it needs no new grid.
  const bool may_filter = normalizes || is_float(type);
  // Filtering rounds, and int8 is scaled only roughly, so a result can lie just outside its texels.
  const auto widened = [&](float texel, float direction) {
    const float value = (normalizes ? std::max(texel / one, -1.0F) : texel) * look.sign;
    if (!may_filter || std::isinf(value) || value == 0) return value;
    const float slack = std::abs(value) / 1024 + (type == TexelType::int8 ? 1e-4F : 2e-38F);
    return value + direction * slack;
  };

  const auto grid =
      std::make_shared<SkipGrid>(SkipGrid{.shift = ranges.shift, .bricks = ranges.bricks});
  bool skips_any = look.mode == RayMode::mip;
  const std::array<bool, 3> open_axes = reads_elsewhere(descriptor);
  grid->highest.resize(ranges.low.size());
  grid->distance.resize(ranges.low.size());
  Int3 brick{};
  for (std::size_t i = 0; i < ranges.low.size(); ++i) {
    float low = widened(look.sign > 0 ? ranges.low[i] : ranges.high[i], -1);
    float high = widened(look.sign > 0 ? ranges.high[i] : ranges.low[i], 1);
    if (ranges.low[i] > ranges.high[i]) std::tie(low, high) = std::pair(infinity, -infinity);
    if (is_outer(brick, ranges.bricks, open_axes))
      std::tie(low, high) = std::pair(-infinity, infinity);
    grid->highest[i] = highest_rank(low, high);
    grid->distance[i] = matters(low, high) ? 0 : 255;
    skips_any = skips_any || grid->distance[i] != 0;
    if (++brick[0] == ranges.bricks[0])
      brick = voxel_at(ranges.bricks, static_cast<std::int64_t>(i) + 1);
  }
  if (!skips_any) return nullptr;
  spread_distances(grid->distance, grid->bricks);
  return grid;
}

bool skip_alike(const RayLayer& a, const RayLayer& b) {
  const auto key = [](const RayLook& look) {
    return std::tuple(look.sampling.is_faithful(), look.sampling.descriptor.read_mode,
                      reads_elsewhere(look.sampling.descriptor), look.mode, look.floor,
                      look.iso_value, look.transfer_low, look.transfer_scale, look.sign,
                      look.labels, look.by_magnitude, look.zero);
  };
  return key(a.look) == key(b.look) && a.has_transfer_of(b);
}

}  // namespace voxscope
