// The search behind --tune.
#pragma once

#include "describe/choices.hpp"

namespace clwhy {

// Tries the untried choice nearest to the best so far, until none is left or the budget is spent.
// `seconds_of` gives nothing for a choice that the device cannot run, and so does the search if it ran none.
std::optional<Choice> search(const Tunable& tunable, double budget_seconds,
                             const std::function<std::optional<double>(const Choice&)>& seconds_of);

// The fastest of a few choices. They take turns, since a shared CPU changes its speed from second to second.
Choice short_search(const std::vector<Choice>& choices,
                    const std::function<std::optional<double>(const Choice&)>& seconds_of);

}  // namespace clwhy
