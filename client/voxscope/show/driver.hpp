// CUDA's driver, called without linking to it, and memory that two processes can map.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <functional>
#include <stdexcept>

#include "voxscope/show/posix.hpp"

// In two steps, since cuda.h's macros add a version to many names.
#define VOXSCOPE_QUOTED(name) #name
#define VOXSCOPE_DRIVER(function)                                                           \
  [] {                                                                                      \
    static const auto found =                                                               \
        ::voxscope::live::find_in_driver<decltype(&(function))>(VOXSCOPE_QUOTED(function)); \
    return found;                                                                           \
  }()
/// Throws DriverError.
#define VOXSCOPE_CHECKED(function, ...) \
  ::voxscope::live::check(VOXSCOPE_DRIVER(function)(__VA_ARGS__), #function)

namespace voxscope::live {

/// Null unless the process has loaded it, which it has if it owns any GPU memory.
inline void* driver_library() {
  static std::atomic<void*> library{nullptr};
  if (library == nullptr) library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return library;
}

template <class Function>
Function find_in_driver(const char* name) {
  if (void* found = dlsym(driver_library(), name)) return reinterpret_cast<Function>(found);
  return [](auto... /*arguments*/) { return CUDA_ERROR_NOT_SUPPORTED; };
}

class DriverError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void check(CUresult status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const bool has_name = VOXSCOPE_DRIVER(cuGetErrorName)(status, &name) == CUDA_SUCCESS;
  throw DriverError(std::string(call) + " gave " + (has_name ? name : std::to_string(status)));
}

/// Releases something when it goes. That fails only if CUDA has already released it.
class Cleanup {
 public:
  Cleanup() = default;
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  ~Cleanup() {
    for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
  }

  /// The last one runs first.
  void add(std::function<void()> step) { steps_.push_back(std::move(step)); }

 private:
  std::vector<std::function<void()>> steps_;
};

/// It belongs to no context, and lasts for as long as any process maps it or holds its file.
class SharedGpuMemory {
 public:
  /// New memory of at least this size.
  SharedGpuMemory(CUdevice device, std::int64_t bytes) {
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    properties.location = location_of(device);
    std::size_t step = 0;
    VOXSCOPE_CHECKED(cuMemGetAllocationGranularity, &step, &properties,
                     CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    size_ = (static_cast<std::size_t>(bytes) + step - 1) / step * step;
    VOXSCOPE_CHECKED(cuMemCreate, &handle_, size_, &properties, 0);
    map(device);
  }

  /// Another process's.
  SharedGpuMemory(CUdevice device, int file, std::int64_t size)
      : size_(static_cast<std::size_t>(size)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): this is how the driver takes a descriptor.
    void* handle = reinterpret_cast<void*>(static_cast<std::intptr_t>(file));
    VOXSCOPE_CHECKED(cuMemImportFromShareableHandle, &handle_, handle,
                     CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    map(device);
  }

  [[nodiscard]] CUdeviceptr address() const { return address_; }
  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(size_); }

  [[nodiscard]] FileNumber file() const {
    int number = -1;
    VOXSCOPE_CHECKED(cuMemExportToShareableHandle, &number, handle_,
                     CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
    return FileNumber(number);
  }

 private:
  static CUmemLocation location_of(CUdevice device) {
    CUmemLocation location{};
    location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    location.id = device;
    return location;
  }

  void map(CUdevice device) {
    cleanup_.add([this] { VOXSCOPE_DRIVER(cuMemRelease)(handle_); });
    VOXSCOPE_CHECKED(cuMemAddressReserve, &address_, size_, 0, 0, 0);
    cleanup_.add([this] { VOXSCOPE_DRIVER(cuMemAddressFree)(address_, size_); });
    VOXSCOPE_CHECKED(cuMemMap, address_, size_, 0, handle_, 0);
    cleanup_.add([this] { VOXSCOPE_DRIVER(cuMemUnmap)(address_, size_); });
    const CUmemAccessDesc access{location_of(device), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    VOXSCOPE_CHECKED(cuMemSetAccess, address_, size_, &access, 1);
  }

  std::size_t size_ = 0;
  CUmemGenericAllocationHandle handle_ = 0;
  CUdeviceptr address_ = 0;
  Cleanup cleanup_;
};

}  // namespace voxscope::live
