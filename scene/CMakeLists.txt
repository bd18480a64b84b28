add_library(voxscope_scene STATIC)
add_sources(voxscope_scene *.cpp files/*.cpp HEADERS scene/space.hpp)
target_link_libraries(voxscope_scene PUBLIC voxscope_sampling nlohmann_json::nlohmann_json)

file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/lessons/*.json)
embed_files(voxscope_scene embedded_lessons ${lessons})
file(GLOB templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/program/*.cu.in)
embed_files(voxscope_scene embedded_templates ${templates})
