add_library(voxscope_session STATIC)
add_sources(voxscope_session *.cpp cases/*.cpp live/*.cpp replay/*.cpp HEADERS engine/engine.hpp)
target_link_libraries(voxscope_session PUBLIC voxscope_engine)
