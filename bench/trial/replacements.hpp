// Turns the experiments of a capture, as they are now, into what the layer needs to run them in the program.
#pragma once

#include "capture/replacement.hpp"
#include "trial/trial.hpp"

namespace clwhy::trial {

struct Replacements {
  std::vector<capture::Replacement> all;
  bool is_any_changed = false;  // or else they are the captured kernels themselves
};

// Those that have changed, if any have. Their headers are copied into `scratch`. Refuses an experiment that
// cannot stand in for its kernel, and throws a Failure if one crashes or hangs on its own data.
Replacements read_replacements(const TrialRequest& request, const std::filesystem::path& scratch);

}  // namespace clwhy::trial
