// The work that a case does, by its trace, held against the device's limits.
#pragma once

#include "diagnose/why/diagnosis.hpp"
#include "diagnose/why/subject.hpp"

namespace clwhy::why {

// `stated_flops` are the case's own, or 0.
Work work_of(const Subject& subject, double stated_flops, double seconds, const Ceilings& ceilings);

}  // namespace clwhy::why
