// Writes changes of launches into an experiment file, in its own formatting.
#pragma once

#include "diagnose/why/probes/rewrite.hpp"
#include "experiment/experiment.hpp"

namespace clwhy::why {

// `text` is the file that `experiment` was read from. The changes are to the launches of the variants of
// these names.
Edits experiment_edits(const std::string& text, const Experiment& experiment,
                       const std::map<std::string, Rewrite>& rewrites);

}  // namespace clwhy::why
