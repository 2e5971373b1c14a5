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

# Most of the code only describes and reports, and builds much faster this way. What walks whole buffers
# asks for ${optimised}.
add_compile_options($<$<CONFIG:Release>:-O1>)
set(optimised $<$<CONFIG:Release>:-O3>)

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
