find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(CURL 8 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(voxscope_base STATIC ${sources})
optimize_lightly(voxscope_base)
# ThreadSanitizer cannot see how oneTBB hands its tasks over. parallel.cpp shows it ours.
set_property(SOURCE thread_pool.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
target_link_libraries(voxscope_base PUBLIC fmt::fmt PRIVATE TBB::tbb CURL::libcurl)
