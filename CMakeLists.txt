cmake_minimum_required(VERSION 3.25)
project(voxscope VERSION 0.1.0 LANGUAGES C CXX)

option(VOXSCOPE_APP "Build the viewer; off leaves only the model of the texture unit" ON)
option(VOXSCOPE_CUDA "Build the CUDA back end if there is a CUDA compiler" ON)
option(VOXSCOPE_TESTS "Build the tests and benchmarks" ON)
option(VOXSCOPE_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)
set(VOXSCOPE_GPUS "" CACHE STRING "GPUs that get machine code besides the PTX, such as 61-real;86-real")

include(GNUInstallDirs)
add_subdirectory(sampling/model)
if(NOT VOXSCOPE_APP)
  return()
endif()

include(cmake/Compilers.cmake)
include(cmake/Embed.cmake)

add_subdirectory(volume)
add_subdirectory(sampling)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(render)
add_subdirectory(app)

if(VOXSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
