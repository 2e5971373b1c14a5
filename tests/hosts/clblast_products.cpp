// A program to capture: CLBlast in two contexts, so that the second launches from the first one's binaries.
#include <clblast.h>

#include <CL/opencl.hpp>
#include <iostream>
#include <numeric>

#include "run/device.hpp"

namespace {

float multiply(const cl::Device& device, std::size_t side) {
  const cl::Context context(device);
  cl::CommandQueue queue(context, device);
  std::vector<float> values(side * side);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 17) / 16;
  const cl::Buffer matrix(queue, values.begin(), values.end(), true);
  const cl::Buffer product(queue, values.begin(), values.end(), false);
  clblast::Gemv(clblast::Layout::kRowMajor, clblast::Transpose::kNo, side, side, 1.0F, matrix(), 0, side,
                matrix(), side, 1, 0.5F, product(), 0, 1, &queue());
  clblast::Axpy(values.size(), 2.0F, matrix(), 0, 1, product(), 0, 1, &queue());
  cl::copy(queue, product, values.begin(), values.end());
  return std::reduce(values.begin(), values.end());
}

}  // namespace

int main(int argc, char** argv) {
  const cl::Device device = clwhy::find_device(argc > 1 ? argv[1] : "").handle;
  std::cout << multiply(device, 30) << " " << multiply(device, 1000) << "\n";
}
