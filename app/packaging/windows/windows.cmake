# The program's resources, its stand-in for the console, and the install component `program`, which is the zip's folder.
set(resources "${PROJECT_BINARY_DIR}/generated/shapescope")
configure_file("${CMAKE_CURRENT_LIST_DIR}/shapescope.rc.in" "${resources}.rc" @ONLY)
add_custom_command(OUTPUT "${resources}.res"
  DEPENDS "${resources}.rc" "${CMAKE_CURRENT_LIST_DIR}/shapescope.manifest" assets/icon/shapescope.ico
  COMMAND "${SHAPESCOPE_RESOURCE_COMPILER}" /:no-preprocess /c 65001 /fo "${resources}.res" -- "${resources}.rc" VERBATIM)
add_custom_target(shapescope_resources DEPENDS "${resources}.res")
add_dependencies(shapescope shapescope_resources)
target_link_libraries(shapescope PRIVATE "${resources}.res")
target_link_options(shapescope PRIVATE LINKER:--subsystem,windows)

add_executable(shapescope_console "${CMAKE_CURRENT_LIST_DIR}/console.cpp")
shapescope_compile_options(shapescope_console)
set_target_properties(shapescope_console PROPERTIES UNITY_BUILD OFF)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS shapescope RUNTIME DESTINATION .)
install(PROGRAMS $<TARGET_FILE:shapescope_console> DESTINATION . RENAME shapescope.com)
install(FILES LICENSE DESTINATION . RENAME LICENSE.txt)
install(FILES README.md assets/CREDITS.md DESTINATION .)
install(DIRECTORY assets/licenses "${SHAPESCOPE_PREFIX}/licenses" docs DESTINATION . PATTERN *.sh EXCLUDE)
