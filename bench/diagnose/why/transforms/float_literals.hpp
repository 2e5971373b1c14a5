// What float_literals.cpp shares with float_variables.cpp.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// The operations that run in double precision. None for a kernel whose buffers hold doubles.
Nodes double_operations(const Kernel& kernel);

Nodes double_literals(const Kernel& kernel);

// Those that can become floats with no change but rounding.
Nodes narrowable_literals(const Kernel& kernel);

void make_float(const Node& literal, const Workpiece& piece, Editor& editor);

}  // namespace clwhy::why
