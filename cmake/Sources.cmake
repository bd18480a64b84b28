# Most of the time for one of our files goes into reading headers and instantiating their templates.
# So the files of a folder are compiled together, and share that work.

# add_sources(TARGET GLOB... [EXCEPT REGEX] [LOOPS NAME...] [HEADERS HEADER...])
#   LOOPS    files with voxel or pixel loops. The rest get -O1, which halves their time.
#   HEADERS  those that most of the files include. scripts/lint precompiles them.
function(add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" EXCEPT "LOOPS;HEADERS")
  file(GLOB sources CONFIGURE_DEPENDS ${given_UNPARSED_ARGUMENTS})
  if(given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${given_EXCEPT}")
  endif()
  target_sources(${target} PRIVATE ${sources})
  target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${VOXSCOPE_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(name IN_LIST given_LOOPS)
      set(group ${group}_loops)
      set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx
        PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> $<$<CONFIG:Debug>:-O1>)
    endif()
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
  if(given_HEADERS AND NOT VOXSCOPE_UNITY_BUILD)
    list(TRANSFORM given_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/)
    target_precompile_headers(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/cmake/common_headers.hpp;${given_HEADERS}>")
  endif()
endfunction()

# CMake would mark a precompiled header as the system's, which hides all warnings about ours.
set(CMAKE_PCH_PROLOGUE "")

# A program looks for plugins beside itself, and where they were built. Left to change that path on
# installing, CMake would pad it with an empty entry, which stands for the user's present folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH $ORIGIN ${PROJECT_BINARY_DIR})
add_library(voxscope_plugin_host INTERFACE)
target_link_options(voxscope_plugin_host INTERFACE
  LINKER:--export-dynamic-symbol=*voxscope* LINKER:--disable-new-dtags)

# add_plugin(NAME LIBRARIES <arguments of add_sources>): see base/os/plugin.hpp.
function(add_plugin name libraries)
  add_library(voxscope_${name} SHARED)
  add_sources(voxscope_${name} ${ARGN})
  target_compile_options(voxscope_${name} PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
  target_link_libraries(voxscope_${name} PRIVATE fmt::fmt glm::glm voxscope::texture_unit ${libraries})
  set_target_properties(voxscope_${name} PROPERTIES INSTALL_RPATH "")
  add_dependencies(voxscope_plugin_host voxscope_${name})
  if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL ${PROJECT_SOURCE_DIR}/tests)
    install(TARGETS voxscope_${name} DESTINATION lib/voxscope)
  endif()
endfunction()
