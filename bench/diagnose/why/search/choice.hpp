// Chooses among the steps of one offer, by timing them.
#pragma once

#include "diagnose/why/search/trials.hpp"

namespace clwhy::why {

struct Attempt {
  Candidate candidate;
  Speedup speedup;
};

struct Refused {
  Step step;
  std::string reason;
  bool is_unwritable = false;
};

struct Screening {
  std::vector<Attempt> attempts;  // the best first
  std::vector<Refused> refused;
};

// Times it against `base`, and not against the original. That takes less time, and a busy machine slows two
// fast kernels alike, but not a fast one and a slow one.
Attempt screened_against(const Attempt& base, Candidate candidate, Trials& trials);

// Of steps that add up, it keeps those that gain. Throws OutOfTime.
Screening screen(const Offer& offer, const Attempt& base, Trials& trials);

// One step for all of them.
Step joined(const std::vector<Step>& steps);

Finding finding_of(const Step& step, Speedup speedup);

}  // namespace clwhy::why
