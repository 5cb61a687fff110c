# Compiles files into a target. Defines `std::span<const EmbeddedFile> shapescope::<function>()`.
# The remaining arguments come in pairs: the name to look a file up by, then its path.
function(shapescope_embed target function)
  set(assembly "")
  set(rows "")
  set(paths "")
  set(pairs ${ARGN})
  while(pairs)
    list(POP_FRONT pairs name path)
    string(MAKE_C_IDENTIFIER "shapescope_${function}_${name}" symbol)
    string(APPEND assembly
      "asm(R\"(.pushsection .rodata\n.balign 16\n${symbol}:\n.incbin \"${path}\"\n${symbol}_end:\n.popsection)\");\n"
      "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND rows "      {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    list(APPEND paths "${path}")
  endwhile()
  set(source "${PROJECT_BINARY_DIR}/generated/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <vector>
#include "core/support/os/embedded.h"
@assembly@
namespace shapescope {
std::span<const EmbeddedFile> @function@() {
  static const std::vector<EmbeddedFile> files{
@rows@  };
  return files;
}
}
]])
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
    OBJECT_DEPENDS "${paths}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
