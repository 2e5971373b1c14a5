// Keeps cases small enough for the simulator to run them whole.
#pragma once

#include "describe/suite.hpp"
#include "select/case_request.hpp"

namespace clwhy {

// The chosen entries; the fixtures' at small sizes, unless the user gave others.
std::vector<Entry> entries_to_check(CaseRequest request);

// Why the case is too large to be simulated whole.
std::optional<std::string> excess_for_check(const Case& variant, const CaseRequest& request);
std::string shrinking_advice(const CaseRequest& request);

// Says so if an experiment ran at other values than its own.
std::string reduction_note(const CaseRequest& request);

}  // namespace clwhy
