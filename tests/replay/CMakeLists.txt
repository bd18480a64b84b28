# A stand-in for NVIDIA's driver and Sanitizer API, and real machine code for its kernels.
set(folder ${PROJECT_BINARY_DIR}/simulated)
add_library(simulated_driver SHARED simulated/driver.cpp simulated/threads.cpp)
set_target_properties(simulated_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${folder})
target_include_directories(simulated_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${SANITIZER_INCLUDE_DIR})
target_include_directories(simulated_driver PRIVATE ${PROJECT_SOURCE_DIR}/client)
target_compile_options(simulated_driver PRIVATE -O1 -Wno-attributes)
target_link_libraries(simulated_driver PRIVATE voxscope::texture_unit)
add_custom_command(TARGET simulated_driver POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 ${folder}/libsanitizer-public.so)

foreach(gpu 75 90 120)
  list(APPEND cubins ${folder}/sm_${gpu}.cubin)
  add_custom_command(OUTPUT ${folder}/sm_${gpu}.cubin DEPENDS simulated/machine_code.cu simulated/kernels.cuh
    COMMAND ${CMAKE_CUDA_COMPILER} --cubin -arch=sm_${gpu} -lineinfo -ccbin ${CMAKE_CXX_COMPILER} -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/client
      ${CMAKE_CURRENT_SOURCE_DIR}/simulated/machine_code.cu -o ${folder}/sm_${gpu}.cubin)
endforeach()
add_custom_target(simulated_gpu DEPENDS ${cubins} simulated_driver)
add_dependencies(voxscope_tests simulated_gpu)
