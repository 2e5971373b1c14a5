// Which entries a run is about.
#pragma once

#include "harness/fixture.hpp"
#include "options.hpp"

namespace clwhy {

// The experiment's entries, or else the fixtures', that pass the filter. Refuses when there is none.
std::vector<Entry> chosen_entries(const Options& options);

void list_entries(const std::vector<Entry>& entries);

}  // namespace clwhy
