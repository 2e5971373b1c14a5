// Takes one case through every step.
#pragma once

#include "diagnose/why/diagnosis.hpp"
#include "diagnose/why/patch/patch.hpp"
#include "measure/roofline.hpp"

namespace clwhy::why {

struct Diagnosed {
  Diagnosis diagnosis;
  std::optional<Remedy> remedy;
};

// Within the time that the lab allows. Throws Unsupported or a Failure if the case itself does not run.
Diagnosed diagnose(const Case& variant, std::size_t index, const Conditions& conditions, KernelCache& cache,
                   Lab& lab, bool allows_inexact);

}  // namespace clwhy::why
