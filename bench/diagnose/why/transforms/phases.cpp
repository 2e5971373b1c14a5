#include "diagnose/why/transforms/phases.hpp"

#include <algorithm>
#include <utility>

namespace clwhy::why {
namespace {

using Role = Phase::Role;

// The parts of a phase's node that it evaluates.
const Node& part_of(const Phase& phase, const Node& node) {
  return phase.role == Role::value ? node[1] : phase.role == Role::store ? node[0] : node;
}

Nodes header_of(const Node& statement) {
  if (statement.kind != Kind::loop) return {&statement[0]};
  return {&statement[kLoopStart], &statement[kLoopCondition], &statement[kLoopStep]};
}

// The load lies in the kernel's one innermost loop, which staging ends with a barrier ahead of the store.
bool ends_before(const Access& load, const Access& store, const Workpiece& piece) {
  const Node* loop = load.node->enclosing(Kind::loop);
  const auto holds_only_the_load = [&](const Node* other) {
    return is_within(*loop, *other) && store.node->span.begin > other->span.end;
  };
  return loop != nullptr && is_within(*store.node, piece.function) &&
         std::ranges::all_of(nodes_in(piece.function, is_loop), holds_only_the_load);
}

}  // namespace

Phases::Phases(const Workpiece& piece, const Layout& layout, const Interior& interior, Dimensions coarsened,
               bool clamps)
    : piece_(piece), layout_(layout), interior_(interior), coarsened_(coarsened), clamps_(clamps) {
  std::set<const Node*> alike = interior.settled();
  alike.insert(layout.guards().begin(), layout.guards().end());
  for (std::map<const Node*, Dimensions> before{{nullptr, 0}};
       std::exchange(before, repeated_) != repeated_;) {
    variation_.emplace(piece.values, layout.among(), alike, repeated_);
    phases_ = divide(layout.statements(), true);
  }
  find_homes(phases_, nullptr);
  for (const Node* variable :
       nodes_in(piece.function, [](const Node& node) { return node.kind == Kind::variable; })) {
    if (variable->type.is_array() ? along(*variable).any() : is_array(*variable))
      require_unmeasured(*variable, piece);
  }
  if (clamps) require_safe_to_clamp(phases_);
}

Dimensions Phases::along(const Node& node) const { return variation_->of(node) & coarsened_; }

Dimensions Phases::along_variable(const Node& variable) const {
  return variation_->of_variable(variable) & coarsened_;
}

void Phases::note_writes(const Node& node, Dimensions along) {
  Variables written = variables_written(node, piece_.kernel);
  if (node.kind == Kind::variable) written.insert(&node);
  for (const Access* access : accesses_in(node, piece_.kernel)) {
    for (const Location& target : access->targets) {
      if (access->stores && target.space() == AddressSpace::local) written.insert(target.declaration);
    }
  }
  for (const Node* variable : along.any() ? written : Variables{}) repeated_[variable] |= along;
}

bool Phases::is_restated(const Node& variable) const {
  const Node* definition = piece_.values.definition_of(variable);
  if (definition == nullptr || variable.kind != Kind::variable || along(variable).none() ||
      variable.type.form == Type::Form::record)
    return false;
  const auto is_at_hand = [&](const Node* other) { return along(*other).none() || is_restated(*other); };
  return piece_.values.is_steady(*definition) && !reads_memory(*definition, piece_.kernel) &&
         std::ranges::all_of(variables_named(*definition, piece_.kernel), is_at_hand);
}

bool Phases::is_array(const Node& variable) const {
  return variable.type.space == AddressSpace::in_private && along(variable).any() && !is_restated(variable) &&
         homes_.contains(&variable) && home_of(variable) == nullptr;
}

const Phase* Phases::home_of(const Node& variable) const {
  return homes_.contains(&variable) ? homes_.at(&variable) : nullptr;
}

// Whether it has effects, or loads what another work-item may be writing.
bool Phases::needs_guard(const Node& node) const {
  if (layout_.is_of_groups()) return has_global_effects(node, piece_.kernel);
  const auto is_written = [&](const Access* access) {
    return std::ranges::any_of(piece_.kernel.accesses(), [&](const Access& store) {
      const auto may_be_one_buffer = [&] {
        return (coarsened_.any() || !ends_before(*access, store, piece_)) &&
               !pointers_to_tell_apart(store, *access, piece_.values, piece_.sides()).empty();
      };
      return store.stores && (share_a_target(store, *access) || may_be_one_buffer());
    });
  };
  return has_side_effects(node, piece_.kernel) ||
         (clamps_ && std::ranges::any_of(accesses_in(node, piece_.kernel), is_written));
}

bool Phases::is_shared(const Node& statement) const {
  const bool has_phases = statement.has(is_loop) || statement.has(is_barrier);
  if (statement.kind == Kind::block) return has_phases;
  const bool is_worth_it = is_loop(statement) || (statement.kind == Kind::if_statement &&
                                                  (has_phases || !jumps_out_of(statement).empty()));
  const auto is_alike = [&](const Node* part) { return along(*part).none() && !needs_guard(*part); };
  return is_worth_it && statement.name != "do" && (variation_->of_decision(statement) & coarsened_).none() &&
         std::ranges::all_of(header_of(statement), is_alike);
}

bool Phases::is_definition(const Node& statement) const {
  const Node* variable = statement.is(Kind::assignment, "=") && statement[0].kind == Kind::reference
                             ? piece_.program.declaration_of(statement[0])
                             : &statement;
  return variable != nullptr && is_restated(*variable);
}

void Phases::add(Phase phase, std::vector<Phase>& phases) {
  for (const Node* node : phase.nodes) {
    const Node& part = part_of(phase, *node);
    phase.is_guarded |= phase.role == Role::store || needs_guard(part);
    phase.along |= phase.is_guarded ? coarsened_ : along(phase.role == Role::value ? *node : part);
  }
  for (const Node* node : phase.nodes) note_writes(*node, phase.along);
  const bool goes_on = !phases.empty() && phases.back().role == Role::repeated &&
                       phase.role == Role::repeated && phases.back().along == phase.along &&
                       phases.back().is_guarded == phase.is_guarded;
  if (!goes_on) return phases.push_back(std::move(phase));
  phases.back().nodes.insert(phases.back().nodes.end(), phase.nodes.begin(), phase.nodes.end());
}

std::vector<Phase> Phases::divide(const Nodes& written, bool is_outermost) {
  Nodes statements = interior_.live(written);
  if (is_outermost && !statements.empty() && is_return(*statements.back())) statements.pop_back();
  std::vector<Phase> phases;
  for (auto next = statements.begin(); next != statements.end(); ++next) {
    const Node& statement = **next;
    const Access* store =
        statement.is(Kind::assignment, "=") ? piece_.kernel.access_at(statement[0]) : nullptr;
    if (is_shared(statement)) {
      Phase& shared = phases.emplace_back(Phase{Role::shared, {&statement}});
      const std::size_t first = statement.kind == Kind::if_statement ? 1 : statement.children.size() - 1;
      if (statement.kind == Kind::block) shared.arms.push_back(divide(statements_of(statement), false));
      for (std::size_t arm = first; arm < statement.children.size() && statement.kind != Kind::block; ++arm)
        shared.arms.push_back(divide(statements_of(statement[arm]), false));
    } else if (statement.kind != Kind::jump && !jumps_out_of(statement).empty()) {
      // Only some outputs go on past a return, so all the rest is one stretch.
      if (!is_outermost && statement.has(is_return))
        throw Unsupported("it returns from inside a loop or a branch that others share");
      if (!statement.has(is_return)) throw Unsupported("it leaves a loop from inside a switch or a block");
      Phase rest{.nodes = {next, statements.end()}, .along = coarsened_, .is_guarded = true};
      phases.push_back(std::move(rest));
      for (const Node* node : phases.back().nodes) {
        if (has_collective(*node, piece_.kernel))
          throw Unsupported("some of its work-items may return ahead of a barrier");
        note_writes(*node, coarsened_);
      }
      break;
    } else if (statement.kind == Kind::declaration) {
      for (const Node& variable : statement.children) {
        if (!is_definition(variable)) add({.nodes = {&variable}}, phases);
      }
    } else if (is_outermost && store != nullptr && store->form == Access::Form::plain && store->can_move() &&
               store->target().is_pointee &&
               store->type.name == store->target().declaration->type.target().name &&
               is_pure(statement[1], piece_.kernel) && variables_written(statement, piece_.kernel).empty() &&
               reads_memory(statement[1], piece_.kernel)) {
      add({Role::value, {&statement}}, phases);
      add({Role::store, {&statement}}, phases);
    } else if (!is_definition(statement)) {
      add({.nodes = {&statement}}, phases);
    }
  }
  return phases;
}

// `loop` is the nearest shared one around the phases.
void Phases::find_homes(const std::vector<Phase>& phases, const Node* loop) {
  for (const Phase& phase : phases) {
    for (const Node* node : phase.nodes) {
      if (phase.role == Role::shared) {
        for (const std::vector<Phase>& arm : phase.arms) find_homes(arm, is_loop(*node) ? node : loop);
        continue;
      }
      Variables used = variables_named(part_of(phase, *node), piece_.kernel);
      part_of(phase, *node).each([&](const Node& pointer) {
        for (const Location& target : piece_.kernel.targets(pointer)) {
          if (!target.is_pointee) used.insert(target.declaration);
        }
      });
      if (initialiser_of(*node) != nullptr) used.insert(node);
      if (node->kind == Kind::declaration) {
        for (const Node& variable : node->children) homes_[&variable] = &phase;
      }
      for (const Node* variable : used) {
        const bool is_own = variable->kind != Kind::variable ||
                            (is_within(*variable, *node) && variable != node) ||
                            !is_within(*variable, piece_.function);
        if (is_own) continue;
        const bool outlives_iteration = loop != nullptr && !is_within(*variable, *loop);
        const auto [home, is_first] = homes_.emplace(variable, &phase);
        if (outlives_iteration || (!is_first && home->second != &phase)) home->second = nullptr;
      }
    }
  }
}

// A clamped output works with zeros where a guarded phase left its variables alone, and with whatever it
// loads while the last real one writes. Neither may steer it.
void Phases::require_safe_to_clamp(const std::vector<Phase>& phases) const {
  Variables unsure;
  const std::function<void(const std::vector<Phase>&)> note = [&](const std::vector<Phase>& some) {
    for (const Phase& phase : some) {
      std::ranges::for_each(phase.arms, note);
      for (const Node* node : phase.role == Role::shared ? Nodes{} : phase.nodes) {
        const bool is_unsure = phase.is_guarded || reads_memory(*node, piece_.kernel) ||
                               std::ranges::any_of(variables_named(*node, piece_.kernel),
                                                   [&](const Node* one) { return unsure.contains(one); });
        if (!is_unsure || phase.along.none()) continue;
        for (const Node* variable : variables_written(*node, piece_.kernel)) {
          if (is_within(*variable, piece_.function)) unsure.insert(variable);
        }
        unsure.merge(Variables{node});
        for (const Node* own : nodes_in(*node, [](const Node& one) { return one.kind == Kind::variable; })) {
          if (initialiser_of(*own) != nullptr && reads_memory(*own, piece_.kernel)) unsure.insert(own);
        }
      }
    }
  };
  for (std::size_t before = SIZE_MAX; std::exchange(before, unsure.size()) != unsure.size();) note(phases);
  const auto is_unsure = [&](const Node& node) {
    return (node.kind == Kind::reference && unsure.contains(piece_.program.declaration_of(node))) ||
           (piece_.kernel.access_at(node) != nullptr && along(node).any());
  };
  const auto steers = [&](const Node& node) {
    const auto is_steered = [&](const Node& part) { return piece_.kernel.depends_on(part, is_unsure); };
    if (is_loop(node)) return is_steered(node[kLoopCondition]);
    if (node.kind == Kind::if_statement || node.kind == Kind::conditional || node.is(Kind::binary, "&&") ||
        node.is(Kind::binary, "||"))
      return is_steered(node[0]) &&
             std::any_of(node.children.begin() + 1, node.children.end(), [&](const Node& arm) {
               return reads_memory(arm, piece_.kernel) || !jumps_out_of(arm).empty();
             });
    const bool divides =
        node.type.form == Type::Form::integer && (node.name.starts_with('/') || node.name.starts_with('%'));
    const bool is_addressed = node.kind == Kind::subscript || piece_.kernel.access_at(node) != nullptr;
    return (divides && is_steered(node[1])) ||
           (is_addressed && std::ranges::any_of(node.children, is_steered));
  };
  const std::function<void(const Phase&)> check = [&](const Phase& phase) {
    for (const std::vector<Phase>& arm : phase.arms) std::ranges::for_each(arm, check);
    for (const Node* node : phase.role == Role::shared || phase.is_guarded ? Nodes{} : phase.nodes) {
      if (piece_.kernel.reaches(part_of(phase, *node), steers))
        throw Unsupported("what it loads decides its addresses or its branches");
    }
  };
  std::ranges::for_each(phases, check);
}

}  // namespace clwhy::why
