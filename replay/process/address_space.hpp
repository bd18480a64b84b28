#pragma once

#include <deque>

#include "replay/messages.hpp"
#include "replay/process/driver.hpp"

namespace voxscope::replay {

/// GPU memory for a launch's buffers, with room around them for stray accesses. It lies at the
/// program's addresses where those are free, so that pointers stored in it stay valid.
class AddressSpace {
 public:
  explicit AddressSpace(const StageRequest& request);

  /// For a memory by its place in the request. 0 for an array or a module's variable.
  [[nodiscard]] CUdeviceptr address_of(std::size_t index) const { return addresses_[index]; }
  void clear() const;

 private:
  struct Free {
    std::size_t size;
    void operator()(const CUdeviceptr* address) const { cuMemAddressFree(*address, size); }
  };
  struct Unmap {
    std::size_t size;
    void operator()(const CUdeviceptr* address) const { cuMemUnmap(*address, size); }
  };
  struct Range : Immovable {
    Range(CUdeviceptr wanted, std::size_t bytes);

    CUdeviceptr address = 0;
    std::size_t size;
    std::unique_ptr<const CUdeviceptr, Free> reserved;
    OwnedId<CUmemGenericAllocationHandle, cuMemRelease> memory;
    std::unique_ptr<const CUdeviceptr, Unmap> mapped;
  };

  std::deque<Range> ranges_;
  std::vector<CUdeviceptr> addresses_;
};

}  // namespace voxscope::replay
