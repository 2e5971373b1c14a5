# Writes OUTPUT, a C++ source that holds every kernel and header below FOLDER.
file(GLOB_RECURSE files RELATIVE "${FOLDER}" "${FOLDER}/*.cl" "${FOLDER}/*.h")
set(entries "")
foreach(name IN LISTS files)
  file(READ "${FOLDER}/${name}" source)
  string(APPEND entries "      {\"${name}\", R\"embedded_kernel(${source})embedded_kernel\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include <map>
#include <string>
#include <string_view>

namespace clwhy {
const std::map<std::string, std::string_view>& embedded_kernels() {
  static const std::map<std::string, std::string_view> files = {
${entries}  };
  return files;
}
}  // namespace clwhy
")
