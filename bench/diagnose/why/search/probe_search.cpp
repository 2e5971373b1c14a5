#include "diagnose/why/search/probe_search.hpp"

#include <algorithm>
#include <cmath>

namespace clwhy::why {
namespace {

constexpr double kGate = 1.1;

using Parts = std::vector<Part>;

Places places_of(const Parts& parts) {
  Places places;
  for (const Part& part : parts) places.insert(part.places.begin(), part.places.end());
  return places;
}

Rewrite all_of(const Parts& parts) {
  std::optional<Rewrite> rewrite = Rewrite{};
  for (const Part& part : parts) {
    if (!(rewrite = merged(*rewrite, part.rewrite))) throw Unsupported("its rewrites exclude each other");
  }
  return *rewrite;
}

class Examination {
 public:
  Examination(const Hypothesis& hypothesis, Meter& meter, Ledger& ledger)
      : hypothesis_(hypothesis), meter_(meter), ledger_(ledger) {}

  void run() {
    if (hypothesis_.is_a_guess && !meter_.unverifiable().empty()) throw Unsupported(meter_.unverifiable());
    if (hypothesis_.gate) {
      Speedup gate = meter_.speedup(*hypothesis_.gate, Effort::screen);
      if (is_promising(gate)) gate = meter_.speedup(*hypothesis_.gate, Effort::confirm);
      if (gate.value < kGate || !is_a_gain(gate))
        return record(measured({hypothesis_.parts.back()},
                               {std::min(gate.value, kGate), std::min(gate.low, 1.0), gate.high}),
                      ledger_);
    }
    if (hypothesis_.choice == PartChoice::one_of) one_of();
    if (hypothesis_.choice == PartChoice::all_of) every_part();
  }

 private:
  Speedup screen(const Parts& parts) {
    return meter_.speedup(all_of(parts), Effort::screen, hypothesis_.has_control);
  }

  // Nothing if it cannot run. The reason is kept.
  std::optional<Speedup> try_screen(const Parts& parts) {
    try {
      return screen(parts);
    } catch (const OutOfTime&) {
      throw;
    } catch (const Unsupported& reason) {
      trouble_ = reason.what();
      return std::nullopt;
    }
  }

  bool is_right(const Parts& parts) {
    if (!hypothesis_.keeps_values || !meter_.unverifiable().empty()) return true;
    const std::string wrong = meter_.wrongness(all_of(parts));
    if (!wrong.empty())
      trouble_ = "the rewrite's outputs differ from the original's by more than the tolerance";
    return wrong.empty();
  }

  Measured measured(const Parts& parts, Speedup speedup) {
    return {{hypothesis_.cause, hypothesis_.evidence, speedup, places_of(parts), facts_of(parts)},
            facts_of(hypothesis_),
            all_of(parts),
            hypothesis_.has_control,
            hypothesis_.pattern,
            {},
            // Some of an image's cost is that of moving it at all.
            hypothesis_.cause == Cause::images ? std::optional(std::sqrt(speedup.value)) : std::nullopt};
  }

  Measured confirmed(const Parts& parts) {
    const Speedup screened = screen(parts);
    return measured(parts, is_promising(screened)
                               ? meter_.speedup(all_of(parts), Effort::confirm, hypothesis_.has_control)
                               : screened);
  }

  void one_of() {
    std::multimap<double, Part, std::greater<>> ranked;
    for (const Part& part : hypothesis_.parts) {
      if (const std::optional<Speedup> screened = try_screen({part})) ranked.emplace(screened->value, part);
    }
    for (const auto& [value, part] : ranked) {
      if ((!hypothesis_.is_a_guess && !is_promising(screen({part}))) || is_right({part}))
        return record(confirmed({part}), ledger_);
    }
    throw Unsupported(trouble_);
  }

  void every_part() {
    Measured found = confirmed(hypothesis_.parts);
    Parts named = hypothesis_.parts;
    if (named.size() > 1 && is_a_gain(found.finding.speedup))
      std::erase_if(named, [&](const Part& part) {
        return try_screen({part}).value_or(Speedup{}).value < kSmallestGain;
      });
    if (!named.empty())
      std::tie(found.finding.facts, found.finding.places) = std::pair(facts_of(named), places_of(named));
    record(found, ledger_);
  }

  const Hypothesis& hypothesis_;
  Meter& meter_;
  Ledger& ledger_;
  std::string trouble_;
};

std::optional<Measured> joined(const std::vector<Measured>& members, Meter& meter) {
  Measured whole = members.front();
  Parts parts;
  for (const Measured& member : members) {
    if (!parts.empty()) whole.finding.likewise.push_back(member.finding.facts);
    parts.push_back({member.finding.facts, member.rewrite, member.finding.places});
  }
  whole.rewrite = all_of(parts);
  const double to_beat = kHarmless * std::max(whole.finding.speedup.value, 1.0);
  if (meter.speedup(whole.rewrite, Effort::screen, whole.has_control).value < to_beat) return std::nullopt;
  whole.finding.speedup = meter.speedup(whole.rewrite, Effort::confirm, whole.has_control);
  whole.finding.places = places_of(parts);
  return is_a_gain(whole.finding.speedup) ? std::optional(whole) : std::nullopt;
}

// The costliest member comes first.
void mark_as_masked(const std::vector<Measured>& members, Ledger& ledger) {
  if (!is_a_gain(members.front().finding.speedup) || members.front().finding.speedup.value < kMaskingGain)
    return;
  for (const Measured& member : members) {
    const auto remark = std::ranges::find(ledger.harmless, member.tried, &Remark::facts);
    if (remark == ledger.harmless.end()) continue;
    ledger.not_tried.emplace_back(*remark).reason = reason::Masked{};
    ledger.harmless.erase(remark);
  }
}

// Returns whether `first` now stands for both.
bool absorb_repeat(Measured& first, const Measured& other, Meter& meter) {
  if (!other.is_probe() || !first.is_probe() || other.finding.cause != first.finding.cause ||
      !have_one_subject(other.finding.facts, first.finding.facts) ||
      other.finding.likewise.size() != first.finding.likewise.size() ||
      other.finding.evidence != first.finding.evidence || first.finding.cause == Cause::launch_overhead ||
      !std::ranges::includes(first.finding.places, other.finding.places, std::less<>()))
    return false;
  const std::optional<Rewrite> both = merged(first.rewrite, other.rewrite);
  if (!both || both->launches_kept != SIZE_MAX) return false;
  try {
    first.finding.speedup = meter.speedup(*both, Effort::confirm, first.has_control);
  } catch (const Unsupported&) {
    return false;
  }
  first.rewrite = *both;
  return true;
}

}  // namespace

void examine(const Hypothesis& hypothesis, Meter& meter, Ledger& ledger) {
  try {
    Examination(hypothesis, meter, ledger).run();
  } catch (const Unsupported& reason) {
    decline(hypothesis, reason_for(reason), ledger);
  }
}

void decline(const Hypothesis& hypothesis, const reason::AnyReason& reason, Ledger& ledger) {
  ledger.not_tried.push_back({hypothesis.cause, facts_of(hypothesis), places_of(hypothesis.parts), reason});
}

void allow_for_vectorisation(Measured& measured, const DeviceInfo& device, double most) {
  Speedup& bound = measured.finding.speedup;
  const bool has_state =
      std::ranges::any_of(measured.rewrite.changes, [](const auto& one) { return one.second.has_state(); });
  if (!device.is_cpu || measured.finding.evidence != Evidence::upper_bound || !has_state ||
      most <= bound.high)
    return;
  measured.finding.scalar_gain = bound.value;
  measured.likely = measured.likely.value_or(bound.value);
  for (double* gain : {&bound.value, &bound.low, &bound.high})
    *gain = std::min(*gain * static_cast<double>(device.float_lanes), most);
}

void join_repeats(Meter& meter, Ledger& ledger) {
  std::vector<Measured>& findings = ledger.findings;
  for (auto first = findings.begin(); first != findings.end(); ++first) {
    for (auto other = first + 1; other != findings.end();)
      other = absorb_repeat(*first, *other, meter) ? findings.erase(other) : other + 1;
  }
}

void join_patterns(Meter& meter, Ledger& ledger) {
  std::map<std::string, std::vector<Measured>> patterns;
  for (const std::vector<Measured>* list : {&ledger.findings, &ledger.idle}) {
    for (const Measured& one : *list) {
      if (!one.pattern.empty()) patterns[one.pattern].push_back(one);
    }
  }
  for (auto& pattern : patterns) {
    std::vector<Measured>& members = pattern.second;
    std::ranges::stable_sort(members, std::greater<>(),
                             [](const Measured& one) { return one.finding.speedup.value; });
    try {
      const std::optional<Measured> whole = members.size() > 1 ? joined(members, meter) : std::nullopt;
      if (!whole) {
        mark_as_masked(members, ledger);
        continue;
      }
      for (std::vector<Measured>* list : {&ledger.findings, &ledger.idle})
        std::erase_if(*list, [&](const Measured& one) { return one.pattern == pattern.first; });
      ledger.findings.emplace_back(*whole).pattern.clear();
      for (const Measured& member : members) drop_from_harmless(member.finding, ledger);
    } catch (const Unsupported& reason) {
      ledger.not_tried.push_back({members.front().finding.cause, members.front().tried,
                                  members.front().finding.places, reason::NotTried{reason.what(), true},
                                  true});
    }
  }
}

}  // namespace clwhy::why
