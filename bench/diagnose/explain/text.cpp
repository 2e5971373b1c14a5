#include "diagnose/explain/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/explain/ranking.hpp"
#include "diagnose/findings/text.hpp"
#include "diagnose/findings/wording.hpp"
#include "output/layout.hpp"

namespace clwhy {
namespace {

std::string rough_time(double seconds) {
  return seconds < 1e-3 ? two_digits(1e6 * seconds) + " us" : two_digits(1e3 * seconds) + " ms";
}

std::string quoted(const Explanation& explanation, const SourceLine& place) {
  std::string source = explanation.source_at(place);
  source.erase(0, source.find_first_not_of(" \t"));
  return fmt::format("{}:{} | {}", place.file, place.line, source);
}

std::string findings_text(const Explanation& explanation) {
  SourceTexts sources;
  for (const auto& [file, lines] : explanation.sources)
    sources[file] = fmt::format("{}\n", fmt::join(lines, "\n"));
  std::string text;
  std::vector<Finding> minor;
  std::size_t number = 0;
  for (const Finding& finding : explanation.findings) {
    if (finding.standing.is_minor) {
      minor.push_back(finding);
    } else {
      text += finding_text(finding, ++number, sources);
    }
  }
  if (!explanation.unknown.empty()) {
    text += wrapped(explanation.unknown + ".", 11, "  unknown:");
  } else if (number == 0) {
    text += wrapped(
        fmt::format("no fault that the model knows should cost {}× or more. {}", kMajorSpeedup, kBlindSpots),
        9, "  clean:");
  }
  if (explanation.unknown.empty())
    text += fmt::format("  Probably bound by {}; roughly {}\n", explanation.bound,
                        rough_time(explanation.seconds));
  return text + minor_text(minor);
}

std::string coverage(const KernelCounts& kernel) {
  if (kernel.is_whole()) return "simulated whole";
  std::string text =
      kernel.groups_run == kernel.groups
          ? "every group simulated"
          : fmt::format("sampled: {} of {} groups, at the true size", kernel.groups_run, kernel.groups);
  if (kernel.skips_trips) text += "; long loops are counted from some of their iterations";
  return kernel.cut_short ? text + "; one was too long to finish, so the totals are too low" : text;
}

std::string line_text(const Counts& line, const Model& model) {
  std::vector<std::string> parts;
  for (const RequestKind access : kAccesses) {
    const Requests& requests = line.requests[access];
    if (requests.count == 0) continue;
    parts.push_back(fmt::format("{} {:.3g} {} per request (ideal {:.3g})", kAccessNames[access].words,
                                requests.cost / requests.count, kAccessNames[access].unit,
                                requests.least / requests.count));
  }
  if (line.doubles > 0) parts.emplace_back("double precision");
  if (line.divisions > 0) parts.emplace_back("division");
  if (line.barriers > 0) parts.emplace_back("barrier");
  if (line.atomics > 0) parts.emplace_back("atomic");
  if (line.pixels > 0) parts.emplace_back("image access, whose cost is not modelled");
  parts.push_back(fmt::format("{:.0f}% of lanes active", 100 * active_share(line, model)));
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string kernel_text(const Explanation& explanation, const KernelCounts& kernel, const Model& model) {
  const Counts& total = kernel.total;
  const double items = kernel.items();
  std::string text = fmt::format("  kernel {}: {:.0f} work-items in groups of {}{}, {}\n", kernel.name, items,
                                 fmt::join(kernel.group, "x"), kernel.is_group_assumed ? " (assumed)" : "",
                                 coverage(kernel));
  if (kernel.repeats > 1)
    text += fmt::format("    {} launches are like this one, whose counts these are\n", kernel.repeats);
  text += fmt::format(
      "    per work-item: double-precision instructions {:.4g}, divisions {:.4g}, barriers {:.4g}, atomics "
      "{:.4g}\n",
      total.doubles / items, total.divisions / items, total.barriers / items, total.atomics / items);
  text += fmt::format("    {:.0f}% of lanes active", 100 * active_share(total, model));
  if (total.requests[kGlobalStore].count > 0)
    text += fmt::format("; {:.4g} loads per output", loads_an_output(total));
  text += "\n";
  for (const auto& [place, line] : kernel.lines) {
    if (is_worth_showing(line))
      text += fmt::format("    {}\n        {}\n", quoted(explanation, place), line_text(line, model));
  }
  return text;
}

}  // namespace

std::string preface(const Model& model, const Costs& costs) {
  return wrapped(fmt::format("These are a model's counts and estimates, not timings: warps of {} lanes, "
                             "sectors of {} bytes, {} banks of {} bytes, and the costs of {}. "
                             "With the device at hand, --why measures.",
                             model.warp, model.sector, model.banks, kBankBytes, costs.device),
                 0);
}

std::string summary(const std::vector<Explanation>& explanations) {
  std::size_t width = 0;
  for (const Explanation& one : explanations) width = std::max(width, one.name.size());
  std::string text = "\nSummary, as estimated\n" + rule();
  for (const Explanation& one : explanations) {
    const std::string first = one.has_major_finding()
                                  ? fmt::format("{}, {}×", label_of(one.findings.front()),
                                                two_digits(one.findings.front().speedup.value))
                                  : "";
    text += one.unknown.empty() ? fmt::format("{:{}} {:>9}  {}\n", one.name, width, rough_time(one.seconds),
                                              first.empty() ? "clean, bound by " + one.bound : first)
                                : fmt::format("{:{}} {:>9}  {}\n", one.name, width, "unknown", first);
  }
  return text;
}

std::string as_text(const Explanation& explanation, const Model& model) {
  std::string text = fmt::format("\n{}\n{}", explanation.name, findings_text(explanation));
  bool follows_a_sample = false;
  for (const KernelCounts& kernel : explanation.kernels) {
    text += "\n";
    if (follows_a_sample) text += "  The next kernel sees only what the sampled groups before it wrote.\n";
    text += kernel_text(explanation, kernel, model);
    follows_a_sample |= !kernel.is_whole();
  }
  return text;
}

}  // namespace clwhy
