include(${CMAKE_CURRENT_LIST_DIR}/voxscope-show.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/../voxscope-texture-unit/voxscope-texture-unit-config.cmake)
