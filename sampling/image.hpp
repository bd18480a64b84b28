#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace voxscope {

/// Pixels of 32 bits in a back end's memory, top row first. Copies share them.
struct Image {
  int width = 0;
  int height = 0;
  std::shared_ptr<std::uint32_t> pixels;

  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  /// An image of that one pixel.
  [[nodiscard]] Image pixel(int column, int row) const {
    return {1, 1, {pixels, pixels.get() + std::int64_t{row} * width + column}};
  }
};

/// Keeps freed blocks for the next frame, which wants the same sizes. Taking new ones costs page
/// faults on the CPU, and on a GPU a wait for every running kernel. Any thread may call it.
class MemoryPool {
 public:
  using Allocate = std::function<std::shared_ptr<void>(std::size_t bytes)>;

  explicit MemoryPool(Allocate allocate);

  /// Not zeroed. The block may outlive the pool.
  std::shared_ptr<void> take(std::size_t bytes);

 private:
  struct Spares;

  Allocate allocate_;
  std::shared_ptr<Spares> spares_;
};

}  // namespace voxscope
