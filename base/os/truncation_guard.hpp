#pragma once

#include <cstddef>
#include <span>

#include "base/handles.hpp"

namespace voxscope {

/// Reading a mapped file after another program has shortened it raises SIGBUS. While a guard
/// lives, such a read yields zeros instead, and tripped() says not to trust what was read.
class TruncationGuard : Immovable {
 public:
  explicit TruncationGuard(std::span<std::byte> mapping);
  ~TruncationGuard();

  [[nodiscard]] bool tripped() const;

 private:
  std::size_t slot_ = 0;
};

}  // namespace voxscope
