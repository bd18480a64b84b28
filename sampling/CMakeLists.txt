add_library(voxscope_sampling STATIC)
add_sources(voxscope_sampling *.cpp explain/*.cpp launch/*.cpp launch/paste/*.cpp rays/*.cpp slices/*.cpp
  LOOPS bricks texels texture_data explain HEADERS base/text.hpp volume/voxel_view.hpp)
target_link_libraries(voxscope_sampling PUBLIC voxscope_volume voxscope::texture_unit)
