include("${PROJECT_SOURCE_DIR}/third_party/gui.cmake")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(shapescope_gui STATIC)
shapescope_sources(shapescope_gui ${sources})
shapescope_embed(shapescope_gui embedded_icon_font icons "${SHAPESCOPE_ICON_FONT}")
target_link_libraries(shapescope_gui PUBLIC shapescope_cli shapescope_imgui)
