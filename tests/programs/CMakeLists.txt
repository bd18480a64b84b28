# Small CUDA programs for `voxscope capture`, built as a user would: static runtime, debug information.
file(GLOB programs CONFIGURE_DEPENDS */*.cu)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
  target_compile_options(${name} PRIVATE -g 
    -Xcompiler=-fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.,-fdebug-prefix-map=${PROJECT_BINARY_DIR}=.)
  if(source MATCHES "/(sampling/[a-z_]+|texture_kinds)\\.cu$")
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/client)
    target_compile_options(${name} PRIVATE --pre-include=voxscope/trace.cuh)
  endif()
  add_dependencies(voxscope_tests ${name})
endforeach()
