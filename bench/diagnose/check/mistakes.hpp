// One mistake makes Oclgrind report many things. This tells them as one.
#pragma once

#include "diagnose/finding.hpp"

namespace clwhy {

std::vector<Finding> one_for_each_mistake(const std::vector<Finding>& findings);

}  // namespace clwhy
