# Headers for users' own programs, installed as the package voxscope.
add_library(voxscope_show INTERFACE)
add_library(voxscope::show ALIAS voxscope_show)
set_target_properties(voxscope_show PROPERTIES EXPORT_NAME show)
target_compile_features(voxscope_show INTERFACE cxx_std_17)
target_include_directories(voxscope_show INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# glibc before 2.34 keeps these apart.
target_link_libraries(voxscope_show INTERFACE dl pthread)
if(VOXSCOPE_APP)
  target_compile_definitions(voxscope_show INTERFACE
    "$<INSTALL_INTERFACE:VOXSCOPE_VIEWER=\"$<INSTALL_PREFIX>/${CMAKE_INSTALL_BINDIR}/voxscope\">")
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/voxscope)
write_basic_package_version_file(voxscope-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(TARGETS voxscope_show EXPORT voxscope-show)
install(EXPORT voxscope-show NAMESPACE voxscope:: DESTINATION ${package_dir})
install(FILES voxscope-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/voxscope-config-version.cmake
  DESTINATION ${package_dir})
# The model installs that folder.
install(DIRECTORY voxscope TYPE INCLUDE PATTERN texture_unit EXCLUDE)
