#include "diagnose/findings/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/findings/wording.hpp"
#include "output/layout.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLongestSourceLine = 110;
constexpr std::size_t kMostLines = 4;
constexpr std::size_t kMostEstimatedLines = 3;
constexpr std::size_t kIndent = 5;

std::string source_at(const SourceLine& place, const SourceTexts& sources) {
  std::istringstream lines(sources.contains(place.file) ? sources.at(place.file) : "");
  std::string line;
  for (std::size_t number = 0; number < place.line; ++number) std::getline(lines >> std::noskipws, line);
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' '; }, ' ');
  line.erase(line.find_last_not_of(' ') + 1).erase(0, line.find_first_not_of(' '));
  return line.size() > kLongestSourceLine
             ? line.substr(0, line.rfind(' ', kLongestSourceLine)).substr(0, kLongestSourceLine) + " …"
             : line;
}

std::string lesson_text(Cause cause) {
  return fmt::format("The effect alone: --benchmark_filter='{}'\n", row_of(cause).lesson);
}

std::string heading_text(const Finding& finding, const std::string& gain, std::size_t number,
                         const SourceTexts& sources) {
  std::string text =
      headed(fmt::format("  {}. {}   {} ", number, gain, places_text(finding.places, kMostLines)),
             words_of(finding).title);
  std::size_t shown = 0;
  for (const SourceLine& place : finding.places) {
    if (++shown <= kMostLines) text += "       " + source_at(place, sources) + "\n";
  }
  return text;
}

std::string terms_text(const std::string& gives_up, const std::vector<fact::HostChange>& host) {
  return (gives_up.empty()
              ? ""
              : wrapped(gives_up + " A patch has it only with --why_inexact.", kIndent, "     Inexact: ")) +
         (host.empty() ? "" : wrapped(host_text(host), kIndent, "     Host: "));
}

std::string measured_text(const Finding& finding, std::size_t number, const SourceTexts& sources) {
  const Words words = words_of(finding);
  return heading_text(finding, gain_text(finding.evidence, finding.speedup.value), number, sources) +
         wrapped(words.advice, kIndent) + terms_text(words.gives_up, finding.host) +
         (finding.cause == Cause::unknown ? "" : "     " + lesson_text(finding.cause));
}

// The gain comes last, since it is the least certain part.
std::string estimated_text(const Finding& finding, std::size_t number, const SourceTexts& sources) {
  const Words words = words_of(finding);
  std::string text = fmt::format("  {}. {}\n", number, words.title);
  std::size_t shown = 0;
  for (const SourceLine& place : finding.standing.by_cost) {
    if (++shown <= kMostEstimatedLines)
      text += fmt::format("     {}:{} | {}\n", place.file, place.line, source_at(place, sources));
  }
  if (shown > kMostEstimatedLines) text += "     All lines: " + places_text(finding.places, shown) + "\n";
  return text + fmt::format("     Fix: {}\n     Estimate: {}× faster{}. {}", words.advice,
                            two_digits(finding.speedup.value), number > 1 ? " with the fixes above" : "",
                            lesson_text(finding.cause));
}

}  // namespace

std::string headed(const std::string& head, const std::string& text) {
  return wrapped(text, kIndent, head + " ");
}

std::string finding_text(const Finding& finding, std::size_t number, const SourceTexts& sources) {
  return finding.evidence == Evidence::estimate ? estimated_text(finding, number, sources)
                                                : measured_text(finding, number, sources);
}

std::string minor_text(const std::vector<Finding>& findings) {
  std::vector<std::string> entries;
  for (const Finding& finding : findings) {
    // This fix is worked out for the kernel, and so is worth telling.
    const bool is_computed = std::holds_alternative<fact::PaddedRows>(finding.facts);
    entries.push_back(fmt::format("{} ({}{})", label_of(finding),
                                  places_text(finding.places, finding.places.size()),
                                  is_computed ? "; " + words_of(finding).advice : ""));
  }
  return entries.empty() ? "" : fmt::format("  Minor: {}\n", fmt::join(entries, ", "));
}

std::string combination_text(const std::string& head, const Combination& combination) {
  return headed(head, gain_text(combination.evidence(), combination.speedup.value) + ": " +
                          words_of(combination).title) +
         terms_text(words_of(combination).gives_up, {});
}

std::string ladder_text(const Combination& steps, const std::string& reached, std::size_t number,
                        const SourceTexts& sources) {
  std::vector<std::string> names;
  std::size_t width = 0;
  const Finding* largest = nullptr;
  double factor = 0;
  double so_far = 1;
  for (const Finding& step : steps.findings) {
    names.push_back((names.empty() ? "" : "and ") + words_of(step).step);
    width = std::max(width, names.back().size());
    if (step.speedup.value / so_far > factor)
      std::tie(largest, factor) = std::pair(&step, step.speedup.value / so_far);
    so_far = step.speedup.value;
  }
  std::string text =
      heading_text(*largest, gain_text(steps.evidence(), steps.speedup.value), number, sources);
  for (std::size_t step = 0; step < names.size(); ++step) {
    const Finding& finding = steps.findings[step];
    text +=
        fmt::format("     {:{}}  {:>5}×{}   lesson: {}\n", names[step], width, figure(finding.speedup.value),
                    step + 1 == names.size() ? reached : "", row_of(finding.cause).lesson);
  }
  return text + terms_text(words_of(steps).gives_up, steps.host);
}

std::string harmless_text(const std::vector<Remark>& remarks) {
  std::vector<std::string> timed;
  std::vector<std::string> traced;
  for (const Remark& remark : remarks) {
    const auto* timing = std::get_if<reason::NoGain>(&remark.reason);
    const std::string subject = subject_of(remark);
    const bool has_namesake = timing != nullptr && std::ranges::any_of(remarks, [&](const Remark& other) {
                                return other.places != remark.places && subject_of(other) == subject;
                              });
    const std::string entry =
        fmt::format("{}{} ({})", subject, has_namesake ? " at " + places_text(remark.places, kMostLines) : "",
                    timing != nullptr ? fmt::format("{:.2f}×", timing->speedup) : reason_of(remark));
    std::vector<std::string>& list = timing != nullptr ? timed : traced;
    if (std::ranges::count(list, entry) == 0) list.push_back(entry);
  }
  return (timed.empty() ? "" : headed("  Cost nothing here:", fmt::to_string(fmt::join(timed, ", ")))) +
         (traced.empty() ? "" : headed("  Already right:", fmt::to_string(fmt::join(traced, ", "))));
}

std::string not_tried_text(const std::vector<Remark>& remarks) {
  std::map<std::pair<bool, std::string>, std::vector<std::string>> by_reason;
  for (const Remark& remark : remarks) {
    if (remark.is_routine) continue;
    const std::string entry =
        subject_of(remark) +
        (remark.places.empty() ? "" : " (" + places_text(remark.places, kMostLines) + ")");
    const bool is_noisy = std::holds_alternative<reason::TooNoisy>(remark.reason);
    std::vector<std::string>& subjects = by_reason[{is_noisy, reason_of(remark)}];
    if (std::ranges::count(subjects, entry) == 0) subjects.push_back(entry);
  }
  std::string text;
  for (const auto& [why_not, subjects] : by_reason)
    text += headed(why_not.first ? "  Unknown:" : "  Not tried:",
                   fmt::format("{}, because {}", fmt::join(subjects, ", "), why_not.second));
  return text;
}

}  // namespace clwhy
