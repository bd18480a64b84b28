#include "volume/chunks/chunked_array.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "base/error.hpp"
#include "volume/chunks/cache.hpp"
#include "volume/chunks/no_waiting.hpp"

namespace voxscope {
namespace {

bool is_all_zeros(const Chunk& chunk, std::int64_t value_size) {
  return std::ranges::max(chunk.strides) == 0 &&
         std::count(chunk.first.get(), chunk.first.get() + value_size, std::byte{0}) == value_size;
}

ChunkPtr wait_for_chunk(const std::shared_ptr<ChunkedArray>& array, std::int64_t number) {
  const auto result = std::make_shared<ChunkPtr>();
  ChunkWish(array, {number}, Urgency::view,
            [result](std::int64_t /*number*/, const ChunkPtr& chunk) { *result = chunk; })
      .wait({});
  return *result;
}

}  // namespace

ChunkedArray::ChunkedArray(ChunkGrid grid, std::unique_ptr<ChunkReader> reader)
    : grid_(std::move(grid)), reader_(std::move(reader)) {
  grid_.check();
  strides_ = packed_strides(grid_.lengths, grid_.value_size);
}

ChunkedArray::~ChunkedArray() { cache::forget(this); }

std::int64_t ChunkedArray::offset_of(std::int64_t number) const {
  const PerAxis first = grid_.first_of(number);
  return std::inner_product(first.begin(), first.end(), strides_.begin(), std::int64_t{0});
}

ChunkPtr ChunkedArray::find(std::int64_t number) {
  if (const std::scoped_lock lock(mutex_);
      whole_ && places_[static_cast<std::size_t>(number)] == Place::filled) {
    return std::make_shared<Chunk>(
        Chunk{.first = {whole_, whole_->data() + offset_of(number)}, .strides = strides_});
  }
  return cache::find(this, number);
}

bool ChunkedArray::put_in_whole(std::int64_t number, const Chunk& chunk) {
  std::unique_lock lock(mutex_);
  if (!whole_) return false;
  Place& place = places_[static_cast<std::size_t>(number)];
  // Whoever comes second must not find the whole unfinished.
  while (place == Place::being_filled) {
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
  if (place == Place::filled) return true;
  place = Place::being_filled;
  lock.unlock();
  if (!is_all_zeros(chunk, grid_.value_size)) {
    copy_box(chunk.first.get(), chunk.strides, whole_->data() + offset_of(number), strides_,
             grid_.lengths_of(number));
  }
  lock.lock();
  place = Place::filled;
  ++filled_;
  return true;
}

ChunkPtr ChunkedArray::load(std::int64_t number, bool is_worth_keeping, const Progress& progress) {
  ChunkPtr chunk = find(number);
  try {
    if (!chunk) {
      // For its bytes before and after decoding.
      const cache::Reservation room(2 * grid_.chunk_bytes());
      chunk = std::make_shared<Chunk>(reader_->read(number, progress));
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    chunk = std::make_shared<Chunk>(Chunk{.failure = error.what()});
    const std::scoped_lock lock(mutex_);
    failures_.add(error.what());
  }
  if (!chunk->first || (!put_in_whole(number, *chunk) && is_worth_keeping))
    cache::keep(this, number, chunk);
  return chunk;
}

ChunkedArray::Failures ChunkedArray::failures() const {
  std::unique_lock lock(mutex_);
  Failures all = failures_;
  lock.unlock();
  for (const Level& level : coarser) {
    const Failures own = level.array->failures();
    all.add(own.first);
    all.has_more |= own.has_more;
  }
  return all;
}

void ChunkedArray::start_whole() {
  const std::scoped_lock lock(mutex_);
  if (whole_) return;
  whole_ = cache::allocate(grid_.bytes());
  places_.resize(static_cast<std::size_t>(grid_.count()));
}

std::shared_ptr<const Storage> ChunkedArray::whole() const {
  const std::scoped_lock lock(mutex_);
  return filled_ == std::ssize(places_) ? whole_ : nullptr;
}

void ChunkedArray::read(std::int64_t offset, std::span<std::byte> out) {
  const PerAxis counts = grid_.counts();
  PerAxis within(counts.size());
  std::int64_t number = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::int64_t index = offset / strides_[i];
    offset %= strides_[i];
    number = number * counts[i] + index / grid_.chunk[i];
    within[i] = index % grid_.chunk[i];
  }
  ChunkPtr chunk = find(number);
  if (!chunk) chunk = NoWaiting::ask_for(shared_from_this(), number);
  if (!chunk) chunk = wait_for_chunk(shared_from_this(), number);
  if (!chunk->first) throw ValueMissing({.source = path, .text = chunk->failure}, false);
  std::copy_n(chunk->first.get() +
                  std::inner_product(within.begin(), within.end(), chunk->strides.begin(), offset),
              out.size(), out.data());
}

namespace {

struct ChunkedBytes final : Storage {
  explicit ChunkedBytes(const std::shared_ptr<ChunkedArray>& chunks)
      : Storage(chunks->grid().bytes()), array(chunks) {}

  void copy_bytes(std::int64_t offset, std::span<std::byte> out) const override {
    array->read(offset, out);
  }
  [[nodiscard]] bool is_in_chunks() const override { return true; }
  [[nodiscard]] const std::byte* fetch_all() const override {
    refuse("this needs all of the volume in memory, and it is read in parts");
  }

  std::shared_ptr<ChunkedArray> array;
};

}  // namespace

std::shared_ptr<ChunkedArray> chunks_of(const Storage& storage) {
  return storage.is_in_chunks() ? static_cast<const ChunkedBytes&>(storage).array : nullptr;
}

std::shared_ptr<const Storage> storage_of(const std::shared_ptr<ChunkedArray>& array) {
  return std::make_shared<ChunkedBytes>(array);
}

}  // namespace voxscope
