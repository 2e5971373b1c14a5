// Writes changes of launches into an experiment file, in its own formatting.
#pragma once

#include "diagnose/why/transforms/relaunch.hpp"
#include "experiment/experiment.hpp"

namespace clwhy::why {

struct VariantChange {
  std::string variant;
  std::map<std::size_t, Relaunch> relaunches;  // by the launch's position in the variant
  std::set<std::string> options;
};

// `text` is the file that `experiment` was read from.
std::string with_change(const std::string& text, const Experiment& experiment, const VariantChange& change);

}  // namespace clwhy::why
