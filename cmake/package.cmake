# What is installed beside the program and its modules, and the packages of it.
install(TARGETS clwhy)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY results TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.png PATTERN *.txt PATTERN *.diff PATTERN *_score.json) # the manual shows them

set(data "${CMAKE_INSTALL_DATADIR}/clwhy")
install(DIRECTORY kernels DESTINATION "${data}") # a start for --kernel_dir
install(FILES pyproject.toml LICENSE DESTINATION "${data}")
install(FILES docs/plots.md DESTINATION "${data}/docs")
install(DIRECTORY tools/clwhy_tools DESTINATION "${data}/tools" PATTERN __pycache__ EXCLUDE)
file(RELATIVE_PATH data_from_programs "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/clwhy")
configure_file(tools/templates/launcher.in launcher @ONLY)
foreach(tool plot report compare)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/launcher" TYPE BIN RENAME clwhy-${tool})
endforeach()

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The clwhy authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, libclang-dev, oclgrind, python3-venv")
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/debian_dependencies.cmake")
include(CPack)
