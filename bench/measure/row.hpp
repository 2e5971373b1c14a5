// What a row of the results says, as facts.
#pragma once

#include "measure/sampler.hpp"
#include "measure/statistics.hpp"

namespace clwhy {

struct Row {
  Measurement measured;
  double seconds = 0;
  std::map<std::string, double> counters;
  Placement placement;
  std::optional<Ratio> ratio;  // of a comparison
  std::string cause;           // the fixture's, for this verdict on this kind of device
};

Row make_row(const Entry& entry, Measurement measured, const Conditions& conditions);

// Every counter that any of these entries can have.
std::vector<std::string> counter_names(const std::vector<Entry>& entries);

}  // namespace clwhy
