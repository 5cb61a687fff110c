# The program for a browser, and the install component `web`, which is the site.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(shapescope)
shapescope_sources(shapescope ${sources})
shapescope_prefer_fast_copies(shapescope)
target_link_libraries(shapescope PRIVATE shapescope_gui)

file(STRINGS events.h exports REGEX "^[a-z]+ [a-z_]+\\(")
list(TRANSFORM exports REPLACE "^[a-z]+ ([a-z_]+).*" "_\\1")
list(JOIN exports "," exports)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS events.h)
set(libraries "${CMAKE_CURRENT_SOURCE_DIR}/bridge.js" "${PROJECT_SOURCE_DIR}/core/support/os/web/host.js")
set_target_properties(shapescope PROPERTIES LINK_DEPENDS "${libraries}")
list(TRANSFORM libraries PREPEND --js-library=)
target_link_options(shapescope PRIVATE ${libraries} -lnodefs.js
  -sMODULARIZE -sEXPORT_NAME=createShapescope -sENVIRONMENT=web,worker,node -sDYNAMIC_EXECUTION=0
  "-sEXPORTED_FUNCTIONS=_main,${exports}" -sEXPORTED_RUNTIME_METHODS=FS,NODEFS,ENV,callMain,mountFile,runJob
  -sPROXY_TO_PTHREAD -sEXIT_RUNTIME -sINVOKE_RUN=0 -sSTACK_SIZE=8MB -sDEFAULT_PTHREAD_STACK_SIZE=8MB
  -sINITIAL_MEMORY=32MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
  -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sMEMORY64=2 -sBINARYEN_EXTRA_PASSES=--no-validation)
add_custom_command(TARGET shapescope POST_BUILD
  COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/finish_lowering.py" $<TARGET_FILE:shapescope> VERBATIM)

find_file(SHAPESCOPE_CJK_FONT wqy-microhei.ttc PATHS /usr/share/fonts/truetype/wqy NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME web)
install(DIRECTORY page/ DESTINATION .)
install(FILES "${PROJECT_BINARY_DIR}/shapescope.js" "${PROJECT_SOURCE_DIR}/assets/icon/shapescope.svg"
  "${PROJECT_SOURCE_DIR}/assets/CREDITS.md" DESTINATION .)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION . RENAME LICENSE.txt)
install(FILES "${SHAPESCOPE_CJK_FONT}" DESTINATION fonts)
install(FILES /usr/share/doc/fonts-wqy-microhei/copyright DESTINATION licenses RENAME wqy-microhei.txt)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/assets/licenses" "${SHAPESCOPE_PREFIX}/licenses" DESTINATION .)
install(CODE "set(program \"${PROJECT_BINARY_DIR}/shapescope.wasm\")")
install(SCRIPT finish_site.cmake)
