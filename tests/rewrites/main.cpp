// Runs every probe that --why would time under Oclgrind, for a GPU and for a CPU. Each must stay in bounds,
// end, and lower the count that it is about. Takes the program's own flags.
#include <iostream>

#include "cli/options.hpp"
#include "describe/choices.hpp"
#include "diagnose/check/sizes.hpp"
#include "diagnose/explain/simulate.hpp"
#include "diagnose/findings/wording.hpp"
#include "diagnose/simulator.hpp"
#include "diagnose/why/probes/filling.hpp"
#include "diagnose/why/survey.hpp"
#include "select/selection.hpp"

namespace clwhy::why {
namespace {

std::optional<double> claimed_count(const Hypothesis& hypothesis, const Counts& counts, bool on_cpu) {
  const auto cost = [&](RequestKind load, RequestKind store) {
    return counts.requests[load].cost + counts.requests[store].cost;
  };
  switch (hypothesis.cause) {
    case Cause::uncoalesced:
    case Cause::array_of_structs:
    case Cause::gather:
      return on_cpu ? std::nullopt : std::optional(cost(kGlobalLoad, kGlobalStore));
    case Cause::bank_conflicts:
      return cost(kLocalLoad, kLocalStore);
    case Cause::constant_memory:
      return counts.requests[kConstantLoad].cost;
    case Cause::double_precision:
      return counts.doubles;
    case Cause::integer_division:
      return counts.divisions;
    case Cause::atomics:
      return counts.atomics;
    case Cause::images:
      return counts.pixels;
    case Cause::barriers:
      return counts.barriers;
    case Cause::divergence:
      return on_cpu ? std::nullopt : std::optional(counts.masked);
    default:
      return std::nullopt;
  }
}

class Trial {
 public:
  Trial(const Case& variant, const Subject& subject, Meter& meter, Programs& programs)
      : variant_(variant),
        subject_(subject),
        meter_(meter),
        programs_(programs),
        workspace_(programs.device(), variant.problem) {}

  void check_all() {
    try {
      count(variant_.launches);
    } catch (const Failure& failure) {
      return attempt("the original", [&] { throw Unsupported(failure.what()); });
    }
    for (const Hypothesis& hypothesis : plan_for(subject_).hypotheses) {
      if (hypothesis.gate)
        attempt("the gate of " + words_of(facts_of(hypothesis)).subject,
                [&] { count(launches_of(*hypothesis.gate, subject_)); });
      for (const Part& part : hypothesis.parts) {
        const Words words = words_of(part.facts);
        attempt(fmt::format("{} [{}] {}", words.subject, words.attempt, words.advice),
                [&] { check(hypothesis, part.rewrite); });
      }
    }
    for (const Unit& unit : subject_.units) {
      Plan unused;
      const Planner planner{subject_, unit, unused};
      attempt("the trace", [&] {
        if (!unit.trace) throw Failure(unit.untraced);
        if (!unit.trace->flops) throw Failure("it cannot count the operations");
      });
      attempt("copies", [&] { count(launches_of(with_copies(planner, 2), subject_)); });
      if (product(planner.launch().rounded_global()) > planner.group_items())
        attempt("half the groups", [&] { count(launches_of(with_half_the_groups(planner), subject_)); });
    }
  }

 private:
  void attempt(const std::string& what, const std::function<void()>& step) {
    const std::string title =
        fmt::format("{} on a {}: {}", variant_.name.text(), subject_.device.is_cpu ? "CPU" : "GPU", what);
    try {
      step();
      std::cout << "passed  " << title << std::endl;
    } catch (const Unsupported& reason) {
      std::cout << "refused " << title << ": " << reason.what() << std::endl;
    } catch (const Failure& failure) {
      std::cout << "FAILED  " << title << ": " << failure.what() << std::endl;
    }
  }

  Counts count(const Launches& launches) {
    for (const auto& [known, counts] : counted_) {
      if (known == launches) return counts;
    }
    Case changed = variant_;
    changed.launches = launches;
    Counts total;
    for (const KernelCounts& kernel : simulate(changed, {}, workspace_, programs_).kernels) {
      if (kernel.cut_short) throw Failure("it does not end");
      total.add(kernel.total);
    }
    return counted_.emplace_back(launches, total).second;
  }

  void check(const Hypothesis& hypothesis, const Rewrite& rewrite) {
    const Launches launches = launches_of(rewrite, subject_);
    const Launches original = launches_of({.launches_kept = rewrite.launches_kept}, subject_);
    if (launches == original) throw Failure("it changes nothing");
    const bool on_cpu = subject_.device.is_cpu;
    const std::optional<double> after = claimed_count(hypothesis, count(launches), on_cpu);
    const bool has_control = hypothesis.has_control || hypothesis.cause == Cause::divergence;
    const std::optional<double> before = claimed_count(
        hypothesis, count(has_control ? launches_of(rewrite, subject_, {.is_control = true}) : original),
        on_cpu);
    if (after && before && *before > 0 && *after >= *before)
      throw Failure(fmt::format("its count goes from {} to {}", *before, *after));
    if (!hypothesis.keeps_values || hypothesis.is_a_guess) return;
    if (const std::string wrong = meter_.wrongness(rewrite); !wrong.empty()) throw Failure(wrong);
  }

  const Case& variant_;
  const Subject& subject_;
  Meter& meter_;
  Programs& programs_;
  Workspace workspace_;
  std::vector<std::pair<Launches, Counts>> counted_;
};

// One case for each kernel, but all of an experiment's.
std::vector<Case> distinct_cases(const std::vector<Entry>& entries) {
  std::vector<Case> cases;
  std::set<std::string> seen;
  for (const Case* variant : cases_with_kernels(entries, "this test")) {
    const Launches launches = default_launches(*variant);
    bool is_new = false;
    if (!variant->skip.empty() || !variant->uploads.empty() || !variant->downloads.empty()) continue;
    for (const Launch& launch : launches) is_new |= seen.insert(launch.file + " " + launch.kernel).second;
    if (!is_new && !variant->problem->is_users) continue;
    cases.push_back(*variant);
    cases.back().launches = launches;
    cases.back().tunable = {};
  }
  return cases;
}

void check_rewrites(Options options) {
  const std::filesystem::path plugin = find_plugin();
  // Inlining turns `restrict` into a call that Oclgrind does not know.
  options.cases.setup.device =
      enter_simulator(options.command_line, "this test",
                      {"--local-mem-size", "4194304", "--plugins", plugin, "--build-options",
                       "-Drestrict= -fpass-plugin=" + plugin.filename().string()});
  options.cases.setup.device.local_bytes = 48 * kKiB;
  options.cases.setup.gpu_kernels = options.cases.kernels != "cpu";
  const std::vector<Case> cases = distinct_cases(entries_to_check(options.cases));
  Lab lab({kSimulator}, cases);
  lab.allow(1e6);
  KernelCache cache(std::bind_front(&Lab::macros, &lab), {});
  const Device device(find_device(kSimulator, false));
  Programs programs(device, {});
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Case& variant = cases[index];
    Subject subject{index, options.cases.setup.device, all_buffers(*variant.problem, variant),
                    variant.launches};
    Meter meter(lab, subject, {.by_launch = {Samples(variant.launches.size(), 1)}});
    for (const Remark& remark : survey(subject, cache, meter)) {
      if (std::holds_alternative<fact::WholeKernel>(remark.facts))
        std::cout << "FAILED  " << variant.name.text() << ": " << reason_of(remark) << "\n";
    }
    Trial trial(variant, subject, meter, programs);
    for (const bool on_cpu : {false, true}) {
      subject.device.is_cpu = on_cpu;
      if (options.cases.kernels.empty() || on_cpu != options.cases.setup.gpu_kernels) trial.check_all();
    }
  }
}

}  // namespace
}  // namespace clwhy::why

int main(int argc, char** argv) {
  const std::optional<clwhy::Options> options = clwhy::parse_options(argc, argv);
  if (options) clwhy::why::check_rewrites(*options);
}
