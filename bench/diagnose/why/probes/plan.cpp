#include "diagnose/why/probes/plan.hpp"

#include <algorithm>

#include "diagnose/why/probes/scaffold.hpp"

namespace clwhy::why {
namespace {

void note_buffers(const Subject& subject, std::size_t launch, const Locations& contents,
                  std::set<std::string>& names) {
  for (const Location& memory : contents) {
    const Buffer* buffer = subject.buffer_of(memory, launch);
    if (buffer == nullptr) continue;
    if (buffer->role == Role::input) throw Unsupported("it could overwrite the input " + buffer->name);
    names.insert(buffer->name);
  }
}

// Whether the launches after the unit's first are safe on what it writes.
bool spares_later_launches(const Planner& planner, const Falsified& own, const Consequences& first) {
  const Subject& subject = planner.subject;
  std::set<std::string> wrong;
  note_buffers(subject, planner.unit.typical(), first.contents, wrong);
  wrong.clear();
  for (std::size_t index = planner.unit.launches.front(); index < subject.launches.size(); ++index) {
    const bool is_rewritten = std::ranges::count(planner.unit.launches, index) > 0;
    const std::vector<Argument>& args = subject.launches[index].args;
    Falsified falsified = is_rewritten ? own : Falsified{};
    for (std::size_t position = 0; position < args.size(); ++position) {
      const auto* name = std::get_if<std::string>(&args[position]);
      if (name == nullptr || !wrong.contains(*name)) continue;
      if (!subject.kernels[index]) return false;
      falsified.contents.insert({&subject.kernels[index]->function()[position], true});
    }
    if (!is_rewritten && falsified.contents.empty()) continue;
    const Consequences found = follow(*subject.kernels[index], falsified);
    if (!found.danger.empty() || found.exposed != (is_rewritten ? first.exposed : std::set<const Access*>{}))
      return false;
    note_buffers(subject, index, found.contents, wrong);
  }
  return true;
}

}  // namespace

Plan plan_for(const Subject& subject) {
  Plan plan;
  // The causes that most often matter come first, in case the budget ends early.
  for (const auto step :
       {plan_atomics, plan_repeated_stores, plan_global_accesses, plan_images, plan_local_accesses,
        plan_arithmetic, plan_private_arrays, plan_constant_memory, plan_barriers, plan_divergence}) {
    for (const Unit& unit : subject.units) {
      if (!unit.is_minor) step({{subject, unit}, plan});
    }
  }
  return plan;
}

Rewrite Planner::made_safe(Change change, const Falsified& falsified) const {
  if (!unit.trace) throw Unsupported(unit.untraced);
  const Consequences found = follow(kernel(), falsified);
  if (!found.danger.empty()) throw Unsupported(found.danger);
  for (const Access* access : found.exposed) {
    const std::size_t bytes = bytes_of(access->target());
    if (bytes > kLargestRedirected || bytes < access->bytes)
      throw Unsupported("accesses to " + access->target().name() + " cannot be clamped");
    change.clamped.insert(index_of(*access));
  }
  Rewrite rewrite = for_launches(unit.launches, change);
  if (!spares_later_launches(*this, falsified, found)) rewrite.launches_kept = unit.launches.front() + 1;
  return rewrite;
}

void Planner::decline(Cause cause, const Facts& facts, const Places& places,
                      const std::string& why_not) const {
  plan.not_tried.push_back({cause, facts, places, reason::NotTried{why_not}});
}

void Planner::approve(Cause cause, const Facts& facts, const Places& places, reason::AlreadyRight way) const {
  plan.harmless.push_back({cause, facts, places, way, true});
}

void Planner::pass_over(Cause cause, const Facts& facts, const Places& places,
                        const std::string& why_not) const {
  plan.not_tried.push_back({cause, facts, places, reason::NotTried{why_not}, true});
}

void Planner::or_not_tried(Cause cause, const Facts& facts, const Places& places,
                           const std::function<void()>& attempt) const {
  try {
    attempt();
  } catch (const Unsupported& reason) {
    decline(cause, facts, places, reason.what());
  }
}

void Planner::propose(Hypothesis hypothesis) const {
  if (!hypothesis.parts.empty()) plan.hypotheses.push_back(std::move(hypothesis));
}

Facts facts_of(const std::vector<Part>& parts) {
  Facts facts = parts.front().facts;
  for (std::size_t index = 1; index < parts.size(); ++index) add_items(facts, parts[index].facts);
  return facts;
}

Facts facts_of(const Hypothesis& hypothesis) {
  return hypothesis.choice == PartChoice::one_of ? hypothesis.parts.front().facts
                                                 : facts_of(hypothesis.parts);
}

}  // namespace clwhy::why
