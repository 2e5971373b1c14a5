#include "diagnose/why/diagnose.hpp"

#include "diagnose/why/search/agenda.hpp"
#include "diagnose/why/search/launch_tests.hpp"
#include "diagnose/why/search/ranking.hpp"
#include "diagnose/why/search/what_ifs.hpp"
#include "diagnose/why/survey.hpp"
#include "diagnose/why/work.hpp"
#include "measure/statistics.hpp"
#include "output/console.hpp"

namespace clwhy::why {
namespace {

// Of the time that is left after the trace, what the search for sequences can count on.
constexpr double kShareToCombine = 0.45;

// Of the case's time, what is kept for timing what-ifs together.
constexpr double kShareAtTheEnd = 0.05;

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

struct Ladders {
  std::optional<Ladder> exact;
  std::optional<Ladder> inexact;
};

// The search for sequences must not starve, and what it leaves of the time goes to the less likely causes.
Ladders search_within_budget(Agenda& agenda, Trials& trials, const Lab& lab) {
  const double reserve = kShareToCombine * lab.seconds_left();
  agenda.work_while([&] { return lab.seconds_left() > reserve; });
  Ladders found{best_ladder(agenda.singles(), trials)};
  const std::size_t known = agenda.singles().size();
  agenda.work_while([&] { return lab.share_left() > kShareAtTheEnd; });
  agenda.give_up();
  const auto is_better = [&](const Attempt& single) {
    return !found.exact || single.speedup.low > found.exact->steps.speedup.high;
  };
  if (std::ranges::any_of(std::span(agenda.singles()).subspan(known), is_better)) {
    if (std::optional<Ladder> better = best_ladder(agenda.singles(), trials)) found.exact = std::move(better);
  }
  found.inexact = with_inexact_steps(found.exact, agenda.singles(), trials);
  return found;
}

std::vector<Measured> steps_of(const std::optional<Ladder>& ladder, const Trials& trials) {
  std::vector<Measured> steps;
  for (std::size_t index = 0; ladder && index < ladder->steps.findings.size(); ++index)
    steps.push_back({.finding = ladder->steps.findings[index],
                     .launches = trials.launches_of(ladder->candidate.steps[index].unit)});
  if (ladder) steps.back().finding.host = ladder->steps.host;
  return steps;
}

}  // namespace

Diagnosed diagnose(const Case& variant, std::size_t index, const Conditions& conditions, KernelCache& cache,
                   Lab& lab, bool allows_inexact) {
  const auto announce = [&](const std::string& step) {
    show_progress(fmt::format("{}: {}", variant.name.text(), step));
  };
  announce("timing it");
  const Baseline baseline = lab.baseline(index);
  Diagnosis diagnosis{.name = variant.name.text(),
                      .wrong = baseline.wrong,
                      .seconds = median(baseline.seconds),
                      .drift = baseline.drift};
  diagnosis.placement =
      place_on_roofline(variant, diagnosis.seconds, baseline.clock, conditions, std::nullopt);

  announce("tracing it");
  Subject subject{index, conditions.device, all_buffers(*variant.problem, variant), variant.launches};
  Meter meter(lab, subject, baseline);
  std::vector<Remark> left_out = survey(subject, cache, meter);
  Plan plan = plan_for(subject);
  std::ranges::move(plan_blind_groups(subject, meter, lab.files()), std::back_inserter(plan.hypotheses));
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
  Agenda agenda(plan.hypotheses, trials, meter, ledger);
  const auto [exact, inexact] = search_within_budget(agenda, trials, lab);

  announce("combining");
  const std::optional<Ladder>& patched = allows_inexact && inexact ? inexact : exact;
  for (const Measured& measured : ledger.findings) drop_from_harmless(measured.finding, ledger);
  diagnosis.launch_share =
      conditions.ceilings.launch_seconds * static_cast<double>(subject.launches.size()) / diagnosis.seconds;
  for (Measured& measured : ledger.findings)
    allow_for_vectorisation(measured, subject.device, 1 / diagnosis.launch_share);
  rank(ledger.findings, steps_of(patched, trials));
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
  diagnosis.ran_out_of_time =
      !trials.has_time() || std::ranges::any_of(ledger.not_tried, &Remark::lacked_time);
  diagnosis.harmless = ledger.harmless;
  diagnosis.not_tried = ledger.not_tried;
  diagnosis.work = work_of(subject, variant.own_flops.value_or(variant.problem->flops), diagnosis.seconds,
                           conditions.ceilings);
  for (const std::shared_ptr<const Kernel>& kernel : subject.kernels) {
    if (!kernel) continue;
    for (const SourceFile& file : kernel->program().sources.files) diagnosis.sources[file.name] = file.text;
  }
  return {diagnosis, patched ? std::optional(Remedy{subject, baseline, *patched}) : std::nullopt};
}

}  // namespace clwhy::why
