// What --why finds out about a case.
#pragma once

#include <map>
#include <optional>

#include "diagnose/findings/finding.hpp"
#include "measure/roofline.hpp"

namespace clwhy::why {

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
  std::vector<Finding> findings;
  std::optional<Combination> combined;
  std::optional<Combination> best_fix;
  std::vector<Remark> harmless;
  std::vector<Remark> not_tried;
  std::map<std::string, std::string> sources;
};

}  // namespace clwhy::why
