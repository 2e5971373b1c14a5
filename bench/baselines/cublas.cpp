#include <cublas_v2.h>
#include <dlfcn.h>

#include "baselines/cuda.hpp"
#include "baselines/library.hpp"

namespace clwhy {
namespace {

// cuBLAS takes longer to load than the rest of the program takes to start, so that waits for its first use.
void* from_cublas(const char* name) {
  static void* const library = dlopen(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR).c_str(), RTLD_NOW);
  if (library == nullptr) throw Unsupported("cuBLAS cannot be loaded");
  return dlsym(library, name);
}

#define CUBLAS(function) reinterpret_cast<decltype(&(function))>(from_cublas(#function))

Peer cublas_transpose(Size size) {
  return {[size](Workspace& workspace) {
    select_same_card(workspace.device());
    cublasHandle_t created = nullptr;
    if (CUBLAS(cublasCreate_v2)(&created) != CUBLAS_STATUS_SUCCESS)
      throw Unsupported("cuBLAS does not start");
    const std::shared_ptr<cublasContext> handle(created, CUBLAS(cublasDestroy_v2));
    return std::make_unique<CudaExecution>(
        workspace, [size, handle, geam = CUBLAS(cublasSgeam)](const Arrays& arrays) {
          const float one = 1;
          const float zero = 0;
          const int width = as_int(size.width);
          const int height = as_int(size.height);
          float* out = arrays.get<float>("out").data();
          const cublasStatus_t status =
              geam(handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, height, width, &one,
                   arrays.get<float>("in").data(), width, &zero, out, height, out, height);
          if (status != CUBLAS_STATUS_SUCCESS) {
            throw Unsupported(fmt::format("cuBLAS refuses it with status {}", static_cast<int>(status)));
          }
        });
  }};
}

}  // namespace

const Library clwhy_library{.transpose = cublas_transpose};

}  // namespace clwhy
