# The library that `voxscope capture` puts into other programs. It must not clash with anything that
# they load, so it has its own C++ library, exports one function, and opens CUPTI by itself.
find_file(DRIVER_TYPES_HEADER driver_types.h REQUIRED HINTS ${CUDAToolkit_INCLUDE_DIRS})
file(STRINGS ${DRIVER_TYPES_HEADER} errors REGEX "^ +cudaError[A-Za-z0-9]+ += +[0-9]+")
list(TRANSFORM errors REPLACE "^ +([A-Za-z0-9]+) += +([0-9]+).*" "{\"\\1\", \\2},")
list(JOIN errors "\n" errors)
file(CONFIGURE OUTPUT runtime_errors.inc CONTENT "${errors}\n")

add_library(voxscope_recorder MODULE)
add_sources(voxscope_recorder *.cpp */*.cpp ../reading/boxes.cpp ../reading/cubin.cpp ../reading/fetch_log.cpp
  ../reading/nonfinite.cpp ../reading/signature.cpp)
set(watch_kernel ${CMAKE_CURRENT_BINARY_DIR}/watch_kernel.fatbin)
add_fatbin(${watch_kernel} watch/watch_kernel.cu GPUS 60 70 80 90 100 120
  OPTIONS --expt-relaxed-constexpr -gencode=arch=compute_75,code=compute_75)
embed_files(voxscope_recorder embedded_in_recorder ${watch_kernel} ${CMAKE_CURRENT_SOURCE_DIR}/pools/python_hooks.py)
set_target_properties(voxscope_recorder PROPERTIES
  CXX_VISIBILITY_PRESET hidden SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(voxscope_recorder PRIVATE $<$<CONFIG:Release>:-O2>)
target_include_directories(voxscope_recorder PRIVATE ${PROJECT_SOURCE_DIR}/client ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(voxscope_recorder SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR}
  $<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(voxscope_recorder PRIVATE voxscope::texture_unit CUDA::cuda_driver)
target_link_options(voxscope_recorder PRIVATE -static-libstdc++ -s
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined LINKER:-z,nodelete)
