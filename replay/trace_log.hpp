// What a traced kernel writes down on the GPU. Device code includes this too.
#pragma once

#include <cstdint>

namespace voxscope::replay {

/// A thread's number is its block's flat index times this, plus its own flat index in the block.
inline constexpr std::uint64_t numbers_in_a_block = 1024;
inline constexpr std::uint64_t any_thread = ~std::uint64_t{0};
inline constexpr std::uint16_t many_barriers = 0xFFFF;

/// To global memory. A write of 16 bytes is two.
struct Access {
  static constexpr std::uint8_t reads = 1;
  static constexpr std::uint8_t writes = 2;  ///< An atomic does both.
  static constexpr std::uint8_t strong = 4;  ///< Volatile, or a load or store of cuda::atomic.

  std::uint64_t address;
  std::uint64_t value;  ///< What it writes. Of a read, a bit for each byte that is used.
  std::uint64_t thread;
  std::uint32_t instruction;  ///< The low bits of its address.
  std::uint16_t barriers;     ///< How many its thread had come to, up to many_barriers.
  std::uint8_t size;
  std::uint8_t flags;

  [[nodiscard]] bool is_atomic() const { return (flags & (reads | writes)) == (reads | writes); }
  [[nodiscard]] bool does_read() const { return (flags & reads) != 0; }
  [[nodiscard]] bool does_write() const { return (flags & writes) != 0; }
  [[nodiscard]] bool is_plain() const { return !is_atomic() && (flags & strong) == 0; }
};

/// One of the launch's buffers or variables.
struct TracedMemory {
  std::uint64_t begin;
  std::uint64_t end;
  std::uint64_t logged_begin;
  std::uint64_t logged_end;
  std::uint32_t was_read;
  std::uint32_t was_written;
};

struct AddressRange {
  std::uint64_t begin;
  std::uint64_t end;
};

/// This much memory lies on both sides of each buffer, so that nothing else can.
inline constexpr std::uint64_t stray_reach = 2 << 20;
inline constexpr std::uint32_t most_logged = 1U << 21;
inline constexpr std::uint32_t most_strays = 4096;

struct TraceLog {
  TracedMemory* memories;
  std::uint32_t memory_count;
  std::uint32_t has_other_barriers;  ///< Than those of a whole block.
  std::uint64_t only_thread;
  const AddressRange* absent;
  std::uint64_t absent_count;

  Access* logged;
  unsigned long long logged_count;  ///< It goes past most_logged if some are lost.
  Access* strays;  ///< Outside all the memories. They lie on the host, to outlast a fault.
  unsigned long long stray_count;

  std::uint16_t* barriers;  ///< For each thread.
  std::uint64_t threads_with_barriers;

  std::uint32_t* write_counts;  ///< For each value of one memory, or null.
  std::uint64_t counted_begin;
  std::uint64_t counted_end;
  std::uint32_t counted_shift;  ///< A value has two to this power bytes.
};

}  // namespace voxscope::replay
