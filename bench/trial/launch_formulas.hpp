// Reads a changed launch as formulas of the program's own, by comparing it with the captured launch.
#pragma once

#include "capture/replacement.hpp"
#include "draft/signatures.hpp"
#include "experiment/launches.hpp"

namespace clwhy::trial {

// An experiment with one point and one launch.
struct Version {
  Experiment experiment;
  VariantSpec variant;
  Launch launch;

  [[nodiscard]] const LaunchSpec& spec() const { return variant.launches.front(); }
};

std::vector<std::string> formulas_of(const std::vector<Expression>& expressions);

// All of a replacement but its source and the kernel that it replaces. `signature` is the new kernel's.
// Refuses, by its line, what the program has nothing for.
capture::Replacement launch_formulas(const Version& now, const Version& then, const Signature& signature,
                                     const std::vector<std::string>& captured_parameters);

}  // namespace clwhy::trial
