// The launches of a program under --try.
#include "capture/layer/checks.hpp"
#include "capture/layer/events.hpp"
#include "capture/layer/objects.hpp"
#include "capture/layer/spool_files.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {
namespace {

// The launches of a series are checked at gaps that grow to one part in so many of their number, since nobody
// knows yet which will be the last.
constexpr std::uint64_t kKernelGap = 4;
constexpr std::uint64_t kSetGap = 1;

// Counts a launch into the series of its kernel, of its size, and of its set of size and scalars.
class DueChecks {
 public:
  DueChecks(const KernelState& kernel, const Range& range) {
    TrialTally& tally = kernel.substitute->tally();
    std::uint64_t key = 2 * kernel.substitute->index() + 2;
    series_[0] = board().series.at(key | 1);
    mix(key, range.global);
    mix(key, range.local);
    series_[1] = within_limit(key, tally.sizes, kMostSizesChecked);
    mix(key, range.offset);
    for (const GivenArgument& argument : kernel.arguments) {
      const std::vector<std::uint8_t>& bytes = argument.record.bytes;
      cl_mem memory = memory_in(bytes);
      // Handles differ from launch to launch. What counts is which arguments are the same memory.
      const auto is_it = [&](const GivenArgument& other) { return other.record.bytes == bytes; };
      key = 31 * key + argument.record.size;
      if (memory != nullptr) key += std::ranges::find_if(kernel.arguments, is_it) - kernel.arguments.begin();
      if (memory == nullptr && !sampler_in(bytes)) mix(key, bytes);
    }
    series_[2] = within_limit(key, tally.sets, kMostSetsChecked);
    if (series_[2] == nullptr) ++tally.past_limits;
    for (CheckedSeries* series : series_)
      is_due_ |= series != nullptr && ++series->launches >= series->next_check;
  }

  [[nodiscard]] bool is_due() const { return is_due_; }
  [[nodiscard]] CheckedSeries* set() const { return series_[2]; }

  void note_begun() const {
    for (CheckedSeries* series : series_) {
      if (series == nullptr || series->launches < series->next_check) continue;
      const std::uint64_t launches = series->launches;
      series->next_check =
          launches + std::max<std::uint64_t>(launches / (series == series_[0] ? kKernelGap : kSetGap), 1);
    }
  }

 private:
  static CheckedSeries* within_limit(std::uint64_t key, Counter& known, std::uint64_t limit) {
    if (CheckedSeries* series = board().series.find(key | 1)) return series;
    if (known >= limit) return nullptr;
    ++known;
    return board().series.at(key | 1);
  }

  std::array<CheckedSeries*, 3> series_{};
  bool is_due_ = false;
};

void count_unfit(TrialTally& tally, const std::exception& reason) {
  if (++tally.unfit == 1) tally.unfit_reason.set(reason.what());
}

// Enqueues the replacement on copies, if a check is due. Returns whether the check is whole so far.
bool begin_check(std::optional<PendingCheck>& pending, cl_command_queue queue, const KernelState& kernel,
                 const Range& range, std::span<const cl_event> awaited) {
  TrialTally& tally = kernel.substitute->tally();
  const std::uint64_t number = tally.tally.calls + 1;
  bool is_replacement_at_fault = true;
  try {
    kernel.substitute->require_fit(range, kernel.arguments);
    is_replacement_at_fault = false;
    if (const DueChecks due(kernel, range); due.is_due()) {
      Check check(queue, kernel, range, number);
      if (!has_room_for(check)) throw std::runtime_error("the device had no room for copies of its data");
      pending.emplace(PendingCheck{std::move(check), due.set()}).check.copy_inputs(awaited);
      is_replacement_at_fault = true;
      pending->check.run_replacement(awaited);
      due.note_begun();
    }
  } catch (const std::runtime_error& reason) {
    is_replacement_at_fault ? count_unfit(tally, reason) : tally.unchecked_reason.set(reason.what());
    tally.replaced += !is_replacement_at_fault;
    return false;
  }
  ++tally.replaced;
  return true;
}

void end_check(PendingCheck pending, cl_event original) {
  try {
    if (original != nullptr) {
      pending.check.copy_results(original);
      next().clRetainEvent(original);
      pending.original = owned(original, next().clReleaseEvent);
    }
  } catch (const std::runtime_error& reason) {
    pending.check.substitute().tally().unchecked_reason.set(reason.what());
  }
  compare_when_ended(std::move(pending));
}

// Nothing for a kernel that is left alone.
std::optional<KernelState> replaceable(cl_kernel kernel) {
  std::optional<KernelState> found;
  kernels().with(kernel, [&](const KernelState& state) {
    if (state.substitute) found = state;
    const auto namesake = std::ranges::find(replacements(), state.name, &Replacement::kernel);
    if (!state.substitute && namesake != replacements().end())
      ++board().trials[namesake - replacements().begin()].other_source;
  });
  return found;
}

cl_int try_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                  const std::size_t* global, const std::size_t* local, cl_uint awaited_count,
                  const cl_event* awaited, cl_event* wanted) {
  const WaitList wait_list(awaited_count, awaited);
  awaited = wait_list.events();
  TimedCommand timed;
  std::optional<PendingCheck> pending;
  bool is_checked = false;
  quietly([&] {
    const std::optional<KernelState> state = replaceable(kernel);
    const Range range{sides_of(global, dimensions), sides_of(local, dimensions),
                      sides_of(offset, dimensions)};
    if (!state || range.global.empty() || (awaited == nullptr) != (awaited_count == 0)) return;
    TrialTally& tally = state->substitute->tally();
    timed.tally = &tally.tally;
    if (trial_run() == TrialRun::verifying)
      is_checked = begin_check(pending, queue, *state, range, {awaited, awaited_count});
    if (trial_run() != TrialRun::with_change) return;
    try {
      timed.event = state->substitute->launch(queue, range, state->arguments, {awaited, awaited_count});
      ++tally.replaced;
    } catch (const std::runtime_error& reason) {
      count_unfit(tally, reason);
    }
  });
  cl_int error = CL_SUCCESS;
  if (timed.event == nullptr) {
    // The check has waited for the program's list, and the original waits for the check.
    cl_event ahead = pending ? pending->check.last_command().get() : nullptr;
    error = next().clEnqueueNDRangeKernel(
        queue, kernel, dimensions, offset, global, local, ahead != nullptr ? 1 : awaited_count,
        ahead != nullptr ? &ahead : awaited, timed.tally != nullptr ? &timed.event : wanted);
  }
  if (pending) quietly([&] { end_check(std::move(*pending), is_checked ? timed.event : nullptr); });
  if (error == CL_SUCCESS && timed.event != nullptr) time_command(timed, wanted);
  return error;
}

}  // namespace

void replace_launches(cl_icd_dispatch& calls) {
  calls.clEnqueueNDRangeKernel = try_launch;
  calls.clEnqueueTask = task_through<try_launch>;
}

}  // namespace clwhy::capture
