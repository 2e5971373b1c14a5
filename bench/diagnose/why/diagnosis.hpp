// What --why finds out about a case.
#pragma once

#include <map>
#include <optional>

#include "diagnose/findings/finding.hpp"
#include "measure/roofline.hpp"
#include "run/drift.hpp"

namespace clwhy::why {

// Of one run. What could not be counted is missing.
struct Work {
  std::optional<double> flops;
  bool are_flops_stated = false;  // by the case, and not counted in its source
  std::optional<double> loads;    // of any memory but private, and reads of images
  std::optional<double> bytes;    // in the sectors and the pixels that it touches
  double reuse = 0;               // the bytes that it loads, over those

  // Of the case's time, what that work takes at the device's limit.
  std::optional<double> fma_share;
  std::optional<double> memory_share;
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
  double launch_share = 0;  // of the time, what as many empty launches take
  Work work;
  std::optional<Drift> drift;
  std::vector<Finding> findings;
  std::optional<Combination> combined;
  std::optional<Combination> best_fix;
  std::vector<Remark> harmless;
  std::vector<Remark> not_tried;
  std::map<std::string, std::string> sources;
};

}  // namespace clwhy::why
