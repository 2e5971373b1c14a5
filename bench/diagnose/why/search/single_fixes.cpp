#include "diagnose/why/search/single_fixes.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

class SingleFix {
 public:
  SingleFix(const Offer& offer, Trials& trials, Ledger& ledger)
      : offer_(offer),
        whole_(offer.add_up ? joined(offer.steps) : offer.steps.front()),
        trials_(trials),
        ledger_(ledger) {}

  std::optional<Attempt> examine() {
    try {
      Screening found = screen(offer_, {}, trials_);
      // What no patch can hold is still measured.
      const auto unwritable = std::ranges::find_if(found.refused, &Refused::is_unwritable);
      if (found.attempts.empty() && unwritable != found.refused.end())
        found = screen(offer_, {trials_.flattened(whole_.unit, unwritable->reason)}, trials_);
      if (!offer_.add_up) found.refused.resize(found.attempts.empty() ? 1 : 0);
      for (const Refused& part : found.refused) decline(part.step, part.reason);
      return found.attempts.empty() ? std::nullopt : first_right_one(found.attempts);
    } catch (const Unsupported& reason) {
      decline(whole_, reason.what());
      return std::nullopt;
    }
  }

 private:
  void decline(const Step& step, const std::string& reason) {
    ledger_.not_tried.push_back(
        {step.cause, step.facts, step.places, reason::NotTried{reason}, step.transform->restructures});
  }

  std::optional<Attempt> first_right_one(const std::vector<Attempt>& attempts) {
    const Attempt* rounded = nullptr;  // too differently
    std::string wrong;
    for (const Attempt& attempt : attempts) {
      if (!wrong.empty() && !is_promising(attempt.speedup)) break;
      if (!is_promising(attempt.speedup) || !trials_.unverifiable().empty()) return settle(attempt, false);
      wrong = trials_.wrongness(attempt.candidate, Rigour::other_data);
      if (wrong.empty()) return settle(attempt, false);
      if (rounded == nullptr && attempt.candidate.rounds && !whole_.transform->restructures)
        rounded = &attempt;
    }
    if (rounded != nullptr) return settle(*rounded, true);
    ledger_.not_tried.push_back(
        {whole_.cause, whole_.facts, whole_.places,
         reason::NotTried{"the rewrite's outputs differ from the original's by more than the tolerance"}});
    return std::nullopt;
  }

  std::optional<Attempt> settle(Attempt attempt, bool exceeds_tolerance) {
    if (is_promising(attempt.speedup)) attempt.speedup = trials_.speedup(attempt.candidate, Effort::confirm);
    Finding finding = finding_of(attempt.candidate.steps.back(), attempt.speedup);
    finding.unverifiable = trials_.unverifiable();
    finding.unwritable = attempt.candidate.unwritable;
    finding.exceeds_tolerance = exceeds_tolerance;
    finding.host = trials_.host_changes(attempt.candidate);
    if (exceeds_tolerance || !finding.unverifiable.empty() || !finding.unwritable.empty())
      finding.evidence = Evidence::what_if;
    record({.finding = finding, .tried = whole_.facts, .launches = trials_.launches_of(whole_.unit)},
           ledger_);
    return finding.evidence == Evidence::fix && is_a_gain(attempt.speedup) ? std::optional(attempt)
                                                                           : std::nullopt;
  }

  const Offer& offer_;
  Step whole_;
  Trials& trials_;
  Ledger& ledger_;
};

}  // namespace

std::vector<Attempt> examine_single_fixes(Trials& trials, Ledger& ledger) {
  std::vector<Attempt> gains;
  for (const Transform* transform : trials.transforms()) {
    for (std::size_t unit = 0; unit < trials.units() && trials.matters(unit, 1); ++unit) {
      for (const Offer& offer : trials.offers(*transform, {}, unit)) {
        if (std::optional<Attempt> gain = SingleFix(offer, trials, ledger).examine())
          gains.push_back(*std::move(gain));
      }
    }
  }
  return gains;
}

}  // namespace clwhy::why
