if(VOXSCOPE_HAS_CUDA)
  find_package(glad REQUIRED)
  add_library(voxscope_cuda STATIC
    cuda_backend.cpp cuda_texture.cpp device.cpp interop.cpp texture_memory.cpp upload.cpp kernels.cu)
  optimize_lightly(cuda_backend.cpp cuda_texture.cpp device.cpp interop.cpp texture_memory.cpp upload.cpp)
  # The static runtime opens the driver itself, so the program starts without one.
  target_link_libraries(voxscope_cuda PUBLIC CUDA::cudart_static PRIVATE glad::glad)
else()
  add_library(voxscope_cuda STATIC no_cuda.cpp)
endif()
target_link_libraries(voxscope_cuda PUBLIC voxscope_sampling)
