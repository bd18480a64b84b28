if(VOXSCOPE_HAS_CUDA)
  find_package(glad REQUIRED)
  set(host_sources
    cuda_backend.cpp cuda_texture.cpp device.cpp device_voxels.cpp interop.cpp texture_memory.cpp upload.cpp)
  add_library(voxscope_cuda STATIC ${host_sources} kernels.cu voxel_kernels.cu)
  optimize_lightly(${host_sources})
  # The static runtime opens the driver itself, so the program starts without one.
  target_link_libraries(voxscope_cuda PUBLIC CUDA::cudart_static PRIVATE glad::glad voxscope::show)
else()
  add_library(voxscope_cuda STATIC no_cuda.cpp)
endif()
target_link_libraries(voxscope_cuda PUBLIC voxscope_sampling)
