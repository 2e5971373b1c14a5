#include "capture/layer/snapshot.hpp"

#include <algorithm>
#include <memory>

#include "capture/layer/objects.hpp"
#include "capture/layer/spool_files.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPieceBytes = 16 << 20;

void require(cl_int error) {
  if (error != CL_SUCCESS)
    throw std::runtime_error("reading its data failed with OpenCL error " + std::to_string(error));
}

void await(cl_event event) {
  const cl_int error = next().clWaitForEvents(1, &event);
  next().clReleaseEvent(event);
  require(error);
}

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  std::array files{std::ifstream(one, std::ios::binary), std::ifstream(other, std::ios::binary)};
  std::array pieces{std::string(1 << 16, '\0'), std::string(1 << 16, '\0')};
  while (files[0] && pieces[0] == pieces[1]) {
    for (const int side : {0, 1}) files[side].read(pieces[side].data(), std::ssize(pieces[side]));
  }
  return pieces[0] == pieces[1];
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
            begin + info<std::size_t>(next().clGetMemObjectInfo, memory, CL_MEM_SIZE)};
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
    : queue_(queue), record_(std::move(launch)) {
  if (kernel.program.empty())
    throw std::runtime_error("it comes from a binary that the program did not build from source in this run");
  record_.program = kernel.program;
  record_.device =
      text_info(next().clGetDeviceInfo,
                info<cl_device_id>(next().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE), CL_DEVICE_NAME);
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

// Through a buffer of our own, since the program's may be closed to the host.
void Snapshot::save(const Region& region, const fs::path& path) const {
  const std::size_t total = region.end - region.begin;
  std::vector<char> piece(region.image ? total : std::min(total, kPieceBytes));
  auto* context = info<cl_context>(next().clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT);
  cl_int error = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, decltype(next().clReleaseMemObject)> staging(
      next().clCreateBuffer(context, CL_MEM_READ_WRITE, piece.size(), nullptr, &error),
      next().clReleaseMemObject);
  require(error);
  std::ofstream file(path, std::ios::binary);
  for (std::size_t done = 0; done < total; done += piece.size()) {
    const std::size_t bytes = std::min(piece.size(), total - done);
    const std::array<std::size_t, 3> origin{};
    cl_event copied = nullptr;
    require(region.image ? next().clEnqueueCopyImageToBuffer(
                               queue_, region.memory, staging.get(), origin.data(),
                               in_three(region.image->sides).data(), 0, 0, nullptr, &copied)
                         : next().clEnqueueCopyBuffer(queue_, region.memory, staging.get(),
                                                      region.begin + done, 0, bytes, 0, nullptr, &copied));
    await(copied);
    require(next().clEnqueueReadBuffer(queue_, staging.get(), CL_TRUE, 0, bytes, piece.data(), 0, nullptr,
                                       nullptr));
    file.write(piece.data(), static_cast<std::streamsize>(bytes));
  }
  if (!file.flush()) throw std::runtime_error("its data could not be written");
}

void Snapshot::save_before(fs::path folder, std::span<const cl_event> awaited) {
  folder_ = std::move(folder);
  fs::create_directory(folder_);
  for (cl_event event : awaited) {
    // Its own queue may not have been flushed yet.
    if (auto* queue = info<cl_command_queue>(next().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))
      next().clFlush(queue);
    require(next().clWaitForEvents(1, &event));
  }
  for (std::size_t index = 0; index < regions_.size(); ++index)
    save(regions_[index], data_file(folder_, index, "before"));
}

std::uint64_t Snapshot::save_after(cl_event launched) {
  if (next().clWaitForEvents(1, &launched) != CL_SUCCESS)
    throw std::runtime_error("the launch failed on the device");
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    const Region& region = regions_[index];
    const fs::path after = data_file(folder_, index, "after");
    save(region, after);
    const bool has_changed = !have_same_bytes(data_file(folder_, index, "before"), after);
    if (!has_changed) fs::remove(after);
    record_.memories.push_back({region.end - region.begin, has_changed, region.image});
  }
  record_.nanoseconds = nanoseconds_of(launched).value_or(0);
  write_record(folder_ / "launch", record_);
  return record_.nanoseconds;
}

}  // namespace clwhy::capture
