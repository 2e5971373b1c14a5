# Each library is optional. A baseline whose library is missing is still listed, and is skipped with that reason.
add_library(baselines STATIC clblast.cpp cublas.cpp npp.cpp opencv.cpp opencv_opencl.cpp)
target_link_libraries(baselines PUBLIC harness)

function(use_library name)
  message(STATUS "Library baseline: ${name}")
  target_compile_definitions(baselines PRIVATE CLWHY_WITH_${name})
  target_link_libraries(baselines PRIVATE ${ARGN})
endfunction()

find_package(CLBlast QUIET)
if(CLBlast_FOUND)
  use_library(CLBLAST clblast)
endif()

# Found piece by piece: Debian ships OpenCV's CMake files only with every module, about 200 packages.
option(CLWHY_OPENCV "Use OpenCV as a library baseline, where it is installed" ON)
find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_IMGPROC opencv_imgproc)
if(CLWHY_OPENCV AND OPENCV_INCLUDE_DIR AND OPENCV_CORE AND OPENCV_IMGPROC)
  use_library(OPENCV "${OPENCV_CORE}" "${OPENCV_IMGPROC}")
  target_include_directories(baselines SYSTEM PRIVATE "${OPENCV_INCLUDE_DIR}")
endif()

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas)
  use_library(CUBLAS CUDA::cudart ${CMAKE_DL_LIBS})
endif()
if(TARGET CUDA::nppc AND TARGET CUDA::nppif AND TARGET CUDA::nppidei)
  use_library(NPP CUDA::nppif CUDA::nppidei CUDA::nppc CUDA::cudart)
endif()
