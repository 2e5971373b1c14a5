// Evaluates the formulas of an experiment inside the user's program, which must not be given muParser and the
// C++ library behind it. clwhy checks each formula against muParser before the program runs.
#pragma once

#include <map>
#include <string>

namespace clwhy::capture {

using FormulaNames = std::map<std::string, double, std::less<>>;

// What `auto` stands for. No size can be that by mistake.
constexpr double kGroupLeftOpen = -0.125;

// Throws a runtime_error for a name, a function or a form that it does not know.
double evaluated(const std::string& formula, const FormulaNames& names);

}  // namespace clwhy::capture
