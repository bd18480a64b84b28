#pragma once

#include <cstddef>
#include <span>

namespace voxscope {

/// Reading a mapped file after another program has shortened it raises SIGBUS. While a guard
/// lives, such a read yields zeros instead, and tripped() says not to trust what was read.
class TruncationGuard {
 public:
  explicit TruncationGuard(std::span<std::byte> mapping);
  TruncationGuard(const TruncationGuard&) = delete;
  TruncationGuard& operator=(const TruncationGuard&) = delete;
  ~TruncationGuard();

  [[nodiscard]] bool tripped() const;

 private:
  std::size_t slot_ = 0;
};

}  // namespace voxscope
