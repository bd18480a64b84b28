#pragma once

#include <map>

#include "base/os/storage.hpp"
#include "replay/messages.hpp"
#include "replay/process/driver.hpp"

namespace voxscope::replay {

/// The parent's shared memory, as this process maps it.
class SharedViews {
 public:
  MemoryBlock& operator[](const SharedName& name);
  void keep_only(const std::vector<std::uint64_t>& ids);

 private:
  struct View {
    std::unique_ptr<MemoryBlock> memory;
    int uses = 0;
    Owned<void, cuMemHostUnregister> pinned;
  };

  std::map<std::uint64_t, View> views_;
};

}  // namespace voxscope::replay
