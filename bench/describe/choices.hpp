// The choices that a tunable case offers.
#pragma once

#include "describe/case.hpp"

namespace clwhy {

Choice default_choice(const Tunable& tunable);

// What the case launches with this choice, or with none, when nothing is tuned.
std::vector<Launch> launches_of(const Case& variant, const std::optional<Choice>& choice);
inline std::vector<Launch> default_launches(const Case& variant) { return launches_of(variant, {}); }

// Every combination of values that gives launches, the default first.
std::vector<Choice> all_choices(const Tunable& tunable);

// The defaults, and then each rival that differs from them and gives launches.
std::vector<Choice> shortlist(const Tunable& tunable);

// The case with this choice fixed and added to its name.
Case with_choice(Case variant, const Choice& choice);

// The same for each of its choices, or just the case if it is not tunable.
std::vector<Case> with_each_choice(const Case& variant);

}  // namespace clwhy
