#pragma once

#include <atomic>
#include <stdexcept>

namespace voxscope {

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

/// Shared between long work and whoever waits for it.
class Progress {
 public:
  /// Throws Cancelled once cancel() has been called.
  void check() const {
    if (cancelled()) throw Cancelled();
  }

  template <class Done, class Total>
  void report(Done done, Total total) {
    fraction_ = static_cast<double>(done) / static_cast<double>(total);
    check();
  }

  void cancel() { cancelled_ = true; }
  [[nodiscard]] bool cancelled() const { return cancelled_; }
  [[nodiscard]] double fraction() const { return fraction_; }

 private:
  std::atomic<double> fraction_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace voxscope
