#include "diagnose/why/search/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace clwhy::why {
namespace {

constexpr double kAlike = 1.25;

// Padding that leaves fewer ways than this is about all that there is to gain.
constexpr double kFewWays = 2.6;

double value_of(const Measured& measured) { return measured.finding.speedup.value; }

bool is_one_of(Cause cause, std::initializer_list<Cause> causes) {
  return std::ranges::count(causes, cause) > 0;
}

// Whether leaving out the bound's part also takes away this other cost.
bool covers(Cause bound, Cause other) {
  using enum Cause;
  if (bound == built_ins) return is_one_of(other, {built_ins, double_precision, denormals});
  if (bound == atomics) return other == atomics;
  if (bound == integer_division) return other == run_time_arguments;
  if (bound == divergence || bound == barriers)
    return is_one_of(other, {bank_conflicts, uncoalesced, serial_sum});
  return bound == underfilled && is_one_of(other, {underfilled, group_shape, uncoalesced, array_of_structs});
}

std::set<std::size_t> launches_of(const Measured& measured) {
  std::set<std::size_t> launches(measured.launches.begin(), measured.launches.end());
  for (const auto& change : measured.rewrite.changes) launches.insert(change.first);
  return launches;
}

bool share_a_launch(const Measured& one, const Measured& other) {
  const std::set<std::size_t> own = launches_of(one);
  return std::ranges::any_of(launches_of(other), [&](std::size_t launch) { return own.contains(launch); });
}

bool is_relaxed_math(const Measured& measured) {
  return std::holds_alternative<fact::StrictMath>(measured.finding.facts);
}

bool is_a_block(const Measured& measured) {
  return std::holds_alternative<fact::OneOutputEach>(measured.finding.facts);
}

bool repeats(const Measured& weak, const Measured& strong) {
  if (&weak == &strong || !share_a_launch(weak, strong)) return false;
  const Finding& finding = weak.finding;
  if (finding.evidence == Evidence::upper_bound) {
    // No division is free, so a known divisor is about all that there is to gain.
    const double enough = finding.cause == Cause::integer_division
                              ? std::min(kAlike, std::sqrt(value_of(weak)))
                              : std::sqrt(value_of(weak));
    return strong.finding.evidence != Evidence::upper_bound && covers(finding.cause, strong.finding.cause) &&
           value_of(strong) >= enough;
  }
  // A block of outputs comes with new groups and fewer instructions, and so relieves many another cause.
  // Merged groups also share their barriers and their idle lanes.
  const bool is_shared_out = is_a_block(weak) && std::get<fact::OneOutputEach>(finding.facts).are_groups &&
                             is_one_of(strong.finding.cause, {Cause::barriers, Cause::divergence});
  if (is_a_block(weak) && !is_a_block(strong))
    return (strong.finding.evidence != Evidence::upper_bound || is_shared_out) &&
           value_of(strong) >= std::sqrt(value_of(weak));
  if (strong.finding.transform.empty()) return false;
  const bool is_as_good = value_of(strong) >= 0.9 * value_of(weak);
  if (is_relaxed_math(weak)) return covers(Cause::built_ins, strong.finding.cause) && is_as_good;
  if (finding.cause != strong.finding.cause) return false;
  if (finding.is_inexact && !strong.finding.is_inexact)
    return finding.cause == Cause::double_precision && is_as_good;
  // Of several fixes for the same lines, the best stands for all.
  if (!finding.transform.empty())
    return finding.is_inexact == strong.finding.is_inexact && value_of(strong) > value_of(weak) &&
           !is_relaxed_math(strong) && finding.transform != strong.finding.transform &&
           strong.finding.evidence <= finding.evidence &&
           std::ranges::includes(strong.finding.places, finding.places, std::less<>());
  const auto* padding = std::get_if<fact::PaddedRows>(&strong.finding.facts);
  const bool is_padded = padding != nullptr && padding->ways_left < kFewWays &&
                         padding->array == buffer_of(finding.facts) && finding.likewise.empty();
  return is_padded || (value_of(weak) < kAlike * value_of(strong) &&
                       std::ranges::includes(strong.finding.places, finding.places, std::less<>()));
}

}  // namespace

bool is_outdone(const Finding& finding, const Combination& steps) {
  const auto fixes_it = [&](const Finding& step) { return covers(finding.cause, step.cause); };
  return finding.evidence == Evidence::upper_bound && steps.speedup.value >= finding.speedup.value &&
         std::ranges::any_of(steps.findings, fixes_it);
}

void rank(std::vector<Measured>& findings) {
  std::ranges::stable_sort(findings, std::greater<>(), value_of);
  for (std::size_t index = 0; index < findings.size();) {
    const Measured& weak = findings[index];
    const auto strong =
        std::ranges::find_if(findings, [&](const Measured& other) { return repeats(weak, other); });
    if (strong == findings.end()) {
      ++index;
      continue;
    }
    if (weak.finding.evidence == Evidence::upper_bound && value_of(weak) > kAlike * value_of(*strong))
      strong->finding.limits.push_back({weak.tried, value_of(weak)});
    findings.erase(findings.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace clwhy::why
