// Turns an experiment into the same entries that a fixture gives.
#pragma once

#include "experiment/experiment.hpp"
#include "harness/fixture.hpp"
#include "harness/session.hpp"

namespace clwhy {

// The sweep, then the tuned cases that have a saved winner. Under --tune, the tuned cases alone.
std::vector<Entry> describe_experiment(const Experiment& experiment, const Settings& settings,
                                       const SessionOptions& session);

}  // namespace clwhy
