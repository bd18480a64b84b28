#pragma once

#include <map>

#include "capture/recorder/modules.hpp"

namespace voxscope::capture {

struct LiveKernel {
  /// What a parameter's type says.
  struct Pointer {
    Numbers numbers = Numbers::unknown;
    bool is_const = false;
    bool may_be_handle = true;
  };

  [[nodiscard]] Pointer pointer_at(const Use& use) const {
    const auto index = static_cast<std::size_t>(use.argument);
    return use.route == Use::Route::argument && index < pointers.size() ? pointers[index]
                                                                        : Pointer();
  }

  Kernel kernel;
  std::vector<Pointer> pointers;       ///< Empty if its name has no types.
  std::vector<ArrayLayout> arrays;     ///< Of its first parameters, if JAX has told.
  std::shared_ptr<LiveModule> module;  ///< Null if its code is not known.
  CUcontext context = nullptr;
  CUfunction function = nullptr;
  bool is_wanted = true;             ///< By the filter on names.
  std::int64_t* launches = nullptr;  ///< Of all kernels with its name.
};

/// What the driver and their names say about the program's kernels.
class Kernels {
 public:
  Kernels(Journal& journal, std::vector<std::string> filters)
      : journal_(&journal), filters_(std::move(filters)) {}

  /// The handle may be a library's CUkernel, and the symbol null. The flag says that it is new.
  std::pair<std::shared_ptr<LiveKernel>, bool> find(CUfunction handle, const char* symbol);
  /// For a launch that the runtime kept from the driver. Only its leading pointers and numbers are
  /// known.
  Kernel from_name(const char* symbol);
  /// After a module has gone, another kernel may get the same handle.
  void forget_handles() { by_handle_.clear(); }

 private:
  LiveKernel named(const char* symbol);

  Journal* journal_;
  std::vector<std::string> filters_;
  std::map<std::pair<CUfunction, CUcontext>, std::shared_ptr<LiveKernel>> by_handle_;
  std::map<std::string, std::int64_t> launches_;
};

/// That needs driver 550.
bool are_arguments_known();

/// The arguments of a launch, from either way of passing them.
std::string pack_arguments(const Kernel& kernel, void** each, void** extra);

/// The variable of voxscope/trace.cuh in a kernel's module, or 0.
CUdeviceptr trace_variable_of(CUfunction handle);

}  // namespace voxscope::capture
