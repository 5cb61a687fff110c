# Writes the source for shapescope_embed(). The bytes are string literals, which compile far faster than arrays.
set(rows "")
while(pairs)
  list(POP_FRONT pairs name path)
  file(SIZE "${path}" size)
  file(READ "${path}" digits HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${digits}")
  string(APPEND rows "      {\"${name}\", {\"${escaped}\", ${size}}},\n")
endwhile()
file(WRITE "${source}" "#include \"core/support/os/embedded.h\"
namespace shapescope {
std::span<const EmbeddedFile> ${function}() {
  static constexpr EmbeddedFile kFiles[] = {
${rows}  };
  return kFiles;
}
}
")
