// What cuBLAS and NPP share: memory and launches on the card that OpenCL is using.
#pragma once

#include <cuda_runtime_api.h>

#include "run/execution.hpp"
#include "support/error.hpp"

namespace clwhy {

inline void check(cudaError_t status) {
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
    RoutineExecution<CudaStorage>::run(count);
    check(cudaDeviceSynchronize());
    return 0;
  }
};

inline cudaDeviceProp select_same_card(const Device& device) {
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

}  // namespace clwhy
