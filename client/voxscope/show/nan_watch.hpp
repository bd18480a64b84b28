// Finds a layer's first bad update: the first with more NaN and infinities than the one before. As
// many as before may be a mask.
#pragma once

#include "voxscope/show/not_finite.hpp"
#include "voxscope/show/own_slot.hpp"

namespace voxscope::live {

/// While like arrays follow each other on a GPU, it is the GPU that counts, judges and keeps the
/// evidence, and the program does not wait for it. Any other update is judged before the next.
class NanWatch {
 public:
  static bool gpu_can_check(const ValueType& type) {
    return float_size(type) == 0 || (float_size(type) <= 8 && type.is_big_endian == 0);
  }

  /// That of the first bad update, as far as the program knows. Its `first_bad` is 0 for none.
  [[nodiscard]] const Stamp& verdict() const { return verdict_; }

  /// Waits for the GPU's checks, and takes their verdict.
  void catch_up() {
    const GpuBuffer* last = std::exchange(unread_, nullptr);
    if (last != nullptr) last->wait();
    for (const std::unique_ptr<OwnSlot>& keeper : keepers_) {
      keeper->buffer()->wait();
      if (keeper->header().finished > (last != nullptr ? last->header.finished.load() : 0))
        last = keeper->buffer();
    }
    if (last == nullptr) return;
    count_ = last->header.not_finite;
    verdict_ = last->header.stamp;
  }

  /// Before an update takes a slot, since that may be the slot with the evidence.
  void expect(const Array& array, std::uint64_t context_id) {
    if (keepers_.empty() || !keepers_[0]->fits(array, context_id) || !needs_check(array))
      take_over();
  }

  /// From the GPU, which then judges no more by itself.
  void take_over() {
    catch_up();
    keepers_.clear();
  }

  /// Of an update on the host.
  void judge(SlotHeader& header, std::uint64_t update, std::uint64_t count) {
    take_over();
    if (verdict_.first_bad == 0 && count > count_) {
      verdict_ = header.stamp;
      verdict_.first_bad = update;
      verdict_.had_some_before = count_ > 0 ? 1 : 0;
    }
    count_ = count;
    mark(header);
  }

  /// `is_as_before` is of the array's size. `hand_over(slot, number)` gives the viewer a new slot.
  template <class HandOver>
  void queue_checked_copy(const Array& array, GpuBuffer& buffer, std::uint64_t update,
                          bool is_as_before, const HandOver& hand_over) {
    if (!needs_check(array)) {
      judge(buffer.header, update, 0);
      return array.queue_copy(buffer, update, std::nullopt);
    }
    GpuCheck check;
    if (keepers_.empty()) check.count_before = count_;
    // An array that is shown once needs none, nor one whose size keeps changing.
    if (is_as_before && keepers_.empty()) make_keepers(array, hand_over);
    if (!keepers_.empty()) check.keepers = {keepers_[0]->buffer(), keepers_[1]->buffer()};
    array.queue_copy(buffer, update, check);
    if (keepers_.empty()) unread_ = &buffer;
    // The keepers lack the update before this one, so the program must know whether to keep it.
    if (check.count_before.value_or(GpuCheck::no_count) != GpuCheck::no_count) catch_up();
  }

 private:
  [[nodiscard]] bool needs_check(const Array& array) const {
    return verdict_.first_bad == 0 && float_size(array.description.type) > 0;
  }

  void mark(SlotHeader& header) const {
    header.stamp.first_bad = verdict_.first_bad;
    header.stamp.had_some_before = verdict_.had_some_before;
  }

  template <class HandOver>
  void make_keepers(const Array& array, const HandOver& hand_over) {
    std::vector<std::unique_ptr<OwnSlot>> made(2);
    for (std::unique_ptr<OwnSlot>& keeper : made) {
      keeper = std::make_unique<OwnSlot>(array, array.gpu.context_id);
      if (keeper->buffer() == nullptr) return;
    }
    for (std::size_t i = 0; i < made.size(); ++i) hand_over(*made[i], first_keeper + i);
    keepers_ = std::move(made);
  }

  std::vector<std::unique_ptr<OwnSlot>> keepers_;  ///< Two, or none.
  const GpuBuffer* unread_ = nullptr;  ///< The last update's, if that is checked without keepers.
  std::uint64_t count_ = GpuCheck::no_count;  ///< In the last update.
  Stamp verdict_;
};

}  // namespace voxscope::live
