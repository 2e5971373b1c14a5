#include "capture/layer/snapshot.hpp"

#include <algorithm>

#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPieceBytes = 4 << 20;

}  // namespace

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
  for (const Region& region : regions_of(kernel, record_.arguments)) regions_.push_back({region});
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

void Snapshot::copy_all(Memory Copied::*target, std::span<const cl_event> awaited) {
  cl_event copied = nullptr;
  for (Copied& region : regions_) {
    const std::size_t bytes = region.end - region.begin;
    cl_int error = CL_SUCCESS;
    cl_mem copy = next().clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &error);
    region.*target = owned(copy, next().clReleaseMemObject);
    require(error);
    cl_event previous = copied;
    const std::uint64_t began = run_time();
    last_copy_ =
        copy_out(queue_.get(), region, copy, previous != nullptr ? std::span(&previous, 1) : awaited);
    copied = last_copy_.get();
    next().clRetainEvent(copied);
    time_command({.event = copied,
                  .activity = Activity::capture,
                  .name = "capture's copy",
                  .bytes = bytes,
                  .queue = queue_.get(),
                  .call_began = began},
                 nullptr);
  }
}

void Snapshot::copy_before(std::span<const cl_event> awaited) { copy_all(&Copied::before, awaited); }

void Snapshot::copy_after(cl_event launched) {
  last_copy_before_ = last_copy_;
  copy_all(&Copied::after, {&launched, 1});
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
  for (const Copied& region : regions_) {
    const std::size_t total = region.end - region.begin;
    const auto read = [&](const Memory& copy, std::size_t offset, std::string& piece) -> const std::string& {
      piece.resize(std::min(kPieceBytes, total - offset));
      const std::uint64_t began = run_time();
      require(next().clEnqueueReadBuffer(own.get(), copy.get(), CL_TRUE, offset, piece.size(), piece.data(),
                                         0, nullptr, nullptr));
      board().timeline.mark(Activity::background, began, run_time());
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
