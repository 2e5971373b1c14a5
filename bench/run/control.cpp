#include "run/control.hpp"

#include <algorithm>
#include <cmath>

#include "describe/choices.hpp"
#include "run/differences.hpp"
#include "run/verify.hpp"
#include "run/watchdog.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

constexpr const char* kFillAdvice = "An output that is written in part, or added to, needs a fill";

// Outputs start as NaNs, and so do the guards. Two variants that agree on a NaN have shown nothing.
template <class T>
void require_numbers(std::span<T> values, const std::string& name, const Padding& padding) {
  const auto is_nan = [&](const T& value) {
    return std::isnan(static_cast<double>(value)) && !padding.covers((&value - values.data()) * sizeof(T));
  };
  const auto first = std::ranges::find_if(values, is_nan);
  if (first == values.end()) return;
  throw WrongResult(fmt::format("{} of {} elements of {} are unwritten or NaN; the first is {}[{}]. {}",
                                std::ranges::count_if(values, is_nan), values.size(), name, name,
                                first - values.begin(), kFillAdvice));
}

// It is reported whatever its size, since rounding can tip a comparison, and so change a result by any
// amount.
void add_drift(const Buffer& buffer, Storage& own, const Padding& padding, Workspace& workspace) {
  const std::span<std::byte> answer = workspace.keep_answer(buffer, padding);
  buffer.captured(answer);
  const Differences found = differences(own, buffer, workspace, buffer.tolerance.value_or(Tolerance{}),
                                        common_scale({answer, buffer.element}), {padding});
  const Drift before = workspace.drift().value_or(Drift{});
  workspace.drift() = {before.differing + found.wrong, before.compared + buffer.count,
                       std::max({before.largest, found.largest, found.worst})};
}

void learn_from(const Case& control, Workspace& workspace, Programs& programs) {
  const std::unique_ptr<Execution> execution = start_kernels(control, control.launches, workspace, programs);
  verify(control, *execution, workspace);
  for (const Buffer& buffer : all_buffers(workspace.problem(), control)) {
    if (!workspace.lacks_answer(buffer)) continue;
    if (buffer.captured)
      add_drift(buffer, execution->storage(buffer.name), execution->padding(buffer.name), workspace);
    const std::span<std::byte> answer = workspace.keep_answer(buffer, execution->padding(buffer.name));
    if (buffer.captured) continue;  // a program's own data can hold NaNs
    std::visit([&]<class T>(
                   T) { require_numbers(view_as<T>(answer), buffer.name, execution->padding(buffer.name)); },
               buffer.element);
  }
  try {
    verify(control, *execution, workspace);  // this time integers, too, start from other values
  } catch (const Failure& difference) {
    throw WrongResult(
        fmt::format("{}. So it races, leaves elements unwritten or reads them before writing. {}",
                    difference.what(), kFillAdvice));
  }
}

}  // namespace

void learn_from_control(Workspace& workspace, Programs& programs) {
  const Problem& problem = workspace.problem();
  const auto lacks_answer = [&](const Buffer& buffer) { return workspace.lacks_answer(buffer); };
  if (!problem.control || std::ranges::none_of(problem.buffers, lacks_answer)) return;
  const std::string before = watchdog::blame(problem.control->name.text());
  std::string refusal;
  for (const Case& control : with_each_choice(*problem.control)) {
    try {
      learn_from(control, workspace, programs);
      watchdog::blame(before);
      return;
    } catch (const Unsupported& reason) {
      refusal = reason.what();
    } catch (const WrongResult& wrong) {
      watchdog::blame(before);
      throw WrongResult(fmt::format("in the control, {}: {}", control.name.text(), wrong.what()));
    } catch (const Failure& failure) {
      watchdog::blame(before);
      throw Failure(fmt::format("in the control, {}: {}", control.name.text(), failure.what()));
    }
  }
  throw Unsupported("the control cannot run: " + refusal);
}

}  // namespace clwhy
