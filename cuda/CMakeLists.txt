if(VOXSCOPE_HAS_CUDA)
  add_library(voxscope_cuda STATIC kernels.cu ray_kernels.cu voxel_kernels.cu)
  add_sources(voxscope_cuda *.cpp EXCEPT /no_cuda)
  # The static runtime opens the driver itself, so the program starts without one.
  target_link_libraries(voxscope_cuda PUBLIC CUDA::cudart_static PRIVATE voxscope::show)
else()
  add_library(voxscope_cuda STATIC no_cuda.cpp)
endif()
target_link_libraries(voxscope_cuda PUBLIC voxscope_sampling)
