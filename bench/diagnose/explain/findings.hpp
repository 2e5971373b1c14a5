// Turns counts into advice.
#pragma once

#include "diagnose/explain/explanation.hpp"

namespace clwhy {

// The GPU that fixtures size their launches for, and that a launch should fill.
constexpr std::size_t kModelUnits = 128;

// The worst first.
std::vector<Advice> findings_in(const std::vector<KernelCounts>& kernels, const Model& model);

}  // namespace clwhy
