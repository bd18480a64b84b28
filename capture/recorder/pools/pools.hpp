#pragma once

#include "capture/recorder/resources.hpp"

namespace voxscope::capture {

/// One array in a pool, as its framework describes it.
struct PoolArray {
  std::uint64_t address = 0;
  std::int64_t size = 0;
  ArrayLayout layout;
  bool is_size_guessed = false;

  auto operator<=>(const PoolArray&) const = default;
};

/// The arrays that frameworks have cut from their pools. Each becomes a Memory of its own when an
/// event uses it, and the same one whenever an equal array lies there again.
class Pools {
 public:
  explicit Pools(Resources& resources) : resources_(&resources) {}

  /// It replaces those that it overlaps. Returns it if no array has had that memory before.
  LiveMemory* add(PoolArray array, bool may_be_fresh);
  /// The arrays of the next new kernel with this name, in the order of its parameters.
  void declare_kernel(std::string name, std::vector<ArrayLayout> arrays);
  std::vector<ArrayLayout> declared_for(const std::string& kernel) const;
  /// JAX does not tell of its pool, which is the one large allocation.
  void take_for_pools_from(std::int64_t size) { least_pool_size_ = size; }
  /// The driver has handed out these addresses anew.
  void forget(std::uint64_t address, std::int64_t size);

  /// These lead from a pool to the array in it. `known` comes before all others.
  void narrow(std::vector<Use>& uses, std::span<const PoolArray> known);
  void narrow(Side& side, const Int3& extent);
  /// Those that a launch's uses lead to, for when it runs in a graph.
  std::vector<PoolArray> arrays_of(std::span<const Use> uses);

 private:
  struct Placed {
    PoolArray array;
    Id part = 0;
  };

  [[nodiscard]] bool is_pool(const LiveMemory& live) const;
  Placed* holding(std::uint64_t address);
  void erase_overlapping(std::uint64_t address, std::int64_t size);
  LiveMemory& part_for(const LiveMemory& pool, const PoolArray& array);
  LiveMemory& part_for(const LiveMemory& pool, Placed& placed);
  PoolArray guess_at(std::uint64_t address, std::uint64_t limit) const;

  Resources* resources_;
  std::map<std::uint64_t, Placed> placed_;
  std::map<PoolArray, Id> parts_;
  std::map<std::string, std::vector<ArrayLayout>> declared_;
  std::int64_t least_pool_size_ = largest_size;
  std::int64_t largest_array_ = 1 << 20;
};

}  // namespace voxscope::capture
