// The program's side of one layer's slots.
#pragma once

#include <optional>

#include "voxscope/show/array.hpp"
#include "voxscope/show/outbox.hpp"

namespace voxscope::live {

class Slots {
 public:
  explicit Slots(std::uint32_t layer) : layer_(layer) {}

  std::uint64_t number_next_update() { return ++updates_; }

  /// It waits for nothing but its own copy, and not for that if it stays on the GPU.
  void send(Outbox& outbox, const Array& array, bool may_stay_on_gpu) {
    const std::uint64_t update = number_next_update();
    const std::size_t index = claim(update);
    std::optional<Slot>& slot = slots_[index];
    const std::uint64_t context_id = may_stay_on_gpu ? array.gpu.context_id : 0;
    try {
      const bool fits = slot && slot->context_id == context_id && slot->room >= array.bytes &&
                        slot->room / 2 <= array.bytes;
      if (!fits) replace(outbox, index, array, context_id);
      SlotHeader& header = slot->memory.header();
      header.claim = 2 * update;
      header.description = array.description;
      if (slot->buffer) return array.queue_copy(*slot->buffer, update);
      array.copy_to_host(slot->memory.values());
      header.finished = update;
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

  /// Takes an outdated slot; else a new one; else the last one that the GPU was told to fill, so
  /// that an earlier copy gets to end.
  std::size_t claim(std::uint64_t update) {
    while (true) {
      std::array<std::uint64_t, slots_a_layer> claims{};
      std::uint64_t newest = 0;
      for (std::size_t i = 0; i < slots_a_layer; ++i) {
        if (!slots_[i]) continue;
        const SlotHeader& header = slots_[i]->memory.header();
        claims[i] = header.claim;
        if (header.finished == claims[i] / 2) newest = std::max(newest, claims[i] / 2);
      }
      const auto merit = [&](std::size_t i) -> std::uint64_t {
        if (!slots_[i]) return UINT64_MAX - 1;
        if (claims[i] % 2 == 1 || claims[i] / 2 == newest) return 0;
        return claims[i] / 2 < newest ? UINT64_MAX : claims[i];
      };
      std::size_t best = 0;
      for (std::size_t i = 1; i < slots_a_layer; ++i) best = merit(i) > merit(best) ? i : best;
      if (!slots_[best]) return best;
      if (merit(best) > 0 &&
          slots_[best]->memory.header().claim.compare_exchange_strong(claims[best], 2 * update))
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
  std::array<std::optional<Slot>, slots_a_layer> slots_;
};

}  // namespace voxscope::live
