// Both checks run the case on poisoned outputs, look at every element and every guard byte, and throw a
// Failure that says what is wrong and where.
#pragma once

#include "run/execution.hpp"
#include "run/value_differences.hpp"

namespace clwhy {

struct Verification {
  double max_error = 0;
  std::size_t launches = 0;   // the runs that were checked
  std::size_t unwritten = 0;  // bytes that the first left poisoned, in outputs whose right values are unknown
  std::optional<Drift> drift;
};

// Before timing, with the scratch buffers poisoned too.
Verification verify(const Case& variant, Execution& execution, Workspace& workspace);

// In place of that, for another execution of a case that has passed: it starts from the same state.
void prepare_unchecked(const Case& variant, Execution& execution, Workspace& workspace);

// After timing, with the scratch buffers as the timed runs left them. Checks one run, and more until
// kRunsToCheck have been or `seconds` have passed.
void verify_again(const Case& variant, Execution& execution, Workspace& workspace, double seconds,
                  Verification& so_far);

// Advice for a user whose outputs are off by no more than another order of operations would explain.
std::string rounding_advice(const Element& element, const Differences& found);

std::string element_text(const Element& element);

// A race that spoils one run in five gets past these in fewer than one case in a thousand.
constexpr std::size_t kRunsToCheck = 32;

}  // namespace clwhy
