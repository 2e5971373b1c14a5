#include "diagnose/why/search/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace clwhy::why {
namespace {

constexpr double kAlike = 1.25;

// Padding that leaves fewer ways than this is about all that there is to gain.
constexpr double kFewWays = 2.6;

double value_of(const Measured& measured) { return measured.likely.value_or(measured.finding.speedup.value); }

bool is_one_of(Cause cause, std::initializer_list<Cause> causes) {
  return std::ranges::count(causes, cause) > 0;
}

// Whether leaving out the bound's part also takes away this other cost.
bool covers(Cause bound, Cause other) {
  using enum Cause;
  if (bound == built_ins) return is_one_of(other, {built_ins, double_precision, denormals});
  if (bound == images) return is_one_of(other, {repeated_loads, narrow_accesses});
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

bool is_bound(const Measured& measured) { return measured.finding.evidence == Evidence::upper_bound; }

bool is_about_strides(const Finding& finding) {
  return is_one_of(finding.cause, {Cause::uncoalesced, Cause::array_of_structs});
}

bool share_a_line(const Finding& one, const Finding& other) {
  return std::ranges::any_of(one.places,
                             [&](const SourceLine& place) { return other.places.contains(place); });
}

bool stands_for_bound(const Measured& bound, const Measured& strong) {
  const Finding& finding = bound.finding;
  if (is_bound(strong) || !covers(finding.cause, strong.finding.cause)) return false;
  // A fix of just that cause leads, however far below the bound it stays.
  if (strong.finding.evidence == Evidence::fix && finding.cause == strong.finding.cause &&
      finding.cause != Cause::built_ins && buffer_of(finding.facts) == buffer_of(strong.finding.facts))
    return true;
  // No division is free, so a known divisor is about all that there is to gain.
  if (finding.cause == Cause::integer_division)
    return value_of(strong) >= std::min(kAlike, std::sqrt(value_of(bound)));
  return value_of(strong) >= (finding.cause == Cause::images ? value_of(bound) : std::sqrt(value_of(bound)));
}

// A fix that reshapes the launch also chooses its groups, and which work-item reaches which element.
bool stands_for_its_launch(const Measured& weak, const Measured& strong) {
  const Finding& fix = strong.finding;
  if (fix.transform.empty() || fix.evidence > weak.finding.evidence) return false;
  if (weak.finding.cause == Cause::group_shape)
    return (fix.cause == Cause::underfilled || is_about_strides(fix)) && !fix.host.empty() &&
           value_of(strong) > value_of(weak);
  return fix.cause == Cause::underfilled && is_about_strides(weak.finding) &&
         value_of(weak) < (weak.finding.transform.empty() ? kAlike : 1) * value_of(strong);
}

// It gains only a part of what the what-if shows for the same lines.
bool is_partial_fix(const Measured& fix, const Measured& what_if) {
  return fix.finding.evidence == Evidence::fix && what_if.finding.evidence == Evidence::what_if &&
         what_if.finding.transform.empty() && fix.finding.cause == what_if.finding.cause &&
         share_a_line(fix.finding, what_if.finding) && value_of(what_if) >= kAlike * value_of(fix);
}

bool repeats(const Measured& weak, const Measured& strong) {
  if (&weak == &strong || !share_a_launch(weak, strong)) return false;
  const Finding& finding = weak.finding;
  if (is_bound(weak)) return stands_for_bound(weak, strong);
  // A block of outputs comes with new groups and fewer instructions, and so relieves many another cause.
  // Merged groups also share their barriers and their idle lanes.
  const bool is_shared_out = is_a_block(weak) && std::get<fact::OneOutputEach>(finding.facts).are_groups &&
                             is_one_of(strong.finding.cause, {Cause::barriers, Cause::divergence});
  if (is_a_block(weak) && !is_a_block(strong))
    return (!is_bound(strong) || is_shared_out) && value_of(strong) >= std::sqrt(value_of(weak));
  if (is_partial_fix(weak, strong) || stands_for_its_launch(weak, strong)) return true;
  if (strong.finding.transform.empty()) return false;
  const bool is_as_good = value_of(strong) >= 0.9 * value_of(weak);
  if (is_relaxed_math(weak)) return covers(Cause::built_ins, strong.finding.cause) && is_as_good;
  if (finding.cause != strong.finding.cause) return false;
  if (finding.is_inexact && !strong.finding.is_inexact)
    return finding.cause == Cause::double_precision && is_as_good;
  // Of several fixes for the same lines or the same launch, the best stands for all.
  if (!finding.transform.empty())
    return finding.is_inexact == strong.finding.is_inexact && value_of(strong) > value_of(weak) &&
           !is_relaxed_math(strong) && finding.transform != strong.finding.transform &&
           strong.finding.evidence <= finding.evidence &&
           (share_a_line(finding, strong.finding) ||
            is_one_of(finding.cause, {Cause::group_shape, Cause::underfilled}));
  const auto* padding = std::get_if<fact::PaddedRows>(&strong.finding.facts);
  const bool is_padded = padding != nullptr && padding->ways_left < kFewWays &&
                         padding->array == buffer_of(finding.facts) && finding.likewise.empty();
  return is_padded || (value_of(weak) < kAlike * value_of(strong) &&
                       std::ranges::includes(strong.finding.places, finding.places, std::less<>()));
}

// The step that fixes the bound's cause, if it needs the steps before it to gain about as much.
const Measured* step_that_outdoes(const Measured& bound, const std::vector<Measured>& steps) {
  for (std::size_t index = 1; index < steps.size(); ++index) {
    const Measured& step = steps[index];
    const bool is_far_enough =
        value_of(steps.back()) >= value_of(bound) ||
        (bound.finding.cause == Cause::underfilled && value_of(step) >= std::sqrt(value_of(bound)));
    if (share_a_launch(bound, step) && covers(bound.finding.cause, step.finding.cause) && is_far_enough &&
        value_of(step) >= kHarmless * value_of(steps[index - 1]))
      return &step;
  }
  return nullptr;
}

// Its step gains little at its own place in the sequence, where other launches still take most of the time.
bool is_fixed_on_the_way(const Measured& bound, const std::vector<Measured>& steps) {
  return std::ranges::any_of(steps, [&](const Measured& step) {
    return step.finding.cause == bound.finding.cause && share_a_launch(bound, step) &&
           value_of(steps.back()) >= bound.finding.speedup.value;
  });
}

void fold(const Measured& weak, Finding& strong) {
  const Finding& finding = weak.finding;
  // A bound on another cause is all that is said of that one.
  const double worth_telling = (finding.cause == strong.cause ? kAlike : 1) * strong.speedup.value;
  if (is_bound(weak) && finding.speedup.value > worth_telling)
    strong.limits.push_back({weak.tried, finding.speedup.value});
  if (finding.evidence == Evidence::fix && strong.evidence == Evidence::what_if &&
      finding.cause == strong.cause)
    strong.partial_fixes.push_back({finding.facts, finding.speedup.value});
  if (is_about_strides(finding) || finding.cause == Cause::images)
    strong.places.insert(finding.places.begin(), finding.places.end());
}

void replace_outdone_bounds(std::vector<Measured>& findings, const std::vector<Measured>& steps) {
  std::map<const Measured*, std::vector<Measured>> bounds_by_step;
  std::vector<Measured> kept;
  for (const Measured& one : findings) {
    const auto stands_for_it = [&](const Measured& other) { return repeats(one, other); };
    const bool is_open_bound = is_bound(one) && std::ranges::none_of(findings, stands_for_it);
    if (const Measured* step = is_open_bound ? step_that_outdoes(one, steps) : nullptr) {
      bounds_by_step[step].push_back(one);
    } else if (!is_open_bound || !is_fixed_on_the_way(one, steps)) {
      kept.push_back(one);
    }
  }
  for (const auto& entry : bounds_by_step) {
    const Measured& step = *entry.first;
    std::erase_if(kept, [&](const Measured& one) {
      return one.finding.transform == step.finding.transform && share_a_launch(one, step);
    });
    Finding& finding = kept.emplace_back(step).finding;
    for (const Measured* earlier = steps.data(); earlier != &step; ++earlier)
      finding.earlier_steps.push_back(earlier->finding.facts);
    for (const Measured& bound : entry.second) fold(bound, finding);
  }
  findings = std::move(kept);
}

}  // namespace

void rank(std::vector<Measured>& findings, const std::vector<Measured>& steps) {
  replace_outdone_bounds(findings, steps);
  std::ranges::stable_sort(findings, std::greater<>(), value_of);
  for (std::size_t index = 0; index < findings.size();) {
    const Measured& weak = findings[index];
    const auto strong =
        std::ranges::find_if(findings, [&](const Measured& other) { return repeats(weak, other); });
    if (strong == findings.end()) {
      ++index;
      continue;
    }
    fold(weak, strong->finding);
    findings.erase(findings.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace clwhy::why
