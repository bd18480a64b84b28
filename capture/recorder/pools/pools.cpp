#include "capture/recorder/pools/pools.hpp"

#include "capture/reading/boxes.hpp"
#include "capture/reading/nonfinite.hpp"

namespace voxscope::capture {
namespace {

constexpr std::size_t most_parts = 50'000;

std::uint64_t end_of(const auto& it) { return it.address + static_cast<std::uint64_t>(it.size); }

bool holds(const auto& it, std::uint64_t address) {
  return address >= it.address && address < end_of(it);
}

}  // namespace

bool Pools::is_pool(const LiveMemory& live) const {
  return live.is_pool ||
         (live.memory.size >= least_pool_size_ && live.memory.kind != MemoryKind::array);
}

Pools::Placed* Pools::holding(std::uint64_t address) {
  const auto above = placed_.upper_bound(address);
  Placed* placed = above == placed_.begin() ? nullptr : &std::prev(above)->second;
  return placed != nullptr && holds(placed->array, address) ? placed : nullptr;
}

void Pools::erase_overlapping(std::uint64_t address, std::int64_t size) {
  const Placed* first = holding(address);
  placed_.erase(placed_.lower_bound(first != nullptr ? first->array.address : address),
                placed_.lower_bound(address + static_cast<std::uint64_t>(size)));
}

void Pools::forget(std::uint64_t address, std::int64_t size) {
  erase_overlapping(address, size);
  for (auto it = parts_.lower_bound({.address = address});
       it != parts_.end() && std::cmp_less(it->first.address - address, size);
       it = parts_.erase(it))
    resources_->remove(it->second);
}

LiveMemory* Pools::add(PoolArray array, bool may_be_fresh) {
  LiveMemory* pool = array.size > 0 ? resources_->holding(array.address) : nullptr;
  if (pool == nullptr) return nullptr;
  pool->is_pool = true;
  // PyTorch tells of a block, and then of the tensor in it.
  if (array.address >= pool->handed_out_until) pool->newest_block = array.address;
  const bool is_fresh = may_be_fresh && std::exchange(pool->newest_block, 0) == array.address;
  pool->handed_out_until = std::max(pool->handed_out_until, end_of(array));
  if (array.layout.type != scratch_type) largest_array_ = std::max(largest_array_, array.size);
  erase_overlapping(array.address, array.size);
  const std::uint64_t address = array.address;
  Placed& placed = placed_[address] = {std::move(array)};
  return is_fresh ? &part_for(*pool, placed) : nullptr;
}

void Pools::declare_kernel(std::string name, std::vector<ArrayLayout> arrays) {
  for (const ArrayLayout& it : arrays) largest_array_ = std::max(largest_array_, spanned_size(it));
  declared_[std::move(name)] = std::move(arrays);
}

std::vector<ArrayLayout> Pools::declared_for(const std::string& kernel) const {
  const auto found = declared_.find(kernel);
  return found == declared_.end() ? std::vector<ArrayLayout>() : found->second;
}

LiveMemory& Pools::part_for(const LiveMemory& pool, const PoolArray& array) {
  Id& id = parts_[array];
  if (LiveMemory* known = resources_->peek(id)) return *known;
  LiveMemory& part = resources_->add(
      {.kind = pool.memory.kind,
       .address = array.address,
       .size = std::min(array.size, static_cast<std::int64_t>(end_of(pool.memory) - array.address)),
       .is_marked = pool.memory.is_marked,
       .pool = pool.memory.id,
       .array = array.layout,
       .is_size_guessed = array.is_size_guessed});
  part.context = pool.context;
  if (const std::string& type = array.layout.type; !type.empty())
    part.numbers = numbers_of(value_type_coded(type).value_or(ElementType()));
  id = part.memory.id;
  return part;
}

LiveMemory& Pools::part_for(const LiveMemory& pool, Placed& placed) {
  LiveMemory* known = resources_->peek(placed.part);
  LiveMemory& part = known != nullptr ? *known : part_for(pool, placed.array);
  placed.part = part.memory.id;
  return part;
}

/// A library's kernel gets pointers that no framework describes.
PoolArray Pools::guess_at(std::uint64_t address, std::uint64_t limit) const {
  if (const auto next = placed_.upper_bound(address); next != placed_.end())
    limit = std::min(limit, next->first);
  return {.address = address,
          .size = std::min(static_cast<std::int64_t>(limit - address), largest_array_),
          .is_size_guessed = true};
}

void Pools::narrow(std::vector<Use>& uses, std::span<const PoolArray> known) {
  if (parts_.size() > most_parts) {
    for (const auto& [array, id] : std::exchange(parts_, {})) resources_->remove(id);
  }
  const auto address_of = [&](const Use& use) {
    const LiveMemory* live = use.texture == 0 ? resources_->peek(use.memory) : nullptr;
    return live == nullptr ? 0 : live->memory.address + static_cast<std::uint64_t>(use.offset);
  };
  for (Use& use : uses) {
    const std::uint64_t address = address_of(use);
    if (address == 0) continue;
    LiveMemory& pool = *resources_->peek(use.memory);
    const auto given =
        std::ranges::find_if(known, [&](const PoolArray& it) { return holds(it, address); });
    Placed* placed = holding(address);
    pool.is_pool |= given != known.end();
    if (!is_pool(pool) && placed == nullptr) continue;
    const auto guess = [&] {
      std::uint64_t limit = end_of(pool.memory);
      for (const Use& other : uses)
        if (address_of(other) > address) limit = std::min(limit, address_of(other));
      return guess_at(address, limit);
    };
    const Memory& part = (given != known.end() ? part_for(pool, *given)
                          : placed != nullptr  ? part_for(pool, *placed)
                                               : part_for(pool, guess()))
                             .memory;
    use.offset = static_cast<std::int64_t>(address - part.address);
    use.memory = resources_->find(part.id)->memory.id;
  }
}

void Pools::narrow(Side& side, const Int3& extent) {
  const LiveMemory* pool = resources_->peek(side.memory);
  if (pool == nullptr || pool->memory.kind == MemoryKind::array) return;
  Placed* placed = holding(side.address);
  const auto real = [](std::int64_t number) { return static_cast<double>(number); };
  if ((!is_pool(*pool) && placed == nullptr) || std::ranges::min(extent) == 0 ||
      real(side.origin[1] + extent[1]) * real(side.origin[2] + extent[2]) * real(side.pitch) *
              real(std::max<std::int64_t>(side.rows, 1)) >
          real(largest_size))
    return;
  const PoolArray touched{side.address, box_of(side, extent, pool->memory).end() - side.offset};
  const Memory& part =
      (placed != nullptr && end_of(touched) <= end_of(placed->array) ? part_for(*pool, *placed)
                                                                     : part_for(*pool, touched))
          .memory;
  side.offset = static_cast<std::int64_t>(side.address - part.address);
  side.memory = resources_->find(part.id)->memory.id;
}

std::vector<PoolArray> Pools::arrays_of(std::span<const Use> uses) {
  std::vector<PoolArray> arrays;
  for (const Use& use : uses) {
    if (const LiveMemory* live = resources_->peek(use.memory); live && live->memory.pool != 0) {
      const Memory& it = live->memory;
      arrays.push_back({it.address, it.size, it.array, it.is_size_guessed});
    }
  }
  return arrays;
}

}  // namespace voxscope::capture
