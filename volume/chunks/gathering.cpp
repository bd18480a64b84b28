#include "volume/chunks/gathering.hpp"

#include <algorithm>
#include <set>

#include "volume/chunks/cache.hpp"
#include "volume/dtype_visit.hpp"

namespace voxscope {
namespace {

Int3 corner_of(const Block& block) { return {block[0].begin, block[1].begin, block[2].begin}; }

/// `from_stride` may be zero, to repeat one value.
void copy_block(const Block& block, const std::byte* from, const Int3& from_stride,
                const Layout& layout, std::byte* region) {
  const auto slowest_first = [](const Int3& it) { return PerAxis{it[2], it[1], it[0]}; };
  const auto length = [&](std::size_t i) { return block[i].end - block[i].begin; };
  copy_box(from, slowest_first(from_stride),
           region + linear_index(layout.dims, corner_of(block)) * layout.stride[0],
           slowest_first(layout.stride), {length(2), length(1), length(0)});
}

void mark_gap(Block block, Arrival state, std::size_t depth_axis, const Int3& dims,
              std::byte* gaps) {
  block[depth_axis] = {.begin = 0, .end = 1};
  for (std::int64_t z = block[2].begin; z < block[2].end; ++z) {
    for (std::int64_t y = block[1].begin; y < block[1].end; ++y) {
      std::byte* row = gaps + linear_index(dims, {0, y, z});
      for (std::int64_t x = block[0].begin; x < block[0].end; ++x)
        row[x] = std::max(row[x], static_cast<std::byte>(state));
    }
  }
}

}  // namespace

Gathering::Gathering(const VoxelView& view, RegionPlan plan)
    : plan_(std::move(plan)),
      shape_{.layout = packed_layout(plan_.dims, view.layout.dtype),
             .scale = view.scale,
             .texel_exponent = view.texel_exponent},
      picks_(plan_, plan_.level),
      blocks_(blocks_of(plan_)),
      storage_(cache::allocate(span_bytes(shape_.layout))),
      states_(blocks_.size(), Arrival::pending) {
  shape_.layout.byte_order = view.layout.byte_order;
  for (const ChunkedView& level : plan_.stand_ins) stand_ins_.emplace_back(plan_, level);
  for (std::size_t i = 0; i < blocks_.size(); ++i)
    block_of_chunk_[plan_.level.number_of(cell_of(blocks_[i]))] = i;
}

std::vector<ChunkWish> Gathering::wish(Urgency urgency) {
  std::vector<std::int64_t> own;
  own.reserve(blocks_.size());
  for (const Block& block : blocks_) own.push_back(plan_.level.number_of(cell_of(block)));
  std::vector<ChunkWish> wishes;
  const auto is_cached = [&](std::int64_t number) {
    return plan_.level.array->find(number) != nullptr;
  };
  if (!stand_ins_.empty() && !std::ranges::all_of(own, is_cached)) {
    // The coarsest, and then one that takes a sixteenth as much as the region's own.
    for (const std::size_t index : std::set<std::size_t, std::greater<>>{
             stand_ins_.size() - 1, std::min<std::size_t>(1, stand_ins_.size() - 1)}) {
      const ChunkedView& level = stand_ins_[index].level();
      std::set<std::int64_t> numbers;
      for (const Block& block : blocks_) {
        for (const Block& part : stand_ins_[index].divide(block))
          numbers.insert(level.number_of(cell_of(part)));
      }
      wishes.emplace_back(
          level.array, std::vector(numbers.begin(), numbers.end()), Urgency::stand_in,
          [self = shared_from_this()](std::int64_t /*number*/, const ChunkPtr& /*chunk*/) {
            if (self->fraction() < 1) ++self->arrivals_;
          });
    }
  }
  wishes.emplace(wishes.begin(), plan_.level.array, std::move(own), urgency,
                 std::bind_front(&Gathering::take, shared_from_this()));
  return wishes;
}

double Gathering::fraction() const {
  return static_cast<double>(settled_) / static_cast<double>(blocks_.size());
}

void Gathering::take(std::int64_t number, const ChunkPtr& chunk) {
  const std::size_t index = block_of_chunk_.at(number);
  const std::scoped_lock lock(mutex_);
  if (states_[index] != Arrival::pending) return;
  if (chunk->first) picks_.copy(blocks_[index], *chunk, shape_.layout, storage_->data());
  states_[index] = chunk->first ? Arrival::there : Arrival::failed;
  ++arrivals_;
  ++settled_;
}

void Gathering::collect() {
  for (const auto& [number, index] : block_of_chunk_) {
    if (fraction() == 1) return;
    if (const ChunkPtr chunk = plan_.level.array->find(number)) take(number, chunk);
  }
}

bool Gathering::stand_in(const Block& block, std::byte* region) const {
  return std::ranges::any_of(stand_ins_, [&](const Picks& picks) {
    return std::ranges::all_of(picks.divide(block), [&](const Block& part) {
      const ChunkPtr chunk = picks.level().array->find(picks.level().number_of(cell_of(part)));
      if (chunk && chunk->first) picks.copy(part, *chunk, shape_.layout, region);
      return chunk && chunk->first;
    });
  });
}

Region Gathering::snapshot(double blank) {
  std::unique_lock lock(mutex_);
  const std::vector<Arrival> states = states_;
  lock.unlock();
  const Layout& layout = shape_.layout;
  if (std::ranges::max(states) == Arrival::there)
    return {{storage_, layout, shape_.scale, shape_.texel_exponent}};

  std::array<std::byte, 16> value{};
  store(value.data(), layout.dtype, fits(layout.dtype, blank) ? blank : 0);
  if (layout.byte_order == ByteOrder::big) std::reverse(&value[0], &value[0] + layout.stride[0]);
  Int3 flat = layout.dims;
  flat[plan_.depth_axis] = 1;
  const std::shared_ptr<MemoryBlock> copy = cache::allocate(storage_->size());
  std::shared_ptr<MemoryBlock> gaps;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    const Block& block = blocks_[i];
    if (states[i] == Arrival::there) {
      // Nothing writes to such a block again.
      copy_block(block,
                 storage_->data() + linear_index(layout.dims, corner_of(block)) * layout.stride[0],
                 layout.stride, layout, copy->data());
    } else if (states[i] == Arrival::failed || !stand_in(block, copy->data())) {
      copy_block(block, value.data(), {}, layout, copy->data());
      if (!gaps) gaps = cache::allocate(voxel_count(flat));
      mark_gap(block, states[i], plan_.depth_axis, flat, gaps->data());
    }
  }
  Region region{{copy, layout, shape_.scale, shape_.texel_exponent}};
  if (gaps) region.gaps = {gaps, packed_layout(flat, DType::uint8)};
  return region;
}

std::vector<VoxelView> read_regions(std::span<const std::pair<VoxelView, RegionPlan>> wanted,
                                    Urgency urgency, const Progress& progress) {
  std::vector<std::pair<std::shared_ptr<Gathering>, std::vector<ChunkWish>>> started;
  for (const auto& [view, plan] : wanted) {
    const auto gathering = std::make_shared<Gathering>(view, plan);
    started.emplace_back(gathering, gathering->wish(urgency));
  }
  std::vector<VoxelView> views;
  for (const auto& [gathering, wishes] : started) {
    wishes[0].wait(progress);
    views.push_back(gathering->snapshot(0).view);
  }
  return views;
}

}  // namespace voxscope
