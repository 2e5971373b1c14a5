#include "experiment/cases.hpp"

#include <algorithm>
#include <set>

#include "describe/choices.hpp"
#include "experiment/buffers.hpp"
#include "experiment/launches.hpp"
#include "run/capacity.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace clwhy {
namespace {

// With less than this share of its bytes on one side, a kernel is held against the other side's ceiling.
constexpr double kMinorShare = 0.1;

using ExperimentPtr = std::shared_ptr<const Experiment>;

// A variant's scratch buffers, each as large as any of these points needs it.
std::vector<Buffer> scratch_for(const Experiment& experiment, const VariantSpec& variant,
                                const std::vector<SweepPoint>& points) {
  std::vector<Buffer> scratch;
  for (const BufferSpec& spec : experiment.buffers) {
    if (spec.role != Role::scratch || !variant.takes(spec)) continue;
    Buffer& largest = scratch.emplace_back();
    for (const SweepPoint& point : points) {
      const Buffer buffer = make_buffer(spec, scope_at(experiment, point), experiment.is_reduced);
      if (buffer.count > largest.count) largest = buffer;
    }
  }
  return scratch;
}

// Whether a launch is given two different parts of the buffer, as its source and its destination.
bool takes_two_parts(const Launch& launch, const std::string& buffer) {
  std::set<std::size_t> offsets;
  for (std::size_t index = 0; index < launch.args.size(); ++index) {
    if (launch.args[index] == Argument(buffer)) offsets.insert(launch.view_of(index).offset);
  }
  return offsets.size() > 1;
}

// Whether launches take the two in both orders, as they do a ping-pong pair.
bool change_places(const std::string& one, const std::string& other, const std::vector<Launch>& launches) {
  std::set<bool> orders;
  for (const Launch& launch : launches) {
    if (!launch.takes(one) || !launch.takes(other)) continue;
    orders.insert(std::ranges::find(launch.args, Argument(one)) <
                  std::ranges::find(launch.args, Argument(other)));
  }
  return orders.size() > 1;
}

// Whether a launch probably does one or the other to each byte, and not both.
bool is_read_or_written(const BufferSpec& buffer, const Experiment& experiment, const VariantSpec& variant,
                        const std::vector<Launch>& launches) {
  const auto is_split = [&](const Launch& launch) { return takes_two_parts(launch, buffer.name); };
  const auto is_other_side = [&](const BufferSpec& other) {
    return other.role != Role::input && change_places(buffer.name, other.name, launches);
  };
  const bool repeats = launches.size() > variant.launches.size();
  // A scratch buffer passes data on: one launch writes it, and another reads it.
  const bool passes_data = buffer.role == Role::scratch && variant.launches.size() > 1;
  return passes_data || std::ranges::any_of(launches, is_split) ||
         (repeats && std::ranges::any_of(experiment.buffers, is_other_side));
}

// By default the buffers that this variant is given: each once, and twice if it is updated in place. With
// `repeat`, those of every launch.
void count_bytes(const Experiment& experiment, const VariantSpec& variant, const Bindings& scope,
                 Case& made) {
  const std::vector<Launch> launches = default_launches(made);
  const bool repeats = launches.size() > variant.launches.size();
  double read = 0;
  double written = 0;
  for (const BufferSpec& spec : experiment.buffers) {
    if (!variant.takes(spec) || (spec.role == Role::scratch && !repeats)) continue;
    const auto takes_it = [&](const Launch& launch) { return launch.takes(spec.name); };
    const double bytes = total_bytes({make_buffer(spec, scope, experiment.is_reduced)}) *
                         (repeats ? static_cast<double>(std::ranges::count_if(launches, takes_it)) : 1);
    const bool is_read = spec.fill || spec.role == Role::scratch;
    const bool is_written = spec.role != Role::input;
    const double share =
        is_read && is_written && is_read_or_written(spec, experiment, variant, launches) ? 0.5 : 1;
    read += is_read ? share * bytes : 0;
    written += is_written ? share * bytes : 0;
  }
  made.own_bytes = experiment.bytes ? scope.amount(*experiment.bytes, "bytes") : read + written;
  made.own_traffic = written < kMinorShare * (read + written) ? Traffic::read
                     : read < kMinorShare * (read + written)  ? Traffic::write
                                                              : Traffic::copy;
  const double flops = experiment.flops ? scope.amount(*experiment.flops, "flops") : 0;
  if (*made.own_bytes + flops == 0) made.own_traffic = Traffic::none;
}

Case case_at(const ExperimentPtr& experiment, const VariantSpec& variant, const SweepPoint& point,
             const std::vector<Parameter>& tuned) {
  Case made{.name = {variant.name, params_at(*experiment, point, tuned, true)}};
  std::vector<SweepPoint> reached{point};
  if (tuned.empty()) {
    made.launches = launches_at(*experiment, variant, point);
  } else {
    made.tunable = {tuned, [experiment, &variant, point](const Choice& choice) {
                      return launches_at(*experiment, variant, with_choice(*experiment, point, choice));
                    }};
    for (const Choice& choice : all_choices(made.tunable))
      reached.push_back(with_choice(*experiment, point, choice));
  }
  made.scratch = scratch_for(*experiment, variant, reached);
  count_bytes(*experiment, variant, scope_at(*experiment, point), made);
  for (const BufferSpec& buffer : experiment->buffers) {
    if (buffer.role == Role::output && !variant.takes(buffer)) made.others_outputs.push_back(buffer.name);
  }
  return made;
}

Problem problem_at(const Experiment& experiment, const SweepPoint& point,
                   const std::vector<Parameter>& tuned) {
  const Bindings scope = scope_at(experiment, point);
  Problem problem{.flops = experiment.flops ? scope.amount(*experiment.flops, "flops") : 0,
                  .params = params_at(experiment, point, tuned, false),
                  .is_users = true};
  for (const BufferSpec& spec : experiment.buffers) {
    if (spec.role != Role::scratch)
      problem.buffers.push_back(make_buffer(spec, scope, experiment.is_reduced));
  }
  for (const Buffer& buffer : problem.buffers) {
    const auto other = std::ranges::find(problem.buffers, buffer.stands_for, &Buffer::name);
    if (other == problem.buffers.end() || other->count == buffer.count) continue;
    std::ranges::find(experiment.buffers, buffer.name, &BufferSpec::name)
        ->count.place.refuse(
            fmt::format("{} has {} elements, and is to be compared with the control's {}, which has {}",
                        buffer.name, buffer.count, other->name, other->count));
  }
  return problem;
}

// Devices round differently, so what one of them computed is not the only right answer. Some drivers put
// spaces around a device's name.
bool has_moved(const Experiment& experiment, const DeviceInfo& device) {
  return !experiment.captured_on.empty() && !device.name.empty() &&
         trimmed_name(experiment.captured_on) != device.name;
}

// The variants at one point, the control first, sharing their problem.
std::vector<Case> cases_at(const ExperimentPtr& experiment, const SweepPoint& point,
                           const std::vector<Parameter>& tuned, const DeviceInfo& device) {
  Problem problem = problem_at(*experiment, point, tuned);
  for (Buffer& buffer : problem.buffers) {
    if (has_moved(*experiment, device)) std::swap(buffer.expect, buffer.captured);
  }
  const bool has_captured =
      std::ranges::any_of(problem.buffers, [](const Buffer& buffer) { return buffer.captured != nullptr; });
  std::vector<Case> cases;
  for (const VariantSpec& variant : experiment->variants)
    cases.push_back(case_at(experiment, variant, point, tuned));

  const auto has_no_file = [](const Buffer& buffer) {
    return buffer.role == Role::output && !buffer.expect && buffer.stands_for.empty();
  };
  const bool files_suffice = std::ranges::count(problem.buffers, Role::output, &Buffer::role) > 0 &&
                             std::ranges::none_of(problem.buffers, has_no_file);
  if (!files_suffice && cases.size() == 1 && !has_captured) {
    problem.unverified = true;
    problem.note = "unverified: there is no second variant and no expected data";
  } else if (!files_suffice) {
    Case control = cases.front();
    control.name = control.name.in(experiment->name);
    problem.control = std::make_shared<const Case>(std::move(control));
    if (!has_captured) cases.front().note = "the control, whose output counts as right";
  }
  const ProblemPtr shared = share(std::move(problem));
  for (Case& variant : cases) variant.problem = shared;
  return cases;
}

void add_with_verdicts(Suite& suite, const Experiment& experiment, const std::vector<Case>& cases) {
  for (const Case& variant : cases) suite.add(variant);
  for (std::size_t i = 1; i < cases.size(); ++i) {
    suite.compare({.control = cases.front(),
                   .treatment = cases[i],
                   .change = experiment.variants[i].name + " vs " + experiment.variants.front().name});
  }
}

}  // namespace

void require_room(const Experiment& experiment, const std::vector<Entry>& entries, const DeviceInfo& device) {
  const auto fits = [&](const Entry& entry) { return !lack_of_memory(entry.cases(), device); };
  if (std::ranges::any_of(entries, fits)) return;
  const Case& first = *entries.front().cases().front();
  const Buffer largest = std::ranges::max(all_buffers(*first.problem, first), {}, &Buffer::bytes);
  std::ranges::find(experiment.buffers, largest.name, &BufferSpec::name)
      ->count.place.refuse(fmt::format("the count of {}, {}, is too large: {}", largest.name, largest.count,
                                       *lack_of_memory({&first}, device)));
}

std::vector<Entry> describe_experiment(const Experiment& experiment, const Setup& setup,
                                       const TuningFile* winners, bool tunes) {
  const auto kept = std::make_shared<const Experiment>(experiment);  // tunable cases use it later
  Suite suite(experiment.name, setup, {.role = CaseRole::user});
  for (const SweepPoint& point : points_of(experiment)) {
    const std::vector<Case> cases =
        cases_at(kept, point, {}, setup.device);  // under --tune too, to find every mistake now
    if (!tunes) add_with_verdicts(suite, experiment, cases);
  }
  const std::vector<Parameter> tuned = tunable_defines(experiment);
  if (tunes && tuned.empty()) {
    throw Refusal(
        "--tune has nothing to search: give a define in [defines] a list of whole numbers. Inputs, outputs, "
        "bytes and flops must not depend on it");
  }
  const auto has_winner = [&](Case variant) {
    variant.name = variant.name.in(experiment.name);
    return winners != nullptr && winners->find(variant);
  };
  for (const SweepPoint& point : tuned.empty() ? std::vector<SweepPoint>{} : points_of(experiment, tuned)) {
    const std::vector<Case> cases = cases_at(kept, point, tuned, setup.device);
    if (tunes || std::ranges::any_of(cases, has_winner)) add_with_verdicts(suite, experiment, cases);
  }
  return suite.entries();
}

}  // namespace clwhy
