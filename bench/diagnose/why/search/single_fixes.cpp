#include "diagnose/why/search/single_fixes.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

Step whole_of(const Offer& offer) { return offer.add_up ? joined(offer.steps) : offer.steps.front(); }

Remark refusal_of(const Step& step, const reason::AnyReason& reason) {
  return {step.cause, step.facts, step.places, reason, true};
}

class SingleFix {
 public:
  SingleFix(const Offer& offer, Trials& trials, Ledger& ledger)
      : offer_(offer), whole_(whole_of(offer)), trials_(trials), ledger_(ledger) {}

  std::optional<Attempt> examine() {
    try {
      Screening found = screen(offer_, {}, trials_);
      // What no patch can hold is still measured.
      const auto unwritable = std::ranges::find_if(found.refused, &Refused::is_unwritable);
      if (found.attempts.empty() && unwritable != found.refused.end())
        found = screen(offer_, {trials_.flattened(whole_.unit, unwritable->reason)}, trials_);
      if (!offer_.add_up) found.refused.resize(found.attempts.empty() ? 1 : 0);
      for (const Refused& part : found.refused)
        ledger_.not_tried.push_back(refusal_of(part.step, reason::NotTried{part.reason}));
      return found.attempts.empty() ? std::nullopt : first_right_one(found.attempts);
    } catch (const Unsupported& reason) {
      decline(offer_, reason_for(reason), ledger_);
      return std::nullopt;
    }
  }

 private:
  // Verifying takes longer than timing, so it is kept for what gains.
  std::optional<Attempt> first_right_one(const std::vector<Attempt>& attempts) {
    std::optional<Attempt> rounded;  // too differently
    std::string wrong;
    for (Attempt attempt : attempts) {
      if (is_promising(attempt.speedup))
        attempt.speedup = trials_.speedup(attempt.candidate, Effort::confirm);
      if (!wrong.empty() && !is_a_gain(attempt.speedup)) break;
      if (!is_a_gain(attempt.speedup) || !trials_.unverifiable().empty())
        return settle(attempt, false, trials_.unverifiable());
      if (!trials_.is_quick_to_verify(attempt.speedup.value))
        return settle(attempt, false, "whole runs take too long, so only the best patch is verified");
      wrong = trials_.wrongness(attempt.candidate, Rigour::other_data);
      if (wrong.empty()) return settle(attempt, false);
      if (!rounded && attempt.candidate.rounds && !whole_.transform->restructures) rounded = attempt;
    }
    if (rounded) return settle(*rounded, true);
    ledger_.not_tried.push_back(
        {whole_.cause, whole_.facts, whole_.places,
         reason::NotTried{"the rewrite's outputs differ from the original's by more than the tolerance"}});
    return std::nullopt;
  }

  std::optional<Attempt> settle(const Attempt& attempt, bool exceeds_tolerance,
                                const std::string& unverifiable = "") {
    Finding finding = finding_of(attempt.candidate.steps.back(), attempt.speedup);
    finding.unverifiable = unverifiable;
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

std::vector<Offer> single_offers(Trials& trials) {
  std::vector<Offer> offers;
  for (const Transform* transform : trials.transforms()) {
    for (std::size_t unit = 0; unit < trials.units() && trials.matters(unit, 1); ++unit)
      std::ranges::move(trials.offers(*transform, {}, unit), std::back_inserter(offers));
  }
  return offers;
}

std::optional<Attempt> examine(const Offer& offer, Trials& trials, Ledger& ledger) {
  return SingleFix(offer, trials, ledger).examine();
}

void decline(const Offer& offer, const reason::AnyReason& reason, Ledger& ledger) {
  ledger.not_tried.push_back(refusal_of(whole_of(offer), reason));
}

}  // namespace clwhy::why
