if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_COMPILE_WARNING_AS_ERROR ${VOXSCOPE_WARNINGS_AS_ERRORS})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

if(VOXSCOPE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(VOXSCOPE_CUDA AND CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  set(CMAKE_CUDA_FLAGS_INIT -Wno-deprecated-gpu-targets)
  # Without this, CMake would put nvcc's own default into the cache.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES OFF)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  # A driver as new as the toolkit turns PTX for the oldest GPU into code for any newer one.
  if(NOT CMAKE_CUDA_ARCHITECTURES AND CUDAToolkit_VERSION_MAJOR EQUAL 12)
    set(CMAKE_CUDA_ARCHITECTURES ${VOXSCOPE_GPUS} 60-virtual)
  elseif(NOT CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES ${VOXSCOPE_GPUS} 75-virtual)
  endif()
  set(VOXSCOPE_HAS_CUDA ON)
else()
  message(STATUS "Building without the CUDA back end")
endif()

# Host and device must round alike, so neither may fuse a multiplication with an addition.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fopenmp-simd>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wconversion;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-ffp-contract=off,-Wno-missing-field-initializers>")
add_link_options(LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR})
