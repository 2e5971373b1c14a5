// cuBLAS and NPP, on the card that OpenCL is using.
#include "harness/error.hpp"
#include "harness/execution.hpp"
#include "peers/peers.hpp"

#if defined(CLWHY_WITH_CUBLAS) || defined(CLWHY_WITH_NPP)
#include <cuda_runtime_api.h>

namespace clwhy {
namespace {

void check(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) throw Unsupported("CUDA is out of device memory");
  if (status != cudaSuccess) throw Failure(fmt::format("CUDA: {}", cudaGetErrorString(status)));
}

class CudaStorage : public Storage {
 public:
  explicit CudaStorage(std::size_t bytes) : Storage(bytes, kGuardBytes) {
    check(cudaMalloc(&whole_, bytes + 2 * guard()));
  }
  ~CudaStorage() override { cudaFree(whole_); }

  void write(std::ptrdiff_t offset, std::span<const std::byte> from) override {
    check(cudaMemcpy(data().data() + offset, from.data(), from.size(), cudaMemcpyHostToDevice));
  }
  void read(std::ptrdiff_t offset, std::span<std::byte> to) override {
    check(cudaMemcpy(to.data(), data().data() + offset, to.size(), cudaMemcpyDeviceToHost));
  }
  [[nodiscard]] std::span<std::byte> data() const {
    return {static_cast<std::byte*>(whole_) + guard(), bytes()};
  }

 private:
  void* whole_ = nullptr;
};

class CudaExecution : public RoutineExecution<CudaStorage> {
 public:
  using RoutineExecution::RoutineExecution;

  double run(std::size_t count) override {
    RoutineExecution::run(count);
    check(cudaDeviceSynchronize());
    return 0;
  }
};

cudaDeviceProp select_same_card(const Device& device) {
  if (!device.info.is_nvidia) throw Unsupported("it needs an NVIDIA device");
  constexpr cl_device_info kPciBus = 0x4008;  // CL_DEVICE_PCI_BUS_ID_NV
  cl_uint bus = 0;
  device.handle.getInfo(kPciBus, &bus);
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw Unsupported(fmt::format("CUDA: {}", cudaGetErrorString(status)));
  }
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, index));
    if (static_cast<cl_uint>(card.pciBusID) != bus) continue;
    check(cudaSetDevice(index));
    return card;
  }
  throw Unsupported("CUDA does not see this device");
}

Peer on_cuda(std::function<Routine(const cudaDeviceProp&, Workspace&)> make_routine) {
  return {[make_routine = std::move(make_routine)](Workspace& workspace) {
    return std::make_unique<CudaExecution>(workspace,
                                           make_routine(select_same_card(workspace.device()), workspace));
  }};
}

}  // namespace
}  // namespace clwhy
#endif

#ifdef CLWHY_WITH_CUBLAS
#include <cublas_v2.h>

clwhy::Peer clwhy::cublas_transpose(Size size) {
  return on_cuda([size](const cudaDeviceProp&, Workspace&) -> Routine {
    cublasHandle_t created = nullptr;
    if (cublasCreate(&created) != CUBLAS_STATUS_SUCCESS) throw Unsupported("cuBLAS does not start");
    return [size, handle = std::shared_ptr<cublasContext>(created, cublasDestroy)](const Arrays& arrays) {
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
    };
  });
}
#else
clwhy::Peer clwhy::cublas_transpose(Size /*size*/) { return built_without("cuBLAS"); }
#endif

#ifdef CLWHY_WITH_NPP
#include <nppi_filtering_functions.h>

namespace clwhy {
namespace {

NppStreamContext default_stream(const cudaDeviceProp& card) {
  NppStreamContext context{.nMultiProcessorCount = card.multiProcessorCount,
                           .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
                           .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
                           .nSharedMemPerBlock = card.sharedMemPerBlock,
                           .nCudaDevAttrComputeCapabilityMajor = card.major,
                           .nCudaDevAttrComputeCapabilityMinor = card.minor};
  check(cudaGetDevice(&context.nCudaDeviceId));
  return context;
}

// Calls one of NPP's filters, all of which start with the same five arguments.
template <class Pixel>
void call(auto filter, const Arrays& arrays, const Image& image, std::size_t first_pixel, auto... rest) {
  const NppStatus status =
      filter(arrays.get<Pixel>("in").data() + first_pixel, as_int(image.pitch() * sizeof(Pixel)),
             arrays.get<Pixel>("out").data(), as_int(image.size.width * sizeof(Pixel)),
             NppiSize{as_int(image.size.width), as_int(image.size.height)}, rest...);
  if (status < 0) throw Unsupported(fmt::format("NPP refuses it with status {}", static_cast<int>(status)));
}

void require_32_bit_offsets(const Image& image) {
  if (image.input_count() > std::numeric_limits<int>::max() / image.pixel_bytes) {
    throw Unsupported("NPP takes images of up to 2 GiB");
  }
}

NppiSize mask_of(const Image& image) { return {as_int(image.mask().width), as_int(image.mask().height)}; }

}  // namespace

Peer npp_convolution(const Image& image) {
  return on_cuda([image](const cudaDeviceProp& card, Workspace& workspace) -> Routine {
    require_32_bit_offsets(image);
    // NPP applies its weights in reverse order.
    const auto weights = view_as<float>(workspace.expected(workspace.buffer("weights")));
    const std::vector<float> reversed(weights.rbegin(), weights.rend());
    const auto on_card = std::make_shared<CudaStorage>(weights.size_bytes());
    on_card->write(0, std::as_bytes(std::span(reversed)));
    return [image, on_card, stream = default_stream(card)](const Arrays& arrays) {
      call<float>(nppiFilter_32f_C1R_Ctx, arrays, image, image.halo.up * image.pitch() + image.halo.left,
                  view_as<float>(on_card->data()).data(), mask_of(image),
                  NppiPoint{as_int(image.halo.left), as_int(image.halo.up)}, stream);
    };
  });
}

Peer npp_box_blur(const Image& image) {
  return on_cuda([image](const cudaDeviceProp& card, Workspace&) -> Routine {
    require_32_bit_offsets(image);
    return [image, stream = default_stream(card)](const Arrays& arrays) {
      const std::size_t first = image.halo.up * image.pitch() + image.halo.left;
      const NppiPoint anchor{as_int(image.halo.left), as_int(image.halo.up)};
      if (image.pixel_bytes == 1) {
        call<Npp8u>(nppiFilterBox_8u_C1R_Ctx, arrays, image, first, mask_of(image), anchor, stream);
      } else {
        call<float>(nppiFilterBox_32f_C1R_Ctx, arrays, image, first, mask_of(image), anchor, stream);
      }
    };
  });
}

}  // namespace clwhy
#else
clwhy::Peer clwhy::npp_convolution(const Image& /*image*/) { return built_without("NPP"); }
clwhy::Peer clwhy::npp_box_blur(const Image& /*image*/) { return built_without("NPP"); }
#endif
