# Two components: `program`, and `library` for find_package(shapescope). No installed file holds the prefix.
include(CMakePackageConfigHelpers)
set(packaging "${CMAKE_CURRENT_LIST_DIR}")
set(generated "${PROJECT_BINARY_DIR}/generated")
set(share "${CMAKE_INSTALL_DATADIR}")

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS shapescope)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(FILES assets/CREDITS.md TYPE DOC)
install(DIRECTORY assets/licenses docs TYPE DOC PATTERN *.sh EXCLUDE)

# The program prints its own man page and completion scripts.
function(shapescope_install_output folder name)
  add_custom_command(TARGET shapescope_manual POST_BUILD
    COMMAND shapescope ${ARGN} > "${generated}/${name}" VERBATIM)
  install(FILES "${generated}/${name}" DESTINATION "${folder}")
endfunction()
add_custom_target(shapescope_manual ALL DEPENDS shapescope)
shapescope_install_output("${CMAKE_INSTALL_MANDIR}/man1" shapescope.1 --man-page)
shapescope_install_output("${share}/bash-completion/completions" shapescope --completion bash)
shapescope_install_output("${share}/zsh/vendor-completions" _shapescope --completion zsh)
shapescope_install_output("${share}/fish/vendor_completions.d" shapescope.fish --completion fish)

if(SHAPESCOPE_GUI)
  install(FILES "${packaging}/shapescope.desktop" DESTINATION "${share}/applications")
  install(FILES "${packaging}/shapescope.xml" DESTINATION "${share}/mime/packages")
  install(FILES assets/icon/shapescope.svg DESTINATION "${share}/icons/hicolor/scalable/apps")
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(include_folder "${CMAKE_INSTALL_INCLUDEDIR}/shapescope")
set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/shapescope")
get_property(libraries GLOBAL PROPERTY shapescope_libraries)
install(TARGETS ${libraries} EXPORT shapescope-targets INCLUDES DESTINATION "${include_folder}")
install(EXPORT shapescope-targets NAMESPACE shapescope:: DESTINATION "${config_folder}")
write_basic_package_version_file("${generated}/shapescope-config-version.cmake" COMPATIBILITY SameMinorVersion)
install(FILES "${packaging}/shapescope-config.cmake" "${generated}/shapescope-config-version.cmake"
  third_party/libraries.cmake DESTINATION "${config_folder}")

# Installs a header, and the project's headers that it includes.
function(shapescope_install_header header folder)
  get_property(installed GLOBAL PROPERTY shapescope_installed_headers)
  if(header IN_LIST installed)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY shapescope_installed_headers "${header}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  install(FILES "${header}" DESTINATION "${include_folder}/${folder}")
  file(STRINGS "${header}" includes REGEX "^#include \"core/")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
  foreach(included IN LISTS includes)
    cmake_path(GET included PARENT_PATH folder)
    shapescope_install_header("${included}" "${folder}")
  endforeach()
endfunction()
shapescope_install_header(core/include/shapescope.h .)

include("${packaging}/debian.cmake")
