// Holds the arguments of a user's launch against the kernel's own parameters.
#pragma once

#include "harness/programs.hpp"

namespace clwhy {

// Returns each Number, by position, in the type that the kernel declares. Throws a Failure that names the
// argument if anything does not fit.
std::map<std::size_t, Element> match_signature(const Launch& launch, const std::vector<Buffer>& buffers,
                                               Programs& programs);

}  // namespace clwhy
