#include "diagnose/why/search/what_ifs.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

constexpr double kWorthAdding = 1.1;

// One that runs only the first launches counts on which of them it changes.
std::optional<Rewrite> together(const Rewrite& first, const Rewrite& second) {
  std::optional<Rewrite> both = merged(first, second);
  const bool fits =
      both &&
      (first.changes.empty() || both->launches_kept == SIZE_MAX ||
       (both->changes.size() == first.changes.size() && both->changes.size() == second.changes.size()));
  return fits ? both : std::nullopt;
}

}  // namespace

Combination with_what_ifs(Combination start, const std::vector<Measured>& what_ifs, Meter& meter) {
  // Beside a fix, a control would have that fix in it too, and so hide its gain.
  const bool has_fixes = !start.findings.empty();
  bool have_controls = !has_fixes;
  Rewrite so_far;
  for (const Measured& next : what_ifs) {
    const std::optional<Rewrite> both = together(so_far, next.rewrite);
    if (!both || (has_fixes && both->launches_kept != SIZE_MAX)) continue;
    Finding finding = next.finding;
    if (!start.findings.empty()) {
      const bool has_control = have_controls && next.has_control;
      try {
        if (meter.speedup(*both, Effort::screen, has_control).value < kWorthAdding * start.speedup.value)
          continue;
        finding.speedup = meter.speedup(*both, Effort::confirm, has_control);
      } catch (const Unsupported&) {
        continue;
      }
      if (finding.speedup.value < kWorthAdding * start.speedup.value ||
          finding.speedup.low <= start.speedup.high)
        continue;
    } else if (!is_a_gain(finding.speedup)) {
      break;
    }
    so_far = *both;
    have_controls &= next.has_control;
    start.speedup = finding.speedup;
    start.findings.push_back(finding);
  }
  return start;
}

std::vector<Measured> what_ifs_in(const Ledger& ledger) {
  std::vector<Measured> found = ledger.findings;
  std::erase_if(found, [](const Measured& one) {
    return !one.is_probe() || one.finding.evidence != Evidence::what_if;
  });
  found.insert(found.end(), ledger.idle.begin(), ledger.idle.end());
  return found;
}

std::vector<Measured> counterparts(const std::vector<Measured>& what_ifs, const Plan& plan) {
  std::vector<Measured> found;
  for (const Hypothesis& hypothesis : plan.hypotheses) {
    const auto same = std::ranges::find_if(what_ifs, [&](const Measured& one) {
      return one.finding.cause == hypothesis.cause && have_one_subject(one.tried, facts_of(hypothesis));
    });
    if (same == what_ifs.end() || hypothesis.evidence != Evidence::what_if || hypothesis.is_a_guess) continue;
    const auto alike = std::ranges::find(hypothesis.parts, same->finding.facts, &Part::facts);
    Measured& own = found.emplace_back(*same);
    own.rewrite = (alike != hypothesis.parts.end() ? *alike : hypothesis.parts.front()).rewrite;
    own.finding.likewise.clear();
  }
  return found;
}

}  // namespace clwhy::why
