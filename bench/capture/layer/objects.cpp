#include "capture/layer/objects.hpp"

#include <atomic>
#include <cstring>
#include <tuple>

#include "capture/layer/habits.hpp"
#include "capture/layer/host_memory.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

std::atomic<std::uint64_t> bytes_in_all = 0;

// The bytes that each has of its own.
auto& memories() { return lasting<Registry<cl_mem, std::size_t>>(); }
auto& samplers() { return lasting<Registry<cl_sampler, SamplerRecord>>(); }

void* handle_in(const std::vector<std::uint8_t>& value) {
  void* handle = nullptr;
  if (value.size() == sizeof(handle)) std::memcpy(&handle, value.data(), sizeof(handle));
  return handle;
}

void CL_CALLBACK forget(cl_mem memory, void* /*data*/) {
  const std::size_t bytes = memories().find(memory).value_or(0);
  bytes_in_all -= bytes;
  memories().erase(memory);
  if (bytes > 0) note_release();
  forget_mappings_of(memory);
}

// Returns the bytes that it has of its own.
std::size_t note(cl_mem memory) {
  const bool is_view =
      info<cl_mem>(next().clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT) != nullptr;
  const std::size_t bytes = is_view ? 0 : info<std::size_t>(next().clGetMemObjectInfo, memory, CL_MEM_SIZE);
  memories().put(memory, bytes);
  bytes_in_all += bytes;
  return bytes;
}

// The driver has just copied the host's data into a new object.
void note_creation(cl_mem memory, const void* data, std::size_t bytes, std::uint64_t nanoseconds) {
  Amount& route = board().routes[static_cast<std::size_t>(Route::creation)];
  ++route.calls;
  route.bytes += bytes;
  route.nanoseconds += nanoseconds;
  // An image's size on the device can exceed that of the host's data.
  const bool is_buffer =
      info<cl_mem_object_type>(next().clGetMemObjectInfo, memory, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER;
  if (is_buffer && note_upload(data, bytes)) board().repeated_uploads.nanoseconds += nanoseconds;
}

template <auto kCall, class... Arguments>
cl_mem create_memory(Arguments... arguments) {
  const void* copied = nullptr;
  if constexpr ((std::is_same_v<Arguments, void*> || ...)) {
    // The flags are the first of the parameters that have their type.
    constexpr std::array kIsFlags{std::is_same_v<Arguments, cl_mem_flags>...};
    const std::tuple given(arguments...);
    if ((std::get<std::ranges::find(kIsFlags, true) - kIsFlags.begin()>(given) & CL_MEM_COPY_HOST_PTR) != 0)
      copied = std::get<void*>(given);
  }
  const std::uint64_t began = run_time();
  cl_mem memory = (next().*kCall)(arguments...);
  const std::uint64_t ended = run_time();
  note_span(copied != nullptr ? Activity::host_transfer : Activity::allocation,
            copied != nullptr ? "create with CL_MEM_COPY_HOST_PTR" : "create a buffer or image", began,
            ended);
  if (memory == nullptr || next().clSetMemObjectDestructorCallback(memory, forget, nullptr) != CL_SUCCESS)
    return memory;
  const OwnWork own;
  quietly([&] {
    const std::size_t bytes = note(memory);
    if (bytes == 0 || !is_capturing()) return;
    note_allocation(bytes);
    if (copied != nullptr) note_creation(memory, copied, bytes, ended - began);
  });
  return memory;
}

template <auto kCall, class... Arguments>
cl_sampler create_sampler(Arguments... arguments) {
  cl_sampler sampler = (next().*kCall)(arguments...);
  const auto ask = [&](cl_uint what) { return info<cl_uint>(next().clGetSamplerInfo, sampler, what); };
  if (sampler != nullptr) {
    quietly([&] {
      samplers().put(sampler, {ask(CL_SAMPLER_NORMALIZED_COORDS) != 0, ask(CL_SAMPLER_ADDRESSING_MODE),
                               ask(CL_SAMPLER_FILTER_MODE)});
    });
  }
  return sampler;
}

template <auto... kCalls>
void note_memories(cl_icd_dispatch& calls) {
  ((calls.*kCalls = create_memory<kCalls>), ...);
}

}  // namespace

cl_mem memory_in(const std::vector<std::uint8_t>& value) {
  auto* memory = static_cast<cl_mem>(handle_in(value));
  return memories().find(memory) ? memory : nullptr;
}

std::uint64_t bytes_of_memories() { return bytes_in_all; }

std::optional<SamplerRecord> sampler_in(const std::vector<std::uint8_t>& value) {
  return samplers().find(static_cast<cl_sampler>(handle_in(value)));
}

void watch_objects(cl_icd_dispatch& calls) {
  using All = cl_icd_dispatch;
  note_memories<&All::clCreateBuffer, &All::clCreateBufferWithProperties, &All::clCreateSubBuffer,
                &All::clCreateImage, &All::clCreateImageWithProperties, &All::clCreateImage2D,
                &All::clCreateImage3D, &All::clCreateFromGLBuffer, &All::clCreateFromGLTexture,
                &All::clCreatePipe>(calls);
  calls.clCreateSampler = create_sampler<&All::clCreateSampler>;
  calls.clCreateSamplerWithProperties = create_sampler<&All::clCreateSamplerWithProperties>;
}

}  // namespace clwhy::capture
