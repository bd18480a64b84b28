find_package(glad REQUIRED)
find_package(glfw3 REQUIRED)
find_package(GTest REQUIRED)
find_package(X11 REQUIRED)
find_package(ZLIB REQUIRED)

# GoogleTest's macros end in an `else`.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-else>)
add_compile_definitions(VOXSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(voxscope_mutations STATIC fuzz/mutations.cpp fuzz/targets.cpp)
target_compile_options(voxscope_mutations PRIVATE -O0)
target_link_libraries(voxscope_mutations PUBLIC voxscope_engine PRIVATE voxscope_serve voxscope_dicom voxscope_hdf5 voxscope_tiff)
# The `fuzz` preset: libFuzzer brings main().
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(voxscope_fuzz fuzz/fuzz_main.cpp)
  target_link_options(voxscope_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(voxscope_fuzz PRIVATE voxscope_mutations)
endif()

add_plugin(unruly "" volume/unruly/unruly_plugin.cpp)

# Tests spend their time in the product, so they are compiled as quickly as can be.
function(add_tests target)
  add_executable(${target})
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE globs)
  add_sources(${target} support/*.cpp ${globs} HEADERS tests/support/support.hpp engine/engine.hpp)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_link_libraries(${target} PRIVATE GTest::gmock ZLIB::ZLIB)
endfunction()

add_tests(voxscope_tests app backends capture engine panels panels/driver render replay sampling serve session volume window window/x11)
target_sources(voxscope_tests PRIVATE ../capture/recorder/journal.cpp)
target_compile_definitions(voxscope_tests PRIVATE VOXSCOPE_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(voxscope_tests PRIVATE voxscope_mutations voxscope_app X11::X11)
add_dependencies(voxscope_tests voxscope)

# The `threads` preset builds this alone. It also shows that a session needs no window's libraries.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  add_tests(voxscope_session_tests engine session)
  target_link_libraries(voxscope_session_tests PRIVATE voxscope_session)
endif()

# Not at -O0: the linker would take a benchmark's copies of inline functions for the product's.
add_executable(voxscope_window_bench)
add_sources(voxscope_window_bench benchmarks/window_bench.cpp benchmarks/made_up_training.cpp)
target_link_libraries(voxscope_window_bench PRIVATE voxscope_app glad::glad glfw)
target_compile_definitions(voxscope_window_bench PRIVATE GLFW_INCLUDE_NONE)

add_executable(model_sample package/sample.cpp)
target_link_libraries(model_sample PRIVATE voxscope::texture_unit)
add_executable(show_host package/show.cpp)
target_link_libraries(show_host PRIVATE voxscope::show)
set_target_properties(show_host PROPERTIES CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)

if(VOXSCOPE_HAS_CUDA)
  target_sources(voxscope_tests PRIVATE backends/wreck.cu)
  target_compile_definitions(voxscope_tests PRIVATE VOXSCOPE_HAS_CUDA)
  add_subdirectory(programs)
  if(TARGET voxscope_replay_process)
    add_subdirectory(replay)
  endif()
  add_executable(voxscope_gpu_bench benchmarks/gpu_baselines.cu)
  add_sources(voxscope_gpu_bench benchmarks/gpu_bench.cpp)
  target_link_libraries(voxscope_gpu_bench PRIVATE voxscope_engine)
endif()

include(GoogleTest)
set(window_tests "Window.*")
# Real windows go before the tests that fault the GPU on purpose: see docs/window.md on Xid 109.
set(run_first COST 1000)
gtest_discover_tests(voxscope_tests TEST_FILTER "-${window_tests}" DISCOVERY_MODE PRE_TEST
  NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
# One at a time, since a starved window would take a double click for two single ones.
gtest_discover_tests(voxscope_tests TEST_FILTER "${window_tests}" DISCOVERY_MODE PRE_TEST
  PROPERTIES TIMEOUT 300 RUN_SERIAL ON ${run_first})
add_test(NAME Scripts.MakeTheEnvironment COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/environment_test.sh)
add_test(NAME Scripts.InstallAndUseFromOutside
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/install_test.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})

if(VOXSCOPE_PYTHON)
  find_program(PYTEST pytest REQUIRED)
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    get_filename_component(name ${file} NAME_WE)
    add_test(NAME Python.${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${file})
    set_tests_properties(Python.${name} PROPERTIES
      ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python TIMEOUT 600 ${run_first})
  endforeach()
  # scripts/test makes their environment.
  file(GLOB browser_tests CONFIGURE_DEPENDS browser/test_*.py)
  foreach(file IN LISTS browser_tests)
    get_filename_component(name ${file} NAME_WE)
    add_test(NAME Browser.${name}
      COMMAND ${PROJECT_SOURCE_DIR}/.env-browser/bin/pytest -q -p no:cacheprovider ${file})
    set_tests_properties(Browser.${name} PROPERTIES
      ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python TIMEOUT 600 ${run_first})
  endforeach()
  # pytest's last line, if some were skipped and none has failed.
  set_tests_properties(Python.test_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "\n([0-9]+ passed, )?[0-9]+ skipped")
endif()
