cmake_minimum_required(VERSION 3.25)
project(outsider CXX)
find_package(voxscope-texture-unit REQUIRED)
add_executable(outsider sample.cpp)
target_link_libraries(outsider PRIVATE voxscope::texture_unit)

find_package(voxscope REQUIRED)
add_executable(show show.cpp)
target_link_libraries(show PRIVATE voxscope::show)
