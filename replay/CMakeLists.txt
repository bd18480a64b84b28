add_library(voxscope_replay STATIC)
add_sources(voxscope_replay *.cpp checks/*.cpp LOOPS access_rules poison HEADERS capture/capture.hpp)
target_include_directories(voxscope_replay SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(voxscope_replay PUBLIC voxscope_capture)

if(TARGET CUDA::cupti)
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH nvcc_folder)
  find_path(SANITIZER_INCLUDE_DIR sanitizer_patching.h HINTS ${nvcc_folder}/../compute-sanitizer/include
    NO_CMAKE_FIND_ROOT_PATH)
  find_path(NVRTC_INCLUDE_DIR nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(NOT SANITIZER_INCLUDE_DIR OR NOT NVRTC_INCLUDE_DIR)
  message(STATUS "Without the headers of CUPTI, NVRTC and the Sanitizer API, this build cannot replay launches")
  return()
endif()
target_compile_definitions(voxscope_replay PRIVATE VOXSCOPE_HAS_REPLAY)
target_include_directories(voxscope_replay SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

# The Sanitizer API takes only machine code.
set(patch ${CMAKE_CURRENT_BINARY_DIR}/trace_patch.fatbin)
add_fatbin(${patch} process/trace_patch.cu GPUS 70 75 80 90 100 120
  OPTIONS --compile-as-tools-patch -I${SANITIZER_INCLUDE_DIR})

add_plugin(replay_process CUDA::cuda_driver process/*.cpp ../capture/reading/boxes.cpp ../capture/reading/signature.cpp)
target_include_directories(voxscope_replay_process PRIVATE ${PROJECT_SOURCE_DIR}/client)
target_include_directories(voxscope_replay_process SYSTEM PRIVATE ${SANITIZER_INCLUDE_DIR})
embed_files(voxscope_replay_process embedded_trace_patch ${patch})
