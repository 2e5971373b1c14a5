// Turns times into what a row of the results says: its counters and its label.
#pragma once

#include "harness/ceilings.hpp"
#include "harness/fixture.hpp"

namespace clwhy {

// An entry's samples, in seconds. Only a comparison has a control.
struct Samples {
  std::vector<double> control;
  std::vector<double> treatment;
  Clock clock = Clock::events;
  bool agrees_with_host = true;
};

struct Row {
  double seconds = 0;
  std::map<std::string, double> counters;
  std::vector<std::string> label;  // the verdict or the bound first

  [[nodiscard]] std::string label_text() const { return fmt::format("{}", fmt::join(label, "; ")); }
};

struct Conditions {
  DeviceInfo device;
  Ceilings ceilings;
  bool cold = false;
};

// `record` is the case's, or a comparison's treatment's.
Row make_row(const Entry& entry, const Samples& samples, const Record& record, const Conditions& conditions);

// Every counter that any of these entries can have.
std::vector<std::string> counter_names(const std::vector<Entry>& entries);

}  // namespace clwhy
