#include "replay/checks/access_rules.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "sampling/launch/launch.hpp"

namespace voxscope::replay {
namespace {

using Kind = capture::BadAccess::Kind;
using Place = std::uint32_t;  // In the log.

constexpr int place_bits = std::bit_width(most_logged);
/// Of one cell, so that the work stays in proportion to the log.
constexpr std::size_t most_kept = 32;

std::uint64_t block_of(const Access& access) { return access.thread / numbers_in_a_block; }

/// Whether something may have kept one access from starting before another had ended.
class Order {
 public:
  Order(const Trace& trace, const Ordering& ordering) : trace_(&trace), ordering_(ordering) {
    for (Place place = 0; place < trace.accesses.size(); ++place) {
      const Access& access = trace.accesses[place];
      has_barriers_ |= access.barriers > 0;
      if (access.does_write()) writers_.insert(access.thread);
      if (access.is_plain() || !ordering.has_fences) continue;
      if (access.does_write()) signals_[block_of(access)].push_back(place);
      if (access.does_read()) first_looks_.try_emplace(block_of(access), place);
    }
  }

  [[nodiscard]] bool may_order(Place earlier, Place later) const {
    const Access& first = trace_->accesses[earlier];
    const Access& second = trace_->accesses[later];
    if (first.thread == second.thread) return true;
    if (block_of(first) == block_of(second)) {
      // With a fence, a flag in shared memory may order them.
      return first.barriers != second.barriers || first.barriers == many_barriers ||
             trace_->has_other_barriers || ordering_.has_fences ||
             (ordering_.syncs_warps && first.thread / warp_size == second.thread / warp_size);
    }
    // The first one's block has given a signal in between, and the second one's has looked for one.
    const auto signals = signals_.find(block_of(first));
    const auto look = first_looks_.find(block_of(second));
    if (signals == signals_.end() || look == first_looks_.end() || look->second > later)
      return false;
    const auto signal = std::ranges::upper_bound(signals->second, earlier);
    return signal != signals->second.end() && *signal < later;
  }

  /// Compilers such as Triton's let spare threads read an element, and do nothing with it.
  [[nodiscard]] bool may_use(const Access& read) const {
    return has_barriers_ || ordering_.syncs_warps || writers_.contains(read.thread);
  }
  [[nodiscard]] bool has_fences() const { return ordering_.has_fences; }

 private:
  const Trace* trace_;
  Ordering ordering_;
  bool has_barriers_ = false;
  std::unordered_set<std::uint64_t> writers_;
  std::unordered_map<std::uint64_t, std::vector<Place>> signals_;
  std::unordered_map<std::uint64_t, Place> first_looks_;
};

/// The history of a few bytes that every access covers wholly or not at all.
class Cell {
 public:
  Cell(const Trace& trace, const Order& order) : log_(trace.accesses), order_(&order) {}

  /// `value` is empty if it was never written.
  void start(std::optional<std::uint64_t> value) {
    value_ = value;
    writes_.clear();
    reads_.clear();
    atomic_.reset();
    is_original_ = true;
  }

  /// Returns an earlier access that it races with. `value` is what a write leaves here.
  std::optional<Place> add(Place place, std::uint64_t value) {
    const Access& access = log_[place];
    if (access.is_atomic()) return add_atomic(place);
    if (!access.is_plain()) {
      if (access.does_write()) start(value);
      return std::nullopt;
    }
    return access.does_write() ? add_write(place, value) : add_read(place);
  }

 private:
  [[nodiscard]] std::optional<Place> unordered_among(const std::vector<Place>& earlier,
                                                     Place place) const {
    const auto found =
        std::ranges::find_if(earlier, [&](Place it) { return !order_->may_order(it, place); });
    return found == earlier.end() ? std::nullopt : std::optional(*found);
  }

  /// One ordered write of the present value is enough, as the others change nothing.
  [[nodiscard]] std::optional<Place> unordered_value(Place place) const {
    if (is_original_ || writes_.empty() || writes_.size() == most_kept ||
        std::ranges::any_of(writes_, [&](Place it) { return order_->may_order(it, place); }))
      return std::nullopt;
    return writes_[0];
  }

  std::optional<Place> add_read(Place place) {
    if (!order_->may_use(log_[place])) return std::nullopt;
    if (reads_.size() < most_kept &&
        (reads_.empty() || log_[reads_.back()].thread != log_[place].thread))
      reads_.push_back(place);
    return unordered_value(place);
  }

  std::optional<Place> add_write(Place place, std::uint64_t value) {
    std::optional<Place> other;
    if (value_ != value) {
      other = unordered_among(reads_, place);
      if (!other) other = unordered_among(writes_, place);
      if (!other && atomic_ && !order_->has_fences()) other = unordered_among({*atomic_}, place);
      start(value);
      is_original_ = false;
    }
    if (writes_.size() < most_kept) writes_.push_back(place);
    return other;
  }

  // A loop around atomicCAS starts with a plain read, so reads do not race with atomics.
  std::optional<Place> add_atomic(Place place) {
    const std::optional<Place> other =
        order_->has_fences() ? std::nullopt : unordered_among(writes_, place);
    value_.reset();
    atomic_ = place;
    return other;
  }

  std::span<const Access> log_;
  const Order* order_;
  std::optional<std::uint64_t> value_;
  bool is_original_ = true;    ///< No plain write has changed its value.
  std::vector<Place> writes_;  ///< Since its value last changed.
  std::vector<Place> reads_;
  std::optional<Place> atomic_;
};

/// The accesses to one memory, each as its cell's number and its place in the log, in order.
struct CellVisits {
  std::uint64_t cell_size = 8;
  std::vector<std::uint64_t> sorted;
};

CellVisits visits_of(const Trace& trace, const TracedMemory& memory) {
  const auto is_inside = [&](const Access& it) {
    return it.address >= memory.begin && it.address + it.size <= memory.end;
  };
  CellVisits visits;
  for (const Access& access : trace.accesses) {
    if (is_inside(access)) visits.cell_size |= (access.address - memory.begin) | access.size;
  }
  const std::uint64_t size = visits.cell_size = std::uint64_t{1}
                                                << std::countr_zero(visits.cell_size);
  for (Place place = 0; place < trace.accesses.size(); ++place) {
    const Access& access = trace.accesses[place];
    for (std::uint64_t byte = 0; byte < access.size && is_inside(access); byte += size) {
      const bool is_unused =
          !access.does_write() && (access.value >> byte & ((1U << size) - 1)) == 0;
      if (!is_unused)
        visits.sorted.push_back((access.address - memory.begin + byte) / size << place_bits |
                                place);
    }
  }
  std::ranges::sort(visits.sorted);
  return visits;
}

void examine_memory(const Trace& trace, const Order& order, std::size_t index,
                    const StartingState& state, std::vector<Mishap>& found) {
  const auto note = [&](Kind kind, std::uint64_t offset, std::vector<Access> accesses) {
    const auto known = std::ranges::find_if(
        found, [&](const Mishap& it) { return it.kind == kind && it.memory == index; });
    if (known == found.end())
      return found.push_back({kind, index, static_cast<std::int64_t>(offset), std::move(accesses)});
    ++known->count;
  };
  const TracedMemory& memory = trace.memories[index];
  const auto [size, visits] = visits_of(trace, memory);
  const std::string content = state.read();
  const auto place_of = [](std::uint64_t visit) {
    return static_cast<Place>(visit % (Place{1} << place_bits));
  };
  Cell cell(trace, order);
  for (std::size_t next = 0; next < visits.size();) {
    const std::uint64_t offset = (visits[next] >> place_bits) * size;
    const Access& first = trace.accesses[place_of(visits[next])];
    const auto begin = static_cast<std::int64_t>(offset);
    const bool is_unwritten =
        state.unwritten != nullptr &&
        state.unwritten->holds({begin, begin + static_cast<std::int64_t>(size)});
    std::uint64_t value = 0;
    content.copy(reinterpret_cast<char*>(&value), size, offset);
    cell.start(is_unwritten ? std::nullopt : std::optional(value));
    bool has_race = false;
    for (; next < visits.size() && (visits[next] >> place_bits) * size == offset; ++next) {
      if (has_race) continue;
      const Access& access = trace.accesses[place_of(visits[next])];
      const std::uint64_t written =
          access.value >> ((memory.begin + offset - access.address) % 8 * 8) &
          ~std::uint64_t{0} >> (64 - 8 * size);
      if (const std::optional<Place> other = cell.add(place_of(visits[next]), written)) {
        note(Kind::race, offset, {trace.accesses[*other], access});
        has_race = true;
      }
    }
    if (is_unwritten && first.does_read() && !has_race)
      note(Kind::uninitialized_read, offset, {first});
  }
}

}  // namespace

std::vector<Mishap> find_mishaps(const Trace& trace, const Ordering& ordering,
                                 std::span<const StartingState> states) {
  const Order order(trace, ordering);
  std::vector<Mishap> found;
  for (std::size_t i = 0; i < trace.memories.size(); ++i) {
    const TracedMemory& memory = trace.memories[i];
    if (memory.was_written != 0 || (memory.was_read != 0 && states[i].unwritten != nullptr))
      examine_memory(trace, order, i, states[i], found);
  }
  return found;
}

}  // namespace voxscope::replay
