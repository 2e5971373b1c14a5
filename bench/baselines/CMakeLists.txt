# Each library is optional, and is linked to a module that the program loads when it runs. A baseline whose library is
# missing, here or there, is still listed, and is skipped with that reason.
function(add_baseline name)
  message(STATUS "Library baseline: ${name}")
  add_library(${name}_baseline MODULE ${name}.cpp)
  target_link_libraries(${name}_baseline PRIVATE harness_headers ${ARGN})
  set_target_properties(${name}_baseline PROPERTIES PREFIX "" OUTPUT_NAME clwhy-${name}
                                                    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  add_dependencies(clwhy ${name}_baseline)
  install(TARGETS ${name}_baseline DESTINATION "${CMAKE_INSTALL_LIBDIR}/clwhy")
endfunction()

find_package(CLBlast QUIET)
if(CLBlast_FOUND)
  add_baseline(clblast clblast)
endif()

# Found piece by piece: Debian ships OpenCV's CMake files only with every module, about 200 packages.
option(CLWHY_OPENCV "Use OpenCV as a library baseline, where it is installed" ON)
find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_IMGPROC opencv_imgproc)
if(CLWHY_OPENCV AND OPENCV_INCLUDE_DIR AND OPENCV_CORE AND OPENCV_IMGPROC)
  foreach(name opencv opencv_opencl)
    add_baseline(${name} "${OPENCV_CORE}" "${OPENCV_IMGPROC}")
    target_include_directories(${name}_baseline SYSTEM PRIVATE "${OPENCV_INCLUDE_DIR}")
  endforeach()
endif()

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas)
  add_baseline(cublas CUDA::cudart ${CMAKE_DL_LIBS})
endif()
if(TARGET CUDA::nppc AND TARGET CUDA::nppif AND TARGET CUDA::nppidei)
  add_baseline(npp CUDA::nppif CUDA::nppidei CUDA::nppc CUDA::cudart)
endif()
