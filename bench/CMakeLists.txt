find_package(OpenCL REQUIRED)
find_package(benchmark 1.7 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(muparser REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus) # its CMake package differs between releases
find_path(XTENSOR_INCLUDE_DIR NAMES xtensor/xnpy.hpp xtensor/io/xnpy.hpp REQUIRED)
find_path(CLHPP_INCLUDE_DIR CL/opencl.hpp REQUIRED)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*")
add_custom_command(
  OUTPUT embedded_kernels.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/kernels" -DOUTPUT=embedded_kernels.cpp
          -P "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  DEPENDS ${kernels} "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  VERBATIM)
add_custom_target(
  version
  BYPRODUCTS version.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}" -DOUTPUT=version.cpp "-DVERSION=${PROJECT_VERSION}"
          "-DBUILD_TYPE=$<CONFIG>" -P "${PROJECT_SOURCE_DIR}/cmake/write_version.cmake"
  VERBATIM)

file(GLOB harness_sources CONFIGURE_DEPENDS support/*.cpp describe/*.cpp run/*.cpp measure/*.cpp released/*.cpp)
add_library(harness STATIC ${harness_sources} embedded_kernels.cpp)
set_source_files_properties(describe/element.cpp describe/problem.cpp measure/probes.cpp run/differences.cpp run/poison.cpp
                            PROPERTIES COMPILE_OPTIONS "${optimised}")
file(RELATIVE_PATH module_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/clwhy")
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS "MODULE_FOLDER=\"${module_folder}\"")
include(released/include_paths.cmake)
add_library(harness_headers INTERFACE)
target_include_directories(harness_headers INTERFACE . "${released_include}" "${PROJECT_SOURCE_DIR}")
target_include_directories(harness_headers SYSTEM INTERFACE "${CLHPP_INCLUDE_DIR}")
target_compile_definitions(harness_headers INTERFACE CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                                                     CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(harness_headers INTERFACE OpenCL::OpenCL fmt::fmt nlohmann_json::nlohmann_json)
target_link_libraries(harness PUBLIC harness_headers benchmark::benchmark Threads::Threads reference)

add_subdirectory(baselines)

# Objects, not an archive: nothing refers to a fixture, so a linker would leave it out.
file(GLOB fixture_sources CONFIGURE_DEPENDS parts/*.cpp effects/*.cpp workloads/*.cpp)
add_library(fixtures OBJECT ${fixture_sources})
target_link_libraries(fixtures PUBLIC harness baselines reference)

file(GLOB output_sources CONFIGURE_DEPENDS output/*.cpp)
add_library(output STATIC ${output_sources} version.cpp)
add_dependencies(output version)
target_link_libraries(output PUBLIC harness)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS capture/*.cpp cli/*.cpp diagnose/*.cpp draft/*.cpp experiment/*.cpp)
# --why is built against libclang's headers, and loads the library when it runs.
file(GLOB llvm_folders /usr/lib/llvm-*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
find_library(LIBCLANG_LIBRARY clang HINTS "${LIBCLANG_INCLUDE_DIR}/../lib")
if(LIBCLANG_INCLUDE_DIR AND LIBCLANG_LIBRARY)
  list(FILTER program_sources EXCLUDE REGEX libclang_absent)
  set_source_files_properties(diagnose/why/source/libclang_library.cpp PROPERTIES COMPILE_DEFINITIONS
                                                                                 "CLWHY_LIBCLANG=\"${LIBCLANG_LIBRARY}\"")
  set_source_files_properties(diagnose/why/source/libclang_tree.cpp PROPERTIES COMPILE_OPTIONS
                                                                              "-isystem${LIBCLANG_INCLUDE_DIR}")
else()
  list(FILTER program_sources EXCLUDE REGEX "libclang_(library|tree)")
  message(STATUS "No libclang: building without --why")
endif()
list(FILTER program_sources EXCLUDE REGEX "cli/main.cpp|capture/layer/[^/]*$")
add_library(program OBJECT ${program_sources})
target_link_libraries(program PUBLIC output CLI11::CLI11 muparser::muparser PkgConfig::toml ${CMAKE_DL_LIBS})
target_include_directories(program SYSTEM PRIVATE "${XTENSOR_INCLUDE_DIR}")

add_library(entry OBJECT cli/main.cpp)
target_link_libraries(entry PUBLIC program)

# One program under two names: bench in the build folder, clwhy once installed.
foreach(name bench clwhy)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE entry program fixtures)
endforeach()
set_target_properties(bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_subdirectory(capture/layer)
