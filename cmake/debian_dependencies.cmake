# Run by CPack. The package depends on what the program links, and only recommends what its modules do. CPack's own scan
# would make all of them dependencies, and fails on libraries that no package owns, such as CUDA's.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

set(scratch "${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps")
file(WRITE "${scratch}/debian/control" "")

function(packages_for result pattern)
  file(GLOB_RECURSE files "${CPACK_TEMPORARY_DIRECTORY}/${pattern}")
  list(FILTER files EXCLUDE REGEX "clwhy-(cublas|npp)")
  execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info --warnings=0 ${files} WORKING_DIRECTORY "${scratch}"
                  OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "shlibs:Depends=" "" found "${found}")
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

packages_for(CPACK_DEBIAN_PACKAGE_DEPENDS clwhy)
packages_for(optional clwhy-*.so)
string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", ${optional}")
