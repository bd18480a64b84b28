// One budget for all that is decoded from chunks. Memory that is in use is set aside from it, and
// the rest keeps the chunks that were used last. Any thread may call these.
#pragma once

#include "base/os/storage.hpp"
#include "volume/chunks/chunk.hpp"

namespace voxscope::cache {

/// In bytes. At first it is half of this machine's memory.
std::int64_t budget();
void set_budget(std::int64_t bytes);
/// Whether this much can be set aside and leave a quarter of the budget for chunks.
bool has_room_for(std::int64_t bytes);

/// Sets bytes aside for as long as it lives.
class Reservation : Immovable {
 public:
  explicit Reservation(std::int64_t bytes);
  ~Reservation();

 private:
  std::int64_t bytes_;
};

/// Zeroed memory with its reservation.
std::shared_ptr<MemoryBlock> allocate(std::int64_t bytes);

/// `array` only tells whose chunk it is. Null if it is not kept.
ChunkPtr find(const void* array, std::int64_t number);
void keep(const void* array, std::int64_t number, ChunkPtr chunk);
void forget(const void* array);

}  // namespace voxscope::cache
