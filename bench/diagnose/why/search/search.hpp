// Measures hypotheses. Each ends as a finding, as harmless, or as not tried.
#pragma once

#include "diagnose/why/lab/meter.hpp"
#include "diagnose/why/rewrite/plan.hpp"

namespace clwhy::why {

// A rewrite with what it gained.
struct Measured {
  Gain gain;
  std::string subject;
  Rewrite rewrite;
  bool has_control = false;
  std::string pattern;
};

struct Results {
  std::vector<Measured> findings;
  std::vector<Measured> idle;  // they gain nothing alone, but may once a finding is fixed
  std::vector<Remark> harmless;
  std::vector<Remark> not_tried;
};

// Beyond the noise, and large enough to matter.
bool is_a_gain(const Speedup& speedup);

void examine(const Hypothesis& hypothesis, Meter& meter, Results& results);

// Sorts a confirmed measurement into the results.
void record(const Measured& measured, Results& results);

// For what gains nothing alone, and is named as part of a whole that does.
void drop_from_harmless(const std::vector<Measured>& members, Results& results);

// Launches of one kernel at several sizes show one cause several times.
void join_repeats(Meter& meter, Results& results);

// One layout is often behind the accesses to several buffers, and mending only one of them gains little.
void join_patterns(Meter& meter, Results& results);

}  // namespace clwhy::why
