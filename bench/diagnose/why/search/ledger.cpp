#include "diagnose/why/search/ledger.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

// A what-if that is slower than this measures its own scaffolding.
constexpr double kSpoilt = 0.8;

// A step that gains nothing says little about a fault, unless it removes one that is plain to see.
bool is_routine(const Finding& finding) {
  if (finding.cause == Cause::group_shape || finding.cause == Cause::underfilled) return true;
  return !finding.transform.empty() && finding.cause != Cause::double_precision &&
         finding.cause != Cause::bank_conflicts;
}

}  // namespace

bool is_promising(const Speedup& screened) { return screened.value > kNoise || screened.high > kHarmless; }

bool is_a_gain(const Speedup& speedup) { return speedup.value >= kSmallestGain && speedup.low > kNoise; }

void record(const Measured& measured, Ledger& ledger) {
  const Finding& finding = measured.finding;
  const Speedup& speedup = finding.speedup;
  if (is_a_gain(speedup)) return ledger.findings.push_back(measured);
  const auto remark = [&](const reason::AnyReason& reason) {
    return Remark{finding.cause, measured.tried, finding.places, reason, is_routine(finding)};
  };
  if (speedup.scaffolding > 1 / kSpoilt) {
    ledger.not_tried.push_back(remark(reason::HeavyScaffolding{speedup.scaffolding}));
  } else if (finding.transform.empty() && speedup.value < kSpoilt) {
    ledger.not_tried.push_back(remark(reason::SlowProbe{speedup.value}));
  } else if (speedup.high > kHarmless) {
    ledger.not_tried.push_back(remark(reason::TooNoisy{speedup}));
  } else {
    ledger.harmless.push_back(remark(reason::NoGain{speedup.value}));
  }
  if (finding.evidence == Evidence::what_if && measured.is_probe() &&
      (speedup.value >= kSpoilt || !measured.pattern.empty()))
    ledger.idle.push_back(measured);
}

void drop_from_harmless(const Finding& finding, Ledger& ledger) {
  const auto* strides = std::get_if<fact::StridedAccess>(&finding.facts);
  const auto* stores = std::get_if<fact::RepeatedStores>(&finding.facts);
  const auto is_about_it = [&](const Remark& remark) {
    const bool is_there = std::ranges::includes(finding.places, remark.places);
    if (std::holds_alternative<reason::AlreadyRight>(remark.reason))
      return stores != nullptr && is_there && remark.facts == Facts(stores->access);
    if (strides != nullptr && strides->spread == fact::StridedAccess::Spread::grid_stride &&
        std::holds_alternative<reason::FillsDevice>(remark.reason))
      return true;  // the device is full, and yet the launch should be larger
    if (finding.cause != remark.cause) return false;
    return finding.transform.empty() ? is_there && have_one_subject(finding.facts, remark.facts)
                                     : is_there || finding.facts.index() == remark.facts.index();
  };
  std::erase_if(ledger.harmless, is_about_it);
  std::erase_if(ledger.not_tried,
                [&](const Remark& remark) { return remark.is_unknown() && is_about_it(remark); });
}

}  // namespace clwhy::why
