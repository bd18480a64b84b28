find_library(websockets_LIBRARY websockets REQUIRED)
find_library(turbojpeg_LIBRARY turbojpeg REQUIRED)

add_library(voxscope_serve STATIC)
add_sources(voxscope_serve *.cpp EXCEPT /web_plugin LOOPS sheet tile_encoder)
file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
embed_files(voxscope_serve embedded_page ${page})
target_link_libraries(voxscope_serve PUBLIC voxscope_render PRIVATE ${deflate_LIBRARY})

add_plugin(web "${websockets_LIBRARY};${turbojpeg_LIBRARY}" web_plugin.cpp)
