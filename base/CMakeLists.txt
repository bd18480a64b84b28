find_package(TBB REQUIRED)
find_package(CURL 8 REQUIRED)

# Programs take all of it, since plugins call what they themselves may not.
add_library(voxscope_base OBJECT)
add_sources(voxscope_base *.cpp os/*.cpp net/*.cpp EXCEPT /curl_plugin)
# ThreadSanitizer cannot see how oneTBB hands its tasks over. parallel.cpp shows it ours.
set_property(SOURCE thread_pool.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
target_link_libraries(voxscope_base
  PUBLIC fmt::fmt PRIVATE TBB::tbb INTERFACE $<TARGET_OBJECTS:voxscope_base> voxscope_plugin_host dl)

add_plugin(curl CURL::libcurl net/curl_plugin.cpp)
