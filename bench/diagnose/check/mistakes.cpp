#include "diagnose/check/mistakes.hpp"

#include <algorithm>

namespace clwhy {
namespace {

bool is_same_mistake(const Finding& one, const Finding& other) {
  if (one.kind != other.kind || one.kernel != other.kernel) return false;
  if (one.kind == Finding::kUninitialised) return true;  // the value goes on from line to line
  if (one.kind == Finding::kRace)
    return std::ranges::find_first_of(one.lines, other.lines) != one.lines.end();
  return one.lines == other.lines && (!one.kind.empty() || one.what == other.what);
}

}  // namespace

std::vector<Finding> one_for_each_mistake(const std::vector<Finding>& findings) {
  // Whatever these read counts as uninitialised.
  const auto spoils_values = [](const Finding& one) {
    const bool reads = one.what.find("read") != std::string::npos;
    return (one.is_out_of_bounds() && reads) || one.kind == Finding::kNotAwaited ||
           (one.kind == Finding::kRace && one.what.starts_with("Read"));
  };
  const bool are_spoilt = std::ranges::any_of(findings, spoils_values);
  std::vector<Finding> mistakes;
  for (const Finding& finding : findings) {
    if (are_spoilt && finding.kind == Finding::kUninitialised) continue;
    const auto same =
        std::ranges::find_if(mistakes, [&](const Finding& one) { return is_same_mistake(one, finding); });
    if (same == mistakes.end()) {
      mistakes.push_back(finding);
      continue;
    }
    for (const SourceLine& line : finding.lines) {
      if (std::ranges::count(same->lines, line) == 0) same->lines.push_back(line);
    }
  }
  return mistakes;
}

}  // namespace clwhy
