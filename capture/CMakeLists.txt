find_package(cpptrace REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(voxscope_capture STATIC)
add_sources(voxscope_capture *.cpp diff/*.cpp file/*.cpp findings/*.cpp reading/*.cpp recording/*.cpp EXCEPT /source_lines
  LOOPS boxes capture_file contents nonfinite nonfinite_search operands spans HEADERS capture/capture.hpp)
target_include_directories(voxscope_capture SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(voxscope_capture PUBLIC voxscope_sampling voxscope::show PRIVATE ${zstd_LIBRARY})
string(REGEX REPLACE "/bin/nvcc$|.*NOTFOUND" "" toolkit "${CMAKE_CUDA_COMPILER}")
target_compile_definitions(voxscope_capture PRIVATE VOXSCOPE_TOOLKIT="${toolkit}")
add_plugin(source_lines cpptrace::cpptrace recording/source_lines.cpp reading/signature.cpp)
embed_files(voxscope_capture embedded_captures ${PROJECT_SOURCE_DIR}/assets/example.vxcap)

# The recorder travels inside the program, so that the two always match, wherever that is copied.
if(TARGET CUDA::cupti)
  add_subdirectory(recorder)
  embed_files(voxscope_capture embedded_recorder ${CMAKE_CURRENT_BINARY_DIR}/recorder/libvoxscope_recorder.so)
  add_dependencies(voxscope_capture voxscope_recorder)
  target_compile_definitions(voxscope_capture PRIVATE VOXSCOPE_HAS_CUPTI)
  # A copy of its own, since a package that depended on CUDA could not be installed beside an old driver.
  file(REAL_PATH ${CUDA_cupti_LIBRARY} cupti)
  install(FILES ${cupti} DESTINATION lib/voxscope RENAME libcupti.so)
else()
  message(STATUS "Without CUPTI, this build opens captures but cannot record them")
endif()
