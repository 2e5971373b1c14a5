#include "peers/peers.hpp"

#ifdef CLWHY_WITH_CUBLAS
#include <cublas_v2.h>

#include "peers/cuda.hpp"

clwhy::Peer clwhy::cublas_transpose(Size size) {
  return {[size](Workspace& workspace) {
    select_same_card(workspace.device());
    cublasHandle_t created = nullptr;
    if (cublasCreate(&created) != CUBLAS_STATUS_SUCCESS) throw Unsupported("cuBLAS does not start");
    const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
    return std::make_unique<CudaExecution>(workspace, [size, handle](const Arrays& arrays) {
      const float one = 1;
      const float zero = 0;
      const int width = as_int(size.width);
      const int height = as_int(size.height);
      float* out = arrays.get<float>("out").data();
      const cublasStatus_t status =
          cublasSgeam(handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, height, width, &one,
                      arrays.get<float>("in").data(), width, &zero, out, height, out, height);
      if (status != CUBLAS_STATUS_SUCCESS) {
        throw Unsupported(fmt::format("cuBLAS refuses it with status {}", static_cast<int>(status)));
      }
    });
  }};
}
#else
clwhy::Peer clwhy::cublas_transpose(Size /*size*/) { return built_without("cuBLAS"); }
#endif
