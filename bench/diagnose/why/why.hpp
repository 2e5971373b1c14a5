// --why: measures what each cause costs a kernel, by rewriting it.
#pragma once

#include <functional>

#include "select/case_request.hpp"

namespace clwhy::why {

struct WhyRequest {
  CaseRequest cases;
  std::filesystem::path tuning_file;
  bool time_wrong = false;
  std::filesystem::path out;
  std::filesystem::path patch;
  double budget_seconds = 0;    // 0: a fixed time for each case
  bool allows_inexact = false;  // the patch may hold fixes that change range and special values

  // A caller that joins several runs takes the text of the two files, and writes them itself.
  std::function<void(const std::string&)> take_findings;
  std::function<void(const std::string&)> take_diff;
};

// Returns the run's status.
int diagnose_cases(WhyRequest request);

// Refuses a --why_out or a --why_patch that cannot be written.
void require_outputs(const WhyRequest& request);

}  // namespace clwhy::why
