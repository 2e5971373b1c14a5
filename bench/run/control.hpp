#pragma once

#include "run/programs.hpp"
#include "run/workspace.hpp"

namespace clwhy {

// Makes the outputs of the problem's control the expected ones, unless they already are. Throws a Failure
// if they are not fit for that: incomplete, or different from one run to the next.
void learn_from_control(Workspace& workspace, Programs& programs);

}  // namespace clwhy
