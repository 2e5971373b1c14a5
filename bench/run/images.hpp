// Makes image objects and samplers on a device.
#pragma once

#include "describe/problem.hpp"
#include "run/device.hpp"

namespace clwhy {

// All throw Unsupported for what the device lacks.
class DeviceImage {
 public:
  DeviceImage(const Device& device, const Buffer& buffer);

  // An image's own layout is hidden, so its pixels come and go through a buffer.
  void copy_from(const cl::Buffer& pixels) const;
  void copy_to(const cl::Buffer& pixels) const;

  [[nodiscard]] const cl::Image& handle() const { return image_; }

 private:
  cl::CommandQueue queue_;
  cl::Image2D image_;  // of any dimensions, since CLHPP's base class cannot be made
  std::array<std::size_t, 3> region_{1, 1, 1};
};

cl::Sampler make_sampler(const Device& device, const ImageSampler& sampler);

}  // namespace clwhy
