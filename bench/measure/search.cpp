#include "measure/search.hpp"

#include <algorithm>
#include <cmath>

#include "support/stopwatch.hpp"

namespace clwhy {
namespace {

// A rival must win by this much, so that noise alone does not displace the default.
constexpr double kWinningRatio = 0.99;

auto distance(const Choice& one, const Choice& other) {
  return std::ranges::count_if(one, [&](const auto& value) { return other.at(value.first) != value.second; });
}

}  // namespace

std::optional<Choice> search(const Tunable& tunable, double budget_seconds,
                             const std::function<std::optional<double>(const Choice&)>& seconds_of) {
  std::vector<Choice> untried = all_choices(tunable);
  std::optional<Choice> best;
  double best_seconds = 0;
  for (const Stopwatch spent; !untried.empty() && (!best || spent.seconds() < budget_seconds);) {
    const Choice centre = best.value_or(untried.front());
    const auto next =
        std::ranges::min_element(untried, {}, [&](const Choice& one) { return distance(one, centre); });
    const std::optional<double> seconds = seconds_of(*next);
    if (seconds && (!best || *seconds < kWinningRatio * best_seconds)) {
      best = *next;
      best_seconds = *seconds;
    }
    untried.erase(next);
  }
  return best;
}

Choice short_search(const std::vector<Choice>& choices,
                    const std::function<std::optional<double>(const Choice&)>& seconds_of) {
  constexpr int kRounds = 3;
  std::vector<double> best(choices.size(), HUGE_VAL);
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t index = 0; index < choices.size(); ++index)
      best[index] = std::min(best[index], seconds_of(choices[index]).value_or(HUGE_VAL));
  }
  best.front() *= kWinningRatio;
  return choices.at(std::ranges::min_element(best) - best.begin());
}

}  // namespace clwhy
