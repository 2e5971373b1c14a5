// What there is to measure about a case, and what cannot be.
#pragma once

#include "diagnose/findings/finding.hpp"
#include "diagnose/why/probes/rewrite.hpp"
#include "diagnose/why/source/flow.hpp"

namespace clwhy::why {

struct Part {
  Facts facts;
  Rewrite rewrite;
  Places places;
};

enum class PartChoice {
  one_of,   // the parts are alternatives
  some_of,  // they add up, and those that gain nothing are left out
  all_of,   // they add up, and are timed apart only to name those that matter
};

struct Hypothesis {
  Cause cause = Cause::unknown;
  Evidence evidence = Evidence::fix;
  PartChoice choice = PartChoice::one_of;
  std::vector<Part> parts;
  bool has_control = false;     // the rewrite's scaffolding can run with the old behaviour
  bool keeps_values = false;    // so that a what-if can be verified, as a fix is
  bool may_round = false;       // a fix that misses the tolerance is still a what-if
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
struct Planner {
  const Subject& subject;
  const Unit& unit;
  Plan& plan;

  [[nodiscard]] const Launch& launch() const { return subject.launches[unit.typical()]; }
  [[nodiscard]] const Kernel& kernel() const { return *subject.kernels[unit.typical()]; }
  [[nodiscard]] const Program& program() const { return kernel().program(); }
  [[nodiscard]] bool on_cpu() const { return subject.device.is_cpu; }
  [[nodiscard]] const Gauge& gauge() const { return subject.device.gauge; }
  [[nodiscard]] bool has_banks() const { return !on_cpu() && gauge().banks > 0; }
  [[nodiscard]] std::size_t group_items() const { return product(group_of(launch(), subject.device)); }
  [[nodiscard]] std::size_t bytes_of(const Location& memory) const {
    return subject.bytes_of(memory, unit.typical());
  }
  [[nodiscard]] std::size_t index_of(const Access& access) const {
    return &access - kernel().accesses().data();
  }
  [[nodiscard]] const AccessTrace& trace_of(const Access& access) const {
    return unit.trace->accesses.at(index_of(access));
  }
  [[nodiscard]] Places places_of(const std::vector<const Node*>& nodes) const;

  // Every launch of this kernel, which a change to its file would reach.
  [[nodiscard]] std::vector<std::size_t> siblings() const;
  [[nodiscard]] bool is_first_of_its_kernel() const;

  // With the clamps that its false values call for. Throws Unsupported, with the reason, if it is not safe.
  [[nodiscard]] Rewrite made_safe(Change change, const Falsified& falsified) const;

  void decline(Cause cause, const Facts& facts, const Places& places, const std::string& why_not) const;

  // Runs `attempt`, and lists the facts as not tried if that throws Unsupported.
  void or_not_tried(Cause cause, const Facts& facts, const Places& places,
                    const std::function<void()>& attempt) const;

  // Adds it if it has any parts.
  void propose(Hypothesis hypothesis) const;
};

// Each in the file of its name.
void plan_global_accesses(const Planner& planner);
void plan_local_accesses(const Planner& planner);
void plan_constant_memory(const Planner& planner);
void plan_private_arrays(const Planner& planner);
void plan_geometry(const Planner& planner);
void plan_arithmetic(const Planner& planner);
void plan_compiler_hints(const Planner& planner);
void plan_atomics(const Planner& planner);
void plan_barriers(const Planner& planner);
void plan_divergence(const Planner& planner);

// In arithmetic.cpp, once for a case.
void plan_options(const Planner& planner);

}  // namespace clwhy::why
