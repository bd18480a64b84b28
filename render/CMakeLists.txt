find_package(imgui REQUIRED)
find_package(glad REQUIRED)
find_package(glfw3 3.4 REQUIRED)

add_library(voxscope_render STATIC)
add_sources(voxscope_render *.cpp LOOPS raster frame_painter)
embed_files(voxscope_render embedded_shaders
  ${PROJECT_SOURCE_DIR}/shaders/cover.vert ${PROJECT_SOURCE_DIR}/shaders/present.frag)
target_compile_definitions(voxscope_render PRIVATE GLFW_INCLUDE_NONE PUBLIC IMGUI_DEFINE_MATH_OPERATORS)
target_link_libraries(voxscope_render PUBLIC voxscope_sampling imgui::imgui PRIVATE glad::glad glfw)
