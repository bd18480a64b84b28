// The recorder's own calls of the driver.
#pragma once

#include <cuda.h>

#include "base/handles.hpp"
#include "capture/file/records.hpp"

namespace voxscope::capture {

struct DriverFailure {
  CUresult result;
};

inline void check(CUresult result) {
  if (result != CUDA_SUCCESS) throw DriverFailure{result};
}

inline Failure driver_failure(CUresult result) {
  const char* name = nullptr;
  return {.code = result,
          .name = cuGetErrorName(result, &name) == CUDA_SUCCESS ? name : std::to_string(result)};
}

/// Null if there is none.
inline CUcontext present_context() {
  CUcontext context = nullptr;
  return cuCtxGetCurrent(&context) == CUDA_SUCCESS ? context : nullptr;
}

/// Makes a context the current one for a while.
class ContextScope : Immovable {
 public:
  explicit ContextScope(CUcontext context) : is_pushed_(present_context() != context) {
    if (is_pushed_) check(cuCtxPushCurrent(context));
  }
  ~ContextScope() {
    CUcontext left = nullptr;
    if (is_pushed_) cuCtxPopCurrent(&left);
  }

 private:
  bool is_pushed_;
};

}  // namespace voxscope::capture
