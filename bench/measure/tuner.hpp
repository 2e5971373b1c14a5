// Selects what a case runs: its saved or searched values, or a library's fastest way.
#pragma once

#include "measure/clock.hpp"
#include "measure/tuning_file.hpp"
#include "run/session.hpp"

namespace clwhy {

struct TuningOptions {
  std::filesystem::path file;
  bool tune = false;
  double seconds = 10;                                          // for each case
  std::function<void(const Case&, const Choice&, double)> log;  // told of each candidate's seconds
  std::filesystem::path cache;  // keeps the winners of short searches; without one, none is made
};

class Tuner {
 public:
  Tuner(TuningOptions options, const DeviceInfo& device, const std::filesystem::path& kernel_dir,
        Clocks clocks = {});

  Selection operator()(const Case& variant, Workspace& workspace, Programs& programs);

 private:
  class Trials;

  Selection best_choice(const Case& variant, Trials& trials) const;
  Selection first_use_choice(const Case& variant, Trials& trials, const Programs& programs) const;
  static Selection fastest_way(const Case& variant, Trials& trials);

  TuningOptions options_;
  TuningFile file_;
  Clocks clocks_;
};

}  // namespace clwhy
