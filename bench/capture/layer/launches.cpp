#include "capture/layer/kernel_log.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {
namespace {

std::vector<std::size_t> sides_of(const std::size_t* sides, cl_uint dimensions) {
  return sides != nullptr && dimensions <= 3 ? std::vector(sides, sides + dimensions)
                                             : std::vector<std::size_t>{};
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local, cl_uint awaited_count,
              const cl_event* awaited, cl_event* wanted) {
  KernelLog* log = nullptr;
  KernelLog::Plan plan;
  quietly([&] {
    std::string name;
    kernels().with(kernel, [&](const KernelState& state) { name = state.name; });
    if (name.empty()) return;
    log = &KernelLog::named(name);
    const LaunchRecord sizes{.global = sides_of(global, dimensions),
                             .local = sides_of(local, dimensions),
                             .global_offset = sides_of(offset, dimensions)};
    plan = log->prepare(queue, kernel, sizes, {awaited, awaited != nullptr ? awaited_count : 0});
  });
  cl_event own = nullptr;
  const cl_int error = next().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                     awaited_count, awaited, &own);
  if (error != CL_SUCCESS || own == nullptr) return error;
  if (log != nullptr) quietly([&] { log->finish(plan, own); });
  time_command(own, wanted, log != nullptr ? &log->tally : nullptr, plan.shape);
  return error;
}

cl_int launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint awaited_count, const cl_event* awaited,
                   cl_event* wanted) {
  const std::size_t one = 1;
  return launch(queue, kernel, 1, nullptr, &one, &one, awaited_count, awaited, wanted);
}

}  // namespace

void watch_launches(cl_icd_dispatch& calls) {
  calls.clEnqueueNDRangeKernel = launch;
  calls.clEnqueueTask = launch_task;
}

}  // namespace clwhy::capture
