# The Python package. It can also be built alone, for another Python than the viewer's build has.
if(NOT PROJECT_NAME)
  cmake_minimum_required(VERSION 3.25)
  project(voxscope_python CXX)
  find_package(CUDAToolkit REQUIRED)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
if(NOT nanobind_DIR)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(nanobind 2 CONFIG REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

# Our warnings are not for nanobind's own sources.
get_directory_property(own_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
# From Python 3.12 on, one module serves all later versions.
nanobind_add_module(voxscope_native STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE
  native/dlpack.cpp native/module.cpp native/texture.cpp native/values.cpp native/viewer.cpp)
set(package ${PROJECT_BINARY_DIR}/python/voxscope)
set_target_properties(voxscope_native PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} SKIP_BUILD_RPATH ON
  INSTALL_RPATH "" INSTALL_RPATH_USE_LINK_PATH OFF UNITY_BUILD "${VOXSCOPE_UNITY_BUILD}")
target_compile_features(voxscope_native PRIVATE cxx_std_20)
target_compile_options(voxscope_native PRIVATE ${own_options} -ffp-contract=off)
target_include_directories(voxscope_native PRIVATE .. ../client ../sampling/model)
target_include_directories(voxscope_native SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
if(CUDAToolkit_FOUND)
  target_compile_definitions(voxscope_native PRIVATE VOXSCOPE_HAS_CUDA)
endif()
# It must not clash with the C++ library that PyTorch or any other package has loaded.
target_link_libraries(voxscope_native PRIVATE dl pthread)
target_link_options(voxscope_native PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS voxscope_native DESTINATION .)
  set(VOXSCOPE_OTHER_MODULE "" CACHE FILEPATH "The module for other Pythons, to go into the wheel too")
  install(FILES ${VOXSCOPE_OTHER_MODULE} DESTINATION .)
elseif(TARGET voxscope)
  # With build/python on PYTHONPATH, the checkout's package can be imported.
  file(GLOB files CONFIGURE_DEPENDS voxscope/*.py voxscope/*.pyi voxscope/*.js voxscope/py.typed)
  file(MAKE_DIRECTORY ${package}/bin)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/voxscope ${package}/bin/voxscope SYMBOLIC)
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
