// Writes the fixes into the user's own files, and runs those files to see that they are right and faster.
#pragma once

#include "diagnose/why/search/search.hpp"
#include "diagnose/why/survey.hpp"
#include "select/case_request.hpp"

namespace clwhy::why {

// The best combination of fixes for one case.
struct Remedy {
  Subject subject;
  double seconds = 0;
  std::vector<Measured> fixes;
};

struct Patch {
  std::string diff;
  std::vector<std::string> notes;  // what it gains, and what it leaves out
};

// `cases` are the lab's, and include all of the experiment's.
Patch make_patch(const CaseRequest& request, const std::vector<Case>& cases, std::vector<Remedy> remedies,
                 KernelCache& cache, Lab& lab);

}  // namespace clwhy::why
