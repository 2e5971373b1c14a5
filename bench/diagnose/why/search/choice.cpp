#include "diagnose/why/search/choice.hpp"

#include <algorithm>

#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {
namespace {

std::optional<Attempt> attempt(const Step& step, const Attempt& base, Trials& trials,
                               std::vector<Refused>& refused) {
  try {
    return screened_against(base, trials.after(base.candidate, step), trials);
  } catch (const OutOfTime&) {
    throw;
  } catch (const Unsupported& reason) {
    refused.push_back({step, reason.what(), dynamic_cast<const Unwritable*>(&reason) != nullptr});
    return std::nullopt;
  }
}

Screening screen_parts(std::vector<Step> parts, const Attempt& base, Trials& trials) {
  Screening found;
  std::vector<Refused> unnamed;
  std::optional<Attempt> best =
      attempt(joined(parts), base, trials, parts.size() == 1 ? found.refused : unnamed);
  if (!best && parts.size() > 1) {
    std::erase_if(parts, [&](const Step& part) { return !attempt(part, base, trials, found.refused); });
    if (!parts.empty()) best = attempt(joined(parts), base, trials, found.refused);
  }
  if (!best) return found;
  // One part can also hide the gain of the others.
  const double whole = best->speedup.value / base.speedup.value;
  const bool is_worth_pruning = whole > kNoise || (whole < 1 / kHarmless && base.candidate.steps.empty());
  double to_match = best->speedup.value;
  for (std::size_t index = parts.size(); is_worth_pruning && index-- > 0 && parts.size() > 1;) {
    std::vector<Step> fewer = parts;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
    const std::optional<Attempt> without = attempt(joined(fewer), base, trials, unnamed);
    if (!without || without->speedup.high * kNoise < to_match ||
        (whole > kNoise && without->speedup.value < kNoise * base.speedup.value))
      continue;
    to_match = std::max(to_match, without->speedup.value);
    std::tie(parts, best) = std::tie(fewer, without);
  }
  found.attempts = {*best};
  return found;
}

}  // namespace

Attempt screened_against(const Attempt& base, Candidate candidate, Trials& trials) {
  const Speedup gain = trials.gain_over(base.candidate, candidate, Effort::screen);
  const double before = base.speedup.value;
  return {std::move(candidate), {before * gain.value, before * gain.low, before * gain.high}};
}

Screening screen(const Offer& offer, const Attempt& base, Trials& trials) {
  if (offer.add_up) return screen_parts(offer.steps, base, trials);
  Screening found;
  for (const Step& step : offer.steps) {
    if (!found.attempts.empty() && !trials.has_time()) break;
    if (std::optional<Attempt> made = attempt(step, base, trials, found.refused))
      found.attempts.push_back(*std::move(made));
  }
  std::ranges::stable_sort(found.attempts, std::greater<>(),
                           [](const Attempt& one) { return one.speedup.value; });
  return found;
}

Step joined(const std::vector<Step>& steps) {
  Step all = steps.front();
  for (const Step& step : std::span(steps).subspan(1)) {
    add_items(all.facts, step.facts);
    all.places.insert(step.places.begin(), step.places.end());
    all.targets.insert(all.targets.end(), step.targets.begin(), step.targets.end());
  }
  return all;
}

Finding finding_of(const Step& step, Speedup speedup) {
  return {.cause = step.cause,
          .speedup = speedup,
          .places = step.places,
          .facts = step.facts,
          .transform = step.transform->name,
          .is_inexact = step.transform->is_inexact};
}

}  // namespace clwhy::why
