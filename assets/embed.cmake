# Compiles files into a target. Defines `std::span<const EmbeddedFile> shapescope::<function>()`.
# The remaining arguments come in pairs: the name to look a file up by, then its path.
function(shapescope_embed target function)
  set(source "${PROJECT_BINARY_DIR}/generated/${function}.cpp")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_source.cmake")
  set(paths ${ARGN})
  list(FILTER paths INCLUDE REGEX "^(/|.:)")
  add_custom_command(OUTPUT "${source}" DEPENDS "${script}" ${paths}
    COMMAND "${CMAKE_COMMAND}" "-Dsource=${source}" "-Dfunction=${function}" "-Dpairs=${ARGN}" -P "${script}" VERBATIM)
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
