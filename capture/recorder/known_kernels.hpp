#pragma once

#include <cuda.h>

#include <map>
#include <unordered_map>

#include "capture/recorder/journal.hpp"

namespace voxscope::capture {

struct LiveKernel {
  Kernel kernel;
  CUfunction function = nullptr;
  bool is_wanted = true;             ///< By the filter on names.
  std::int64_t* launches = nullptr;  ///< Of all kernels with its name.
};

/// What the driver and their names say about the program's kernels.
class Kernels {
 public:
  Kernels(Journal& journal, std::vector<std::string> filters)
      : journal_(&journal), filters_(std::move(filters)) {}

  /// The handle may be a library's CUkernel.
  const LiveKernel& find(CUfunction handle, const char* symbol);
  /// For a launch that the runtime kept from the driver. Only its leading pointers and numbers are
  /// known.
  Kernel from_name(const char* symbol);
  /// After a module has gone, another kernel may get the same handle.
  void forget_handles() { by_handle_.clear(); }

 private:
  LiveKernel named(const char* symbol);

  Journal* journal_;
  std::vector<std::string> filters_;
  std::unordered_map<CUfunction, LiveKernel> by_handle_;
  std::map<std::string, std::int64_t> launches_;
};

/// The arguments of a launch, from either way of passing them.
std::string pack_arguments(const Kernel& kernel, void** each, void** extra);

/// The variable of voxscope/trace.cuh in a kernel's module, or 0.
CUdeviceptr trace_variable_of(CUfunction handle);

}  // namespace voxscope::capture
