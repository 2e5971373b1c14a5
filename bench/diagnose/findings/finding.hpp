// What --why and --explain report.
#pragma once

#include "diagnose/findings/cause.hpp"
#include "diagnose/findings/facts.hpp"
#include "diagnose/findings/speedup.hpp"
#include "diagnose/places.hpp"

namespace clwhy {

// From the strongest to the weakest.
enum class Evidence { fix, what_if, upper_bound, estimate };

// A gain that belongs to another finding about the same cause.
struct OtherGain {
  Facts facts;
  double speedup = 1;
};

// Where an estimate stands. Its speedup is that of the whole case, with the major findings before it fixed
// too.
struct Standing {
  std::vector<SourceLine> by_cost;  // the finding's places, the costliest first
  std::size_t launch = 0;
  bool is_minor = true;
  bool may_be_the_assumed_group = false;
};

struct Finding {
  Cause cause = Cause::unknown;
  Evidence evidence = Evidence::fix;
  Speedup speedup;
  Places places;
  Facts facts;

  std::vector<Facts> likewise;           // others with the same pattern, which the speedup includes
  std::vector<OtherGain> limits;         // of the upper bounds that this finding stands for
  std::vector<OtherGain> partial_fixes;  // verified ones, of the cause that this what-if is about
  std::string unverifiable;              // why a fix is only a what-if
  bool exceeds_tolerance = false;        // the same, where it rounds the outputs too differently
  std::optional<double> scalar_gain;     // measured, where a bound on a CPU also allows for vectorisation
  Standing standing;

  // Of a fix.
  std::string transform;
  bool is_inexact = false;  // it changes range or special values
  std::string unwritable;   // why no patch can hold it, which makes it a what-if
  std::vector<fact::HostChange> host;
  std::vector<Facts> earlier_steps;  // that it needs, and that the speedup includes
};

inline std::string_view kind_of(const Finding& finding) {
  const CauseRow& row = row_of(finding.cause);
  return finding.evidence == Evidence::estimate && !row.estimate_key.empty() ? row.estimate_key : row.key;
}

// Whatever their evidence and their gains.
inline bool is_same_problem(const Finding& one, const Finding& other) {
  return one.cause == other.cause && one.places == other.places && have_one_subject(one.facts, other.facts);
}

// Findings that were measured together. Each has the speedup of itself with those before it.
struct Combination {
  std::vector<Finding> findings;
  Speedup speedup;
  std::vector<fact::HostChange> host;
  bool rounds = false;  // its results can differ by rounding
  std::string diff;     // of the sources, for the best fix

  [[nodiscard]] bool is_inexact() const { return std::ranges::any_of(findings, &Finding::is_inexact); }

  // The weakest among them.
  [[nodiscard]] Evidence evidence() const {
    Evidence weakest = Evidence::fix;
    for (const Finding& finding : findings) weakest = std::max(weakest, finding.evidence);
    return weakest;
  }
};

// Why something is no finding.
namespace reason {

enum class AlreadyRight { coalesced, contiguous, free_of_conflicts, fixed_in_loop, same_entry, in_step };

struct FillsDevice {
  double half_time = 0;  // the share of the time that half of the groups take
};

struct NoGain {
  double speedup = 1;
};

struct TooNoisy {
  Speedup speedup;
};

// The probe measures its own scaffolding.
struct SlowProbe {
  double speedup = 1;
};

// The what-if gains nothing, but its scaffolding may have hidden a gain.
struct HeavyScaffolding {
  double slowdown = 1;
};

// It gains nothing while a far larger cost of its kind remains, and nothing more once that is a what-if too.
struct Masked {};

struct OutOfTime {};

struct SmallShare {
  double share = 0;  // of the case's time
};

struct NotTried {
  std::string text;               // of the exception
  bool with_its_pattern = false;  // it was tried alone, but not together with the others like it
};

using AnyReason = std::variant<NotTried, AlreadyRight, FillsDevice, NoGain, TooNoisy, SlowProbe,
                               HeavyScaffolding, Masked, OutOfTime, SmallShare>;

}  // namespace reason

struct Remark {
  Cause cause = Cause::unknown;
  Facts facts;
  Places places;
  reason::AnyReason reason;
  bool is_routine = false;  // it is about no fault that the kernel was seen to have, so the console counts it

  // It was timed, and the times do not tell.
  [[nodiscard]] bool is_unknown() const {
    return std::holds_alternative<reason::TooNoisy>(reason) ||
           std::holds_alternative<reason::SlowProbe>(reason) ||
           std::holds_alternative<reason::HeavyScaffolding>(reason) ||
           std::holds_alternative<reason::Masked>(reason);
  }
  [[nodiscard]] bool lacked_time() const { return std::holds_alternative<reason::OutOfTime>(reason); }
};

}  // namespace clwhy
