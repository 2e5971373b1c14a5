#include "diagnose/why/diagnose.hpp"

#include "diagnose/findings/wording.hpp"
#include "diagnose/why/search/launch_tests.hpp"
#include "diagnose/why/search/ranking.hpp"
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
    if (!unit.trace) continue;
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

}  // namespace

Diagnosed diagnose(const Case& variant, std::size_t index, const Conditions& conditions, KernelCache& cache,
                   Lab& lab) {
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
  for (const Unit& unit : subject.units)
    test_filling(subject, unit, diagnosis.seconds, conditions.ceilings, meter, ledger);
  for (const Hypothesis& hypothesis : plan.hypotheses) {
    announce(fmt::format("{}/{} {}", &hypothesis - plan.hypotheses.data() + 1, plan.hypotheses.size(),
                         words_of(facts_of(hypothesis)).subject));
    examine(hypothesis, meter, ledger);
  }

  announce("combining");
  join_patterns(meter, ledger);
  join_repeats(meter, ledger);
  rank(ledger.findings);
  const std::optional<Combined> fixes = combine(ledger, Evidence::fix, meter);
  const std::optional<Combined> all = combine(ledger, Evidence::what_if, meter);
  if (fixes) diagnosis.best_fix = fixes->combination;
  diagnosis.combined = all && (!fixes || (all->combination.evidence() != Evidence::fix &&
                                          all->combination.speedup.value > fixes->combination.speedup.value))
                           ? all->combination
                           : diagnosis.best_fix;
  for (const Measured& measured : ledger.findings) diagnosis.findings.push_back(measured.finding);
  for (const std::optional<Combined>& best : {fixes, all}) {
    const bool is_shown = best && (best->combination.evidence() == Evidence::fix ||
                                   diagnosis.combined->evidence() != Evidence::fix);
    if (is_shown) drop_from_harmless(best->members, ledger);
  }
  diagnosis.ran_out_of_time = lab.seconds_left() <= 0;
  diagnosis.harmless = ledger.harmless;
  diagnosis.not_tried = ledger.not_tried;
  add_limits(subject, conditions.ceilings, diagnosis);
  for (const std::shared_ptr<const Kernel>& kernel : subject.kernels) {
    if (!kernel) continue;
    for (const SourceFile& file : kernel->program().sources.files) diagnosis.sources[file.name] = file.text;
  }
  return {diagnosis, {subject, diagnosis.seconds, fixes ? fixes->members : std::vector<Measured>{}}};
}

}  // namespace clwhy::why
