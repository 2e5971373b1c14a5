#include "capture/layer/check.hpp"

#include <cstring>

#include "capture/layer/objects.hpp"
#include "run/value_differences.hpp"

namespace clwhy::capture {
namespace {

// Behind each output, to show a write past its end.
constexpr std::size_t kGuardBytes = 256 << 10;
constexpr std::byte kGuardValue{0xA5};

constexpr std::size_t kReadPiece = 16 << 20;

double as_number(const Element& element) {
  return std::visit([](auto held) { return static_cast<double>(held); }, element);
}

}  // namespace

Check::Check(cl_command_queue queue, KernelState kernel, Range range, std::uint64_t launch)
    : queue_(retained(queue)),
      context_(info<cl_context>(next().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)),
      device_(info<cl_device_id>(next().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)),
      kernel_(std::move(kernel)),
      range_(std::move(range)),
      launch_(launch) {
  for (const Region& region : regions_of(kernel_, arguments_)) regions_.push_back({region});
  const auto largest = info<cl_ulong>(next().clGetDeviceInfo, device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  for (const bool takes_outputs : {false, true}) {
    for (std::size_t index = arguments_.size(); index-- > 0;) {
      const std::optional<std::size_t>& memory = arguments_[index].memory;
      if (!memory || substitute().replacement().comparands.at(index).is_output != takes_outputs) continue;
      Copied& region = regions_[*memory];
      region.argument = index;
      if (takes_outputs && !region.image && region.bytes() + kGuardBytes <= largest)
        region.guard_bytes = kGuardBytes;
    }
  }
}

std::uint64_t Check::bytes() const {
  std::uint64_t total = 0;
  for (const Copied& region : regions_) total += (region.image ? 3 : 2) * region.bytes() + region.guard_bytes;
  return total;
}

std::uint64_t Check::device_bytes() const {
  return info<cl_ulong>(next().clGetDeviceInfo, device_, CL_DEVICE_GLOBAL_MEM_SIZE);
}

Memory Check::new_buffer(std::size_t bytes) const {
  cl_int error = CL_SUCCESS;
  cl_mem buffer = next().clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &error);
  require(error);
  return owned(buffer, next().clReleaseMemObject);
}

void Check::make_stand_in(Copied& region) {
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> sides = in_three(region.image->sides);
  const cl_image_format format{region.image->order, region.image->type};
  const cl_image_desc shape{info<cl_mem_object_type>(next().clGetMemObjectInfo, region.memory, CL_MEM_TYPE),
                            sides[0], sides[1], sides[2]};
  cl_int error = CL_SUCCESS;
  region.stand_in = owned(next().clCreateImage(context_, CL_MEM_READ_WRITE, &format, &shape, nullptr, &error),
                          next().clReleaseMemObject);
  require(error);
  cl_event filled = nullptr;
  require(next().clEnqueueCopyBufferToImage(queue_.get(), region.replaced.get(), region.stand_in.get(), 0,
                                            origin.data(), sides.data(), 1, std::array{last_.get()}.data(),
                                            &filled));
  last_ = owned(filled, next().clReleaseEvent);
}

void Check::copy_inputs(std::span<const cl_event> awaited) {
  for (Copied& region : regions_) {
    region.replaced = new_buffer(region.bytes() + region.guard_bytes);
    region.original = new_buffer(region.bytes());
    cl_event previous = last_.get();
    last_ = copy_out(queue_.get(), region, region.replaced.get(), last_ ? std::span(&previous, 1) : awaited);
    if (region.image) make_stand_in(region);
    if (region.guard_bytes == 0) continue;
    cl_event filled = nullptr;
    require(next().clEnqueueFillBuffer(queue_.get(), region.replaced.get(), &kGuardValue, 1, region.bytes(),
                                       region.guard_bytes, 1, std::array{last_.get()}.data(), &filled));
    last_ = owned(filled, next().clReleaseEvent);
  }
}

cl_mem Check::view_for(std::size_t argument) {
  const ArgumentRecord& given = arguments_[argument];
  const Copied& region = regions_[given.memory.value()];
  if (region.image) return region.stand_in.get();
  if (given.offset == 0) return region.replaced.get();
  cl_mem own = memory_in(given.bytes);
  Memory& view = views_[own];
  const cl_buffer_region part{given.offset, info<std::size_t>(next().clGetMemObjectInfo, own, CL_MEM_SIZE)};
  cl_int error = CL_SUCCESS;
  if (!view)
    view =
        owned(next().clCreateSubBuffer(region.replaced.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &error),
              next().clReleaseMemObject);
  require(error);
  return view.get();
}

void Check::run_replacement(std::span<const cl_event> awaited) {
  std::vector<GivenArgument> on_copies = kernel_.arguments;
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    if (!arguments_[index].memory) continue;
    cl_mem copy = view_for(index);
    std::memcpy(on_copies[index].record.bytes.data(), static_cast<const void*>(&copy), sizeof(cl_mem));
  }
  cl_event previous = last_.get();
  last_ = replacement_launch_ =
      owned(substitute().launch(queue_.get(), range_, on_copies, last_ ? std::span(&previous, 1) : awaited),
            next().clReleaseEvent);
}

void Check::copy_results(cl_event original) {
  cl_event previous = original;
  for (const Copied& region : regions_) {
    last_ = copy_out(queue_.get(), region, region.original.get(), {&previous, 1});
    previous = last_.get();
    if (!region.image) continue;
    Region stand_in = region;
    stand_in.memory = region.stand_in.get();
    last_ = copy_out(queue_.get(), stand_in, region.replaced.get(), {&previous, 1});
    previous = last_.get();
  }
}

std::optional<MismatchRecord> Check::mismatch_in(const Copied& region, std::span<std::byte> got,
                                                 std::span<std::byte> right) const {
  const Comparand& comparand = substitute().replacement().comparands.at(region.argument);
  MismatchRecord record{launch_, range_.global, range_.local, {}, region.argument};
  for (const ArgumentRecord& argument : arguments_) record.arguments.push_back(argument.bytes);
  const std::span<std::byte> guard = got.subspan(right.size());
  record.is_overrun = std::ranges::count(guard, kGuardValue) != std::ssize(guard);
  if (record.is_overrun) return record;
  if (comparand.is_scratch || std::memcmp(got.data(), right.data(), right.size()) == 0) return std::nullopt;

  const Element element = element_named(comparand.type).value();
  Padding padding;
  if (comparand.lanes == 3) {
    padding.bytes.resize(3 * size_of(element), false);
    padding.bytes.resize(4 * size_of(element), true);
  }
  const LaneScales scales = is_integer(element)
                                ? LaneScales(1)
                                : lane_scales({right, element}, comparand.lanes + !padding.empty(), padding);
  const Differences found =
      differences({got.first(right.size()), element}, right, 0,
                  {comparand.absolute, comparand.relative, comparand.typical}, scales, {padding});
  if (found.wrong == 0) return std::nullopt;
  record.elements = right.size() / size_of(element);
  record.wrong = found.wrong;
  record.first = found.first.index;
  record.got = as_number(found.first.got);
  record.expected = as_number(found.first.expected);
  record.worst = found.worst;
  record.worst_share = found.worst_share;
  record.typical = found.typical;
  return record;
}

std::optional<MismatchRecord> Check::compare(const std::function<void()>& note_progress) const {
  if (status_of(replacement_launch_.get()) < 0 || status_of(last_.get()) < 0)
    throw std::runtime_error("a launch or a copy failed on the device");
  // The program's queue may be held up by now.
  cl_int error = CL_SUCCESS;
  const Queue own =
      owned(next().clCreateCommandQueue(context_, device_, 0, &error), next().clReleaseCommandQueue);
  require(error);
  const auto contents = [&](const Memory& buffer, std::size_t bytes) {
    std::vector<std::byte> all(bytes);
    for (std::size_t offset = 0; offset < bytes; offset += kReadPiece) {
      require(next().clEnqueueReadBuffer(own.get(), buffer.get(), CL_TRUE, offset,
                                         std::min(kReadPiece, bytes - offset), &all[offset], 0, nullptr,
                                         nullptr));
      note_progress();
    }
    return all;
  };
  for (const Copied& region : regions_) {
    std::vector<std::byte> got = contents(region.replaced, region.bytes() + region.guard_bytes);
    std::vector<std::byte> right = contents(region.original, region.bytes());
    if (std::optional<MismatchRecord> mismatch = mismatch_in(region, got, right)) return mismatch;
  }
  return std::nullopt;
}

}  // namespace clwhy::capture
