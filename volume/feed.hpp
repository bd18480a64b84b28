#pragma once

#include <mutex>

#include "volume/series/series.hpp"

namespace voxscope {

/// An array that a running program sends anew from time to time. Any thread may call it.
class Feed {
 public:
  [[nodiscard]] std::shared_ptr<const Volume> newest() const {
    const std::scoped_lock lock(mutex_);
    return newest_;
  }

  /// The updates that are kept, up to the newest. Null if it has no past.
  [[nodiscard]] SeriesPtr series() const {
    const std::scoped_lock lock(mutex_);
    return series_;
  }

  void replace(std::shared_ptr<const Volume> volume, SeriesPtr series = nullptr) {
    const std::scoped_lock lock(mutex_);
    newest_.swap(volume);
    series_.swap(series);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Volume> newest_;
  SeriesPtr series_;
};

}  // namespace voxscope
