// Bank conflicts: a padded pitch where the source shows one, and else what if there were none?
#include <algorithm>
#include <bit>

#include "diagnose/why/probes/global_accesses.hpp"
#include "diagnose/why/probes/trace.hpp"

namespace clwhy::why {
namespace {

using Accesses = std::vector<const Access*>;

constexpr double kConflict = 1.3;  // times the ideal passes

Cost conflicts_of(const Access& access, const Planner& planner) {
  const std::size_t bytes = access.type.form == Type::Form::record ? access.alignment : access.bytes;
  return cost_of(planner.trace_of(access).requests, bytes, AddressSpace::local, planner.gauge());
}

// An array's rows, and the places in the source that say how long they are.
struct Rows {
  std::size_t pitch = 0;
  std::size_t element = 0;
  std::function<Edits(std::size_t pad)> padded;
};

Edits with_sum(const Node& size, std::size_t added, const Program& program, bool needs_parentheses) {
  Edits edits;
  const bool is_plain_number =
      size.kind == Kind::literal && !program.text.origins[size.span.begin].is_expansion;
  const bool binds_looser =
      size.outer == size.span &&
      (size.kind == Kind::conditional ||
       (size.kind == Kind::binary && size.name.find_first_of("<>&|^") != std::string::npos));
  if (is_plain_number) {
    edits.replace(size.span, fmt::format("{:.0f}", *size.value + static_cast<double>(added)));
  } else {
    edits.wrap(size.outer, std::string(needs_parentheses ? "(" : "") + (binds_looser ? "(" : ""),
               fmt::format("{} + {}{}", binds_looser ? ")" : "", added, needs_parentheses ? ")" : ""), 3);
  }
  return edits;
}

// The size that is written last.
const Node* innermost_size(const Node& array) {
  const auto last =
      std::ranges::max_element(array.children, {}, [](const Node& size) { return size.span.begin; });
  return last == array.children.end() || !last->value ? nullptr : &*last;
}

std::vector<const Node*> uses_of(const Node& array, const Kernel& kernel) {
  return kernel.find(
      [&](const Node& node) { return node.kind == Kind::reference && node.declaration == array.name_at; });
}

// tile[y][x], if nothing walks from one row into the next.
std::optional<Rows> declared_rows(const Node& array, const Planner& planner) {
  const Type* row = &array.type;
  while (row->target().form == Type::Form::array) row = &row->target();
  const Node* size = innermost_size(array);
  if (row == &array.type || size == nullptr) return std::nullopt;
  std::vector<const Node*> sizes{size};
  for (const Node* declared : planner.kernel().find([&](const Node& node) {
         return (node.kind == Kind::parameter || node.kind == Kind::variable) && node.type.is_address() &&
                node.type.target().form == Type::Form::array && &node != &array;
       })) {
    const bool gets_it = std::ranges::any_of(uses_of(*declared, planner.kernel()), [&](const Node* use) {
      return planner.kernel().targets(*use).contains({&array});
    });
    if (gets_it && innermost_size(*declared) != nullptr) sizes.push_back(innermost_size(*declared));
  }
  return Rows{row->lanes, row->target().bytes, [sizes, &program = planner.program()](std::size_t pad) {
                Edits edits;
                for (const Node* one : sizes) edits.add(with_sum(*one, pad, program, false));
                return edits;
              }};
}

// The P of row * P + column.
const Node* pitch_in(const Node& index) {
  if (index.is(Kind::binary, "*")) return index[1].value ? &index[1] : index[0].value ? &index[0] : nullptr;
  if (!index.is(Kind::binary, "+")) return nullptr;
  const Node* left = pitch_in(index[0]);
  const Node* right = pitch_in(index[1]);
  return left == nullptr || (right != nullptr && *right->value > *left->value) ? right : left;
}

// tile[y * 32 + x], if every use has that form.
std::optional<Rows> computed_rows(const Node& array, const Planner& planner) {
  std::vector<const Node*> pitches;
  for (const Node* use : uses_of(array, planner.kernel())) {
    const Node& element = *use->parent;
    if (element.kind != Kind::subscript || planner.kernel().access_at(element) == nullptr)
      return std::nullopt;
    pitches.push_back(pitch_in(element[1]));
    if (pitches.back() == nullptr || pitches.back()->value != pitches.front()->value) return std::nullopt;
  }
  const Node* size = innermost_size(array);
  const auto pitch = static_cast<std::size_t>(pitches.empty() ? 0 : *pitches.front()->value);
  if (size == nullptr || pitch < 2 || array.type.lanes % pitch != 0) return std::nullopt;
  const Node* factor =
      size->is(Kind::binary, "*") && pitch_in(*size)->value == pitch ? pitch_in(*size) : nullptr;
  return Rows{pitch, array.type.target().bytes, [=, &array, &program = planner.program()](std::size_t pad) {
                Edits edits = factor != nullptr
                                  ? with_sum(*factor, pad, program, true)
                                  : with_sum(*size, array.type.lanes / pitch * pad, program, false);
                for (const Node* one : pitches) edits.add(with_sum(*one, pad, program, true));
                return edits;
              }};
}

double passes_with(std::size_t pad, const Rows& rows, const Accesses& accesses, const Planner& planner) {
  double passes = 0;
  for (const Access* access : accesses) {
    std::vector<Request> requests = planner.trace_of(*access).requests;
    for (Request& request : requests) {
      for (std::uint32_t& at : request) at += at / (rows.pitch * rows.element) * pad * rows.element;
    }
    passes += planner.trace_of(*access).per_item *
              cost_of(requests, access->bytes, AddressSpace::local, planner.gauge()).actual;
  }
  return passes;
}

// Returns whether padding leaves no conflict worth a what-if.
bool propose_padding(const Location& memory, const Accesses& all, const Places& places,
                     const fact::Conflict& conflict, const Planner& planner) {
  const Node& array = *memory.declaration;
  if (memory.is_pointee || array.type.form != Type::Form::array) return false;
  const std::optional<Rows> rows = array.type.target().form == Type::Form::array
                                       ? declared_rows(array, planner)
                                       : computed_rows(array, planner);
  if (!rows) return false;
  std::map<double, std::size_t> pads;  // the smallest for each number of passes
  for (const std::size_t pad : {1, 2, 3, 4, 5, 8, 16})
    pads.emplace(passes_with(pad, *rows, all, planner), pad);
  const auto [passes, pad] = *pads.begin();
  if (passes > 0.9 * passes_with(0, *rows, all, planner)) return false;
  const fact::PaddedRows facts{memory.name(), planner.has_banks() ? std::optional(conflict) : std::nullopt,
                               rows->pitch, rows->pitch + pad};
  planner.propose(
      {.cause = planner.has_banks() ? Cause::bank_conflicts : Cause::local_pitch,
       .parts = {{facts, for_launches(planner.siblings(), {.edits = rows->padded(pad)}), places}}});
  double ideal = 0;
  for (const Access* access : all)
    ideal += planner.trace_of(*access).per_item * conflicts_of(*access, planner).ideal;
  return passes < 2 * kConflict * ideal;
}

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
    if (access.target().space() != AddressSpace::local || access.form == Access::Form::atomic ||
        access.form == Access::Form::opaque)
      continue;
    planner.or_not_tried(planner.has_banks() ? Cause::bank_conflicts : Cause::local_pitch, facts_of(access),
                         planner.places_of({access.node}), [&] {
                           require_movable(access, planner);
                           arrays[access.target()].push_back(&access);
                         });
  }
  for (const auto& [memory, all] : arrays) {
    Accesses conflicting;
    std::vector<const Node*> nodes;
    fact::Conflict conflict;
    for (const Access* access : all) {
      const Cost cost = conflicts_of(*access, planner);
      if (cost.actual <= kConflict * cost.ideal) continue;
      conflicting.push_back(access);
      nodes.push_back(access->node);
      conflict.kinds.push_back(facts_of(*access).kind);
      conflict.ways = std::max(conflict.ways, cost.actual / cost.ideal);
    }
    if (conflicting.empty()) {
      if (planner.has_banks())
        planner.plan.harmless.push_back({Cause::bank_conflicts, fact::LocalArray{memory.name()},
                                         planner.places_of({memory.declaration}),
                                         reason::AlreadyRight::free_of_conflicts});
      continue;
    }
    const Places places = planner.places_of(nodes);
    const bool is_fixed =
        planner.is_first_of_its_kernel() && propose_padding(memory, all, places, conflict, planner);
    if (!is_fixed && planner.has_banks()) propose_conflict_free(conflicting, places, conflict, planner);
  }
}

}  // namespace clwhy::why
