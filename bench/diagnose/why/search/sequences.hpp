// Searches for the sequence of steps that gains most. Steps enable each other, so it keeps several
// candidates, and offers each transform in turn to all of them.
#pragma once

#include "diagnose/why/search/choice.hpp"

namespace clwhy::why {

struct Ladder {
  Candidate candidate;
  Combination steps;
};

// It has no inexact step. `singles` stand in where the time runs out.
std::optional<Ladder> best_ladder(const std::vector<Attempt>& singles, Trials& trials);

// The same with the inexact steps that gain on top of it, or nothing if none does.
std::optional<Ladder> with_inexact_steps(const std::optional<Ladder>& exact,
                                         const std::vector<Attempt>& singles, Trials& trials);

// Throws Unsupported if a step no longer applies.
Candidate replayed(Candidate start, const std::vector<Step>& steps,
                   const std::function<Candidate(const Candidate&, const Step&)>& after);

}  // namespace clwhy::why
