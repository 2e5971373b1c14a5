// The sweeps of the fixtures that show how a device is built.
#pragma once

#include <map>

#include "measure/timed_run.hpp"

namespace clwhy {

using Curve = std::map<double, double>;

// Times are the best that was seen, since interference only ever adds to them.
struct Curves {
  Curve dense;         // a ring's bytes -> ns per load
  Curve sparse;        // nodes with a line each -> ns per load
  Curve pairs;         // bytes between the loads of a pair -> ns per load
  Curve local;         // a ring's bytes -> ns per load
  Curve constant;      // the same
  Curve chains;        // work-items -> ns per dependent FMA
  Curve runs;          // work-items that branch alike -> ns per launch
  Curve strides;       // words between the lanes' local reads -> ns per launch
  Curve reads;         // bytes read -> GB/s
  double readers = 1;  // that share those bytes out; on a GPU, every compute unit reads them all
};

// The entries of the fixtures that the curves come from.
std::vector<Entry> curve_entries(const Setup& setup);

// Those of them that show the SIMD width and the banks.
std::vector<Entry> width_entries(const Setup& setup);

// From those of them that the run has measured.
Curves curves_of(const TimedRun& run, const Setup& setup);

// Whether a run with other cases too has all of them, as they are meant to be measured.
bool has_all_curves(const TimedRun& run, const Setup& setup);

}  // namespace clwhy
