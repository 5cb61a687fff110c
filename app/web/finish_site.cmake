# Compresses the program, since a plain file server does not, and lists the site's files in site.json.
# No server knows this extension, so none unpacks the file on the way.
set(packed "${CMAKE_INSTALL_PREFIX}/shapescope.wasm.gzip")
execute_process(COMMAND gzip --best --no-name INPUT_FILE "${program}" OUTPUT_FILE "${packed}" COMMAND_ERROR_IS_FATAL ANY)
file(SIZE "${packed}" bytes)
file(GLOB_RECURSE files RELATIVE "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_PREFIX}/*")
list(REMOVE_ITEM files site.json)
list(JOIN files "\", \"" files)
file(WRITE "${CMAKE_INSTALL_PREFIX}/site.json" "{\"program_bytes\": ${bytes}, \"files\": [\"${files}\"]}\n")
