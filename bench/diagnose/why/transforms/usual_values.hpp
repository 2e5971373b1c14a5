// What an integer is in the measured case. That chooses between safe forms, and is no ground for safety.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// Nothing unless the arguments and the defines decide it.
std::optional<double> usual_value(const Node& expression, const Workpiece& piece);

std::optional<double> usual_iterations(const Node& loop, const Workpiece& piece);

}  // namespace clwhy::why
