#include "diagnose/why/text.hpp"

#include <algorithm>
#include <utility>

#include "diagnose/findings/text.hpp"
#include "diagnose/why/search/ranking.hpp"
#include "output/layout.hpp"
#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr double kNearALimit = 0.5;
constexpr double kMaskingGain = 3;

bool is_listed(const Combination& combination, const Diagnosis& diagnosis) {
  return combination.findings.size() == 1 &&
         std::ranges::any_of(diagnosis.findings, [&](const Finding& finding) {
           return is_same_problem(finding, combination.findings.front());
         });
}

// ", 52% of the FMA limit", for a case that says how many operations it does.
std::string share_of_peak(const Placement& placement, double speedup) {
  const bool is_known = placement.bound == Bound::arithmetic || placement.bound == Bound::below_arithmetic;
  return is_known ? fmt::format(", {:.0f}% of the FMA limit", *placement.percent * speedup) : "";
}

// The steps of the best fix are one entry, which stands for each of them.
std::string findings_text(const Diagnosis& diagnosis) {
  const Combination* ladder =
      diagnosis.best_fix && !is_listed(*diagnosis.best_fix, diagnosis) ? &*diagnosis.best_fix : nullptr;
  const std::vector<Finding> steps = ladder != nullptr ? ladder->findings : std::vector<Finding>{};
  const std::string reached =
      ladder != nullptr ? share_of_peak(diagnosis.placement, ladder->speedup.value) : "";
  std::string text;
  std::size_t number = 0;
  double largest = ladder != nullptr ? ladder->speedup.value : 1;
  for (const Finding& finding : diagnosis.findings) {
    largest = std::max(largest, finding.speedup.value);
    if (!finding.transform.empty() && std::ranges::count(steps, finding.transform, &Finding::transform) > 0)
      continue;
    if (diagnosis.best_fix && is_outdone(finding, *diagnosis.best_fix)) continue;
    if (ladder != nullptr && ladder->speedup.value >= finding.speedup.value)
      text += ladder_text(*std::exchange(ladder, nullptr), reached, ++number, diagnosis.sources);
    text += finding_text(finding, ++number, diagnosis.sources);
  }
  if (ladder != nullptr) text += ladder_text(*ladder, reached, ++number, diagnosis.sources);
  return largest < kMaskingGain
             ? text
             : text + "  So large a cost can hide smaller ones: run --why again once it is fixed.\n";
}

}  // namespace

std::string limit_text(const Diagnosis& diagnosis) {
  const Placement& placement = diagnosis.placement;
  if (placement.bound == Bound::launch)
    return fmt::format("launch-bound: as many empty launches take {:.0f}% of its time",
                       100 * std::min(diagnosis.launch_share, 1.0));
  if (placement.bound == Bound::arithmetic)
    return fmt::format("{}: {:.0f}% of the peak", keyword(placement.bound), *placement.percent);
  if (diagnosis.touched_share == 0) return bound_text(placement);
  if (diagnosis.touched_share > 1.1) return "it moves its data faster than memory can, so a cache serves it";
  const std::string share =
      fmt::format("the bytes that it touches take {:.2g}% of its time at the memory's speed",
                  100 * std::min(diagnosis.touched_share, 0.99));
  if (diagnosis.touched_share >= kNearALimit) return "memory-bound: " + share;
  if (!diagnosis.findings.empty() || diagnosis.best_fix) return "not memory-bound: " + share;
  if (diagnosis.reuse < 4)
    return "not memory-bound: " + share + ". That leaves arithmetic and latency (inferred)";
  return fmt::format(
      "not memory-bound: {}. It loads each of them {} times, so keeping them in registers or tiles may gain "
      "(inferred)",
      share, figure(diagnosis.reuse));
}

std::string as_text(const Diagnosis& diagnosis, const std::string& device, const std::string& patch_hint) {
  if (!diagnosis.skipped.empty())
    return fmt::format("{}\n  skipped: {}\n\n", diagnosis.name, diagnosis.skipped);
  if (!diagnosis.failed.empty()) return "";
  std::string text = fmt::format("{}: {} on {}{}\n", diagnosis.name, duration_text(diagnosis.seconds), device,
                                 share_of_peak(diagnosis.placement, 1));
  if (!diagnosis.wrong.empty())
    text += headed("  WRONG RESULT:",
                   "every figure here is that of a kernel which fails verification. A verified fix only "
                   "keeps its wrong output");
  text += findings_text(diagnosis);
  if (diagnosis.ran_out_of_time) {
    text += "  The time ran out, so a cause may be missing. A larger --why_budget tries more.\n";
  } else if (diagnosis.findings.empty() && !diagnosis.best_fix) {
    text += "  No single change that was tried makes it faster.\n";
  }
  const std::optional<Combination>& all = diagnosis.combined;
  if (all && !is_listed(*all, diagnosis) &&
      (!diagnosis.best_fix || all->speedup.value > diagnosis.best_fix->speedup.value))
    text += combination_text("  All together:", *all);
  if (diagnosis.best_fix && diagnosis.best_fix->rounds)
    text += "  The best fix can change how the results are rounded.\n";
  if (diagnosis.best_fix && !patch_hint.empty()) text += wrapped(patch_hint, 2);
  return text + headed("  Limit:", limit_text(diagnosis)) + harmless_text(diagnosis.harmless) +
         not_tried_text(diagnosis.not_tried) + "\n";
}

}  // namespace clwhy::why
