#include "volume/analysis/voxel_set.hpp"

#include <algorithm>

namespace voxscope {

void VoxelSet::add(Run run) {
  if (run.length() <= 0) return;
  if (!runs_.empty() && runs_.back().end == run.begin) {
    runs_.back().end = run.end;
  } else {
    runs_.push_back(run);
  }
}

void VoxelSet::add(const Int3& first, std::int64_t length) {
  const std::int64_t begin = linear_index(padded_, first);
  add({begin, begin + length});
}

void VoxelSet::append(const VoxelSet& later) {
  for (const Run& run : later.runs_) add(run);
}

std::span<const VoxelSet::Run> VoxelSet::runs_in_slices(std::int64_t first,
                                                        std::int64_t end) const {
  const auto from = [this](std::int64_t z) {
    return std::ranges::lower_bound(runs_, linear_index(padded_, {0, 0, z}), {}, &Run::begin);
  };
  return {from(first), from(end)};
}

std::int64_t VoxelSet::count() const {
  std::int64_t sum = 0;
  for (const Run& run : runs_) sum += run.length();
  return sum;
}

Int3 VoxelSet::middle() const {
  const Run longest = std::ranges::max(runs_, {}, &Run::length);
  return voxel_at(padded_, longest.begin + longest.length() / 2);
}

VoxelSet VoxelSet::blank() const { return VoxelSet({padded_[0] - 1, padded_[1] - 1, padded_[2]}); }

VoxelSet VoxelSet::shared_with(const VoxelSet& other, std::int64_t shift) const {
  VoxelSet shared = blank();
  auto theirs = other.runs_.begin();
  for (auto own = runs_.begin(); own != runs_.end() && theirs != other.runs_.end();) {
    shared.add(
        {std::max(own->begin, theirs->begin + shift), std::min(own->end, theirs->end + shift)});
    ++(own->end < theirs->end + shift ? own : theirs);
  }
  return shared;
}

VoxelSet VoxelSet::without(const VoxelSet& other) const {
  VoxelSet rest = blank();
  auto theirs = other.runs_.begin();
  for (Run left : runs_) {
    for (; theirs != other.runs_.end() && theirs->begin < left.end; ++theirs) {
      rest.add({left.begin, theirs->begin});
      left.begin = std::max(left.begin, theirs->end);
      // It may cut the next run too.
      if (theirs->end > left.end) break;
    }
    rest.add(left);
  }
  return rest;
}

VoxelSet VoxelSet::surface() const {
  VoxelSet inner = *this;
  for (const std::int64_t step : {std::int64_t{1}, padded_[0], padded_[0] * padded_[1]})
    inner = inner.shared_with(*this, step).shared_with(*this, -step);
  return without(inner);
}

}  // namespace voxscope
