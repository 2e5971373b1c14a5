#include "capture/layer/regions.hpp"

#include <algorithm>

#include "capture/layer/objects.hpp"

namespace clwhy::capture {
namespace {

bool is_shared_with_host(cl_mem memory) {
  const auto flags = info<cl_mem_flags>(next().clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  return (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) != 0 ||
         info<cl_uint>(next().clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT) > 0;
}

Region region_of(cl_mem memory) {
  const auto kind = info<cl_mem_object_type>(next().clGetMemObjectInfo, memory, CL_MEM_TYPE);
  if (kind == CL_MEM_OBJECT_BUFFER) {
    auto* parent = info<cl_mem>(next().clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    const auto begin = info<std::size_t>(next().clGetMemObjectInfo, memory, CL_MEM_OFFSET);
    return {parent != nullptr ? parent : memory, begin,
            begin + info<std::size_t>(next().clGetMemObjectInfo, memory, CL_MEM_SIZE), std::nullopt,
            is_shared_with_host(memory)};
  }
  if (kind != CL_MEM_OBJECT_IMAGE1D && kind != CL_MEM_OBJECT_IMAGE2D && kind != CL_MEM_OBJECT_IMAGE3D)
    throw std::runtime_error("it takes a pipe, an image array or an image buffer");
  const auto ask = [&](cl_uint what) { return info<std::size_t>(next().clGetImageInfo, memory, what); };
  const auto format = info<cl_image_format>(next().clGetImageInfo, memory, CL_IMAGE_FORMAT);
  ImageRecord image{{ask(CL_IMAGE_WIDTH), ask(CL_IMAGE_HEIGHT), ask(CL_IMAGE_DEPTH)},
                    format.image_channel_order,
                    format.image_channel_data_type};
  image.sides.resize(kind == CL_MEM_OBJECT_IMAGE1D ? 1 : kind == CL_MEM_OBJECT_IMAGE2D ? 2 : 3);
  const auto [width, height, depth] = in_three(image.sides);
  return {memory, 0, width * height * depth * ask(CL_IMAGE_ELEMENT_SIZE), image};
}

}  // namespace

void require(cl_int error) {
  if (error != CL_SUCCESS)
    throw std::runtime_error("copying its data failed with OpenCL error " + std::to_string(error));
}

Queue retained(cl_command_queue queue) {
  require(next().clRetainCommandQueue(queue));
  return owned(queue, next().clReleaseCommandQueue);
}

std::array<std::size_t, 3> in_three(const std::vector<std::size_t>& sides) {
  std::array<std::size_t, 3> all{1, 1, 1};
  std::ranges::copy(sides, all.begin());
  return all;
}

std::vector<Region> regions_of(const KernelState& kernel, std::vector<ArgumentRecord>& arguments) {
  std::map<std::size_t, Region> by_argument;
  for (const GivenArgument& given : kernel.arguments) {
    if (given.kind == GivenArgument::Kind::svm || kernel.follows_svm_pointers)
      throw std::runtime_error("it uses shared virtual memory (SVM)");
    if (given.kind == GivenArgument::Kind::unseen)
      throw std::runtime_error("an argument is set through an extension, such as unified shared memory");
    if (cl_mem memory = memory_in(given.record.bytes)) by_argument[arguments.size()] = region_of(memory);
    arguments.push_back(given.record);
    arguments.back().sampler = sampler_in(given.record.bytes);
  }
  std::multimap<std::pair<cl_mem, std::size_t>, std::size_t> by_start;
  for (const auto& [argument, region] : by_argument)
    by_start.emplace(std::pair(region.memory, region.begin), argument);
  std::vector<Region> regions;
  for (const auto& [start, argument] : by_start) {
    const Region& region = by_argument.at(argument);
    if (regions.empty() || regions.back().memory != region.memory || regions.back().end <= region.begin)
      regions.push_back(region);
    regions.back().end = std::max(regions.back().end, region.end);
    arguments[argument].memory = regions.size() - 1;
    arguments[argument].offset = region.begin - regions.back().begin;
  }
  return regions;
}

Event copy_out(cl_command_queue queue, const Region& region, cl_mem buffer,
               std::span<const cl_event> awaited) {
  const std::array<std::size_t, 3> origin{};
  cl_event copied = nullptr;
  require(region.image ? next().clEnqueueCopyImageToBuffer(queue, region.memory, buffer, origin.data(),
                                                           in_three(region.image->sides).data(), 0,
                                                           awaited.size(), awaited.data(), &copied)
                       : next().clEnqueueCopyBuffer(queue, region.memory, buffer, region.begin, 0,
                                                    region.bytes(), awaited.size(), awaited.data(), &copied));
  return owned(copied, next().clReleaseEvent);
}

}  // namespace clwhy::capture
