#include "diagnose/why/text.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "diagnose/findings/text.hpp"
#include "diagnose/why/limits_text.hpp"
#include "diagnose/why/search/ledger.hpp"
#include "output/layout.hpp"
#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kMostBlocks = 3;
constexpr double kWorthABlock = 1.2;

bool has_step_like(const Combination& steps, const Finding& finding) {
  return !finding.transform.empty() &&
         std::ranges::count(steps.findings, finding.transform, &Finding::transform) > 0;
}

bool has_step_for(const Combination& steps, Cause cause) {
  return std::ranges::count(steps.findings, cause, &Finding::cause) > 0;
}

// The search has tried every verified fix on top of the patch, so one that is not in it adds nothing.
bool is_worth_a_block(const Finding& finding, const std::optional<Combination>& patch) {
  const double gain = finding.speedup.value;
  if (!patch) return gain >= kWorthABlock;
  if (finding.evidence == Evidence::fix && !finding.is_inexact)
    return gain > kWorthABlock * patch->speedup.value;
  return gain >= kWorthABlock * (has_step_for(*patch, finding.cause) ? patch->speedup.value
                                                                     : std::sqrt(patch->speedup.value));
}

// Only a far larger cost of another cause stands ahead of a verified patch.
bool leads(const Combination& patch, const Finding& finding) {
  const double gain = patch.speedup.value;
  return has_step_for(patch, finding.cause) || gain >= std::sqrt(finding.speedup.value) ||
         (finding.evidence == Evidence::upper_bound && gain >= kWorthABlock);
}

// Its steps are one block, which stands for each of them.
std::string patch_text(const Diagnosis& diagnosis, std::size_t number) {
  const Combination& patch = *diagnosis.best_fix;
  const std::string reached = nearest_limit_text(diagnosis, patch.speedup.value);
  if (patch.findings.size() > 1)
    return ladder_text(patch, reached.empty() ? "" : ", " + reached, number, diagnosis.sources);
  Finding step = patch.findings.front();
  step.host = patch.host;
  for (const Finding& finding : diagnosis.findings) {
    if (has_step_like(patch, finding) && have_one_subject(finding.facts, step.facts))
      step.limits = finding.limits;
  }
  return finding_text(step, number, diagnosis.sources);
}

std::string findings_text(const Diagnosis& diagnosis) {
  const std::optional<Combination>& patch = diagnosis.best_fix;
  bool owes_patch = patch.has_value();
  std::string text;
  std::size_t number = 0;
  std::vector<Finding> smaller;
  for (const Finding& finding : diagnosis.findings) {
    if (patch && has_step_like(*patch, finding)) continue;
    const bool is_alone = !patch && number == 0;
    if (!is_alone && (number + (owes_patch ? 1 : 0) >= kMostBlocks || !is_worth_a_block(finding, patch))) {
      smaller.push_back(finding);
      continue;
    }
    if (owes_patch && leads(*patch, finding)) {
      text += patch_text(diagnosis, ++number);
      owes_patch = false;
    }
    text += finding_text(finding, ++number, diagnosis.sources);
  }
  if (owes_patch) text += patch_text(diagnosis, ++number);
  return text + smaller_text(smaller);
}

// Only where it gains more than any block above.
std::string combined_text(const Diagnosis& diagnosis) {
  const std::optional<Combination>& all = diagnosis.combined;
  const bool adds = all && all->findings.size() > 1 &&
                    (!diagnosis.best_fix || all->speedup.value > diagnosis.best_fix->speedup.value);
  return adds ? combination_text("  All together:", *all) : "";
}

std::string outcome_text(const Diagnosis& diagnosis, const std::string& patch_hint) {
  std::string text;
  if (diagnosis.ran_out_of_time) {
    const auto untried = std::ranges::count_if(diagnosis.not_tried, &Remark::lacked_time);
    text += fmt::format(
        "  The time ran out{}, so a cause may be missing. A larger --why_budget tries more.\n",
        untried > 0 ? fmt::format(" with {} check{} left", untried, untried == 1 ? "" : "s") : "");
  } else if (diagnosis.findings.empty() && !diagnosis.best_fix) {
    text += "  No single change that was tried makes it measurably faster.\n";
  }
  if (!diagnosis.best_fix) {
    const bool may_mask =
        !diagnosis.findings.empty() && diagnosis.findings.front().speedup.value >= kMaskingGain;
    return text +
           (may_mask ? "  So large a cost can hide smaller ones: run --why again once it is fixed.\n" : "");
  }
  const Combination& patch = *diagnosis.best_fix;
  const std::string reached =
      patch.findings.size() > 1 ? "" : nearest_limit_text(diagnosis, patch.speedup.value);
  const std::string terms = (reached.empty() ? "" : "It reaches " + reached + ". ") +
                            (patch.rounds ? "It can change how the results are rounded. " : "") + patch_hint;
  return text + (terms.empty() ? "" : headed("  Patch:", terms));
}

}  // namespace

std::string as_text(const Diagnosis& diagnosis, const std::string& device, const std::string& patch_hint) {
  if (!diagnosis.skipped.empty())
    return fmt::format("{}\n  skipped: {}\n\n", diagnosis.name, diagnosis.skipped);
  if (!diagnosis.failed.empty()) return "";
  const std::string share = nearest_limit_text(diagnosis, 1);
  std::string text = fmt::format("{}: {} on {}{}\n", diagnosis.name, duration_text(diagnosis.seconds), device,
                                 share.empty() ? "" : ", " + share);
  if (!diagnosis.wrong.empty())
    text += headed("  WRONG RESULT:",
                   "every figure here is that of a kernel which fails verification. A verified fix only "
                   "keeps its wrong output");
  if (diagnosis.drift) text += headed("  Reference:", drift_text(*diagnosis.drift));
  return text + findings_text(diagnosis) + combined_text(diagnosis) + outcome_text(diagnosis, patch_hint) +
         headed("  Limit:", limit_text(diagnosis)) + harmless_text(diagnosis.harmless) +
         not_tried_text(diagnosis.not_tried) + routine_text(diagnosis.harmless, diagnosis.not_tried) + "\n";
}

}  // namespace clwhy::why
