#include "cuda/cuda_backend.hpp"

namespace voxscope {

std::shared_ptr<Backend> make_cuda_backend() { throw BackendError("built without CUDA", true); }

}  // namespace voxscope
