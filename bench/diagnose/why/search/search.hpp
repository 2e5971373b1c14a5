// Measures hypotheses. Each ends as a finding, as harmless, or as not tried.
#pragma once

#include "diagnose/why/lab/meter.hpp"
#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {

// A rewrite with what it gained.
struct Measured {
  Finding finding;
  Facts tried;  // all of the hypothesis, and not only the parts that were chosen
  Rewrite rewrite;
  bool has_control = false;
  std::string pattern;
};

struct Ledger {
  std::vector<Measured> findings;
  std::vector<Measured> idle;  // they gain nothing alone, but may once a finding is fixed
  std::vector<Remark> harmless;
  std::vector<Remark> not_tried;
};

// Beyond the noise, and large enough to matter.
bool is_a_gain(const Speedup& speedup);

void examine(const Hypothesis& hypothesis, Meter& meter, Ledger& ledger);

// Sorts a confirmed measurement into the ledger.
void record(const Measured& measured, Ledger& ledger);

// For what gains nothing alone, and is named as part of a whole that does.
void drop_from_harmless(const std::vector<Measured>& members, Ledger& ledger);

// Launches of one kernel at several sizes show one cause several times.
void join_repeats(Meter& meter, Ledger& ledger);

// One layout is often behind the accesses to several buffers, and fixing only one of them gains little.
void join_patterns(Meter& meter, Ledger& ledger);

}  // namespace clwhy::why
