#include "run/verify.hpp"

#include <algorithm>
#include <cmath>

#include "run/differences.hpp"
#include "run/poison.hpp"
#include "run/watchdog.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace clwhy {
namespace {

std::string mismatch_text(const Case& variant, const Problem& problem, const Buffer& buffer,
                          const Differences& found) {
  const Mismatch& first = found.first;
  const std::string what =
      fmt::format("{} of {} elements of {} {}; the first, {}[{}] is {}", found.wrong, buffer.count,
                  buffer.name, buffer.role == Role::input ? "were overwritten" : "differ", buffer.name,
                  first.index, element_text(first.got));
  const std::string margin =
      first.allowed > 0 && std::isfinite(first.allowed) ? fmt::format(" within {:.2g}", first.allowed) : "";
  const std::string advice =
      problem.is_users && buffer.role != Role::input ? rounding_advice(buffer.element, found) : "";
  if (buffer.role == Role::input || buffer.expect || !problem.control)
    return fmt::format("wrong result: {}, expected {}{}{}", what, element_text(first.expected), margin,
                       advice);
  if (variant.name.variant() == problem.control->name.variant()) {
    return fmt::format("two runs disagree: {} in one and {} in the other{}", what,
                       element_text(first.expected), advice);
  }
  return fmt::format(
      "its output differs from the control's: {} here and {} in {}. Either can be at fault, and an expect "
      "file would tell which{}",
      what, element_text(first.expected), problem.control->name.variant(), advice);
}

class Check {
 public:
  Check(const Case& variant, Execution& execution, Workspace& workspace)
      : variant_(variant),
        execution_(execution),
        workspace_(workspace),
        buffers_(all_buffers(workspace.problem(), variant)) {}

  void guard_and_poison_scratch() {
    for (std::size_t position = 0; position < buffers_.size(); ++position) {
      const Buffer& buffer = buffers_[position];
      set_guards(execution_.storage(buffer.name), buffer, position);
      if (buffer.role == Role::scratch) poison(execution_.storage(buffer.name), buffer, workspace_);
    }
  }

  // Once for each problem. With a control, that is the first to be checked against an answer.
  void find_scales() {
    std::vector<const Buffer*> uneven;
    for (const Buffer& buffer : buffers_) {
      if (buffer.role != Role::output || workspace_.lacks_answer(buffer) || workspace_.scales(buffer.name))
        continue;
      const LaneScales& scales = workspace_.scales(buffer.name).emplace(scales_of(buffer));
      if (has_small_lane(scales) && tolerance_of(buffer).typical > 0) uneven.push_back(&buffer);
    }
    if (!uneven.empty()) measure_cancellation(uneven);
  }

  void run_on_poisoned_outputs(const std::function<void()>& before_the_run = [] {}) {
    for (const Buffer& buffer : buffers_) {
      if (buffer.role == Role::output) poison(execution_.storage(buffer.name), buffer, workspace_);
    }
    for (const Transfer& download : variant_.downloads) {
      const Buffer& source = workspace_.buffer(download.from);
      if (source.role == Role::output) poison(workspace_.on_device(source.name), source, workspace_);
    }
    execution_.restore();
    before_the_run();
    const watchdog::Deadline deadline(watchdog::Scope::launch, execution_.caveat());
    execution_.run(1);
  }

  // Damage to inputs and guards lasts, so one look after many runs finds it.
  void require_no_damage() {
    for (std::size_t position = 0; position < buffers_.size(); ++position) {
      const Buffer& buffer = buffers_[position];
      check_guards(execution_.storage(buffer.name), buffer, position);
      if (buffer.role == Role::input) require_match(buffer, {});
    }
  }

  Verification outputs() {
    Verification found{.launches = 1, .drift = workspace_.drift()};
    for (const Buffer& buffer : buffers_) {
      if (buffer.role != Role::output) continue;
      if (!workspace_.lacks_answer(buffer)) {
        found.max_error = std::max(found.max_error, require_match(buffer, tolerance_of(buffer)));
      } else if (workspace_.problem().unverified && !buffer.is_in_place()) {
        found.unwritten += bytes_still_poisoned(execution_.storage(buffer.name), workspace_);
      }
    }
    return found;
  }

  // Without right values, a kernel that has stopped working still shows by what it no longer writes.
  void require_as_much_written(std::size_t unwritten_at_first, std::size_t unwritten_now) const {
    std::size_t bytes = 0;
    for (const Buffer& buffer : buffers_) {
      if (workspace_.lacks_answer(buffer) && !buffer.is_in_place()) bytes += buffer.bytes();
    }
    if (2 * unwritten_now > bytes + unwritten_at_first)
      throw Failure("wrong result: a later run did not write most of the output that the first run wrote");
  }

  [[nodiscard]] std::string later_run_advice() const {
    const auto is_kept = [](const Buffer& buffer) { return !buffer.is_in_place(); };
    const auto kept = std::ranges::find_if(variant_.scratch, is_kept);
    if (kept == variant_.scratch.end()) return "Its first run passed, so it probably races";
    return fmt::format(
        "Its first run passed, so it races, or depends on what an earlier run left in {}: a scratch buffer "
        "with a fill is reset before every run",
        kept->name);
  }

  [[noreturn]] void fail(std::string text) const {
    if (const std::string caveat = execution_.caveat(); !caveat.empty()) text += ". Note that " + caveat;
    throw WrongResult(text);
  }

 private:
  [[nodiscard]] Tolerance tolerance_of(const Buffer& buffer) const {
    return variant_.own_tolerance.value_or(buffer.tolerance.value_or(workspace_.problem().tolerance));
  }

  LaneScales scales_of(const Buffer& buffer) {
    const TypedValues right{workspace_.expected(buffer), buffer.element};
    if (!workspace_.problem().is_users || is_integer(buffer.element)) return common_scale(right);
    // The control's values, in whatever precision, carry the control's rounding.
    if (!buffer.expect && !buffer.stands_for.empty()) {
      const std::optional<LaneScales>& controls = workspace_.scales(buffer.stands_for);
      if (controls && size_of(workspace_.buffer(buffer.stands_for).element) < buffer.element_bytes())
        return *controls;
    }
    const std::size_t lanes = buffer.image ? buffer.image->order().channels
                                           : execution_.record_bytes(buffer.name) / buffer.element_bytes();
    const Padding padding = workspace_.answer_padding(buffer);
    return lane_scales(right, std::max<std::size_t>(lanes, 1),
                       padding.empty() ? execution_.padding(buffer.name) : padding);
  }

  std::vector<std::byte> contents(const Buffer& buffer) {
    std::vector<std::byte> bytes(buffer.bytes());
    execution_.storage(buffer.name).read(0, bytes);
    return bytes;
  }

  // The rounding of an input that is coarser than the outputs would pass for theirs.
  void nudge_inputs(std::size_t steps, std::size_t least_element_bytes) {
    for (const Buffer& buffer : buffers_) {
      if (!buffer.fill || is_integer(buffer.element) || buffer.element_bytes() < least_element_bytes)
        continue;
      std::vector<std::byte> values(buffer.bytes());
      buffer.fill(values);
      nudge({values, buffer.element}, steps);
      execution_.storage(buffer.name).write(0, values);
    }
  }

  void measure_cancellation(const std::vector<const Buffer*>& outputs) {
    const std::size_t finest = std::ranges::max(outputs, {}, &Buffer::element_bytes)->element_bytes();
    std::map<std::string, NudgedRuns> runs;
    for (std::size_t steps = 0; steps < std::tuple_size_v<NudgedRuns>; ++steps) {
      run_on_poisoned_outputs([&] { nudge_inputs(steps, finest); });
      for (const Buffer* output : outputs) runs[output->name].at(steps) = contents(*output);
    }
    for (const Buffer* output : outputs)
      allow_for_cancellation(*workspace_.scales(output->name), std::move(runs[output->name]),
                             output->element);
    for (const Buffer& buffer : buffers_) {
      if (buffer.role == Role::input) execution_.storage(buffer.name).write(0, workspace_.expected(buffer));
    }
    guard_and_poison_scratch();
  }

  double require_match(const Buffer& buffer, Tolerance tolerance) {
    const Differences found =
        differences(execution_.storage(buffer.name), buffer, workspace_, tolerance,
                    workspace_.scales(buffer.name).value_or(LaneScales(1)),
                    {execution_.padding(buffer.name), workspace_.answer_padding(buffer)});
    if (found.wrong > 0) throw Failure(mismatch_text(variant_, workspace_.problem(), buffer, found));
    return found.largest;
  }

  const Case& variant_;
  Execution& execution_;
  Workspace& workspace_;
  std::vector<Buffer> buffers_;
};

}  // namespace

std::string rounding_advice(const Element& element, const Differences& found) {
  const std::size_t bytes = size_of(element);
  if (is_integer(element)) {
    const bool is_one_level = bytes <= 2 && found.worst == 1;
    return is_one_level ? ". None is off by more than 1, as from rounding: if that is fine, set tolerance = 1"
                        : "";
  }
  const double rounding_share = bytes == 2 ? 5e-2 : bytes == 4 ? 2e-3 : 1e-6;
  if (!(found.worst_share <= rounding_share)) return "";
  const auto next_power_of_ten = [](double value) { return std::pow(10, std::ceil(std::log10(value))); };
  const double relative = next_power_of_ten(std::max(found.worst_share, 1e-17));
  return fmt::format(
      ". None is off by more than {:.1g} of its size, which looks like rounding: if that is fine, set "
      "tolerance = {{ relative = {:g}, absolute = {:g} }}",
      found.worst_share, relative, next_power_of_ten(relative * found.typical));
}

std::string element_text(const Element& element) {
  return std::visit(
      []<class T>(T value) {
        if constexpr (std::is_same_v<T, Half>) {
          return fmt::to_string(static_cast<double>(value));
        } else {
          return fmt::format("{}", +value);
        }
      },
      element);
}

Verification verify(const Case& variant, Execution& execution, Workspace& workspace) {
  Check check(variant, execution, workspace);
  check.guard_and_poison_scratch();
  check.find_scales();
  check.run_on_poisoned_outputs();
  try {
    check.require_no_damage();
    return check.outputs();
  } catch (const Failure& failure) {
    check.fail(failure.what());
  }
}

void prepare_unchecked(const Case& variant, Execution& execution, Workspace& workspace) {
  Check(variant, execution, workspace).guard_and_poison_scratch();
}

void verify_again(const Case& variant, Execution& execution, Workspace& workspace, double seconds,
                  Verification& so_far) {
  Check check(variant, execution, workspace);
  const auto advising = [&](const std::function<void()>& look) {
    try {
      look();
    } catch (const Failure& failure) {
      check.fail(fmt::format("after timing, {}. {}", failure.what(), check.later_run_advice()));
    }
  };
  const Stopwatch spent;
  do {
    check.run_on_poisoned_outputs();
    advising([&] {
      const Verification found = check.outputs();
      check.require_as_much_written(so_far.unwritten, found.unwritten);
      so_far.max_error = std::max(so_far.max_error, found.max_error);
    });
  } while (++so_far.launches < kRunsToCheck && spent.seconds() < seconds);
  advising([&] { check.require_no_damage(); });
}

}  // namespace clwhy
