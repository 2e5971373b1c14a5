// Turns profiling on for every queue, and hides that from a program that did not ask for it.
#include <algorithm>
#include <cstring>
#include <vector>

#include "capture/layer/layer.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

using Properties = std::vector<cl_queue_properties>;

// What each was made with, where that lacks profiling.
auto& unprofiled() { return lasting<Registry<cl_command_queue, Properties>>(); }

cl_command_queue noted(cl_command_queue queue, bool asked_for_profiling, const Properties& given) {
  ++board().queues;
  board().profiled_queues += asked_for_profiling;
  quietly([&] { asked_for_profiling ? unprofiled().erase(queue) : unprofiled().put(queue, given); });
  return queue;
}

cl_command_queue create(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                        cl_int* error) {
  return noted(next().clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, error),
               (flags & CL_QUEUE_PROFILING_ENABLE) != 0, {});
}

cl_command_queue create_with_properties(cl_context context, cl_device_id device,
                                        const cl_queue_properties* list, cl_int* error) {
  Properties given;
  Properties changed{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  cl_queue_properties flags = 0;
  for (const cl_queue_properties* pair = list; pair != nullptr && pair[0] != 0; pair += 2) {
    given.insert(given.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      changed[1] |= flags = pair[1];
    } else {
      changed.insert(changed.end(), pair, pair + 2);
    }
  }
  if (list != nullptr) given.push_back(0);
  changed.push_back(0);
  const bool is_kept = (flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) != 0;
  return noted(
      next().clCreateCommandQueueWithProperties(context, device, is_kept ? list : changed.data(), error),
      is_kept, given);
}

cl_int queue_info(cl_command_queue queue, cl_command_queue_info what, std::size_t size, void* value,
                  std::size_t* size_out) {
  const bool could_tell = what == CL_QUEUE_PROPERTIES || what == CL_QUEUE_PROPERTIES_ARRAY;
  const std::optional<Properties> given = could_tell ? unprofiled().find(queue) : std::nullopt;
  if (given && what == CL_QUEUE_PROPERTIES_ARRAY) {
    const std::size_t bytes = given->size() * sizeof(cl_queue_properties);
    if (value != nullptr && size < bytes) return CL_INVALID_VALUE;
    if (value != nullptr) std::ranges::copy(*given, static_cast<cl_queue_properties*>(value));
    if (size_out != nullptr) *size_out = bytes;
    return CL_SUCCESS;
  }
  const cl_int error = next().clGetCommandQueueInfo(queue, what, size, value, size_out);
  if (given && error == CL_SUCCESS && value != nullptr)
    *static_cast<cl_command_queue_properties*>(value) &=
        ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
  return error;
}

cl_int profiling_info(cl_event event, cl_profiling_info what, std::size_t size, void* value,
                      std::size_t* size_out) {
  if (unprofiled().find(info<cl_command_queue>(next().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE)))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  return next().clGetEventProfilingInfo(event, what, size, value, size_out);
}

}  // namespace

void watch_queues(cl_icd_dispatch& calls) {
  calls.clCreateCommandQueue = create;
  calls.clCreateCommandQueueWithProperties = create_with_properties;
  calls.clGetCommandQueueInfo = queue_info;
  calls.clGetEventProfilingInfo = profiling_info;
}

}  // namespace clwhy::capture
