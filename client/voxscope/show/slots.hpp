// The program's side of one layer's slots.
#pragma once

#include <optional>
#include <tuple>

#include "voxscope/show/not_finite.hpp"
#include "voxscope/show/outbox.hpp"

namespace voxscope::live {

class Slots {
 public:
  enum class Check : std::uint8_t { passed, first_bad, not_made };

  explicit Slots(std::uint32_t layer) : layer_(layer) {}

  std::uint64_t number_next_update() { return ++updates_; }

  [[nodiscard]] std::uint64_t last_update() const { return updates_; }

  /// What comes next has no past.
  void begin_run() {
    ++run_;
    first_bad_ = 0;
    not_finite_.reset();
  }

  /// It waits for nothing but its own copy, and not for that if it stays on the GPU. `share` is of
  /// the program's slots.
  Check send(Outbox& outbox, const Array& array, std::int64_t step, Stamp stamp,
             bool may_stay_on_gpu, std::size_t share) {
    constexpr std::int64_t most_waiting_bytes = 256 << 20;
    const std::uint64_t update = number_next_update();
    const std::uint64_t context_id = may_stay_on_gpu ? array.gpu.context_id : 0;
    // Each new slot holds a descriptor until the viewer has it, so sizes that change get few.
    const bool is_as_before = std::exchange(last_bytes_, array.bytes) == array.bytes;
    const auto fitting = static_cast<std::size_t>(
        context_id == 0 && is_as_before ? most_waiting_bytes / array.bytes : 0);
    const std::size_t index = claim(update, std::max(least_slots, std::min(share, fitting)));
    std::optional<Slot>& slot = slots_[index];
    stamp.step_offset = step - static_cast<std::int64_t>(update - 1);
    stamp.run = run_;
    try {
      const bool fits = slot && slot->context_id == context_id && slot->room >= array.bytes &&
                        slot->room / 2 <= array.bytes;
      if (!fits) replace(outbox, index, array, context_id);
      SlotHeader& header = slot->memory.header();
      header.claim = 2 * update;
      header.description = array.description;
      Check check = Check::not_made;
      if (slot->buffer) {
        not_finite_.reset();
      } else {
        array.copy_to_host(slot->memory.values());
        check = judge(update,
                      count_not_finite(slot->memory.values(), array.bytes, array.description.type));
      }
      stamp.first_bad = first_bad_;
      stamp.had_some_before = had_some_before_ ? 1 : 0;
      header.stamp = stamp;
      if (slot->buffer) {
        array.queue_copy(*slot->buffer, update);
      } else {
        header.finished = update;
      }
      return check;
    } catch (...) {
      // Or the viewer would go on waiting for it.
      if (slot) slot->memory.header().claim = 0;
      slot.reset();
      throw;
    }
  }

  void wait_for_copies() const {
    for (const std::optional<Slot>& slot : slots_) {
      if (slot && slot->buffer) slot->buffer->wait();
    }
  }

 private:
  struct Slot {
    SharedMemory memory;
    std::unique_ptr<GpuBuffer> buffer;  ///< After `memory`, whose header it writes until it goes.
    std::uint64_t context_id;           ///< Of the arrays that it was made for.
    std::int64_t room;
  };

  /// As many as before may be a mask.
  Check judge(std::uint64_t update, std::int64_t not_finite) {
    const std::optional<std::int64_t> before = std::exchange(not_finite_, not_finite);
    if (first_bad_ != 0 || !before || not_finite <= *before) return Check::passed;
    first_bad_ = update;
    had_some_before_ = *before > 0;
    return Check::first_bad;
  }

  /// Whether the slot has the first bad update or the one before, and the viewer has not.
  [[nodiscard]] bool is_evidence(const SlotHeader& header) const {
    const std::uint64_t update = header.claim / 2;
    return update > 0 && header.taken != update &&
           (update == first_bad_ || update + 1 == first_bad_);
  }

  /// Of `count` slots, it takes one that the viewer has read; else a new one; else the oldest; else
  /// the last one that the GPU was told to fill, so that an earlier copy gets to end.
  std::size_t claim(std::uint64_t update, std::size_t count) {
    constexpr std::uint64_t best_merit = UINT64_MAX;
    while (true) {
      std::uint64_t newest = 0;
      for (const std::optional<Slot>& slot : slots_) {
        if (slot && slot->memory.header().finished == slot->memory.header().claim / 2)
          newest = std::max(newest, slot->memory.header().finished.load());
      }
      std::size_t best = 0;
      std::uint64_t best_claim = 0;
      std::uint64_t highest = 0;
      for (std::size_t i = 0, end = count; i < std::min(end, slots_a_layer) && highest < best_merit;
           ++i) {
        std::uint64_t merit = best_merit - 1;
        std::uint64_t claim = 0;
        if (slots_[i]) {
          const SlotHeader& header = slots_[i]->memory.header();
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
      if (highest > 0 &&
          (!slots_[best] ||
           slots_[best]->memory.header().claim.compare_exchange_strong(best_claim, 2 * update)))
        return best;
    }
  }

  static std::pair<FileNumber, SharedMemory> make_memory(std::int64_t room) {
    constexpr const char* attempt = "cannot make shared memory";
    FileNumber file =
        owned(memfd_create("voxscope-slot", MFD_CLOEXEC | MFD_ALLOW_SEALING), attempt);
    if (ftruncate(file.get(), values_offset + room) != 0 ||
        fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0)
      fail(attempt);
    SharedMemory memory(file, values_offset + room);
    return {std::move(file), std::move(memory)};
  }

  void replace(Outbox& outbox, std::size_t index, const Array& array, std::uint64_t context_id) {
    slots_[index].reset();
    // Pages that are never written cost nothing, so there is room for the values either way.
    auto [file, memory] = make_memory(array.bytes);
    std::unique_ptr<GpuBuffer> buffer;
    if (context_id != 0) buffer = array.make_buffer(memory.header());
    Message message;
    message.type = MessageType::add_slot;
    message.layer = layer_;
    message.number = index;
    std::vector<FileNumber> files;
    files.push_back(std::move(file));
    if (buffer) {
      message.gpu_bytes = buffer->size;
      files.push_back(std::move(buffer->file));
    }
    outbox.post(message, {}, std::move(files));
    slots_[index] = Slot{std::move(memory), std::move(buffer), context_id, array.bytes};
  }

  std::uint32_t layer_;
  std::uint64_t updates_ = 0;
  std::int64_t last_bytes_ = 0;
  std::uint32_t run_ = 0;
  std::optional<std::int64_t> not_finite_;  ///< In the last update.
  std::uint64_t first_bad_ = 0;
  bool had_some_before_ = false;
  std::array<std::optional<Slot>, slots_a_layer> slots_;
};

}  // namespace voxscope::live
