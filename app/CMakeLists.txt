find_package(CLI11 REQUIRED)
find_package(imgui REQUIRED)
find_package(implot REQUIRED)
find_library(plutovg_LIBRARY plutovg REQUIRED)

add_library(voxscope_app STATIC)
add_sources(voxscope_app *.cpp cli/*.cpp cli/commands/*.cpp figure/*.cpp panels/*.cpp panels/*/*.cpp ui/*.cpp views/*.cpp
  EXCEPT "/main\\.cpp" HEADERS app/ui/panel_context.hpp app/ui/widgets.hpp)
target_compile_definitions(voxscope_app PRIVATE VOXSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(voxscope_app
  PUBLIC voxscope_session voxscope_serve
  PRIVATE CLI11::CLI11 implot::implot ${plutovg_LIBRARY})

set(fonts "")
foreach(font Roboto-Regular Roboto-Medium SourceCodePro-Regular)
  find_file(FONT_${font} ${font}.ttf PATHS ${CMAKE_PREFIX_PATH} $ENV{CONDA_PREFIX}
    PATH_SUFFIXES fonts REQUIRED)
  list(APPEND fonts ${FONT_${font}})
endforeach()
set(assets ${PROJECT_SOURCE_DIR}/assets)
embed_files(voxscope_app embedded_fonts ${fonts})

add_library(voxscope_main OBJECT main.cpp)
target_link_libraries(voxscope_main PUBLIC voxscope_app)
foreach(program voxscope voxscope_installed)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE voxscope_main)
endforeach()
# It differs only in where it looks for plugins.
set_target_properties(voxscope_installed PROPERTIES OUTPUT_NAME voxscope
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} INSTALL_RPATH $ORIGIN/../lib/voxscope)

install(TARGETS voxscope_installed)
install(FILES ${assets}/voxscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${assets}/voxscope.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICES.md TYPE DOC)
