// How much may be sent to a tab, and when, so that nothing queues up on the way.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>

namespace voxscope::serve {

/// The page confirms each message. What that takes beyond the round trip shows how long the message
/// took to pass. Times are in milliseconds, on any one clock.
class Pace {
 public:
  /// The bytes that get through in about half a frame's time.
  [[nodiscard]] std::size_t budget() const { return static_cast<std::size_t>(budget_); }
  /// When the next message may go. Empty while too many are unconfirmed.
  [[nodiscard]] std::optional<double> next_time() const;

  void note_sent(std::size_t bytes, double now);
  /// `time` is without what the page took. Returns false if there is nothing to confirm.
  bool note_confirmed(double time);

 private:
  struct Sent {
    double bytes;
    double time;
    double budget;
    bool was_alone;
  };

  std::deque<Sent> unconfirmed_;
  double budget_ = 32'000;
  std::optional<double> round_trip_;
  double next_time_ = 0;
};

}  // namespace voxscope::serve
