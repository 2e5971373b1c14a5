#include "diagnose/why/text.hpp"

#include <algorithm>
#include <sstream>

#include "diagnose/lessons.hpp"
#include "diagnose/places.hpp"
#include "diagnose/why/json.hpp"
#include "output/layout.hpp"
#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kLongestSourceLine = 110;
constexpr std::size_t kMostLines = 4;
constexpr double kNearALimit = 0.5;

std::string headed(const std::string& head, const std::string& text) { return wrapped(text, 5, head + " "); }

std::string source_at(const SourceLine& place, const Diagnosis& diagnosis) {
  std::istringstream lines(diagnosis.sources.at(place.file));
  std::string line;
  for (std::size_t number = 0; number < place.line; ++number) std::getline(lines >> std::noskipws, line);
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' '; }, ' ');
  line.erase(line.find_last_not_of(' ') + 1).erase(0, line.find_first_not_of(' '));
  return line.size() > kLongestSourceLine
             ? line.substr(0, line.rfind(' ', kLongestSourceLine)).substr(0, kLongestSourceLine) + " …"
             : line;
}

std::string finding_text(const Gain& finding, std::size_t number, const Diagnosis& diagnosis) {
  std::string text = headed(
      fmt::format("  {}. {}   {} ", number, gain_text(finding), places_text(finding.places, kMostLines)),
      finding.words.title);
  std::size_t shown = 0;
  for (const SourceLine& place : finding.places) {
    if (++shown <= kMostLines) text += "       " + source_at(place, diagnosis) + "\n";
  }
  const std::string lesson = lesson_for(kind_of(finding.fault));
  return text + wrapped(finding.words.advice, 5) +
         (lesson.empty() ? "" : "     The effect alone: --benchmark_filter='" + lesson + "'\n");
}

std::string harmless_text(const std::vector<Remark>& remarks) {
  std::vector<std::string> timed;
  std::vector<std::string> traced;
  for (const Remark& remark : remarks) {
    std::vector<std::string>& list = remark.speedup ? timed : traced;
    const bool has_namesake = remark.speedup && std::ranges::any_of(remarks, [&](const Remark& other) {
                                return other.subject == remark.subject && other.places != remark.places;
                              });
    const std::string entry = fmt::format(
        "{}{} ({})", remark.subject, has_namesake ? " at " + places_text(remark.places, kMostLines) : "",
        remark.speedup ? fmt::format("{:.2f}×", *remark.speedup) : remark.reason);
    if (std::ranges::count(list, entry) == 0) list.push_back(entry);
  }
  return (timed.empty() ? "" : headed("  Cost nothing here:", fmt::to_string(fmt::join(timed, ", ")))) +
         (traced.empty() ? "" : headed("  Already right:", fmt::to_string(fmt::join(traced, ", "))));
}

std::string not_tried_text(const std::vector<Remark>& remarks) {
  std::map<std::pair<bool, std::string>, std::vector<std::string>> by_reason;
  for (const Remark& remark : remarks) {
    const std::string entry =
        remark.subject + (remark.places.empty() ? "" : " (" + places_text(remark.places, kMostLines) + ")");
    std::vector<std::string>& subjects = by_reason[{remark.is_noisy, remark.reason}];
    if (std::ranges::count(subjects, entry) == 0) subjects.push_back(entry);
  }
  std::string text;
  for (const auto& [why_not, subjects] : by_reason)
    text += headed(why_not.first ? "  Unknown:" : "  Not tried:",
                   fmt::format("{}, because {}", fmt::join(subjects, ", "), why_not.second));
  return text;
}

}  // namespace

std::string gain_text(const Gain& gain) {
  const std::string factor = figure(gain.speedup.value);
  if (gain.evidence == Evidence::fix) return factor + "× faster with a fix (verified)";
  return gain.evidence == Evidence::what_if ? "about " + factor + "× faster if mended (what-if)"
                                            : "at most " + factor + "× faster (upper bound)";
}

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
    text += finding_text(diagnosis.findings[index], index + 1, diagnosis);
  constexpr double kMaskingGain = 3;
  if (!diagnosis.findings.empty() && diagnosis.findings.front().speedup.value >= kMaskingGain)
    text += "  So large a cost can hide smaller ones: run --why again once it is fixed.\n";
  if (diagnosis.ran_out_of_time) {
    text += "  The time ran out, so a cause may be missing. A larger --why_budget tries more.\n";
  } else if (diagnosis.findings.empty()) {
    text += "  No single change that was tried makes it faster.\n";
  }
  const auto add_combination = [&](const char* head, const std::optional<Gain>& gain) {
    const auto is_it = [&](const Gain& finding) { return finding.words.title == gain->words.title; };
    if (gain && (gain->parts.size() > 1 || std::ranges::none_of(diagnosis.findings, is_it)))
      text += headed(head, gain_text(*gain) + ": " + gain->words.title);
  };
  add_combination("  Fixes together:", diagnosis.best_fix);
  if (diagnosis.combined && diagnosis.combined->evidence != Evidence::fix)
    add_combination("  All together:", diagnosis.combined);
  if (diagnosis.best_fix) text += wrapped("Fixes are verified on this input and size only. " + patch_hint, 2);
  return text + headed("  Limit:", limit_text(diagnosis)) + harmless_text(diagnosis.harmless) +
         not_tried_text(diagnosis.not_tried) + "\n";
}

}  // namespace clwhy::why
