#include "volume/chunks/cache.hpp"

#include <list>
#include <map>
#include <mutex>

#include "base/os/system.hpp"

namespace voxscope::cache {
namespace {

using Key = std::pair<const void*, std::int64_t>;

struct CachedChunk {
  Key key;
  ChunkPtr chunk;

  /// With its own bookkeeping, which is all that an empty chunk costs.
  [[nodiscard]] std::int64_t cost() const { return chunk->memory + 512; }
};

struct Cache {
  std::mutex mutex;
  std::int64_t budget = physical_memory() / 2;
  std::int64_t reserved = 0;
  std::int64_t kept = 0;
  std::int64_t most_kept = 0;      ///< Since memory was last returned.
  std::list<CachedChunk> entries;  ///< The last to be used comes first.
  std::map<Key, std::list<CachedChunk>::iterator> places;

  /// They go to `dropped`, to be freed once the mutex is free.
  void drop(std::list<CachedChunk>::iterator entry, std::list<CachedChunk>& dropped) {
    most_kept = std::max(most_kept, kept);
    kept -= entry->cost();
    places.erase(entry->key);
    dropped.splice(dropped.end(), entries, entry);
  }

  void make_room(std::list<CachedChunk>& dropped) {
    while (entries.size() > 1 && reserved + kept > budget) drop(--entries.end(), dropped);
  }
};

/// Holds the mutex.
class Access {
 public:
  Cache* operator->() const { return &only(); }

  std::list<CachedChunk> dropped;

 private:
  // Never destroyed, since threads that read chunks end with the program.
  static Cache& only() {
    static Cache& cache = *new Cache;
    return cache;
  }

  std::scoped_lock<std::mutex> lock_{only().mutex};
};

/// It takes some milliseconds, so the window's thread leaves it to the next one.
void return_what_was_dropped() {
  constexpr std::int64_t worthwhile = 24 << 20;
  if (const Access cache; is_main_thread() || cache->most_kept - cache->kept < worthwhile) return;
  Access()->most_kept = 0;
  return_freed_memory();
}

}  // namespace

std::int64_t budget() { return Access()->budget; }

void set_budget(std::int64_t bytes) {
  Access cache;
  cache->budget = bytes;
  cache->make_room(cache.dropped);
}

bool has_room_for(std::int64_t bytes) {
  const Access cache;
  return bytes <= std::min(cache->budget / 4 * 3 - cache->reserved, physical_memory());
}

Reservation::Reservation(std::int64_t bytes) : bytes_(bytes) {
  {
    Access cache;
    cache->reserved += bytes;
    cache->make_room(cache.dropped);
  }
  return_what_was_dropped();
}

Reservation::~Reservation() { Access()->reserved -= bytes_; }

std::shared_ptr<MemoryBlock> allocate(std::int64_t bytes) {
  struct Reserved {
    explicit Reserved(std::int64_t size) : storage(voxscope::allocate(size)), reservation(size) {}

    std::shared_ptr<MemoryBlock> storage;
    Reservation reservation;
  };
  const auto owner = std::make_shared<Reserved>(bytes);
  return {owner, owner->storage.get()};
}

ChunkPtr find(const void* array, std::int64_t number) {
  const Access cache;
  const auto place = cache->places.find({array, number});
  if (place == cache->places.end()) return nullptr;
  cache->entries.splice(cache->entries.begin(), cache->entries, place->second);
  return place->second->chunk;
}

void keep(const void* array, std::int64_t number, ChunkPtr chunk) {
  Access cache;
  const Key key(array, number);
  if (cache->places.contains(key)) return;
  cache->kept += cache->entries.emplace_front(CachedChunk{key, std::move(chunk)}).cost();
  cache->places[key] = cache->entries.begin();
  cache->make_room(cache.dropped);
}

void forget(const void* array) {
  Access cache;
  for (auto place = cache->places.lower_bound({array, 0});
       place != cache->places.end() && place->first.first == array;)
    cache->drop(place++->second, cache.dropped);
}

}  // namespace voxscope::cache
