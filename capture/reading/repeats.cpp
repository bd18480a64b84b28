#include "capture/reading/repeats.hpp"

#include "sampling/launch/launch.hpp"

namespace voxscope::capture {
namespace {

constexpr std::size_t least_steps = 3;
/// A step is found if it has a call that comes no more often than this in it.
constexpr int most_lengths_tried = 64;

/// Tells in constant time whether two stretches of events make the same calls.
class CallSequence {
 public:
  explicit CallSequence(const Capture& capture) : next_alike(capture.events.size(), SIZE_MAX) {
    std::map<std::tuple<std::string_view, Id, std::int64_t, bool>, std::size_t> firsts;
    std::vector<std::size_t> lasts(capture.events.size());
    for (std::size_t index = 0; index < capture.events.size(); ++index) {
      const Event& event = capture.events[index];
      const KernelLaunch* launch = event.as<KernelLaunch>();
      const auto [first, is_new] =
          firsts.try_emplace({event.call, launch != nullptr ? launch->kernel : 0, event.process,
                              event.failure().has_value()},
                             index);
      if (!is_new) next_alike[lasts[first->second]] = index;
      lasts[first->second] = index;
      sums_.push_back((product_of(sums_.back(), base) + first->second + 1) % prime);
      powers_.push_back(product_of(powers_.back(), base));
    }
  }

  [[nodiscard]] bool are_alike(std::size_t one, std::size_t other, std::size_t length) const {
    return other + length < sums_.size() && hash_of(one, length) == hash_of(other, length);
  }

  std::vector<std::size_t> next_alike;  ///< For each event.

 private:
  static constexpr std::uint64_t prime = (std::uint64_t{1} << 61) - 1;
  static constexpr std::uint64_t base = 0x1E3779B97F4A7C15;

  static std::uint64_t product_of(std::uint64_t a, std::uint64_t b) {
    return static_cast<std::uint64_t>(Count{a} * b % prime);
  }
  [[nodiscard]] std::uint64_t hash_of(std::size_t begin, std::size_t length) const {
    return (sums_[begin + length] + prime - product_of(sums_[begin], powers_[length])) % prime;
  }

  std::vector<std::uint64_t> sums_{0};
  std::vector<std::uint64_t> powers_{1};
};

}  // namespace

std::vector<Repeat> repeats_in(const Capture& capture) {
  const CallSequence calls(capture);
  std::vector<Repeat> repeats;
  for (std::size_t begin = 0; begin < capture.events.size();) {
    Repeat best{begin};
    std::size_t next = calls.next_alike[begin];
    for (int tried = 0; tried < most_lengths_tried && next != SIZE_MAX; ++tried) {
      Repeat repeat{begin, next - begin, 1};
      while (calls.are_alike(begin, repeat.end(), repeat.length)) ++repeat.steps;
      if (repeat.steps >= least_steps && repeat.end() > best.end()) best = repeat;
      // A longer step that lies within that repeat can only be several of its steps.
      do {
        next = calls.next_alike[next];
      } while (next < best.end());
    }
    if (best.steps > 0) repeats.push_back(best);
    begin = std::max(best.end(), begin + 1);
  }
  return repeats;
}

}  // namespace voxscope::capture
