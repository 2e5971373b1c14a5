#include "harness/search.hpp"

#include <algorithm>

#include "harness/timer.hpp"

namespace clwhy {
namespace {

// A rival must win by this much, so that noise alone does not displace the default.
constexpr double kWinningRatio = 0.99;

auto distance(const Choice& one, const Choice& other) {
  return std::ranges::count_if(one, [&](const auto& value) { return other.at(value.first) != value.second; });
}

}  // namespace

Choice default_choice(const Tunable& tunable) {
  Choice choice;
  for (const Parameter& parameter : tunable.parameters) choice[parameter.name] = parameter.values.at(0);
  return choice;
}

std::vector<Launch> default_launches(const Case& variant) {
  return variant.tunable.launches ? variant.tunable.launches(default_choice(variant.tunable))
                                  : variant.launches;
}

std::vector<Choice> all_choices(const Tunable& tunable) {
  std::vector<Choice> choices{default_choice(tunable)};
  for (const Parameter& parameter : tunable.parameters) {
    const std::vector<Choice> so_far = choices;
    for (const std::size_t value : parameter.values) {
      if (value == parameter.values.front()) continue;
      for (const Choice& choice : so_far) choices.emplace_back(choice)[parameter.name] = value;
    }
  }
  std::erase_if(choices, [&](const Choice& choice) { return tunable.launches(choice).empty(); });
  return choices;
}

std::vector<Case> with_each_choice(const Case& variant) {
  if (!variant.tunable.launches) return {variant};
  std::vector<Case> cases;
  for (const Choice& choice : all_choices(variant.tunable)) {
    Case& fixed = cases.emplace_back(variant);
    fixed.name += " with " + to_string(choice);
    fixed.launches = variant.tunable.launches(choice);
    fixed.tunable = {};
  }
  return cases;
}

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

}  // namespace clwhy
