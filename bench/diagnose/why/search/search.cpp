#include "diagnose/why/search/search.hpp"

#include <algorithm>

#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr double kSmallestGain = 1.05;
constexpr double kNoise = 1.03;
constexpr double kHarmless = 1.12;
constexpr double kGate = 1.1;

// A what-if that is slower than this measures its own scaffolding.
constexpr double kSpoilt = 0.8;

using Parts = std::vector<Part>;

bool is_promising(const Speedup& screened) { return screened.value > kNoise || screened.high > kHarmless; }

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
  Examination(const Hypothesis& hypothesis, Meter& meter, Results& results)
      : hypothesis_(hypothesis), meter_(meter), results_(results) {}

  void run() {
    if (hypothesis_.gate) {
      Speedup gate = meter_.speedup(*hypothesis_.gate, Effort::screen);
      if (is_promising(gate)) gate = meter_.speedup(*hypothesis_.gate, Effort::confirm);
      if (gate.value < kGate || !is_a_gain(gate))
        return record(measured({hypothesis_.parts.back()},
                               {std::min(gate.value, kGate), std::min(gate.low, 1.0), gate.high}),
                      results_);
    }
    if (hypothesis_.search == Search::one_of) one_of();
    if (hypothesis_.search == Search::some_of) some_of();
    if (hypothesis_.search == Search::all_of) every_part();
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
    if ((hypothesis_.evidence != Evidence::fix && !hypothesis_.keeps_values) ||
        !meter_.unverifiable().empty())
      return true;
    const std::string wrong = meter_.wrongness(all_of(parts));
    if (!wrong.empty())
      trouble_ = "the rewrite's outputs differ from the original's by more than the tolerance";
    return wrong.empty();
  }

  Measured measured(const Parts& parts, Speedup speedup) {
    Gain gain{hypothesis_.fault, hypothesis_.evidence, speedup, hypothesis_.words(parts), places_of(parts)};
    if (gain.evidence == Evidence::fix && !meter_.unverifiable().empty()) {
      gain.evidence = Evidence::what_if;
      gain.words.advice += " This could not be verified: " + meter_.unverifiable() + ".";
    }
    return {gain, hypothesis_.subject, all_of(parts), hypothesis_.has_control, hypothesis_.pattern};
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
    std::optional<Part> inexact;
    for (const auto& [value, part] : ranked) {
      const bool is_idle = !is_promising(screen({part}));
      if (inexact && (is_idle || value < kHarmless)) break;
      if (is_idle || is_right({part})) return record(confirmed({part}), results_);
      if (!inexact) inexact = part;
    }
    if (!inexact || !hypothesis_.may_round) throw Unsupported(trouble_);
    Measured found = confirmed({*inexact});
    found.gain.evidence = Evidence::what_if;
    found.gain.words.advice += " The outputs then change by more than the tolerance, so no patch has it.";
    record(found, results_);
  }

  bool is_usable(const Parts& parts) {
    const std::optional<Speedup> screened = try_screen(parts);
    return screened && (!is_promising(*screened) || is_right(parts));
  }

  void some_of() {
    Parts parts = hypothesis_.parts;
    if (parts.size() > 1 && !is_usable(parts)) {
      std::erase_if(parts, [&](const Part& part) {
        if (try_screen({part}) && is_right({part})) return false;
        results_.not_tried.push_back(
            {hypothesis_.fault, hypothesis_.subject + ": " + part.name, part.places, trouble_});
        return true;
      });
      if (parts.empty()) return;
    }
    // One part can also hide the gain of the others.
    const double whole = screen(parts).value;
    double best = whole;
    for (std::size_t index = parts.size();
         index-- > 0 && parts.size() > 1 && (whole > kNoise || whole < 1 / kHarmless);) {
      Parts fewer = parts;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
      const std::optional<Speedup> without = try_screen(fewer);
      if (!without || without->high * kNoise < best || (whole > kNoise && without->value < kNoise)) continue;
      best = std::max(best, without->value);
      parts = fewer;
    }
    if (!is_usable(parts)) throw Unsupported(trouble_);
    record(confirmed(parts), results_);
  }

  void every_part() {
    Measured found = confirmed(hypothesis_.parts);
    Parts named = hypothesis_.parts;
    if (named.size() > 1 && is_a_gain(found.gain.speedup))
      std::erase_if(named, [&](const Part& part) {
        return try_screen({part}).value_or(Speedup{}).value < kSmallestGain;
      });
    if (!named.empty())
      std::tie(found.gain.words, found.gain.places) = std::pair(hypothesis_.words(named), places_of(named));
    record(found, results_);
  }

  const Hypothesis& hypothesis_;
  Meter& meter_;
  Results& results_;
  std::string trouble_;
};

std::optional<Measured> joined(const std::vector<Measured>& members, Meter& meter) {
  Measured whole = members.front();
  Parts parts;
  std::vector<std::string> subjects;
  for (const Measured& member : members) {
    parts.push_back({"", member.rewrite, member.gain.places});
    subjects.push_back(member.subject);
  }
  whole.rewrite = all_of(parts);
  const double to_beat = kHarmless * std::max(whole.gain.speedup.value, 1.0);
  if (meter.speedup(whole.rewrite, Effort::screen, true).value < to_beat) return std::nullopt;
  whole.gain.speedup = meter.speedup(whole.rewrite, Effort::confirm, true);
  whole.gain.places = places_of(parts);
  whole.subject = listed(subjects);
  whole.gain.words.title += ", and likewise " + listed(std::vector(subjects.begin() + 1, subjects.end()));
  return is_a_gain(whole.gain.speedup) ? std::optional(whole) : std::nullopt;
}

// Returns whether `first` now stands for both.
bool absorb_repeat(Measured& first, const Measured& other, Meter& meter) {
  if (other.gain.words.title != first.gain.words.title || other.gain.evidence != first.gain.evidence ||
      first.gain.fault == Fault::launch_overhead ||
      !std::ranges::includes(first.gain.places, other.gain.places, std::less<>()))
    return false;
  const std::optional<Rewrite> both = merged(first.rewrite, other.rewrite);
  if (!both || both->launches_kept != SIZE_MAX) return false;
  try {
    first.gain.speedup = meter.speedup(*both, Effort::confirm, first.has_control);
  } catch (const Unsupported&) {
    return false;
  }
  first.rewrite = *both;
  return true;
}

}  // namespace

bool is_a_gain(const Speedup& speedup) { return speedup.value >= kSmallestGain && speedup.low > kNoise; }

void record(const Measured& measured, Results& results) {
  const Gain& gain = measured.gain;
  if (is_a_gain(gain.speedup)) return results.findings.push_back(measured);
  Remark remark{gain.fault, measured.subject, gain.places};
  if (gain.evidence != Evidence::fix && gain.speedup.value < kSpoilt) {
    remark.reason =
        fmt::format("the rewrite that measures it is {}× slower than the kernel, and so says nothing",
                    figure(1 / gain.speedup.value));
  } else if (gain.speedup.high > kHarmless) {
    remark.is_noisy = true;
    remark.reason = fmt::format("the times are too noisy to tell: the gain is between {}× and {}×",
                                figure(gain.speedup.low), figure(gain.speedup.high));
  } else {
    remark.speedup = gain.speedup.value;
  }
  (remark.speedup ? results.harmless : results.not_tried).push_back(remark);
  if (gain.evidence != Evidence::upper_bound && gain.speedup.value >= kSpoilt)
    results.idle.push_back(measured);
}

void examine(const Hypothesis& hypothesis, Meter& meter, Results& results) {
  try {
    Examination(hypothesis, meter, results).run();
  } catch (const Unsupported& reason) {
    results.not_tried.push_back(
        {hypothesis.fault, hypothesis.subject, places_of(hypothesis.parts), reason.what()});
  }
}

void drop_from_harmless(const std::vector<Measured>& members, Results& results) {
  std::erase_if(results.harmless, [&](const Remark& remark) {
    return std::ranges::count(members, remark.subject, &Measured::subject) > 0;
  });
}

void join_repeats(Meter& meter, Results& results) {
  std::vector<Measured>& findings = results.findings;
  for (auto first = findings.begin(); first != findings.end(); ++first) {
    for (auto other = first + 1; other != findings.end();)
      other = absorb_repeat(*first, *other, meter) ? findings.erase(other) : other + 1;
  }
}

void join_patterns(Meter& meter, Results& results) {
  std::map<std::string, std::vector<Measured>> patterns;
  for (const std::vector<Measured>* list : {&results.findings, &results.idle}) {
    for (const Measured& one : *list) {
      if (!one.pattern.empty()) patterns[one.pattern].push_back(one);
    }
  }
  for (auto& pattern : patterns) {
    std::vector<Measured>& members = pattern.second;
    std::ranges::stable_sort(members, std::greater<>(),
                             [](const Measured& one) { return one.gain.speedup.value; });
    try {
      const std::optional<Measured> whole = members.size() > 1 ? joined(members, meter) : std::nullopt;
      if (!whole) continue;
      results.findings.push_back(*whole);
      drop_from_harmless(members, results);
    } catch (const Unsupported& reason) {
      results.not_tried.push_back({members.front().gain.fault,
                                   members.front().subject + ", with all other costs of that kind",
                                   members.front().gain.places, reason.what()});
    }
  }
}

}  // namespace clwhy::why
