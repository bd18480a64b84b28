#include "replay/checks/strays.hpp"

namespace voxscope::replay {
namespace {

using capture::MemoryKind;

/// As far as a 32-bit index into an array of 16-byte values goes.
constexpr std::uint64_t farthest_stray = std::uint64_t{1} << 36;

const capture::Memory* holding(const LiveBuffers& live, std::uint64_t address) {
  const auto above = live.upper_bound(address);
  if (above == live.begin()) return nullptr;
  const capture::Memory* memory = std::prev(above)->second;
  return std::cmp_less(address - memory->address, memory->size) ? memory : nullptr;
}

}  // namespace

std::optional<NearPlace> place_of_stray(const SavedLaunch& launch, const Trace& trace,
                                        const Access& stray) {
  std::optional<NearPlace> nearest;
  for (std::size_t i = 0; i < trace.memories.size(); ++i) {
    const TracedMemory& memory = trace.memories[i];
    if (memory.begin == 0 || launch.memories[i].is_in_module) continue;
    const std::uint64_t distance = stray.address < memory.begin
                                       ? memory.begin - stray.address
                                       : std::max(stray.address, memory.end) - memory.end;
    if (!nearest || distance < nearest->distance)
      nearest = {i, static_cast<std::int64_t>(stray.address - memory.begin), distance};
  }
  return nearest;
}

Strays sort_strays(const SavedLaunch& launch, const Trace& trace, const LiveBuffers& live,
                   bool has_faulted) {
  Strays sorted;
  for (const Access& stray : trace.strays) {
    const std::optional<NearPlace> place = place_of_stray(launch, trace, stray);
    const bool is_near = place && place->distance < stray_reach;
    const std::uint64_t in_program = is_near ? launch.memories[place->memory].memory.address +
                                                   static_cast<std::uint64_t>(place->offset)
                                             : stray.address;
    const capture::Memory* other =
        launch.is_spaced && is_near ? nullptr : holding(live, in_program + stray.size - 1);
    if (other != nullptr) {
      if (std::ranges::count(sorted.other_buffers, other->id) == 0)
        sorted.other_buffers.push_back(other->id);
      continue;
    }
    if (!is_near && !(has_faulted && &stray == &trace.strays.back() && place &&
                      place->distance < farthest_stray))
      continue;
    const auto known = std::ranges::find(sorted.out_of_bounds, place->memory, &Mishap::memory);
    const Mishap mishap{
        capture::BadAccess::Kind::out_of_bounds, place->memory, place->offset, {stray}};
    if (known == sorted.out_of_bounds.end()) {
      sorted.out_of_bounds.push_back(mishap);
      continue;
    }
    // Writes do more harm, and the nearest shows best how far off the index is.
    const auto rank = [](const Mishap& it) {
      return std::pair(!it.accesses[0].does_write(), std::abs(it.offset));
    };
    const std::int64_t count = known->count + 1;
    if (rank(mishap) < rank(*known)) *known = mishap;
    known->count = count;
  }
  return sorted;
}

bool can_be_spaced(const SavedLaunch& launch) {
  const auto is_tied = [&](const SavedMemory& it) {
    const capture::Memory& memory = it.memory;
    // Pieces that a program has mapped or pinned side by side may be one array.
    if (memory.pool == 0)
      return memory.kind == MemoryKind::mapped || memory.kind == MemoryKind::pinned;
    return std::ranges::any_of(launch.memories, [&](const SavedMemory& other) {
      return &other != &it && other.memory.kind != MemoryKind::array &&
             std::cmp_less(memory.address - other.memory.address, other.memory.size);
    });
  };
  return !launch.has_stored_pointers && !launch.has_doubtful_parts && launch.unsaved.empty() &&
         std::ranges::none_of(launch.memories, is_tied);
}

bool has_worked_spaced(const SavedLaunch& launch, const Trace& trace, const LiveBuffers& live) {
  const auto is_untouched = [&](std::size_t i) {
    return trace.memories[i].was_read == 0 && trace.memories[i].was_written == 0;
  };
  for (std::size_t i = 0; i < launch.memories.size(); ++i) {
    const capture::Memory* before = holding(live, launch.memories[i].memory.address - 1);
    if (trace.memories[i].begin != 0 && is_untouched(i) && before != nullptr &&
        launch.index_of(before->id))
      return false;
  }
  return std::ranges::none_of(trace.strays, [&](const Access& stray) {
    const std::optional<NearPlace> place = place_of_stray(launch, trace, stray);
    return place && place->distance < stray_reach ? is_untouched(place->memory)
                                                  : holding(live, stray.address) != nullptr;
  });
}

}  // namespace voxscope::replay
