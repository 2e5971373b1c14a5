// A variant can have buffers of its own in place of the control's: floats for doubles, or an image for an
// array.
#pragma once

#include "experiment/experiment.hpp"

namespace clwhy {

// Pairs those that only a variant is given with those that only the control is, in the file's order, and sets
// `stands_for`. Outputs are then compared, and random inputs hold the same values. Refuses an output that is
// left over.
void pair_buffers(Experiment& experiment);

}  // namespace clwhy
