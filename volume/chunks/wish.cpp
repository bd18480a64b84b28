#include "volume/chunks/wish.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/parallel.hpp"
#include "volume/chunks/cache.hpp"

namespace voxscope {

struct ChunkWish::State {
  std::shared_ptr<ChunkedArray> array;
  Urgency urgency;
  Deliver deliver;
  std::int64_t count;

  // The fetcher's mutex guards these,
  std::vector<std::int64_t> numbers;
  std::size_t next = 0;

  // and this one the rest.
  std::mutex mutex;
  std::condition_variable settled;
  std::int64_t delivered = 0;
  std::string failure;

  void take(std::int64_t number, const ChunkPtr& chunk) {
    if (deliver) deliver(number, chunk);
    const std::scoped_lock lock(mutex);
    if (failure.empty()) failure = chunk->failure;
    if (++delivered == count || !failure.empty()) settled.notify_all();
  }
};

namespace {

using Wish = std::shared_ptr<ChunkWish::State>;

constexpr int most_requests = 16;

/// A chunk that is being read.
struct Flight {
  std::shared_ptr<ChunkedArray> array;
  std::int64_t number;
  bool is_background;
  std::vector<Wish> wishes;
  Progress progress;
};

class Fetcher : Immovable {
 public:
  /// The remote one is first used after libcurl has started, so it ends before that does.
  static Fetcher& of(const ChunkedArray& array) {
    if (array.is_remote()) {
      // Some are left for the views, as a request may take long.
      static Fetcher remote(most_requests, most_requests / 2);
      return remote;
    }
    static Fetcher local(core_count(), core_count());
    return local;
  }

  Fetcher(int threads, int in_background)
      : most_threads_(threads), most_in_background_(in_background) {}
  ~Fetcher() {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
    for (Flight& flight : flights_) flight.progress.cancel();
    changed_.notify_all();
  }

  void add(const Wish& wish) {
    const std::scoped_lock lock(mutex_);
    // At once, or the wish that this one replaces would take them along.
    for (Flight& flight : flights_) {
      if (can_join(flight, wish) && std::erase(wish->numbers, flight.number) > 0)
        flight.wishes.push_back(wish);
    }
    if (wish->numbers.empty()) return;
    wishes_.push_back(wish);
    std::size_t useful = flights_.size();
    for (const Wish& waiting : wishes_) useful += waiting->numbers.size() - waiting->next;
    while (threads_.size() < useful && std::ssize(threads_) < most_threads_)
      threads_.emplace_back([this] { serve(); });
    changed_.notify_all();
  }

  void drop(const Wish& wish) {
    const std::scoped_lock lock(mutex_);
    wishes_.remove(wish);
    for (Flight& flight : flights_) {
      if (std::erase(flight.wishes, wish) > 0 && flight.wishes.empty()) flight.progress.cancel();
    }
  }

 private:
  static bool can_join(const Flight& flight, const Wish& wish) {
    return flight.array == wish->array && !flight.progress.cancelled();
  }

  /// The end if none is to be served now.
  std::list<Wish>::iterator next_wish() {
    const auto best = std::ranges::min_element(wishes_, {}, &ChunkWish::State::urgency);
    if (best == wishes_.end()) return best;
    std::int64_t bytes = (*best)->array->grid().chunk_bytes();
    for (const Flight& flight : flights_) bytes += flight.array->grid().chunk_bytes();
    const bool is_too_much = flights_.size() >= 2 && bytes > cache::budget() / 16;
    const bool must_leave_room =
        (*best)->urgency == Urgency::background &&
        std::ranges::count(flights_, true, &Flight::is_background) >= most_in_background_;
    return is_too_much || must_leave_room ? wishes_.end() : best;
  }

  /// Empty when the program ends.
  std::optional<std::list<Flight>::iterator> start_flight() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return is_ending_ || next_wish() != wishes_.end(); });
      if (is_ending_) return std::nullopt;
      const auto place = next_wish();
      if (place == wishes_.end()) continue;
      const Wish wish = std::move(*place);
      const std::int64_t number = wish->numbers[wish->next++];
      // Equal wishes take turns.
      wishes_.erase(place);
      if (wish->next < wish->numbers.size()) wishes_.push_back(wish);
      const auto same = std::ranges::find_if(flights_, [&](const Flight& flight) {
        return flight.number == number && can_join(flight, wish);
      });
      if (same != flights_.end()) {
        same->wishes.push_back(wish);
        continue;
      }
      // A landing may have made room for more than one.
      changed_.notify_one();
      return flights_.emplace(flights_.end(), wish->array, number,
                              wish->urgency == Urgency::background, std::vector{wish});
    }
  }

  void serve() {
    give_way_to_window();
    while (const auto flight = start_flight()) {
      Flight& it = **flight;
      std::unique_lock lock(mutex_);
      const bool is_worth_keeping = it.wishes.empty() || it.wishes[0]->urgency != Urgency::one_pass;
      lock.unlock();
      ChunkPtr chunk;
      try {
        chunk = it.array->load(it.number, is_worth_keeping, it.progress);
      } catch (const Cancelled&) {
        chunk = nullptr;
      }
      std::list<Flight> landed;
      lock.lock();
      landed.splice(landed.end(), flights_, *flight);
      lock.unlock();
      for (const Wish& wish : chunk ? it.wishes : std::vector<Wish>()) wish->take(it.number, chunk);
    }
  }

  int most_threads_;
  int most_in_background_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_ending_ = false;
  std::list<Wish> wishes_;  ///< Those with chunks that are still to be started.
  std::list<Flight> flights_;
  std::vector<std::jthread> threads_;  // Last, so that they end first.
};

}  // namespace

ChunkWish::ChunkWish(std::shared_ptr<ChunkedArray> array, std::vector<std::int64_t> numbers,
                     Urgency urgency, Deliver deliver)
    : state_(std::make_shared<State>()) {
  state_->array = std::move(array);
  state_->urgency = urgency;
  state_->deliver = std::move(deliver);
  state_->count = std::ssize(numbers);
  state_->numbers = std::move(numbers);
  Fetcher::of(*state_->array).add(state_);
}

ChunkWish::~ChunkWish() {
  if (state_) Fetcher::of(*state_->array).drop(state_);
}

bool ChunkWish::is_done() const { return fraction() == 1; }

double ChunkWish::fraction() const {
  const std::scoped_lock lock(state_->mutex);
  if (state_->delivered == state_->count) return 1;
  return static_cast<double>(state_->delivered) / static_cast<double>(state_->count);
}

bool ChunkWish::wait_a_little() const {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  const bool has_settled = state.settled.wait_for(lock, std::chrono::milliseconds(20), [&] {
    return state.delivered == state.count || !state.failure.empty();
  });
  if (state.failure.empty()) return has_settled;
  refuse_file(state.array->path, "{}", state.failure);
}

void ChunkWish::wait_until_done(const Progress& progress) const {
  std::unique_lock lock(state_->mutex);
  while (!state_->settled.wait_for(lock, std::chrono::milliseconds(20),
                                   [this] { return state_->delivered == state_->count; }))
    progress.check();
}

void ChunkWish::wait(const Progress& progress) const {
  while (!wait_a_little()) progress.check();
}

void ChunkWish::wait_and_report(Progress& progress) const {
  while (!wait_a_little()) progress.report(fraction(), 1);
}

}  // namespace voxscope
