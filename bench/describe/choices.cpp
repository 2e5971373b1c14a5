#include "describe/choices.hpp"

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

std::vector<Case> with_each_choice(const Case& variant) {
  if (!variant.tunable.launches) return {variant};
  std::vector<Case> cases;
  for (const Choice& choice : all_choices(variant.tunable)) {
    Case& fixed = cases.emplace_back(variant);
    for (const auto& [key, value] : choice) fixed.name = fixed.name.with(Axis{.name = key}(value));
    fixed.launches = variant.tunable.launches(choice);
    fixed.tunable = {};
  }
  return cases;
}

}  // namespace clwhy
