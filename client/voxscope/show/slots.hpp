// The program's side of one layer's slots.
#pragma once

#include <tuple>

#include "voxscope/show/nan_watch.hpp"

namespace voxscope::live {

class Slots {
 public:
  explicit Slots(std::uint32_t layer) : layer_(layer) {}

  std::uint64_t number_next_update() { return ++updates_; }

  [[nodiscard]] std::uint64_t last_update() const { return updates_; }

  /// What comes next has no past.
  void begin_run() {
    ++run_;
    last_bytes_ = 0;
    watch_ = {};
  }

  /// The stamp of the first bad update, whose `first_bad` is 0 if there is none. Waits for the GPU.
  const Stamp& first_bad() {
    watch_.catch_up();
    return watch_.verdict();
  }

  /// It never waits for the viewer. `share` is of the program's slots.
  void send(Outbox& outbox, const Array& array, std::int64_t step, Stamp stamp,
            bool may_stay_on_gpu, std::size_t share) {
    constexpr std::int64_t most_waiting_bytes = 256 << 20;
    const std::uint64_t update = number_next_update();
    const std::uint64_t context_id =
        may_stay_on_gpu && NanWatch::gpu_can_check(array.description.type) ? array.gpu.context_id
                                                                           : 0;
    watch_.expect(array, context_id);
    // Each new slot holds a descriptor until the viewer has it, so sizes that change get few.
    const bool is_as_before = std::exchange(last_bytes_, array.bytes) == array.bytes;
    const auto fitting = static_cast<std::size_t>(
        context_id == 0 && is_as_before ? most_waiting_bytes / array.bytes : 0);
    const std::size_t index = claim(update, std::max(least_slots, std::min(share, fitting)));
    std::unique_ptr<OwnSlot>& slot = slots_[index];
    stamp.step_offset = step - static_cast<std::int64_t>(update - 1);
    stamp.run = run_;
    const auto hand_over = [&](OwnSlot& made, std::size_t number) {
      made.hand_over(outbox, layer_, number);
    };
    try {
      if (!slot || !slot->fits(array, context_id)) {
        slot.reset();
        slot = std::make_unique<OwnSlot>(array, context_id);
        hand_over(*slot, index);
      }
      SlotHeader& header = slot->header();
      header.claim = 2 * update;
      header.description = array.description;
      header.stamp = stamp;
      if (slot->buffer() != nullptr)
        return watch_.queue_checked_copy(array, *slot->buffer(), update, is_as_before, hand_over);
      watch_.judge(header, update, array.copy_to_host(slot->values()));
      header.finished = update;
    } catch (...) {
      watch_.take_over();
      // Or the viewer would go on waiting for it.
      if (slot) slot->header().claim = 0;
      slot.reset();
      throw;
    }
  }

  void wait_for_copies() const {
    for (const std::unique_ptr<OwnSlot>& slot : slots_) {
      if (slot && slot->buffer() != nullptr) slot->buffer()->wait();
    }
  }

 private:
  /// Whether the slot has the first bad update or the one before, and the viewer has not.
  [[nodiscard]] bool is_evidence(const SlotHeader& header) const {
    const std::uint64_t update = header.claim / 2;
    const std::uint64_t bad = watch_.verdict().first_bad;
    return update > 0 && header.taken != update && (update == bad || update + 1 == bad);
  }

  /// Of `count` slots, it takes one that the viewer has read; else a new one; else the oldest; else
  /// the last one that the GPU was told to fill, so that an earlier copy gets to end.
  std::size_t claim(std::uint64_t update, std::size_t count) {
    constexpr std::uint64_t best_merit = UINT64_MAX;
    while (true) {
      std::uint64_t newest = 0;
      for (const std::unique_ptr<OwnSlot>& slot : slots_) {
        if (slot && slot->header().finished == slot->header().claim / 2)
          newest = std::max(newest, slot->header().finished.load());
      }
      std::size_t best = 0;
      std::uint64_t best_claim = 0;
      std::uint64_t highest = 0;
      for (std::size_t i = 0, end = count; i < std::min(end, first_keeper) && highest < best_merit;
           ++i) {
        std::uint64_t merit = best_merit - 1;
        std::uint64_t claim = 0;
        if (slots_[i]) {
          const SlotHeader& header = slots_[i]->header();
          claim = header.claim;
          merit = claim / 2 < newest ? best_merit - 2 - claim : claim;
          if (claim / 2 == newest) merit = 0;
          if (header.taken == claim / 2) merit = best_merit;
          if (claim % 2 == 1) merit = 0;
          if (is_evidence(header)) {
            merit = 0;
            ++end;
          }
        }
        if (merit > highest) std::tie(best, best_claim, highest) = std::tuple(i, claim, merit);
      }
      if (highest > 0 && (!slots_[best] || slots_[best]->header().claim.compare_exchange_strong(
                                               best_claim, 2 * update)))
        return best;
    }
  }

  std::uint32_t layer_;
  std::uint64_t updates_ = 0;
  std::int64_t last_bytes_ = 0;
  std::uint32_t run_ = 0;
  std::array<std::unique_ptr<OwnSlot>, first_keeper> slots_;
  NanWatch watch_;
};

}  // namespace voxscope::live
