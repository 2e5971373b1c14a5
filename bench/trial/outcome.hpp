// What the runs of --try have shown, and its text and JSON.
#pragma once

#include "capture/replacement.hpp"
#include "measure/statistics.hpp"

namespace clwhy::trial {

// One value for each pair of runs.
struct PairedSeconds {
  std::vector<double> without_change;
  std::vector<double> with_change;

  // Nothing unless there are enough pairs, and all have times.
  [[nodiscard]] std::optional<Ratio> ratio() const;
};

// The counts are those of the run that verifies.
struct KernelOutcome {
  const capture::Replacement* replacement = nullptr;
  std::size_t replaced = 0;  // launches that the replacement fits
  std::size_t unfit = 0;
  std::size_t other_source = 0;
  std::string unfit_reason;
  std::size_t checked = 0;
  std::size_t last_checked = 0;
  std::size_t sets = 0;
  std::size_t sets_checked = 0;
  std::size_t past_limits = 0;
  std::string unchecked_reason;
  std::size_t mismatches = 0;
  std::optional<capture::MismatchRecord> mismatch;
  PairedSeconds seconds;

  [[nodiscard]] bool is_verified() const { return checked > 0 && mismatches == 0; }
};

struct Outcome {
  std::vector<KernelOutcome> kernels;
  PairedSeconds seconds;
  std::size_t runs = 0;
  std::string failure;  // why a run of the program does not count
  bool launches_differ = false;

  // Every replacement that ran has been checked, and none was wrong.
  [[nodiscard]] bool is_verified() const;
};

std::string verification_text(const Outcome& outcome);
std::string verdict_text(const Outcome& outcome);
std::string as_json(const Outcome& outcome);

}  // namespace clwhy::trial
