find_package(Eigen3 REQUIRED NO_MODULE) # asking for 3.4 would refuse 5
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "clwhy needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(reference STATIC ${sources})
compile_in_batches(reference)
target_include_directories(reference PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_options(reference PRIVATE ${optimised})
target_link_libraries(reference PRIVATE Eigen3::Eigen Threads::Threads)

# Baselines held to SSE2 would flatter every kernel. -march=native would tie a package to one machine.
include(CheckCXXSourceRuns)
if(NOT CMAKE_CROSSCOMPILING)
  check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"); }]]
                        HOST_HAS_AVX2)
endif()
option(CLWHY_AVX2 "Compile the references and baselines for AVX2 and FMA" ${HOST_HAS_AVX2})
if(CLWHY_AVX2)
  target_compile_options(reference PRIVATE -march=x86-64-v3 -ffp-contract=fast)
endif()
