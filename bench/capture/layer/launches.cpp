#include "capture/layer/events.hpp"
#include "capture/layer/kernel_log.hpp"

namespace clwhy::capture {
namespace {

std::vector<std::size_t> sides_of(const std::size_t* sides, cl_uint dimensions) {
  return sides != nullptr && dimensions <= 3 ? std::vector(sides, sides + dimensions)
                                             : std::vector<std::size_t>{};
}

// `launched` is null if the driver refused the launch.
void finish_take(PendingTake take, cl_event launched) {
  try {
    if (launched == nullptr) throw std::runtime_error("the driver refused the launch");
    next().clRetainEvent(launched);
    take.launched = owned(launched, next().clReleaseEvent);
    if (!take.has_failed) take.snapshot.copy_after(launched);
  } catch (const std::runtime_error& reason) {
    take.has_failed = true;
    take.schedule.shape().reason.set(reason.what());
    take.schedule.postpone();
  }
  save_when_ended(std::move(take));
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local, cl_uint awaited_count,
              const cl_event* awaited, cl_event* wanted) {
  const WaitList wait_list(awaited_count, awaited);
  awaited = wait_list.events();
  Plan plan;
  quietly([&] {
    std::string name;
    kernels().with(kernel, [&](const KernelState& state) { name = state.name; });
    if (name.empty() || (awaited == nullptr && awaited_count > 0)) return;
    KernelLog::named(name).prepare(plan, queue, kernel,
                                   {.global = sides_of(global, dimensions),
                                    .local = sides_of(local, dimensions),
                                    .global_offset = sides_of(offset, dimensions)},
                                   {awaited, awaited_count});
  });
  // The copies have waited for the program's list, and the launch waits for them.
  cl_event copied = plan.take ? plan.take->snapshot.last_copy().get() : nullptr;
  const cl_int error = next().clEnqueueNDRangeKernel(
      queue, kernel, dimensions, offset, global, local, copied != nullptr ? 1 : awaited_count,
      copied != nullptr ? &copied : awaited, &plan.timed.event);
  cl_event launched = error == CL_SUCCESS ? plan.timed.event : nullptr;
  if (plan.take) quietly([&] { finish_take(std::move(*plan.take), launched); });
  if (launched != nullptr) time_command(plan.timed, wanted);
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
