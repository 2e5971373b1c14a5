// What the names of types stand for in a user's program. Drivers give a typedef's own name as an argument's
// type, so only a kernel can tell.
#pragma once

#include "run/padding.hpp"
#include "run/programs.hpp"

namespace clwhy {

// Nothing unless it is a scalar.
std::optional<Element> scalar_type(const std::string& name, const Launch& launch, Programs& programs);

// The fourth lane of a 3-vector, of a typedef of one, and of those that are members of a struct.
Padding padding_of(const std::string& name, const Launch& launch, Programs& programs);

}  // namespace clwhy
