#include "diagnose/findings/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "diagnose/findings/wording_parts.hpp"
#include "output/layout.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLongestSourceLine = 110;
constexpr std::size_t kMostLines = 4;
constexpr std::size_t kMostQuotedLines = 2;
constexpr std::size_t kLongestAlignedStep = 44;
constexpr std::size_t kMostReasons = 3;
constexpr std::size_t kMostSubjects = 4;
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

// "a, b and 3 more"
std::string first_few(std::vector<std::string> entries) {
  const std::size_t more = entries.size() - std::min(entries.size(), kMostSubjects);
  entries.resize(entries.size() - more);
  return fmt::format("{}{}", fmt::join(entries, ", "), more > 0 ? fmt::format(" and {} more", more) : "");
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
    if (++shown <= kMostQuotedLines) text += "       " + source_at(place, sources) + "\n";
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
         (row_of(finding.cause).lesson.empty() ? "" : "     " + lesson_text(finding.cause));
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

std::string smaller_text(const std::vector<Finding>& findings) {
  std::vector<std::string> entries;
  for (const Finding& finding : findings) {
    const Words words = words_of(finding);
    entries.push_back(fmt::format("{} ({}{}×{})", finding.transform.empty() ? words.subject : words.step,
                                  finding.evidence == Evidence::fix       ? ""
                                  : finding.evidence == Evidence::what_if ? "about "
                                                                          : "at most ",
                                  figure(finding.speedup.value), finding.is_inexact ? ", inexact" : ""));
  }
  return entries.empty() ? "" : headed("  Also, each alone:", first_few(entries));
}

std::string combination_text(const std::string& head, const Combination& combination) {
  const auto short_name = [](const Finding& finding) {
    const Words words = words_of(finding.facts);
    return finding.transform.empty() ? "a fix of " + words.subject : words.step;
  };
  return headed(head,
                gain_text(combination.evidence(), combination.speedup.value) + ": " +
                    fact::listed(combination.findings, short_name) +
                    (combination.is_inexact() ? ". Only --why_inexact puts inexact steps in a patch." : ""));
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
    if (names.back().size() <= kLongestAlignedStep) width = std::max(width, names.back().size());
    if (step.speedup.value / so_far > factor)
      std::tie(largest, factor) = std::pair(&step, step.speedup.value / so_far);
    so_far = step.speedup.value;
  }
  std::string text =
      heading_text(*largest, gain_text(steps.evidence(), steps.speedup.value), number, sources);
  for (std::size_t step = 0; step < names.size(); ++step) {
    const Finding& finding = steps.findings[step];
    if (names[step].size() > kLongestAlignedStep) text += wrapped(std::exchange(names[step], ""), kIndent);
    text +=
        fmt::format("     {:{}}  {:>5}×{}   lesson: {}\n", names[step], width, figure(finding.speedup.value),
                    step + 1 == names.size() ? reached : "", row_of(finding.cause).lesson);
  }
  return text + terms_text(words_of(steps).gives_up, steps.host);
}

std::string harmless_text(const std::vector<Remark>& remarks) {
  std::vector<std::string> entries;
  for (const Remark& remark : remarks) {
    const auto* timing = std::get_if<reason::NoGain>(&remark.reason);
    if (remark.is_routine || timing == nullptr) continue;
    const std::string subject = subject_of(remark);
    const bool has_namesake = std::ranges::any_of(remarks, [&](const Remark& other) {
      return !other.is_routine && other.places != remark.places && subject_of(other) == subject;
    });
    const std::string entry =
        fmt::format("{}{} ({:.2f}×)", subject,
                    has_namesake ? " at " + places_text(remark.places, kMostLines) : "", timing->speedup);
    if (std::ranges::count(entries, entry) == 0) entries.push_back(entry);
  }
  return entries.empty() ? "" : headed("  Cost nothing here:", first_few(entries));
}

std::string not_tried_text(const std::vector<Remark>& remarks) {
  struct Paragraph {
    const Remark* first = nullptr;
    std::map<std::string, Places> subjects;
  };
  std::vector<Paragraph> paragraphs;
  for (const Remark& remark : remarks) {
    if (remark.is_routine || remark.lacked_time()) continue;
    auto same = std::ranges::find_if(paragraphs, [&](const Paragraph& one) {
      return remark.is_unknown() ? one.first->is_unknown() : reason_of(*one.first) == reason_of(remark);
    });
    if (same == paragraphs.end()) same = paragraphs.insert(same, {&remark});
    same->subjects[subject_of(remark)].insert(remark.places.begin(), remark.places.end());
  }
  std::string text;
  std::vector<std::string> others;
  for (const Paragraph& paragraph : paragraphs) {
    const bool has_room = &paragraph < paragraphs.data() + std::min(kMostReasons, paragraphs.size());
    std::vector<std::string> entries;
    for (const auto& [subject, places] : paragraph.subjects)
      (has_room ? entries : others)
          .push_back(subject + (places.empty() ? "" : " (" + places_text(places, kMostLines) + ")"));
    const bool is_unknown = paragraph.first->is_unknown();
    if (has_room)
      text += headed(
          is_unknown ? "  Unknown:" : "  Not tried:",
          fmt::format("{}, because {}", first_few(entries),
                      is_unknown && entries.size() > 1 ? "noise, or the rewrites' own cost, can hide a gain"
                                                       : reason_of(*paragraph.first)));
  }
  return others.empty() ? text : text + headed("  Not measured either:", first_few(others));
}

std::string routine_text(const std::vector<Remark>& harmless, const std::vector<Remark>& not_tried) {
  const auto unknown =
      std::ranges::count_if(not_tried, [](const Remark& one) { return one.is_routine && one.is_unknown(); });
  const auto untried =
      std::ranges::count_if(not_tried, [](const Remark& one) { return one.is_routine && !one.is_unknown(); });
  std::vector<std::string> counts;
  for (const auto& [count, outcome] :
       {std::pair{std::ranges::count_if(harmless, &Remark::is_routine), "found nothing"},
        {unknown, "could not tell"},
        {untried, "did not run"}}) {
    if (count > 0) counts.push_back(fmt::format("{} {}", count, outcome));
  }
  return counts.empty() ? ""
                        : headed("  Routine checks:", fact::listed(counts) + ". --why_out=FILE lists them.");
}

}  // namespace clwhy
