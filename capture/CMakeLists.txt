find_package(cpptrace REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp file/*.cpp findings/*.cpp reading/*.cpp recording/*.cpp)
add_library(voxscope_capture STATIC ${sources})
optimize_lightly(voxscope_capture boxes capture_file contents nans)
precompile(voxscope_capture capture/capture.hpp)
target_include_directories(voxscope_capture SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(voxscope_capture PUBLIC voxscope_sampling PRIVATE cpptrace::cpptrace ${zstd_LIBRARY})
embed_files(voxscope_capture embedded_captures ${PROJECT_SOURCE_DIR}/assets/example.vxcap)

# The recorder travels inside the program, so that the two always match, wherever that is copied.
if(TARGET CUDA::cupti)
  add_subdirectory(recorder)
  embed_files(voxscope_capture embedded_recorder ${CMAKE_CURRENT_BINARY_DIR}/recorder/libvoxscope_recorder.so)
  add_dependencies(voxscope_capture voxscope_recorder)
  set_property(SOURCE recording/recording.cpp PROPERTY COMPILE_DEFINITIONS VOXSCOPE_CUPTI="${CUDA_cupti_LIBRARY}")
  # A copy of its own, since a package that depended on CUDA could not be installed beside an old driver.
  file(REAL_PATH ${CUDA_cupti_LIBRARY} cupti)
  install(FILES ${cupti} DESTINATION lib/voxscope RENAME libcupti.so)
else()
  message(STATUS "Without CUPTI, this build opens captures but cannot record them")
endif()
