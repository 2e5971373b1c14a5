file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tests ${sources} mock/clock.cpp)
target_compile_options(tests PRIVATE ${barely_optimised}) # they spend their time in kernels
target_compile_definitions(tests PRIVATE CLWHY_ROOT="${PROJECT_SOURCE_DIR}")
target_precompile_headers(tests PRIVATE ${standard_headers} <CL/opencl.hpp> <fmt/format.h> <fmt/ranges.h> <gmock/gmock.h>)
target_link_libraries(tests PRIVATE program GTest::gmock GTest::gtest_main)

# The programs here find the modules in the build folder.
add_dependencies(tests bench)
foreach(name clblast cublas npp opencv opencv_opencl)
  file(CREATE_LINK ../clwhy-${name}.so "${CMAKE_CURRENT_BINARY_DIR}/clwhy-${name}.so" SYMBOLIC)
endforeach()

# One process for each part, so that its tests share their compiled programs. Each has its own cache, since
# PoCL 5 can fail a build when two processes compile one program into one.
function(add_part name filter)
  add_test(NAME ${name} COMMAND tests --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "POCL_CACHE_DIR=${CMAKE_BINARY_DIR}/pocl/${name}"
                                          FAIL_REGULAR_EXPRESSION " 0 tests from")
endfunction()
add_part(usual_kernels Awkward/*-*/odd_everything_*:*/largest_*)
add_part(largest_kernels Awkward/*/largest_*)
add_part(odd_kernels Awkward/*/odd_everything_*)
foreach(architecture gfx90a gfx1030 gfx1100)
  add_part(${architecture} Compiled/*/${architecture})
endforeach()
add_part(others -Awkward/*:Compiled/*)

# A driver with faults, for the end-to-end tests.
add_library(mock_driver MODULE mock/driver.cpp mock/launches.cpp mock/clock.cpp)
target_compile_definitions(mock_driver PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(mock_driver SYSTEM PRIVATE "${OpenCL_INCLUDE_DIR}")
target_link_libraries(mock_driver PRIVATE ${CMAKE_DL_LIBS})
target_link_options(mock_driver PRIVATE LINKER:-Bsymbolic-functions) # as a layer, it hands out its own functions

# They stand beside the Oclgrind plugin.
foreach(part rewrites steps)
  add_executable(check_${part} ${part}/main.cpp)
  target_compile_options(check_${part} PRIVATE ${barely_optimised})
  target_link_libraries(check_${part} PRIVATE program)
  target_precompile_headers(check_${part} REUSE_FROM plain_code)
  set_target_properties(check_${part} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  add_dependencies(check_${part} bench)
endforeach()

# Programs for --capture to watch.
add_executable(launch_loop hosts/launch_loop.cpp)
target_link_libraries(launch_loop PRIVATE program)
find_package(CLBlast QUIET)
if(CLBlast_FOUND)
  add_executable(clblast_products hosts/clblast_products.cpp)
  target_link_libraries(clblast_products PRIVATE program clblast)
endif()
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE AND OPENCV_IMGPROC)
  add_executable(opencv_filters hosts/opencv_filters.cpp)
  target_include_directories(opencv_filters SYSTEM PRIVATE "${OPENCV_INCLUDE_DIR}")
  target_link_libraries(opencv_filters PRIVATE "${OPENCV_IMGPROC}" "${OPENCV_CORE}")
endif()
