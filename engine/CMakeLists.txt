find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../scene/*.cpp ../session/*.cpp)
add_library(voxscope_engine STATIC ${sources})
optimize_lightly(voxscope_engine slot)
precompile(voxscope_engine engine/shown.hpp)
target_link_libraries(voxscope_engine
  PUBLIC voxscope_capture voxscope_cpu voxscope_cuda voxscope::show glm::glm nlohmann_json::nlohmann_json)

set(assets ${PROJECT_SOURCE_DIR}/assets)
file(GLOB lessons CONFIGURE_DEPENDS ${assets}/lessons/*.json)
embed_files(voxscope_engine embedded_lessons ${lessons})
file(GLOB templates CONFIGURE_DEPENDS ${assets}/program/*.cu.in)
embed_files(voxscope_engine embedded_templates ${templates})
