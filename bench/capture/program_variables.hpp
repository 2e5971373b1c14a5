// Finds the variables that keep their values from one launch to the next, which no argument shows.
#pragma once

#include <optional>
#include <string>

namespace clwhy::capture {

// The name of the first at program scope, or static in a function. Macros and #if lines are not evaluated.
std::optional<std::string> program_variable_in(const std::string& source);

}  // namespace clwhy::capture
