// What --why finds out about a case.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "diagnose/finding.hpp"
#include "measure/roofline.hpp"

namespace clwhy::why {

enum class Fault {
  uncoalesced,
  array_of_structs,
  gather,
  group_shape,
  bank_conflicts,
  local_pitch,  // the same where there are no banks
  constant_memory,
  private_array,
  double_precision,
  built_ins,
  denormals,
  integer_division,
  run_time_arguments,
  aliasing,
  loop_overhead,
  atomics,
  barriers,
  divergence,
  underfilled,
  launch_overhead,
  unknown,
};

// From the strongest to the weakest.
enum class Evidence { fix, what_if, upper_bound };

using Places = std::set<SourceLine>;

// The original's time over the rewrite's, with its 95% interval.
struct Speedup {
  double value = 1;
  double low = 1;
  double high = 1;
};

struct Words {
  std::string title;
  std::string advice;
};

struct Gain {
  Fault fault = Fault::unknown;
  Evidence evidence = Evidence::fix;
  Speedup speedup;
  Words words;
  Places places;
  std::vector<Fault> parts;  // of a combination
};

// Something that is no finding.
struct Remark {
  Fault fault = Fault::unknown;
  std::string subject;  // "the loads of a"
  Places places;
  std::string reason;             // why it was not tried, or needs no trying
  std::optional<double> speedup;  // where it was timed
  bool is_noisy = false;          // timed, to no conclusion
};

struct Diagnosis {
  std::string name;
  std::string skipped;  // the reasons, where there is no diagnosis
  std::string failed;
  std::string wrong;  // why it does not verify, where it was diagnosed all the same
  double seconds = 0;
  double wall_seconds = 0;
  bool ran_out_of_time = false;
  Placement placement;
  double launch_share = 0;   // of the time, what as many empty launches take
  double touched_share = 0;  // the same for the bytes in the sectors that it touches, at the memory's speed
  double reuse = 0;          // the bytes that it loads from global memory, over those that it touches
  std::vector<Gain> findings;
  std::optional<Gain> combined;
  std::optional<Gain> best_fix;
  std::vector<Remark> harmless;
  std::vector<Remark> not_tried;
  std::map<std::string, std::string> sources;
};

}  // namespace clwhy::why
