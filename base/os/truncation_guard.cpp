#include "base/os/truncation_guard.hpp"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <csignal>

#include "base/error.hpp"

namespace voxscope {
namespace {

// A fixed table of atomics, since a signal handler may neither lock nor allocate.
struct GuardedRange {
  std::atomic<bool> taken;
  std::atomic<std::byte*> begin;
  std::atomic<std::size_t> size;
  std::atomic<bool> tripped;
};
std::array<GuardedRange, 256> slots;
struct sigaction previous_action;

void on_bus_error(int /*signal*/, siginfo_t* info, void* /*context*/) {
  const auto* address = static_cast<std::byte*>(info->si_addr);
  for (GuardedRange& slot : slots) {
    std::byte* begin = slot.begin;
    if (begin == nullptr || address < begin || address >= begin + slot.size) continue;
    slot.tripped = true;
    const int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (mmap(begin, slot.size, PROT_READ, flags, -1, 0) != MAP_FAILED) return;
  }
  // Not ours: the access repeats and meets the handler that was there before.
  sigaction(SIGBUS, &previous_action, nullptr);
}

bool install_handler() {
  struct sigaction action{};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  return sigaction(SIGBUS, &action, &previous_action) == 0;
}

}  // namespace

TruncationGuard::TruncationGuard(std::span<std::byte> mapping) {
  [[maybe_unused]] static const bool installed = install_handler();
  while (slots[slot_].taken.exchange(true)) {
    if (++slot_ == slots.size()) refuse("more than {} files are mapped at once", slots.size());
  }
  slots[slot_].tripped = false;
  slots[slot_].size = mapping.size();
  slots[slot_].begin = mapping.data();
}

TruncationGuard::~TruncationGuard() {
  slots[slot_].begin = nullptr;
  slots[slot_].taken = false;
}

bool TruncationGuard::tripped() const { return slots[slot_].tripped; }

}  // namespace voxscope
