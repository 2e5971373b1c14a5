// Runs a case's launches through the Oclgrind plugin.
#pragma once

#include "diagnose/explain/explanation.hpp"
#include "run/programs.hpp"
#include "run/workspace.hpp"

namespace clwhy {

// Refuses, and says what to install, if the program was built without it.
std::filesystem::path find_plugin();

// Fills in all but the findings. Throws Unsupported, or a Failure if the kernel does something invalid.
Explanation simulate(const Case& variant, const Model& model, Workspace& workspace, Programs& programs);

}  // namespace clwhy
