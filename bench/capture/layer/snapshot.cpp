#include "capture/layer/snapshot.hpp"

#include <algorithm>

#include "capture/layer/objects.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPieceBytes = 4 << 20;

void require(cl_int error) {
  if (error != CL_SUCCESS)
    throw std::runtime_error("copying its data failed with OpenCL error " + std::to_string(error));
}

Queue retained(cl_command_queue queue) {
  require(next().clRetainCommandQueue(queue));
  return owned(queue, next().clReleaseCommandQueue);
}

bool is_shared_with_host(cl_mem memory) {
  const auto flags = info<cl_mem_flags>(next().clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  return (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) != 0 ||
         info<cl_uint>(next().clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT) > 0;
}

std::array<std::size_t, 3> in_three(const std::vector<std::size_t>& sides) {
  std::array<std::size_t, 3> all{1, 1, 1};
  std::ranges::copy(sides, all.begin());
  return all;
}

}  // namespace

Snapshot::Region Snapshot::region_of(cl_mem memory) {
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

Snapshot::Snapshot(cl_command_queue queue, const KernelState& kernel, LaunchRecord launch)
    : queue_(retained(queue)),
      context_(info<cl_context>(next().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)),
      device_(info<cl_device_id>(next().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)),
      record_(std::move(launch)) {
  if (kernel.program.empty()) {
    const std::string unsaved = board().source_reason.get();
    throw std::runtime_error(
        unsaved.empty() ? "it comes from a binary that the program did not build from source in this run"
                        : unsaved);
  }
  record_.program = kernel.program;
  record_.device = text_info(next().clGetDeviceInfo, device_, CL_DEVICE_NAME);
  std::map<std::size_t, Region> by_argument;
  for (const GivenArgument& given : kernel.arguments) {
    if (given.kind == GivenArgument::Kind::svm || kernel.follows_svm_pointers)
      throw std::runtime_error("it uses shared virtual memory (SVM)");
    if (given.kind == GivenArgument::Kind::unseen)
      throw std::runtime_error("an argument is set through an extension, such as unified shared memory");
    if (cl_mem memory = memory_in(given.record.bytes))
      by_argument[record_.arguments.size()] = region_of(memory);
    record_.arguments.push_back(given.record);
    record_.arguments.back().sampler = sampler_in(given.record.bytes);
  }
  join(by_argument);
}

void Snapshot::join(const std::map<std::size_t, Region>& by_argument) {
  std::multimap<std::pair<cl_mem, std::size_t>, std::size_t> by_start;
  for (const auto& [argument, region] : by_argument)
    by_start.emplace(std::pair(region.memory, region.begin), argument);
  for (const auto& [start, argument] : by_start) {
    const Region& region = by_argument.at(argument);
    if (regions_.empty() || regions_.back().memory != region.memory || regions_.back().end <= region.begin)
      regions_.push_back(region);
    regions_.back().end = std::max(regions_.back().end, region.end);
    record_.arguments[argument].memory = regions_.size() - 1;
    record_.arguments[argument].offset = region.begin - regions_.back().begin;
  }
}

std::uint64_t Snapshot::bytes() const {
  std::uint64_t total = 0;
  for (const Region& region : regions_) total += region.end - region.begin;
  return total;
}

std::uint64_t Snapshot::largest_file_bytes() const {
  std::uint64_t largest = 0;
  for (const Region& region : regions_) largest = std::max(largest, region.end - region.begin);
  return largest;
}

std::uint64_t Snapshot::device_bytes() const {
  return info<cl_ulong>(next().clGetDeviceInfo, device_, CL_DEVICE_GLOBAL_MEM_SIZE);
}

void Snapshot::copy_all(Memory Region::*target, std::span<const cl_event> awaited) {
  const std::array<std::size_t, 3> origin{};
  cl_event copied = nullptr;
  for (Region& region : regions_) {
    const std::size_t bytes = region.end - region.begin;
    cl_int error = CL_SUCCESS;
    cl_mem copy = next().clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &error);
    region.*target = owned(copy, next().clReleaseMemObject);
    require(error);
    cl_event previous = copied;
    const cl_uint count = previous != nullptr ? 1 : awaited.size();
    const cl_event* list = previous != nullptr ? &previous : awaited.data();
    require(region.image ? next().clEnqueueCopyImageToBuffer(queue_.get(), region.memory, copy, origin.data(),
                                                             in_three(region.image->sides).data(), 0, count,
                                                             list, &copied)
                         : next().clEnqueueCopyBuffer(queue_.get(), region.memory, copy, region.begin, 0,
                                                      bytes, count, list, &copied));
    last_copy_ = owned(copied, next().clReleaseEvent);
  }
}

void Snapshot::copy_before(std::span<const cl_event> awaited) { copy_all(&Region::before, awaited); }

void Snapshot::copy_after(cl_event launched) {
  last_copy_before_ = last_copy_;
  copy_all(&Region::after, {&launched, 1});
}

LaunchRecord Snapshot::write_data(const fs::path& folder, const std::function<void()>& note_progress) const {
  // The program's queue may be held up by now.
  cl_int error = CL_SUCCESS;
  const Queue own =
      owned(next().clCreateCommandQueue(context_, device_, 0, &error), next().clReleaseCommandQueue);
  require(error);
  LaunchRecord record = record_;
  for (const ArgumentRecord& argument : record.arguments) {
    if (!argument.memory) mix(record.outcome, argument.bytes);
  }
  std::string before;
  std::string after;
  for (const Region& region : regions_) {
    const std::size_t total = region.end - region.begin;
    const auto read = [&](const Memory& copy, std::size_t offset, std::string& piece) -> const std::string& {
      piece.resize(std::min(kPieceBytes, total - offset));
      require(next().clEnqueueReadBuffer(own.get(), copy.get(), CL_TRUE, offset, piece.size(), piece.data(),
                                         0, nullptr, nullptr));
      note_progress();
      return piece;
    };
    const std::size_t index = record.memories.size();
    bool has_changed = false;
    NewFile before_file(data_file(folder, index, "before"));
    for (std::size_t offset = 0; offset < total; offset += kPieceBytes) {
      before_file.append(read(region.before, offset, before));
      mix(record.outcome, read(region.after, offset, after));
      has_changed |= before != after;
    }
    if (has_changed) {
      NewFile after_file(data_file(folder, index, "after"));
      for (std::size_t offset = 0; offset < total; offset += kPieceBytes)
        after_file.append(read(region.after, offset, after));
    }
    record.memories.push_back({total, has_changed, region.is_shared_with_host, region.image});
  }
  return record;
}

}  // namespace clwhy::capture
