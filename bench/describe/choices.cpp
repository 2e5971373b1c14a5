#include "describe/choices.hpp"

#include <algorithm>

namespace clwhy {

Choice default_choice(const Tunable& tunable) {
  Choice choice;
  for (const Parameter& parameter : tunable.parameters) choice[parameter.name] = parameter.values.at(0);
  return choice;
}

std::vector<Launch> launches_of(const Case& variant, const std::optional<Choice>& choice) {
  const Tunable& tunable = variant.tunable;
  return tunable.launches ? tunable.launches(choice.value_or(default_choice(tunable))) : variant.launches;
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

std::vector<Choice> shortlist(const Tunable& tunable) {
  std::vector<Choice> choices{default_choice(tunable)};
  for (Choice rival : tunable.rivals) {
    rival.merge(default_choice(tunable));
    if (std::ranges::count(choices, rival) == 0 && !tunable.launches(rival).empty()) choices.push_back(rival);
  }
  return choices;
}

Case with_choice(Case variant, const Choice& choice) {
  for (const auto& [key, value] : choice) variant.name = variant.name.with(Axis{.name = key}(value));
  variant.launches = variant.tunable.launches(choice);
  variant.tunable = {};
  return variant;
}

std::vector<Case> with_each_choice(const Case& variant) {
  if (!variant.tunable.launches) return {variant};
  std::vector<Case> cases;
  for (const Choice& choice : all_choices(variant.tunable)) cases.push_back(with_choice(variant, choice));
  return cases;
}

}  // namespace clwhy
