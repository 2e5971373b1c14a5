#include "diagnose/why/diagnose.hpp"

#include "diagnose/findings/wording.hpp"
#include "diagnose/why/search/launch_tests.hpp"
#include "diagnose/why/search/ranking.hpp"
#include "diagnose/why/search/single_fixes.hpp"
#include "diagnose/why/search/what_ifs.hpp"
#include "diagnose/why/survey.hpp"
#include "measure/statistics.hpp"
#include "output/console.hpp"

namespace clwhy::why {
namespace {

void add_limits(const Subject& subject, const Ceilings& ceilings, Diagnosis& diagnosis) {
  diagnosis.launch_share =
      ceilings.launch_seconds * static_cast<double>(subject.launches.size()) / diagnosis.seconds;
  double touched = 0;
  double loaded = 0;
  double seconds = 0;
  for (const Unit& unit : subject.units) {
    if (!unit.trace || unit.is_minor) continue;
    const auto launches = static_cast<double>(unit.launches.size());
    const auto items = static_cast<double>(product(subject.launches[unit.typical()].launched_global()));
    const std::vector<Access>& accesses = subject.kernels[unit.typical()]->accesses();
    for (std::size_t index = 0; index < accesses.size(); ++index) {
      const Access& access = accesses[index];
      if (!access.can_move() && access.target().space() == AddressSpace::global) return;  // it was not traced
      if (access.loads && access.target().space() == AddressSpace::global)
        loaded += launches * items * unit.trace->accesses[index].per_item * static_cast<double>(access.bytes);
    }
    touched += launches * touched_bytes(unit);
    seconds += unit.share * diagnosis.seconds;
  }
  if (touched == 0 || ceilings.copy == 0) return;
  diagnosis.touched_share = touched / std::max({ceilings.copy, ceilings.read, ceilings.write}) / seconds;
  diagnosis.reuse = loaded / touched;
}

struct Means {
  const Subject& subject;
  const Baseline& baseline;
  Workshop& workshop;
  KernelCache& cache;
  Lab& lab;
};

// The fixed kernels are traced and probed afresh, and timed against the original.
Combination with_what_ifs_on_top(const Ladder& fixes, const std::vector<Measured>& what_ifs,
                                 const Means& means) {
  const Subject& original = means.subject;
  Subject fixed{original.index, original.device, original.buffers,
                means.workshop.launches_of(fixes.candidate, original.launches)};
  Meter meter(means.lab, fixed, means.baseline);
  survey(fixed, means.cache, meter, fixes.candidate.files);
  meter.measure_against(original.launches);
  return with_what_ifs(fixes.steps, counterparts(what_ifs, plan_for(fixed)), meter);
}

// The best of the what-ifs together, and of the fixes with what-ifs on top.
std::optional<Combination> combined(const std::optional<Ladder>& fixes, const Means& means, Meter& meter,
                                    const Ledger& ledger) {
  const std::vector<Measured> what_ifs = what_ifs_in(ledger);
  Combination best = with_what_ifs({}, what_ifs, meter);
  if (fixes) {
    const bool may_add = !what_ifs.empty() && means.lab.seconds_left() > 0;
    const Combination both = may_add ? with_what_ifs_on_top(*fixes, what_ifs, means) : fixes->steps;
    if (both.speedup.value >= best.speedup.value) best = both;
  }
  return best.findings.empty() ? std::nullopt : std::optional(best);
}

}  // namespace

Diagnosed diagnose(const Case& variant, std::size_t index, const Conditions& conditions, KernelCache& cache,
                   Lab& lab, bool allows_inexact) {
  const auto announce = [&](const std::string& step) {
    show_progress(fmt::format("{}: {}", variant.name.text(), step));
  };
  announce("timing it");
  const Baseline baseline = lab.baseline(index);
  Diagnosis diagnosis{
      .name = variant.name.text(), .wrong = baseline.wrong, .seconds = median(baseline.seconds)};
  diagnosis.placement =
      place_on_roofline(variant, diagnosis.seconds, baseline.clock, conditions, std::nullopt);

  announce("tracing it");
  Subject subject{index, conditions.device, all_buffers(*variant.problem, variant), variant.launches};
  Meter meter(lab, subject, baseline);
  std::vector<Remark> left_out = survey(subject, cache, meter);
  const Plan plan = plan_for(subject);
  Ledger ledger{.harmless = plan.harmless, .not_tried = plan.not_tried};
  std::ranges::move(left_out, std::back_inserter(ledger.not_tried));

  announce("testing the launch");
  test_overhead(subject, baseline, conditions.ceilings, ledger);
  for (const Unit& unit : subject.units) {
    if (!unit.is_minor) test_filling(subject, unit, diagnosis.seconds, conditions.ceilings, meter, ledger);
  }
  Workshop workshop(subject, cache);
  Verifier verifier(subject, baseline, workshop, lab);
  DeviceTrials trials(subject, workshop, meter, verifier, lab);
  const std::vector<Attempt> singles = examine_single_fixes(trials, ledger);
  for (const Hypothesis& hypothesis : plan.hypotheses) {
    announce(fmt::format("{}/{} {}", &hypothesis - plan.hypotheses.data() + 1, plan.hypotheses.size(),
                         words_of(facts_of(hypothesis)).subject));
    examine(hypothesis, meter, ledger);
  }

  announce("combining");
  join_patterns(meter, ledger);
  join_repeats(meter, ledger);
  const std::optional<Ladder> exact = best_ladder(singles, trials);
  const std::optional<Ladder> inexact = with_inexact_steps(exact, singles, trials);
  const std::optional<Ladder>& patched = allows_inexact && inexact ? inexact : exact;
  rank(ledger.findings);
  for (const Measured& measured : ledger.findings) diagnosis.findings.push_back(measured.finding);
  if (patched) {
    diagnosis.best_fix = patched->steps;
    diagnosis.best_fix->diff = source_diff(subject, workshop.annotated(patched->candidate));
  }
  diagnosis.combined =
      combined(inexact ? inexact : exact, {subject, baseline, workshop, cache, lab}, meter, ledger);
  for (const std::optional<Combination>& best : {diagnosis.best_fix, diagnosis.combined}) {
    for (const Finding& step : best ? best->findings : std::vector<Finding>{})
      drop_from_harmless(step, ledger);
  }
  for (const Step& step : patched ? patched->candidate.steps : std::vector<Step>{}) {
    std::erase_if(ledger.not_tried, [&](const Remark& remark) {
      const auto* launches = std::get_if<fact::SomeLaunches>(&remark.facts);
      return launches != nullptr &&
             launches->kernel == subject.launches[subject.units[step.unit].typical()].kernel;
    });
  }
  diagnosis.ran_out_of_time = !trials.has_time();
  diagnosis.harmless = ledger.harmless;
  diagnosis.not_tried = ledger.not_tried;
  add_limits(subject, conditions.ceilings, diagnosis);
  for (const std::shared_ptr<const Kernel>& kernel : subject.kernels) {
    if (!kernel) continue;
    for (const SourceFile& file : kernel->program().sources.files) diagnosis.sources[file.name] = file.text;
  }
  return {diagnosis, patched ? std::optional(Remedy{subject, baseline, *patched}) : std::nullopt};
}

}  // namespace clwhy::why
