# The model of the texture unit: headers alone, installed as the package voxscope-texture-unit.
add_library(voxscope_texture_unit INTERFACE)
add_library(voxscope::texture_unit ALIAS voxscope_texture_unit)
set_target_properties(voxscope_texture_unit PROPERTIES EXPORT_NAME texture_unit)
target_compile_features(voxscope_texture_unit INTERFACE cxx_std_20)
target_include_directories(voxscope_texture_unit INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(CMakePackageConfigHelpers)
set(package voxscope-texture-unit)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/${package})
write_basic_package_version_file(${package}-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(TARGETS voxscope_texture_unit EXPORT ${package})
install(EXPORT ${package} NAMESPACE voxscope:: FILE ${package}-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}-config-version.cmake DESTINATION ${package_dir})
install(DIRECTORY voxscope TYPE INCLUDE)
