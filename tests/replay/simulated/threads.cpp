// The simulated GPU's threads, which run one after another, and its Sanitizer API.
#include "tests/replay/simulated/threads.hpp"

#include <sanitizer.h>

#include <cstring>
#include <fstream>

#include "voxscope/texture_unit.hpp"
#include "voxscope/trace.cuh"

namespace {

using namespace voxscope::simulated;

struct Fault {};
struct EndedByPatch {};

voxscope_trace::Log* fetch_log = nullptr;

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the names are CUDA's.
using cudaTextureObject_t = CUtexObject;
uint3 gridDim, blockDim, blockIdx, threadIdx;
template <class T>
T atomicAdd(T* place, T value) {
  return std::exchange(*place, *place + value);
}
void __threadfence() { asm volatile("" ::: "memory"); }
void __threadfence_system() {}

template <class T>
T tex3D(cudaTextureObject_t handle, float x, float y, float z) {
  if (!textures().contains(handle)) throw Fault();
  const Texture& it = textures().at(handle);
  const voxscope::texture_unit::Texture model(it.array->texels.data(),
                                              voxscope::texture_unit::TexelType::float32,
                                              it.array->extent, it.descriptor);
  const T result = model.tex3d<T>(x, y, z);
  if (fetch_log != nullptr && fetch_log->counts[0] < voxscope_trace::Log::capacity) {
    voxscope_trace::Fetch& fetch = fetch_log->fetches[0][fetch_log->counts[0]++];
    fetch = {handle,
             {x, y, z},
             {blockIdx.x, blockIdx.y, blockIdx.z},
             {threadIdx.x, threadIdx.y, threadIdx.z},
             {},
             sizeof result,
             sizeof result,
             voxscope_trace::of_3d};
    std::memcpy(fetch.result, &result, sizeof result);
  }
  return result;
}

}  // namespace

#undef __noinline__
#define __noinline__
#include "replay/process/trace_patch.cu"  // NOLINT(bugprone-suspicious-include)
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace {

Sanitizer_CallbackFunc launch_callback = nullptr;
void* callback_data = nullptr;
void* trace_log = nullptr;

template <class T>
struct Element {
  T* address;

  void report(unsigned flags, const T* value) const {
    if (voxscope_on_access(trace_log, 0, address, sizeof(T), flags, value) == SANITIZER_PATCH_ERROR)
      throw EndedByPatch();
    if (!is_mapped(reinterpret_cast<CUdeviceptr>(address))) throw Fault();
  }
  operator T() const {
    report(SANITIZER_MEMORY_DEVICE_FLAG_READ, nullptr);
    return *address;
  }
  void operator=(T value) const {  // NOLINT(misc-unconventional-assign-operator)
    report(SANITIZER_MEMORY_DEVICE_FLAG_WRITE, &value);
    *address = value;
  }
};

template <class T>
struct Pointer {
  T* start;

  Element<T> operator[](int index) const { return {start + index}; }
};

}  // namespace

#include "tests/replay/simulated/kernels.cuh"

namespace voxscope::simulated {
namespace {

/// As the template of `voxscope --kernel`, times the gain, which its source can set.
void own_kernel(cudaTextureObject_t volume, Pointer<float> out, int3 size, float3 scale) {
  const auto along = [](unsigned block, unsigned length, unsigned thread) {
    return static_cast<int>(block * length + thread);
  };
  const int x = along(blockIdx.x, blockDim.x, threadIdx.x);
  const int y = along(blockIdx.y, blockDim.y, threadIdx.y);
  const int z = along(blockIdx.z, blockDim.z, threadIdx.z);
  const auto centre = [](int index, float step) {
    return (static_cast<float>(index) + 0.5F) * step;
  };
  if (x < size.x && y < size.y && z < size.z)
    out[(z * size.y + y) * size.x + x] =
        gain[0] * tex3D<float>(volume, centre(x, scale.x), centre(y, scale.y), centre(z, scale.z));
}

template <class... Parameters>
Kernel kernel_of(void (*function)(Parameters...)) {
  return {{sizeof(Parameters)...}, [function](void** arguments) {
            std::tuple<Parameters...> values;
            std::apply(
                [&](auto&... value) { (std::memcpy(&value, *arguments++, sizeof value), ...); },
                values);
            std::apply(function, values);
          }};
}

void for_each_index(const uint3& sizes, uint3& index, const auto& visit) {
  for (index.z = 0; index.z < sizes.z; ++index.z)
    for (index.y = 0; index.y < sizes.y; ++index.y)
      for (index.x = 0; index.x < sizes.x; ++index.x) visit();
}

}  // namespace

Kernel kernel_named(std::string_view symbol) {
  if (symbol == "resample") return kernel_of(resample);
  if (symbol == "sample_by_table") return kernel_of(sample_by_table);
  if (symbol == "shift_by_table") return kernel_of(shift_by_table);
  if (symbol == "combine") return kernel_of(combine);
  return symbol == "wait_for" ? kernel_of(wait_for) : kernel_of(own_kernel);
}

void* variable_named(std::string_view name) {
  if (name == "voxscope_trace_log_1") return static_cast<void*>(&fetch_log);
  return name == "gain" ? gain : nullptr;
}

bool run(const Kernel& kernel, const CUlaunchConfig& config, void** arguments) try {
  trace_log = nullptr;
  const Sanitizer_LaunchData launch{};
  if (launch_callback != nullptr)
    launch_callback(callback_data, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN,
                    &launch);
  gridDim = {config.gridDimX, config.gridDimY, config.gridDimZ};
  blockDim = {config.blockDimX, config.blockDimY, config.blockDimZ};
  for_each_index(gridDim, blockIdx, [&] {
    for_each_index(blockDim, threadIdx, [&] {
      try {
        kernel.run_thread(arguments);
      } catch (const EndedByPatch&) {
        return;
      }
    });
  });
  return true;
} catch (const Fault&) {
  // As a real driver tells the system's log.
  if (const char* log = std::getenv("VOXSCOPE_FAULT_LOG")) std::ofstream(log) << "fault\n";
  return false;
}

}  // namespace voxscope::simulated

// NOLINTBEGIN(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
SanitizerResult sanitizerSubscribe(Sanitizer_SubscriberHandle*, Sanitizer_CallbackFunc callback,
                                   void* data) {
  launch_callback = callback;
  callback_data = data;
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerSetLaunchCallbackData(Sanitizer_LaunchHandle, CUfunction,
                                               Sanitizer_StreamHandle, const void* data) {
  trace_log = const_cast<void*>(data);
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerGetFunctionPcAndSize(CUmodule, const char*, uint64_t* start, uint64_t*) {
  *start = 0;
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerEnableCallback(uint32_t, Sanitizer_SubscriberHandle,
                                        Sanitizer_CallbackDomain, Sanitizer_CallbackId) {
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerAddPatches(const void*, CUcontext) { return SANITIZER_SUCCESS; }
SanitizerResult sanitizerPatchInstructions(Sanitizer_InstructionId, CUmodule, const char*) {
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerPatchModule(CUmodule) { return SANITIZER_SUCCESS; }
// NOLINTEND(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
