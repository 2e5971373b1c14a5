// The search behind --tune.
#pragma once

#include "harness/case.hpp"

namespace clwhy {

Choice default_choice(const Tunable& tunable);

// What the case launches when nothing is tuned.
std::vector<Launch> default_launches(const Case& variant);

// Every combination of values that gives launches, the default first.
std::vector<Choice> all_choices(const Tunable& tunable);

// The case with each of its choices fixed and added to its name, or just the case if it is not tunable.
std::vector<Case> with_each_choice(const Case& variant);

// Tries the untried choice nearest to the best so far, until none is left or the budget is spent.
// `seconds_of` gives nothing for a choice that the device cannot run, and so does the search if it ran none.
std::optional<Choice> search(const Tunable& tunable, double budget_seconds,
                             const std::function<std::optional<double>(const Choice&)>& seconds_of);

}  // namespace clwhy
