# Writes OUTPUT, in which NAMESPACE::FUNCTION returns the names and texts of FILES.
set(rows "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND rows "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"gpu/compile/embedded.hpp\"

namespace ${NAMESPACE} {

std::span<const gpu::EmbeddedFile> ${FUNCTION}() {
  static constexpr gpu::EmbeddedFile files[] = {
${rows}  };
  return files;
}

}
")
