#include "volume/readers/zarr/zarr_array.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <list>
#include <ranges>

#include "base/net/web.hpp"
#include "volume/dtype_visit.hpp"

namespace voxscope::zarr {
namespace {

constexpr std::int64_t entry_size = 16;  // An offset and a size.
constexpr std::int64_t most_index_bytes = 32 << 20;

class ArrayReader final : public ChunkReader {
 public:
  ArrayReader(std::shared_ptr<Store> store, ZarrArray array)
      : store_(std::move(store)), array_(std::move(array)), strides_(array_.grid.chunk.size()) {
    std::int64_t stride = array_.grid.value_size;
    for (const std::size_t axis : std::views::reverse(array_.stored_axes))
      strides_[axis] = std::exchange(stride, stride * array_.grid.chunk[axis]);
  }

  [[nodiscard]] bool is_remote() const override { return store_->is_remote(); }

  Chunk read(std::int64_t number, const Progress& progress) override {
    PerAxis position = array_.grid.position_of(number);
    std::int64_t in_shard = 0;
    for (std::size_t i = 0; array_.shards && i < position.size(); ++i) {
      const std::int64_t count = array_.shards->chunks[i];
      in_shard = in_shard * count + position[i] % count;
      position[i] /= count;
    }
    if (array_.is_n5) std::ranges::reverse(position);
    const auto key_with = [&](char separator) {
      return joined(array_.path, fmt::format("{}{}", array_.key_prefix,
                                             fmt::join(position, std::string_view(&separator, 1))));
    };
    const bool is_separator_known = array_.is_separator_stated || has_found_one_;
    std::string key = key_with(is_nested_ ? '/' : array_.separator);
    const std::int64_t size = array_.grid.chunk_bytes();
    const std::int64_t most =
        stored_size(array_.steps, size) + (array_.is_n5 ? 1024 + size / 2 : 0);
    try {
      const auto get = [&] { return store_->get(key, ByteRange::all_up_to(most), progress); };
      std::optional<ByteBuffer> stored =
          array_.shards ? read_in_shard(key, in_shard, most, progress) : get();
      if (!stored && !is_separator_known && position.size() > 1) {
        key = key_with('/');
        stored = get();
        if (stored) is_nested_ = true;
      }
      if (!stored) {
        ++absent_;
        return Chunk::of(array_.fill, PerAxis(strides_.size()));
      }
      has_found_one_ = true;
      if (array_.is_n5) return decode_n5_block(array_, number, std::move(*stored));
      return Chunk::of(decode(array_.steps, std::move(*stored), size), strides_);
    } catch (const AccessDenied& error) {
      if (error.may_be_absent) {
        refuse(
            "chunk {}: {}. It may only be absent, since a bucket that you may not list denies what "
            "it lacks. Ask for the right to list it (s3:ListBucket)",
            key, error.what());
      }
      refuse("chunk {}: {}", key, error.what());
    } catch (const InputError& error) {
      if (!array_.shards) refuse("chunk {}: {}", key, error.what());
      refuse("chunk {} of shard {}: {}", in_shard, key, error.what());
    }
  }

  [[nodiscard]] std::optional<Diagnostic> notice() const override {
    if (has_found_one_ || absent_ == 0 || (absent_ < array_.grid.count() && lists_chunks_))
      return std::nullopt;
    return a_warning(
        Code::missing_data,
        "No chunk of it was found, so what is shown is only its fill value. It may be empty, or "
        "have been copied without its chunks.");
  }

 private:
  /// Whoever needs it first reads it, and the others wait.
  struct Index {
    std::string key;
    std::mutex mutex;
    bool is_read = false;
    std::optional<ByteBuffer> entries;  ///< Empty if there is no such shard.
    std::exception_ptr failure;
  };

  [[nodiscard]] std::int64_t index_size() const {
    return product_of(array_.shards->chunks) * entry_size;
  }

  std::shared_ptr<Index> index_for(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(indices_, key, &Index::key);
    if (found == indices_.end()) {
      indices_.emplace_front(std::make_shared<Index>())->key = key;
    } else {
      indices_.splice(indices_.begin(), indices_, found);
    }
    if (std::ssize(indices_) > std::clamp<std::int64_t>(most_index_bytes / index_size(), 2, 512))
      indices_.pop_back();
    return indices_.front();
  }

  void read_index(Index& index, const Progress& progress) {
    const std::scoped_lock lock(index.mutex);
    const Shards& shards = *array_.shards;
    const std::int64_t size = stored_size(shards.index_steps, index_size());
    try {
      if (index.is_read) return;
      index.entries = store_->get(
          index.key, shards.has_index_at_end ? ByteRange::last(size) : ByteRange::part(0, size),
          progress);
      if (index.entries)
        index.entries = decode(shards.index_steps, std::move(*index.entries), index_size());
    } catch (const InputError&) {
      index.failure = std::current_exception();
    }
    index.is_read = true;
  }

  std::optional<ByteBuffer> read_in_shard(const std::string& key, std::int64_t in_shard,
                                          std::int64_t most, const Progress& progress) {
    const std::shared_ptr<Index> index = index_for(key);
    read_index(*index, progress);
    try {
      if (index->failure) std::rethrow_exception(index->failure);
    } catch (const AccessDenied&) {
      throw;
    } catch (const InputError& error) {
      refuse("the shard's index: {}", error.what());
    }
    if (!index->entries) return std::nullopt;
    const std::byte* entry = index->entries->data() + in_shard * entry_size;
    const auto offset = load<std::int64_t>(entry, array_.shards->index_order);
    const auto size = load<std::int64_t>(entry + entry_size / 2, array_.shards->index_order);
    if (offset == -1 && size == -1) return std::nullopt;
    if (offset < 0 || offset > INT64_MAX / 2 || size < 1 || size > most)
      refuse("corrupt: the shard's index gives it an impossible place");
    std::optional<ByteBuffer> bytes = store_->get(key, ByteRange::part(offset, size), progress);
    if (!bytes) refuse("the shard has gone since its index was read");
    return bytes;
  }

  std::shared_ptr<Store> store_;
  ZarrArray array_;
  PerAxis strides_;
  bool lists_chunks_ = store_->has_numbered_key_below(array_.path);
  std::atomic<bool> has_found_one_ = false;
  std::atomic<bool> is_nested_ = false;
  std::atomic<std::int64_t> absent_ = 0;
  std::mutex mutex_;
  std::list<std::shared_ptr<Index>> indices_;  ///< The last to be used comes first.
};

}  // namespace

std::shared_ptr<ChunkedArray> open_array(const std::shared_ptr<Store>& store,
                                         const ZarrArray& array) {
  array.grid.check();
  if (array.shards && product_of(array.shards->chunks) > most_index_bytes / entry_size)
    refuse("its shards are over the limit of {} chunks each", most_index_bytes / entry_size);
  return std::make_shared<ChunkedArray>(array.grid, std::make_unique<ArrayReader>(store, array));
}

}  // namespace voxscope::zarr
