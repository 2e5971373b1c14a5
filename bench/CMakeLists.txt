find_package(OpenCL REQUIRED)
find_package(benchmark 1.7 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(muparser REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus) # its CMake package differs between releases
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

add_library(harness_headers INTERFACE)
target_include_directories(harness_headers INTERFACE . "${PROJECT_SOURCE_DIR}")
target_include_directories(harness_headers SYSTEM INTERFACE "${CLHPP_INCLUDE_DIR}")
target_compile_definitions(harness_headers INTERFACE CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                                                     CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(harness_headers INTERFACE OpenCL::OpenCL fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER sources EXCLUDE REGEX "^(baselines/|capture/layer/|cli/main.cpp)")
list(APPEND sources baselines/baselines.cpp embedded_kernels.cpp version.cpp)
file(RELATIVE_PATH module_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/clwhy")
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS "MODULE_FOLDER=\"${module_folder}\"")

# --why is built against libclang's headers, and loads the library when it runs.
file(GLOB llvm_folders /usr/lib/llvm-*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
find_library(LIBCLANG_LIBRARY clang HINTS "${LIBCLANG_INCLUDE_DIR}/../lib")
if(LIBCLANG_INCLUDE_DIR AND LIBCLANG_LIBRARY)
  list(FILTER sources EXCLUDE REGEX libclang_absent)
  set_source_files_properties(diagnose/why/source/libclang_library.cpp PROPERTIES COMPILE_DEFINITIONS
                                                                                 "CLWHY_LIBCLANG=\"${LIBCLANG_LIBRARY}\"")
  set_source_files_properties(diagnose/why/source/libclang_tree.cpp PROPERTIES COMPILE_OPTIONS
                                                                              "-isystem${LIBCLANG_INCLUDE_DIR}")
else()
  list(FILTER sources EXCLUDE REGEX "libclang_(library|tree)")
  message(STATUS "No libclang: building without --why")
endif()

# Most of the code only describes and reports, and is barely optimised. Busy code is timed, or walks whole
# buffers, traces or syntax trees. The busiest is vectorised too.
set(busiest describe/element.cpp describe/problem.cpp diagnose/why/lab/other_data.cpp measure/probes.cpp
            run/poison.cpp run/value_differences.cpp)
set_source_files_properties(${busiest} PROPERTIES COMPILE_OPTIONS "${optimised}" SKIP_PRECOMPILE_HEADERS ON)
set(busy ${busiest} effects/ parts/ workloads/
    "measure/(ceilings|timer)" "run/(control|differences|execution|scales|storage|verify|workspace)"
    "experiment/(buffers|data_files|npy)" "diagnose/why/(source/|lab/bench)" "diagnose/.*(request_cost|trace)")
list(JOIN busy | busy)
set(busy_sources ${sources})
list(FILTER busy_sources INCLUDE REGEX "^(${busy})")
list(FILTER sources EXCLUDE REGEX "^(${busy})")

# A folder's files use the same templates, so they are compiled ten at a time. Fixtures keep their own names.
foreach(level sources busy_sources)
  foreach(source IN LISTS ${level})
    get_filename_component(folder "${source}" DIRECTORY)
    if(folder AND NOT folder MATCHES "^(effects|workloads)" AND NOT source IN_LIST busiest)
      string(MAKE_C_IDENTIFIER "${folder}" folder)
      math(EXPR ${level}_in_${folder} "${${level}_in_${folder}} + 1")
      math(EXPR batch "(${${level}_in_${folder}} - 1) / 10")
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${folder}_${batch}")
    endif()
  endforeach()
endforeach()

# Objects, not archives: nothing refers to a fixture, so a linker would leave it out.
add_library(busy_code OBJECT ${busy_sources})
add_library(plain_code OBJECT ${sources})
add_dependencies(plain_code version)
target_compile_options(plain_code PRIVATE ${barely_optimised})
foreach(target busy_code plain_code)
  target_link_libraries(${target} PUBLIC harness_headers reference benchmark::benchmark CLI11::CLI11 muparser::muparser
                                         PkgConfig::toml ${CMAKE_DL_LIBS})
  target_precompile_headers(${target} PRIVATE ${standard_headers} <random> <regex> <CL/opencl.hpp> <fmt/format.h>
                                              <fmt/ranges.h>)
  compile_in_batches(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endforeach()

# All but main(). The linker keeps the first copy of a template that it sees, so the optimised objects come first.
add_library(program INTERFACE)
target_sources(program INTERFACE $<TARGET_OBJECTS:busy_code> $<TARGET_OBJECTS:plain_code>)
target_link_libraries(program INTERFACE busy_code plain_code)
target_link_options(program INTERFACE "LINKER:--export-dynamic-symbol=_Z*5clwhy*") # the baselines call back

add_library(entry OBJECT cli/main.cpp)
target_compile_options(entry PRIVATE ${barely_optimised})
target_link_libraries(entry PRIVATE plain_code)
target_precompile_headers(entry REUSE_FROM plain_code)

# One program under two names: bench in the build folder, clwhy once installed.
add_executable(clwhy $<TARGET_OBJECTS:busy_code> $<TARGET_OBJECTS:entry>)
target_link_libraries(clwhy PRIVATE program)
add_custom_target(bench ALL "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_FILE:clwhy> "${PROJECT_BINARY_DIR}/bench"
                  VERBATIM)

add_subdirectory(baselines)
add_subdirectory(capture/layer)
