#pragma once

#include "replay/process/address_space.hpp"
#include "replay/process/shared_views.hpp"
#include "replay/process/textures.hpp"
#include "replay/process/tracer.hpp"
#include "voxscope/show/driver.hpp"

namespace voxscope::replay {

struct LoadedKernel {
  Owned<CUmod_st, cuModuleUnload> module;
  CUfunction function = nullptr;
  std::vector<std::uint32_t> function_starts;  ///< If it is patched.
};

/// What lasts from one launch to the next.
struct Workshop {
  Tracer* tracer = nullptr;
  SharedViews shared;
  /// By the code, the kernel, and whether it is patched.
  std::map<std::tuple<capture::Hash, std::string, bool>, LoadedKernel> kernels;
  std::unique_ptr<live::SharedGpuMemory> handover;  ///< voxscope maps it too.
};

/// One launch on the GPU, ready to run again and again.
class Stage {
 public:
  Stage(StageRequest request, Workshop& workshop);

  [[nodiscard]] bool has_moved() const;
  RunAnswer run(const RunRequest& request);

 private:
  struct Resident {
    DeviceBuffer start;  ///< Its content before the launch.
    std::optional<Array> array;
  };

  const LoadedKernel& kernel(bool is_patched);
  /// For each memory. 0 for an array.
  [[nodiscard]] std::vector<CUdeviceptr> addresses_in(const LoadedKernel& kernel) const;
  void restore(const std::vector<CUdeviceptr>& addresses);
  /// Puts their handles into the memory, and into the arguments.
  void make_textures(const KernelCall& call, const std::vector<CUdeviceptr>& addresses,
                     std::string& arguments);
  [[nodiscard]] std::string with_moved_pointers(std::string arguments,
                                                const std::vector<CUdeviceptr>& addresses) const;
  DeviceBuffer begin_fetch_log(const LoadedKernel& kernel, const SharedName& shared);
  /// The fetches come back with the program's handles.
  void end_fetch_log(const LoadedKernel& kernel, const DeviceBuffer& log, const SharedName& shared);
  void hand_over(std::size_t memory, CUdeviceptr address, RunAnswer& answer);
  void copy_results(const RunRequest& request, const std::vector<CUdeviceptr>& addresses,
                    RunAnswer& answer);

  StageRequest request_;
  Workshop* workshop_;
  AddressSpace space_;
  std::vector<Resident> residents_;
  std::vector<TextureHandle> handles_;
};

}  // namespace voxscope::replay
