// What has been measured of a case. Each measurement ends as a finding, as harmless, or as not tried.
#pragma once

#include "diagnose/findings/finding.hpp"
#include "diagnose/why/probes/rewrite.hpp"

namespace clwhy::why {

constexpr double kSmallestGain = 1.05;
constexpr double kNoise = 1.03;
constexpr double kHarmless = 1.12;
constexpr double kMaskingGain = 3;  // so large a cost can hide smaller ones

struct Measured {
  Finding finding;
  Facts tried;      // all that was on offer, and not only the parts that were chosen
  Rewrite rewrite;  // of a probe
  bool has_control = false;
  std::string pattern;
  std::vector<std::size_t> launches;  // that a fix reaches
  std::optional<double> likely;       // the gain to rank a loose bound by

  [[nodiscard]] bool is_probe() const { return !rewrite.changes.empty(); }
};

struct Ledger {
  std::vector<Measured> findings;
  std::vector<Measured> idle;  // what-ifs that gain nothing alone, but may once a finding is fixed
  std::vector<Remark> harmless;
  std::vector<Remark> not_tried;
};

// Worth timing again.
bool is_promising(const Speedup& screened);

// Beyond the noise, and large enough to matter.
bool is_a_gain(const Speedup& speedup);

// Sorts a confirmed measurement into the ledger.
void record(const Measured& measured, Ledger& ledger);

// What was said to be harmless cannot stand beside a finding or a step about the same thing.
void drop_from_harmless(const Finding& finding, Ledger& ledger);

}  // namespace clwhy::why
