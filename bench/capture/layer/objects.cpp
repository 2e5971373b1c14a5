#include "capture/layer/objects.hpp"

#include <atomic>
#include <cstring>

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
  bytes_in_all -= memories().find(memory).value_or(0);
  memories().erase(memory);
}

void note(cl_mem memory) {
  const bool is_view =
      info<cl_mem>(next().clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT) != nullptr;
  const std::size_t bytes = is_view ? 0 : info<std::size_t>(next().clGetMemObjectInfo, memory, CL_MEM_SIZE);
  memories().put(memory, bytes);
  bytes_in_all += bytes;
}

template <auto kCall, class... Arguments>
cl_mem create_memory(Arguments... arguments) {
  cl_mem memory = (next().*kCall)(arguments...);
  if (memory != nullptr && next().clSetMemObjectDestructorCallback(memory, forget, nullptr) == CL_SUCCESS)
    quietly([&] { note(memory); });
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
