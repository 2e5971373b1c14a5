#include "diagnose/why/text.hpp"

#include <algorithm>

#include "diagnose/findings/text.hpp"
#include "output/layout.hpp"
#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr double kNearALimit = 0.5;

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
  if (!diagnosis.findings.empty()) return "not memory-bound: " + share;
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
  std::string text = fmt::format("{}: {} on {}\n", diagnosis.name, duration_text(diagnosis.seconds), device);
  if (!diagnosis.wrong.empty())
    text += headed("  WRONG RESULT:",
                   "every figure here is that of a kernel which fails verification. A verified fix only "
                   "keeps its wrong output");
  for (std::size_t index = 0; index < diagnosis.findings.size(); ++index)
    text += finding_text(diagnosis.findings[index], index + 1, diagnosis.sources);
  constexpr double kMaskingGain = 3;
  if (!diagnosis.findings.empty() && diagnosis.findings.front().speedup.value >= kMaskingGain)
    text += "  So large a cost can hide smaller ones: run --why again once it is fixed.\n";
  if (diagnosis.ran_out_of_time) {
    text += "  The time ran out, so a cause may be missing. A larger --why_budget tries more.\n";
  } else if (diagnosis.findings.empty()) {
    text += "  No single change that was tried makes it faster.\n";
  }
  const auto add_combination = [&](const char* head, const std::optional<Combination>& combination) {
    const auto is_it = [&](const Finding& finding) {
      return is_same_problem(finding, combination->findings.front());
    };
    if (combination && (combination->findings.size() > 1 || std::ranges::none_of(diagnosis.findings, is_it)))
      text += combination_text(head, *combination);
  };
  add_combination("  Fixes together:", diagnosis.best_fix);
  if (diagnosis.combined && diagnosis.combined->evidence() != Evidence::fix)
    add_combination("  All together:", diagnosis.combined);
  if (diagnosis.best_fix) text += wrapped("Fixes are verified on this input and size only. " + patch_hint, 2);
  return text + headed("  Limit:", limit_text(diagnosis)) + harmless_text(diagnosis.harmless) +
         not_tried_text(diagnosis.not_tried) + "\n";
}

}  // namespace clwhy::why
