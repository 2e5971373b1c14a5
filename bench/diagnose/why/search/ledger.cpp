#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {
namespace {

// A what-if that is slower than this measures its own scaffolding.
constexpr double kSpoilt = 0.8;

}  // namespace

bool is_promising(const Speedup& screened) { return screened.value > kNoise || screened.high > kHarmless; }

bool is_a_gain(const Speedup& speedup) { return speedup.value >= kSmallestGain && speedup.low > kNoise; }

void record(const Measured& measured, Ledger& ledger) {
  const Finding& finding = measured.finding;
  const Speedup& speedup = finding.speedup;
  if (is_a_gain(speedup)) return ledger.findings.push_back(measured);
  const auto remark = [&](const reason::AnyReason& reason) {
    return Remark{finding.cause, measured.tried, finding.places, reason};
  };
  if (finding.transform.empty() && speedup.value < kSpoilt) {
    ledger.not_tried.push_back(remark(reason::SlowProbe{speedup.value}));
  } else if (speedup.high > kHarmless) {
    ledger.not_tried.push_back(remark(reason::TooNoisy{speedup}));
  } else {
    ledger.harmless.push_back(remark(reason::NoGain{speedup.value}));
  }
  if (finding.evidence == Evidence::what_if && measured.is_probe() && speedup.value >= kSpoilt)
    ledger.idle.push_back(measured);
}

void drop_from_harmless(const Finding& finding, Ledger& ledger) {
  std::erase_if(ledger.harmless, [&](const Remark& remark) {
    return finding.cause == remark.cause && finding.facts.index() == remark.facts.index() &&
           (finding.places == remark.places || !finding.transform.empty());
  });
}

}  // namespace clwhy::why
