#include "run/images.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/error.hpp"

namespace clwhy {
namespace {

void require_images(const Device& device) {
  if (!device.info.has_images) throw Unsupported("the device has no images");
}

std::vector<std::size_t> largest_sides(const cl::Device& device, std::size_t dimensions) {
  if (dimensions < 3)
    return {device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>(), device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>()};
  return {device.getInfo<CL_DEVICE_IMAGE3D_MAX_WIDTH>(), device.getInfo<CL_DEVICE_IMAGE3D_MAX_HEIGHT>(),
          device.getInfo<CL_DEVICE_IMAGE3D_MAX_DEPTH>()};
}

std::uint32_t code_of(const std::string& word, const std::vector<Named>& known) {
  const auto found = std::ranges::find(known, word, &Named::word);
  if (found == known.end()) throw Failure("no sampler has the mode " + word);
  return found->code;
}

}  // namespace

DeviceImage::DeviceImage(const Device& device, const Buffer& buffer) : queue_(device.queue) {
  require_images(device);
  const ImageFormat& format = *buffer.image;
  const std::size_t dimensions = format.sides.size();
  const cl_mem_object_type kind =
      std::array<cl_mem_object_type, 3>{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D}
          .at(dimensions - 1);
  std::vector<std::size_t> largest = largest_sides(device.handle, dimensions);
  largest.resize(dimensions);
  if (!std::ranges::equal(format.sides, largest, std::less_equal<>())) {
    throw Unsupported(fmt::format("the image {} is {}, and the device allows {}", buffer.name,
                                  fmt::join(format.sides, "x"), fmt::join(largest, "x")));
  }
  std::ranges::copy(format.sides, region_.begin());

  const cl_mem_flags flags = buffer.role == Role::input ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
  const ChannelType* type = find_channel_type(name_of(buffer.element), format.normalized);
  const cl::ImageFormat wanted(format.order().code, type != nullptr ? type->code : 0);
  std::vector<cl::ImageFormat> offered;
  device.context.getSupportedImageFormats(flags, kind, &offered);
  if (std::ranges::none_of(offered, [&](const cl::ImageFormat& one) {
        return one.image_channel_order == wanted.image_channel_order &&
               one.image_channel_data_type == wanted.image_channel_data_type;
      })) {
    throw Unsupported(fmt::format("the device has no {}-D images with {} channels of {}{}", dimensions,
                                  format.channels, format.normalized ? "normalized " : "",
                                  name_of(buffer.element)));
  }
  const cl_image_desc shape{kind, region_[0], region_[1], region_[2]};
  cl_int error = CL_SUCCESS;
  image_ = clCreateImage(device.context(), flags, &wanted, &shape, nullptr, &error);
  if (error != CL_SUCCESS) throw cl::Error(error, "clCreateImage");
}

void DeviceImage::copy_from(const cl::Buffer& pixels) const {
  queue_.enqueueCopyBufferToImage(pixels, image_, 0, {0, 0, 0}, region_);
  queue_.finish();
}

void DeviceImage::copy_to(const cl::Buffer& pixels) const {
  queue_.enqueueCopyImageToBuffer(image_, pixels, {0, 0, 0}, region_, 0);
}

cl::Sampler make_sampler(const Device& device, const ImageSampler& sampler) {
  require_images(device);
  return {device.context, sampler.normalized ? cl_bool{CL_TRUE} : cl_bool{CL_FALSE},
          code_of(sampler.addressing, sampler_addressing_modes()),
          code_of(sampler.filter, sampler_filters())};
}

}  // namespace clwhy
