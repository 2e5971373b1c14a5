cmake_minimum_required(VERSION 3.25)
project(clwhy VERSION 0.1.0 DESCRIPTION "Measures why OpenCL kernels are slow" LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# The compiler's time grows with the level, so a target or a file can ask for less or more than -O1.
add_compile_options($<$<CONFIG:Release>:-O1>)
set(barely_optimised $<$<CONFIG:Release>:-Og>) # faster than -O0, which emits every inline function
set(optimised $<$<CONFIG:Release>:-O3>)

# Targets precompile these. tools/lint reads each file without them, and so finds an #include that they hide.
set(standard_headers
    <algorithm> <array> <atomic> <bit> <chrono> <cmath> <cstdint> <cstring> <filesystem> <fstream> <functional>
    <map> <memory> <mutex> <numeric> <optional> <set> <span> <sstream> <string> <unordered_map> <utility>
    <variant> <vector>)

# Compiles a target's files ten at a time, except for tools/lint.
function(compile_in_batches target)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
  endif()
endfunction()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(reference)
add_subdirectory(bench objects) # the program takes the name build/bench
add_subdirectory(tools/oclgrind)

option(BUILD_TESTING "Build the tests, where GoogleTest is installed" ON)
if(BUILD_TESTING)
  find_package(GTest)
endif()
if(BUILD_TESTING AND GTest_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/package.cmake)
