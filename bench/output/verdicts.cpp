#include "output/verdicts.hpp"

#include <algorithm>

#include "output/layout.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLargestEffects = 10;
constexpr std::size_t kEffectsPerFixture = 2;

std::vector<const Entry*> with_verdicts(const TimedRun& run) {
  std::vector<const Entry*> entries;
  for (const Entry& entry : run.entries()) {
    if (!run.outcome(entry).stop && run.outcome(entry).pooled.ratio) entries.push_back(&entry);
  }
  return entries;
}

std::string tally(const TimedRun& run) {
  std::map<std::string, std::size_t> counts;
  for (const Entry& entry : run.entries()) {
    const Outcome& outcome = run.outcome(entry);
    if (outcome.stop) ++counts[outcome.stop->is_failure ? "failed" : "skipped"];
    if (!outcome.stop && !outcome.repetitions.empty()) ++counts["measured"];
  }
  return fmt::format("{} measured, {} skipped, {} failed", counts["measured"], counts["skipped"],
                     counts["failed"]);
}

}  // namespace

std::string verdicts_text(const TimedRun& run) {
  std::string text;
  for (const Entry* entry : with_verdicts(run)) {
    const Row& row = run.outcome(*entry).pooled;
    text += entry->name().text() + "\n";
    text += wrapped(fmt::format("{}: {} {}", entry->comparison()->change, difference_text(*row.ratio),
                                interval_text(*row.ratio)),
                    4);
    if (!row.cause.empty()) text += wrapped("inferred cause: " + row.cause, 4);
    const Bound bound = row.placement.bound;
    if (bound == Bound::launch || bound == Bound::impossible) text += wrapped(bound_text(row.placement), 4);
    for (const std::string& caveat : caveats_of(*entry, row)) text += wrapped(caveat, 4);
    text += "\n";
  }
  if (text.empty()) return text;
  text.pop_back();
  return "\nVerdicts, with 95% intervals\n" + rule() + text;
}

std::string summary_text(const TimedRun& run) {
  std::vector<const Entry*> entries = with_verdicts(run);
  if (entries.size() <= kLargestEffects) return "";
  const auto ratio_of = [&](const Entry* entry) { return *run.outcome(*entry).pooled.ratio; };
  std::erase_if(entries, [&](const Entry* entry) {
    const Verdict verdict = ratio_of(entry).verdict();
    return !entry->comparison()->is_avoidable || (verdict != Verdict::faster && verdict != Verdict::slower);
  });
  std::ranges::stable_sort(entries, std::greater{}, [&](const Entry* entry) {
    return std::max(ratio_of(entry).value, 1 / ratio_of(entry).value);
  });
  // Where many fixtures ran, one of them should not fill the list.
  std::map<std::string, std::size_t> shown;
  for (const Entry* entry : entries) shown[entry->name().fixture()] = 0;
  const bool are_many = shown.size() * kEffectsPerFixture >= kLargestEffects;
  std::erase_if(entries, [&](const Entry* entry) {
    return are_many && ++shown[entry->name().fixture()] > kEffectsPerFixture;
  });
  entries.resize(std::min(entries.size(), kLargestEffects));

  std::string text =
      fmt::format("\nSummary: {}.{}\n", tally(run), entries.empty() ? "" : " The largest effects:") + rule();
  for (const Entry* entry : entries) {
    text += fmt::format("{:>14}  {}\n{:16}{}\n", difference_text(ratio_of(entry)),
                        entry->comparison()->change, "", entry->name().text());
  }
  return text;
}

}  // namespace clwhy
