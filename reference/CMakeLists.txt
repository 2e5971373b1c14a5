find_package(Eigen3 3.4 REQUIRED NO_MODULE)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(reference STATIC ${sources})
target_include_directories(reference PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_options(reference PRIVATE ${optimised})
target_link_libraries(reference PRIVATE Eigen3::Eigen Threads::Threads)

# Baselines held to SSE2 would flatter every kernel. -march=native would tie a package to one machine.
include(CheckCXXSourceRuns)
check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("x86-64-v3"); }]] HOST_HAS_AVX2)
option(CLWHY_AVX2 "Compile the references and baselines for AVX2 and FMA" ${HOST_HAS_AVX2})
if(CLWHY_AVX2)
  target_compile_options(reference PRIVATE -march=x86-64-v3 -ffp-contract=fast)
endif()
