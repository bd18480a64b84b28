#pragma once

#include <malloc.h>

namespace voxscope::test {

/// Unlike private memory, it leaves out what the allocator keeps of freed blocks. It also leaves
/// out blocks that are large enough for a mapping of their own.
inline std::size_t heap_bytes_in_use() {
#if __GLIBC_PREREQ(2, 33)
  return mallinfo2().uordblks;
#else
  return static_cast<unsigned>(mallinfo().uordblks);
#endif
}

}  // namespace voxscope::test
