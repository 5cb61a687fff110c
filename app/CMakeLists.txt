# Each file cli/commands/NAME.cpp defines `Command NAME_command()`; this lists them for the dispatcher.
file(GLOB command_files CONFIGURE_DEPENDS cli/commands/*.cpp)
set(command_list "")
foreach(file IN LISTS command_files)
  cmake_path(GET file STEM name)
  string(APPEND command_list "SHAPESCOPE_COMMAND(${name}_command)\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/command_list.inc" CONTENT "${command_list}")

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp flags/*.cpp)
add_library(shapescope_cli STATIC)
shapescope_sources(shapescope_cli ${cli_sources})
target_include_directories(shapescope_cli PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_compile_definitions(shapescope_cli PUBLIC SHAPESCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapescope_cli PUBLIC shapescope_core nlohmann_json::nlohmann_json)

file(GLOB_RECURSE sample_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/assets"
  "${PROJECT_SOURCE_DIR}/assets/models/*" "${PROJECT_SOURCE_DIR}/assets/images/*" "${PROJECT_SOURCE_DIR}/assets/icon/*.png"
  "${PROJECT_SOURCE_DIR}/assets/lessons/*")
set(sample_pairs "")
foreach(name IN LISTS sample_files)
  list(APPEND sample_pairs "${name}" "${PROJECT_SOURCE_DIR}/assets/${name}")
endforeach()
shapescope_embed(shapescope_cli embedded_assets ${sample_pairs})

if(EMSCRIPTEN)
  add_subdirectory(gui)
  add_subdirectory(web)
  return()
endif()

add_executable(shapescope)
shapescope_sources(shapescope "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
shapescope_prefer_fast_copies(shapescope)
target_link_libraries(shapescope PRIVATE shapescope_allocator shapescope_cli)

if(SHAPESCOPE_GUI)
  add_subdirectory(gui)
  shapescope_sources(shapescope "${CMAKE_CURRENT_SOURCE_DIR}/window_command.cpp")
  target_link_libraries(shapescope PRIVATE shapescope_gui)
  target_compile_definitions(shapescope PRIVATE SHAPESCOPE_HAS_WINDOW)
endif()

if(SHAPESCOPE_PYTHON)
  add_subdirectory(python)
endif()
