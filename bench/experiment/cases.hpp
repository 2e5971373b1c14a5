// Turns an experiment into the same entries that a fixture gives.
#pragma once

#include "describe/suite.hpp"
#include "experiment/experiment.hpp"
#include "measure/tuning_file.hpp"

namespace clwhy {

// The sweep, then the tuned cases that have a saved winner. Under --tune, the tuned cases alone.
std::vector<Entry> describe_experiment(const Experiment& experiment, const Setup& setup,
                                       const TuningFile* winners, bool tunes);

// A point that does not fit is skipped later. If none does, the counts are at fault, and are refused.
void require_room(const Experiment& experiment, const std::vector<Entry>& entries, const DeviceInfo& device);

}  // namespace clwhy
