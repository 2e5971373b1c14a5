#include "diagnose/why/lab/bench.hpp"

#include <algorithm>
#include <cstring>

#include "diagnose/why/probes/rewrite.hpp"
#include "measure/statistics.hpp"
#include "measure/timer.hpp"
#include "run/capacity.hpp"
#include "run/control.hpp"
#include "run/verify.hpp"
#include "run/watchdog.hpp"
#include "support/error.hpp"

namespace clwhy::why {
namespace {

constexpr double kSecondsToCheckAgain = 0.1;
constexpr double kBaselineSeconds = 0.1;
constexpr double kClearlySlower = 1.5;
constexpr double kSharp = 1.02;  // an interval that more samples need not narrow

void zero(std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{0}); }

// What it writes then counts as right. Zeroed outputs let it write only a part of them, or add to them.
Case as_own_control(Case variant, bool zeroes_outputs) {
  Problem problem = *variant.problem;
  for (Buffer& buffer : problem.buffers) {
    if (zeroes_outputs && buffer.role == Role::output && !buffer.fill) buffer.fill = zero;
  }
  problem.unverified = false;
  problem.control = std::make_shared<const Case>(variant);
  variant.problem = share(std::move(problem));
  return variant;
}

Case without_answers(Case variant) {
  Problem problem = *variant.problem;
  for (Buffer& buffer : problem.buffers) {
    buffer.expect = buffer.captured = nullptr;
    buffer.stands_for.clear();
  }
  std::erase_if(problem.buffers,
                [&](const Buffer& one) { return std::ranges::count(variant.others_outputs, one.name) > 0; });
  problem.control = nullptr;
  problem.unverified = true;
  variant.problem = share(std::move(problem));
  return variant;
}

}  // namespace

Bench::Bench(const Case& variant, Programs& programs, Clocks clocks, bool times_wrong)
    : programs_(programs), clocks_(clocks) {
  if (const auto reason = lack_of_memory({&variant}, programs.device().info)) throw Unsupported(*reason);
  try {
    if (!variant.problem->unverified || !hold_as_own_control(variant)) hold(variant);
  } catch (const WrongResult& wrong) {
    if (!times_wrong) throw;
    wrong_ = wrong.what();
    if (hold_as_own_control(without_answers(variant))) return;
    variant_ = without_answers(variant);
    workspace_.emplace(programs_.device(), variant_.problem);
  }
}

bool Bench::hold_as_own_control(const Case& variant) {
  unverifiable_ = "no buffer has output = true";
  if (std::ranges::count(variant.problem->buffers, Role::output, &Buffer::role) == 0) return false;
  for (const bool zeroes_outputs : {false, true}) {
    try {
      hold(as_own_control(variant, zeroes_outputs));
      unverifiable_.clear();
      return true;
    } catch (const Failure&) {
      unverifiable_ = "the kernel's own outputs hold NaNs, or differ from run to run";
    }
  }
  return false;
}

void Bench::hold(const Case& variant) {
  variant_ = variant;
  workspace_.emplace(programs_.device(), variant.problem);
  learn_from_control(*workspace_, programs_);
  const std::shared_ptr<const Case>& control = variant.problem->control;
  if (control && control->launches == variant.launches) return;
  verify(variant_, *start_kernels(variant_, variant_.launches, *workspace_, programs_), *workspace_);
}

std::unique_ptr<Execution> Bench::start(const Case& variant, const Launches& launches) {
  std::unique_ptr<Execution> execution = start_kernels(variant, launches, *workspace_, programs_);
  prepare_unchecked(variant, *execution, *workspace_);
  return execution;
}

Baseline Bench::baseline() {
  const std::unique_ptr<Execution> execution = start(variant_, variant_.launches);
  Timer timer(*execution, clocks_);
  Series series({timer}, clocks_.trusted);
  series.fill([](const Series& so_far) {
    if (so_far.wall_seconds() > 3 * kSlowCaseSeconds) return false;
    return so_far.size() < 3 || (so_far.size() < 50 && so_far.wall_seconds() < kBaselineSeconds);
  });
  Baseline found{series.first(), {}, series.clock(), unverifiable_, wrong_};
  for (const Buffer& buffer : variant_.problem->buffers) {
    if (!buffer.fill) continue;
    std::vector<std::byte> first_values(buffer.role == Role::input ? 0 : buffer.bytes());
    if (buffer.role != Role::input) buffer.fill(first_values);
    const std::span<std::byte> values =
        buffer.role == Role::input ? workspace_->expected(buffer) : first_values;
    const std::size_t step = buffer.element_bytes();
    if (std::memcmp(values.data(), values.data() + step, values.size() - step) == 0)
      found.constant_buffers.insert(buffer.name);
  }
  found.drift = workspace_->drift();
  const std::size_t runs = median(found.seconds) > kBaselineSeconds ? found.seconds.size() : kFewestPairs;
  if (variant_.launches.size() == 1) found.by_launch = {execution->launch_seconds()};
  while (variant_.launches.size() > 1 && found.by_launch.size() < runs) {
    timer.by_events();
    found.by_launch.push_back(execution->launch_seconds());
  }
  return found;
}

std::string Bench::wrongness(const Launches& launches) {
  const std::unique_ptr<Execution> execution = start_kernels(variant_, launches, *workspace_, programs_);
  try {
    Case rewrite = variant_;
    rewrite.name = variant_.name.as("rewrite");  // or a difference would read as a race in the original
    Verification found = verify(rewrite, *execution, *workspace_);
    verify_again(rewrite, *execution, *workspace_, kSecondsToCheckAgain, found);
    return "";
  } catch (const Failure& failure) {
    restore_inputs();
    return failure.what();
  }
}

void Bench::restore_inputs() {
  for (const Buffer& buffer : variant_.problem->buffers) {
    if (buffer.role == Role::input) workspace_->on_device(buffer.name).write(0, workspace_->expected(buffer));
  }
}

std::string Bench::disagreement(const Launches& original, const Launches& changed, const DataTrial& trial) {
  if (kept_.original != original || kept_.buffers != trial.buffers) kept_ = {original, trial.buffers};
  std::string found =
      compare_on_other_data(variant_, *start(variant_, original), *start(variant_, changed), trial, kept_);
  restore_inputs();
  return found;
}

bool Bench::is_as_accurate(const Launches& original, const Launches& changed, const Launches& precise) {
  return why::is_as_accurate(variant_, *start(variant_, original), *start(variant_, changed),
                             *start(variant_, precise));
}

std::vector<Samples> Bench::time(const std::vector<Launches>& columns, const Sampling& sampling) {
  std::vector<std::unique_ptr<Execution>> executions(columns.size());
  std::ranges::transform(columns, executions.begin(),
                         [&](const Launches& one) { return start(variant_, one); });
  std::vector<Timer> timers;
  timers.reserve(columns.size());
  for (const auto& execution : executions) timers.emplace_back(*execution, clocks_);
  Series series(std::move(timers), clocks_.trusted);
  series.fill([&](const Series& so_far) {
    if (so_far.size() == 0) return true;
    const std::vector<Samples>& taken = so_far.columns();
    const bool is_hopeless = std::all_of(taken.begin(), taken.end() - 1, [&](const Samples& other) {
      return std::ranges::min(taken.back()) > kClearlySlower * std::ranges::max(other);
    });
    if (so_far.size() < sampling.least && !(sampling.gives_up && is_hopeless)) return true;
    const auto is_even = [](const Samples& times) {
      return std::ranges::max(times) < kSharp * std::ranges::min(times);
    };
    if (sampling.gives_up && std::ranges::all_of(taken, is_even)) return false;
    if (so_far.size() >= kFewestPairs) {
      const Ratio ratio = paired_ratio(taken.front(), taken.back());
      if (ratio.high < kSharp * ratio.low) return false;
    }
    return so_far.size() < sampling.most && so_far.wall_seconds() < sampling.seconds;
  });
  return series.columns();
}

std::vector<std::uint8_t> Bench::log_of(const Launches& launches, std::size_t words) {
  Case logging = variant_;
  logging.scratch.push_back({kLogBuffer, std::uint32_t{}, words, Role::scratch, zero});
  const std::unique_ptr<Execution> execution = start(logging, launches);
  execution->restore();
  {
    const watchdog::Deadline deadline(watchdog::Scope::launch);
    execution->run(1);
  }
  std::vector<std::uint8_t> log(words * sizeof(std::uint32_t));
  execution->storage(kLogBuffer).read(0, std::as_writable_bytes(std::span(log)));
  return log;
}

}  // namespace clwhy::why
