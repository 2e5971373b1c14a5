#include "capture/layer/events.hpp"
#include "capture/layer/habits.hpp"
#include "capture/layer/kernel_log.hpp"
#include "capture/layer/spans.hpp"

namespace clwhy::capture {
namespace {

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
    const OwnWork own;
    std::string name;
    kernels().with(kernel, [&](const KernelState& state) { name = state.name; });
    if (name.empty() || (awaited == nullptr && awaited_count > 0)) return;
    KernelLog::named(name).prepare(plan, queue, kernel,
                                   {.global = sides_of(global, dimensions),
                                    .local = sides_of(local, dimensions),
                                    .global_offset = sides_of(offset, dimensions)},
                                   {awaited, awaited_count});
    note_launch(queue, kernel, plan.timed.kernel, sides_of(global, dimensions));
  });
  plan.timed.queue = queue;
  plan.timed.call_began = run_time();
  // The copies have waited for the program's list, and the launch waits for them.
  cl_event copied = plan.take ? plan.take->snapshot.last_copy().get() : nullptr;
  const cl_int error = next().clEnqueueNDRangeKernel(
      queue, kernel, dimensions, offset, global, local, copied != nullptr ? 1 : awaited_count,
      copied != nullptr ? &copied : awaited, &plan.timed.event);
  const OwnWork own;
  plan.timed.call_ended = run_time();
  cl_event launched = error == CL_SUCCESS ? plan.timed.event : nullptr;
  note_command(launched);
  if (plan.take) quietly([&] { finish_take(std::move(*plan.take), launched); });
  if (launched != nullptr) time_command(plan.timed, wanted);
  return error;
}

}  // namespace

void watch_launches(cl_icd_dispatch& calls) {
  calls.clEnqueueNDRangeKernel = launch;
  calls.clEnqueueTask = task_through<launch>;
}

}  // namespace clwhy::capture
