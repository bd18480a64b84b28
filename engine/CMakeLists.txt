add_library(voxscope_engine STATIC)
add_sources(voxscope_engine *.cpp live/*.cpp loading/*.cpp measuring/*.cpp pictures/*.cpp pictures/regions/*.cpp
  LOOPS slot vector_strokes HEADERS engine/shown.hpp)
target_link_libraries(voxscope_engine PUBLIC voxscope_replay voxscope_cpu voxscope_cuda voxscope_scene voxscope::show)
