#include "sampling/image.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>

#include "base/os/system.hpp"

namespace voxscope {

struct MemoryPool::Spares {
  struct Block {
    std::size_t size;
    std::shared_ptr<void> memory;
  };

  std::mutex mutex;
  std::list<Block> blocks;  ///< The last to be freed comes first.
};

MemoryPool::MemoryPool(Allocate allocate)
    : allocate_(std::move(allocate)), spares_(std::make_shared<Spares>()) {}

std::shared_ptr<void> MemoryPool::take(std::size_t bytes) {
  constexpr std::size_t most_spare_bytes = 256 << 20;
  constexpr std::size_t most_spare_blocks = 64;
  Spares::Block block{.size = std::bit_ceil(std::max<std::size_t>(bytes, 1 << 16))};
  // Spares are let go here, and only by a worker, since that can wait for every kernel.
  std::list<Spares::Block> excess;
  {
    const std::scoped_lock lock(spares_->mutex);
    auto& blocks = spares_->blocks;
    if (const auto found = std::ranges::find(blocks, block.size, &Spares::Block::size);
        found != blocks.end()) {
      block = std::move(*found);
      blocks.erase(found);
    }
    std::size_t total = 0;
    std::size_t count = 0;
    const auto first_excess = std::ranges::find_if(blocks, [&](const Spares::Block& spare) {
      return (total += spare.size) > most_spare_bytes || ++count > most_spare_blocks;
    });
    if (!is_main_thread()) excess.splice(excess.end(), blocks, first_excess, blocks.end());
  }
  excess.clear();
  if (!block.memory) block.memory = allocate_(block.size);
  void* memory = block.memory.get();
  return {memory, [spares = spares_, freed = std::move(block)](void* /*memory*/) mutable {
            const std::scoped_lock lock(spares->mutex);
            spares->blocks.push_front(std::move(freed));
          }};
}

}  // namespace voxscope
