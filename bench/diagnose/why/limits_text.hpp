// How far a case is from the device's limits, in words.
#pragma once

#include "diagnose/why/diagnosis.hpp"

namespace clwhy::why {

// "52% of the FMA limit": the nearer one, if the same work is done so much faster. It is empty if that is not
// known, or is more than the limit.
std::string nearest_limit_text(const Diagnosis& diagnosis, double speedup);

// What limits the case, as far as it was measured.
std::string limit_text(const Diagnosis& diagnosis);

}  // namespace clwhy::why
