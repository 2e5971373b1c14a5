// Drafted inputs have both signs, or a variant that mishandles negative values would pass. A kernel that
// takes roots or logarithms of an input cannot have them there.
#pragma once

#include "draft/signatures.hpp"
#include "experiment/experiment.hpp"

namespace clwhy {

// Sets `needs_positive` by running the kernel at its [check] sizes, on the experiment that `draft_of` gives
// for it alone. A kernel that cannot run there keeps both signs.
void find_positive_inputs(Signature& signature, const std::function<Experiment(const Signature&)>& draft_of,
                          const std::string& wanted_device, watchdog::Limits limits);

}  // namespace clwhy
