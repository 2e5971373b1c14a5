// Bank conflicts: what if there were none?
#include <algorithm>
#include <bit>

#include "diagnose/why/probes/global_accesses.hpp"

namespace clwhy::why {
namespace {

void propose_conflict_free(const Accesses& conflicting, const Places& places, const fact::Conflict& conflict,
                           const Planner& planner) {
  const fact::BankConflicts facts{conflicting.front()->target().name(), conflict};
  planner.or_not_tried(Cause::bank_conflicts, facts, places, [&] {
    Change change;
    Falsified falsified;
    for (const Access* access : conflicting) {
      falsify(*access, falsified);
      const std::size_t slots = std::bit_floor(planner.bytes_of(access->target()) / access->bytes);
      change.redirects[planner.index_of(*access)] = {fmt::format(
          "at = (at & clwhy->keep) | (clwhy->lane % {}u * {}u & ~clwhy->keep);", slots, access->bytes)};
    }
    planner.propose({.cause = Cause::bank_conflicts,
                     .evidence = Evidence::what_if,
                     .parts = {{facts, planner.made_safe(change, falsified), places}},
                     .has_control = true,
                     .pattern = fmt::format("{} banks", planner.unit.typical())});
  });
}

}  // namespace

void plan_local_accesses(const Planner& planner) {
  std::map<Location, Accesses> arrays;
  for (const Access& access : planner.kernel().accesses()) {
    if (access.target().space() != AddressSpace::local || access.form == Access::Form::atomic) continue;
    if (access.form == Access::Form::opaque) {
      planner.pass_over(Cause::bank_conflicts, facts_of(access), planner.places_of({access.node}),
                        "they are made inside a built-in");
      continue;
    }
    planner.or_not_tried(planner.has_banks() ? Cause::bank_conflicts : Cause::local_pitch, facts_of(access),
                         planner.places_of({access.node}), [&] {
                           require_movable(access, planner);
                           arrays[access.target()].push_back(&access);
                         });
  }
  for (const auto& [memory, all] : arrays) {
    if (!planner.has_banks()) {
      planner.pass_over(Cause::local_pitch, fact::LocalArray{memory.name()}, planner.places_of(nodes_of(all)),
                        "local memory is ordinary memory on this device");
      continue;
    }
    const auto [slow, conflict] = conflicting(all, planner);
    if (!slow.empty()) propose_conflict_free(slow, planner.places_of(nodes_of(slow)), conflict, planner);
    Accesses sound = all;
    std::erase_if(
        sound, [&, &others = slow](const Access* access) { return std::ranges::count(others, access) > 0; });
    if (!sound.empty())
      planner.approve(Cause::bank_conflicts, fact::LocalArray{memory.name()},
                      planner.places_of(nodes_of(sound)), reason::AlreadyRight::free_of_conflicts);
  }
}

}  // namespace clwhy::why
