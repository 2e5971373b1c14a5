#include "diagnose/explain/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace clwhy {
namespace {

std::string quoted(const Explanation& explanation, const SourceLine& place) {
  std::string source = explanation.source_at(place);
  source.erase(0, source.find_first_not_of(" \t"));
  return fmt::format("{}:{} | {}", place.file, place.line, source);
}

std::string findings_text(const Explanation& explanation) {
  if (explanation.findings.empty()) return "  clean: the model finds nothing to fix\n";
  std::string text;
  std::size_t number = 0;
  for (const Advice& finding : explanation.findings) {
    text += fmt::format("  {}. {}\n     {}\n     Fix: {}\n", ++number, finding.what,
                        quoted(explanation, finding.place), finding.cure);
    if (!finding.fixture.empty())
      text +=
          fmt::format("     Measure the effect on your device: --benchmark_filter='{}'\n", finding.fixture);
  }
  return text;
}

std::string coverage(const KernelCounts& kernel) {
  if (kernel.is_whole()) return "simulated whole";
  const std::string sample =
      fmt::format("sampled: {} of {} groups, at the true size", kernel.groups_run, kernel.groups);
  return kernel.cut_short ? sample + "; one was too long to finish, so the totals are too low" : sample;
}

std::string line_text(const Counts& line, const Model& model) {
  std::vector<std::string> parts;
  for (const Access access : kAccesses) {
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
    text += fmt::format("    it is launched so {} times, and these are the counts of the first\n",
                        kernel.repeats);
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

std::string preface(const Model& model) {
  return fmt::format(
      "These are a model's counts, not timings: warps of {} lanes, sectors of {} bytes, {} banks of {} "
      "bytes, no caches.\n",
      model.warp, model.sector, model.banks, Model::kBankBytes);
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
