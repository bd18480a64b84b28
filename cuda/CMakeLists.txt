if(VOXSCOPE_HAS_CUDA)
  find_package(glad REQUIRED)
  add_library(voxscope_cuda STATIC kernels.cu voxel_kernels.cu
    cuda_backend.cpp cuda_texture.cpp device.cpp device_voxels.cpp interop.cpp texture_memory.cpp upload.cpp)
  optimize_lightly(voxscope_cuda)
  # The static runtime opens the driver itself, so the program starts without one.
  target_link_libraries(voxscope_cuda PUBLIC CUDA::cudart_static PRIVATE glad::glad voxscope::show)
else()
  add_library(voxscope_cuda STATIC no_cuda.cpp)
endif()
target_link_libraries(voxscope_cuda PUBLIC voxscope_sampling)
