find_package(GTest REQUIRED)
find_package(X11 REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS
  app/*.cpp backends/*.cpp capture/*.cpp engine/*.cpp render/*.cpp sampling/*.cpp session/*.cpp support/*.cpp volume/*.cpp window/*.cpp)
# GoogleTest's macros end in an `else`.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-else>)

add_library(voxscope_mutations STATIC fuzz/mutations.cpp fuzz/targets.cpp)
target_compile_options(voxscope_mutations PRIVATE -O0)
target_compile_definitions(voxscope_mutations PRIVATE VOXSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_include_directories(voxscope_mutations SYSTEM PRIVATE $<TARGET_PROPERTY:voxscope_volume,INCLUDE_DIRECTORIES>)
target_link_libraries(voxscope_mutations PUBLIC voxscope_engine)
# The `fuzz` preset: libFuzzer brings main().
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(voxscope_fuzz fuzz/fuzz_main.cpp)
  target_link_options(voxscope_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(voxscope_fuzz PRIVATE voxscope_mutations)
endif()

add_executable(voxscope_tests ${sources} ../capture/recorder/journal.cpp)
add_dependencies(voxscope_tests voxscope)
# Tests spend their time in the product, so they are compiled as quickly as can be.
target_compile_options(voxscope_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
precompile(voxscope_tests tests/support/support.hpp engine/engine.hpp)
target_compile_definitions(voxscope_tests PRIVATE VOXSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_property(SOURCE sampling/paste_test.cpp PROPERTY COMPILE_DEFINITIONS VOXSCOPE_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(voxscope_tests PRIVATE voxscope_mutations voxscope_render GTest::gmock X11::X11 ZLIB::ZLIB)

# The `threads` preset builds this alone.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  file(GLOB engine_tests CONFIGURE_DEPENDS engine/*.cpp support/*.cpp)
  add_executable(voxscope_engine_tests ${engine_tests})
  precompile(voxscope_engine_tests tests/support/engine_rig.hpp)
  target_compile_definitions(voxscope_engine_tests PRIVATE VOXSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(voxscope_engine_tests PRIVATE voxscope_engine GTest::gmock ZLIB::ZLIB)
endif()

add_executable(voxscope_window_bench benchmarks/window_bench.cpp)
# Not at -O0: the linker would take a benchmark's copies of inline functions for the product's.
optimize_lightly(voxscope_window_bench)
target_link_libraries(voxscope_window_bench PRIVATE voxscope_app)

add_executable(show_host package/show.cpp)
target_link_libraries(show_host PRIVATE voxscope::show)
set_target_properties(show_host PROPERTIES CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)

if(VOXSCOPE_HAS_CUDA)
  target_sources(voxscope_tests PRIVATE backends/wreck.cu)
  target_compile_definitions(voxscope_tests PRIVATE VOXSCOPE_HAS_CUDA)
  add_subdirectory(programs)
  add_executable(voxscope_gpu_bench benchmarks/gpu_bench.cpp benchmarks/gpu_baselines.cu)
  optimize_lightly(voxscope_gpu_bench)
  target_link_libraries(voxscope_gpu_bench PRIVATE voxscope_engine)
endif()

include(GoogleTest)
set(window_tests "Window.*:Viewing.*")
gtest_discover_tests(voxscope_tests TEST_FILTER "-${window_tests}" DISCOVERY_MODE PRE_TEST
  NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
# One at a time, since a starved window would take a double click for two single ones.
gtest_discover_tests(voxscope_tests TEST_FILTER "${window_tests}" DISCOVERY_MODE PRE_TEST
  PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
add_test(NAME Scripts.MakeTheEnvironment COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/environment_test.sh)
add_test(NAME Scripts.InstallAndUseFromOutside
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/install_test.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})

if(VOXSCOPE_PYTHON)
  find_program(PYTEST pytest REQUIRED)
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    get_filename_component(name ${file} NAME_WE)
    add_test(NAME Python.${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${file})
    set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
      SKIP_REGULAR_EXPRESSION "needs an NVIDIA GPU" TIMEOUT 600)
  endforeach()
endif()
