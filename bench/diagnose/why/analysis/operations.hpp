// The arithmetic that costs more than a multiplication.
#pragma once

#include "diagnose/why/analysis/effects.hpp"

namespace clwhy::why {

// One that the compiler cannot turn into a multiplication.
bool is_division(const Node& node, Type::Form form);
bool has_native_form(const Node& node);

// By the built-in's name, or fact::kDivision.
std::map<std::string, Nodes> costly_operations(const Kernel& kernel);

// A value that is rounded another way must not become an address. Throws Unsupported.
void require_safe_to_round(const Nodes& nodes, const Kernel& kernel);

}  // namespace clwhy::why
