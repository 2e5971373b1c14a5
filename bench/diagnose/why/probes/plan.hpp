// What there is to measure about a case, and what cannot be.
#pragma once

#include "diagnose/findings/finding.hpp"
#include "diagnose/why/analysis/flow.hpp"
#include "diagnose/why/probes/rewrite.hpp"

namespace clwhy::why {

struct Part {
  Facts facts;
  Rewrite rewrite;
  Places places;
};

enum class PartChoice {
  one_of,  // the parts are alternatives
  all_of,  // they add up, and are timed apart only to name those that matter
};

struct Hypothesis {
  Cause cause = Cause::unknown;
  Evidence evidence = Evidence::what_if;
  PartChoice choice = PartChoice::one_of;
  std::vector<Part> parts;
  bool has_control = false;     // the rewrite's scaffolding can run with the old behaviour
  bool keeps_values = false;    // so that a what-if can be verified, as a fix is
  bool is_a_guess = false;      // and it says nothing unless it is verified
  std::optional<Rewrite> gate;  // a what-if that must gain, for a bound to be about this cause
  std::string pattern;          // what-ifs that share one are a single cause, and are also timed together
};

// Of parts that add up.
Facts facts_of(const std::vector<Part>& parts);

// What it is about, before any part is chosen.
Facts facts_of(const Hypothesis& hypothesis);

struct Plan {
  std::vector<Hypothesis> hypotheses;
  std::vector<Remark> harmless;
  std::vector<Remark> not_tried;
};

Plan plan_for(const Subject& subject);

// What the planners of one unit share.
struct Planner : Focus {
  Plan& plan;

  // With the clamps that its false values call for. Throws Unsupported, with the reason, if it is not safe.
  [[nodiscard]] Rewrite made_safe(Change change, const Falsified& falsified) const;

  void decline(Cause cause, const Facts& facts, const Places& places, const std::string& why_not) const;

  // Both are routine: they are about no fault that the kernel was seen to have.
  void approve(Cause cause, const Facts& facts, const Places& places, reason::AlreadyRight way) const;
  void pass_over(Cause cause, const Facts& facts, const Places& places, const std::string& why_not) const;

  // Runs `attempt`, and lists the facts as not tried if that throws Unsupported.
  void or_not_tried(Cause cause, const Facts& facts, const Places& places,
                    const std::function<void()>& attempt) const;

  // Adds it if it has any parts.
  void propose(Hypothesis hypothesis) const;
};

// Each in the file of its name.
void plan_global_accesses(const Planner& planner);
void plan_repeated_stores(const Planner& planner);
void plan_images(const Planner& planner);
void plan_local_accesses(const Planner& planner);
void plan_constant_memory(const Planner& planner);
void plan_private_arrays(const Planner& planner);
void plan_arithmetic(const Planner& planner);
void plan_atomics(const Planner& planner);
void plan_barriers(const Planner& planner);
void plan_divergence(const Planner& planner);

}  // namespace clwhy::why
