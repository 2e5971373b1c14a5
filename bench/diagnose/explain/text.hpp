// --explain's report for the terminal.
#pragma once

#include "diagnose/explain/costs.hpp"
#include "diagnose/explain/explanation.hpp"

namespace clwhy {

constexpr const char* kBlindSpots =
    "It cannot see registers and spills, what the device's compiler does, denormals, conflicts in a cache, "
    "the cost of images, or a better algorithm.";

std::string preface(const Model& model, const Costs& costs);
std::string summary(const std::vector<Explanation>& explanations);
std::string as_text(const Explanation& explanation, const Model& model);

}  // namespace clwhy
