#pragma once

#include <mutex>

#include "volume/volume.hpp"

namespace voxscope {

/// An array that a running program sends anew from time to time. Any thread may call it.
class Feed {
 public:
  [[nodiscard]] std::shared_ptr<const Volume> newest() const {
    const std::scoped_lock lock(mutex_);
    return newest_;
  }

  void replace(std::shared_ptr<const Volume> volume) {
    const std::scoped_lock lock(mutex_);
    newest_.swap(volume);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Volume> newest_;
};

}  // namespace voxscope
