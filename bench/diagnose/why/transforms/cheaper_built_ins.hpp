// What cheaper_built_ins.cpp shares with native_built_ins.cpp.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// Whether the operation has a cheaper form with the same range.
bool has_exact_form(const Node& operation);

}  // namespace clwhy::why
