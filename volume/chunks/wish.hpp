#pragma once

#include <functional>

#include "volume/chunks/chunked_array.hpp"

namespace voxscope {

/// An earlier one is served first.
enum class Urgency : std::uint8_t {
  stand_in,  ///< Coarse data, to show until a view's own is there.
  view,
  probe,
  background,
  one_pass  ///< Like the one before, but its chunks are not worth keeping.
};

/// Asks for chunks, which other threads then read in the order given. When it goes, those that
/// nobody else wants are dropped, even while they are being fetched. For one thread at a time.
class ChunkWish {
 public:
  /// Called on other threads, once for each chunk, and perhaps just after the wish has gone. It
  /// must not throw.
  using Deliver = std::function<void(std::int64_t number, const ChunkPtr& chunk)>;

  ChunkWish(std::shared_ptr<ChunkedArray> array, std::vector<std::int64_t> numbers, Urgency urgency,
            Deliver deliver = nullptr);
  ChunkWish(ChunkWish&&) = default;
  ChunkWish& operator=(ChunkWish&& other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~ChunkWish();

  /// Whether each has been delivered, read or failed.
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] double fraction() const;
  /// Throws only Cancelled.
  void wait_until_done(const Progress& progress) const;
  /// These throw InputError, with the array's path, as soon as one fails.
  void wait(const Progress& progress) const;
  void wait_and_report(Progress& progress) const;

  struct State;

 private:
  /// For a short while.
  [[nodiscard]] bool wait_a_little() const;

  std::shared_ptr<State> state_;
};

}  // namespace voxscope
