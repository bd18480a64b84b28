#include "serve/pace.hpp"

#include <algorithm>

namespace voxscope::serve {
namespace {

/// For a message of the budget's size to pass,
constexpr double aim_milliseconds = 8;
/// and from one such message to the next.
constexpr double interval_milliseconds = 9;
constexpr double least_budget = 2'000;
constexpr double most_budget = 2'000'000;
/// Such a message measures the round trip.
constexpr double small_bytes = 500;
constexpr double most_unconfirmed = 32;

}  // namespace

std::optional<double> Pace::next_time() const {
  double bytes = 0;
  for (const Sent& sent : unconfirmed_) bytes += sent.bytes;
  const double fill_the_way = round_trip_.value_or(0) / interval_milliseconds + 3;
  if (bytes > fill_the_way * budget_ ||
      static_cast<double>(unconfirmed_.size()) >= std::min(fill_the_way, most_unconfirmed))
    return std::nullopt;
  return next_time_;
}

void Pace::note_sent(std::size_t bytes, double now) {
  const auto size = static_cast<double>(bytes);
  unconfirmed_.push_back({size, now, budget_, unconfirmed_.empty()});
  // Past that, confirmations set the pace.
  next_time_ = now + std::min(size / budget_, 4.0) * interval_milliseconds;
}

bool Pace::note_confirmed(double time) {
  if (unconfirmed_.empty()) return false;
  const Sent sent = unconfirmed_.front();
  unconfirmed_.pop_front();
  const double delay = std::max(time - sent.time, 0.0);
  round_trip_ = std::min(round_trip_.value_or(delay), delay);
  const double passing = delay - *round_trip_;
  // The way may have become longer.
  if (sent.bytes < small_bytes && sent.was_alone) *round_trip_ += passing / 8;
  if (sent.bytes < sent.budget / 3) return true;
  const double fitting = sent.bytes * aim_milliseconds / std::max(passing, 1.0);
  budget_ += (std::min(fitting, 3 * budget_) - budget_) / 8;
  budget_ = std::clamp(budget_, least_budget, most_budget);
  return true;
}

}  // namespace voxscope::serve
