// Owners for the driver's handles, and libraries that are opened by name.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <source_location>

#include "base/error.hpp"
#include "base/handles.hpp"

namespace voxscope::replay {

inline std::string error_name(CUresult result) {
  const char* name = nullptr;
  return cuGetErrorName(result, &name) == CUDA_SUCCESS ? name : std::to_string(result);
}

inline void check(CUresult result, std::source_location place = std::source_location::current()) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) refuse("the GPU has too little free memory to replay it");
  const std::string_view file = place.file_name();
  if (result != CUDA_SUCCESS)
    refuse("the replay failed with {} at {}:{}", error_name(result),
           file.substr(file.rfind('/') + 1), place.line());
}

constexpr std::size_t as_size(std::int64_t count) { return static_cast<std::size_t>(count); }

using DeviceBuffer = OwnedId<CUdeviceptr, cuMemFree>;

inline DeviceBuffer allocate_on_device(std::size_t size) {
  CUdeviceptr address = 0;
  check(cuMemAlloc(&address, std::max<std::size_t>(size, 1)));
  return DeviceBuffer(address);
}

/// The first that opens, or null. It stays until the process ends.
inline void* open_first(const std::vector<std::string>& places) {
  for (const std::string& place : places)
    if (void* library = dlopen(place.c_str(), RTLD_NOW)) return library;
  return nullptr;
}

template <class Function>
Function* function_in(void* library, const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) refuse("one of NVIDIA's libraries is too old: it lacks {}", name);
  return reinterpret_cast<Function*>(function);
}

}  // namespace voxscope::replay

#define VOXSCOPE_FROM(library, name) function_in<decltype(name)>(library, #name)
