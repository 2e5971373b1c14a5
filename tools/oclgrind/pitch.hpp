// Searches for the row length that takes a local array's bank conflicts away.
#pragma once

#include "code.hpp"

namespace clwhy {

// By the names of the arrays that a longer row helps.
std::map<std::string, Pitch> better_pitches(const std::vector<Tally*>& tallies, const Model& model);

}  // namespace clwhy
