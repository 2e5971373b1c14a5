#include "diagnose/why/analysis/dependence.hpp"

#include <algorithm>

#include "diagnose/why/analysis/conditions.hpp"
#include "diagnose/why/analysis/variation.hpp"

namespace clwhy::why {
namespace {

const Node* parameter_named(const Node& operand, const Values& values) {
  if (operand.kind == Kind::cast) return parameter_named(operand.children.back(), values);
  const Node* variable =
      operand.kind == Kind::reference ? values.kernel().program().declaration_of(operand) : nullptr;
  return variable != nullptr && values.is_fixed(*variable) ? variable : nullptr;
}

// The node itself, or the call in the kernel's own function that leads to it.
const Node* in_kernel(const Node& node, const Kernel& kernel) {
  if (is_within(node, kernel.function())) return &node;
  const Nodes calls = kernel.find([&](const Node& one) {
    return one.kind == Kind::call && one.declaration == node.enclosing(Kind::function)->name_at;
  });
  return calls.size() == 1 ? in_kernel(*calls.front(), kernel) : nullptr;
}

bool are_told_apart(PointerPair pair, const Access& access, const Values& values) {
  const Node* place = in_kernel(*access.node, values.kernel());
  return place != nullptr && std::ranges::any_of(conditions_at(*place), [&](const Condition& condition) {
           const Node& test = *condition.test;
           if (!test.is(Kind::binary, condition.holds ? "!=" : "==")) return false;
           const Node* left = parameter_named(test[0], values);
           const Node* right = parameter_named(test[1], values);
           return PointerPair(left, right) == pair || PointerPair(right, left) == pair;
         });
}

// A branch that only keeps ids within bounds, and lets more than the first pass.
bool is_range_guard(const Node& node, const Values& values) {
  if (node.kind != Kind::if_statement || node.children.size() != 2) return false;
  return std::ranges::all_of(conditions_of(node[0], !is_early_exit(node)), [&](const Condition& condition) {
    const std::optional<Polynomial> room = as_inequality(condition, values);
    if (!room) return false;
    std::size_t ids = 0;
    for (const std::string& symbol : room->symbols()) {
      const Node& source = values.source_of(symbol);
      const bool is_id = source.is(Kind::call, "get_global_id");
      if (is_id && !room->factor_of(symbol).number()) return false;
      if (!is_id && source.kind != Kind::parameter && source.kind != Kind::literal) return false;
      ids += is_id ? 1 : 0;
    }
    const auto terms = values.roughly(*room).terms();
    return ids <= 1 && (terms.size() > ids ||
                        std::ranges::any_of(terms, [](const auto& term) { return term.second > 0; }));
  });
}

// All work-items along a dimension load the same elements, so none of them can validly write one.
bool is_read_by_many(const Access& load, const Access& store, const Values& values,
                     const std::vector<std::size_t>& sides) {
  const Kernel& kernel = values.kernel();
  const Node* loaded = in_kernel(*load.node, kernel);
  const Node* stored = in_kernel(*store.node, kernel);
  if (load.stores || loaded == nullptr || stored == nullptr || has_collective(kernel.function(), kernel))
    return false;
  const Nodes guards =
      nodes_in(kernel.function(), [&](const Node& node) { return is_range_guard(node, values); });
  const Variation variation(values, Variation::Among::launch, {guards.begin(), guards.end()});
  const Dimensions alike = variation.of(*stored) & ~(variation.of(*loaded) | variation.of_reaching(*loaded));
  for (std::size_t dimension = 0; dimension < sides.size(); ++dimension) {
    if (alike[dimension] && sides[dimension] > 1) return true;
  }
  return false;
}

bool is_restricted(const Node& parameter, const Kernel& kernel) {
  return kernel.program().spelling(parameter).find("restrict") != std::string::npos;
}

std::size_t pointee_bytes(const Address& address) {
  return address.base.is_pointee ? address.base.declaration->type.target().bytes : 0;
}

// Two runs of a loop's body. What varies in the loop has a second symbol for the second. Two buffers are
// taken to be one.
class TwoIterations {
 public:
  TwoIterations(const Access& one, const Access& other, const Node& loop, const Values& values)
      : values_(values), loop_(loop), known_(known_at(*one.node, values)) {
    const std::optional<Address> first = values.address_of(one);
    const std::optional<Address> second = values.address_of(other);
    if (first && second && (first->base == second->base || pointee_bytes(*first) == pointee_bytes(*second)))
      distance_ = first->index - in_second(second->index);
    for (const Polynomial& fact : known_at(*other.node, values)) known_.push_back(in_second(fact));
  }

  [[nodiscard]] Polynomial in_second(const Polynomial& value) const {
    return value.substituted([&](const std::string& name) {
      return Polynomial::symbol(values_.varies_in(name, loop_) ? name + "'" : name);
    });
  }

  // The argument whose multiple the distance is, by the counter's change.
  [[nodiscard]] const Node* pitch_along(const Polynomial& counter) const {
    for (const std::string& name : distance_ ? distance_->symbols() : std::set<std::string>{}) {
      if (name.ends_with('\'') || *distance_ != Polynomial::symbol(name) * (counter - in_second(counter)))
        continue;
      const Node& source = values_.source_of(name);
      if (source.parent == &values_.kernel().function()) return &source;
    }
    return nullptr;
  }

  [[nodiscard]] bool never_meet(const Inequalities& given = {}) const {
    Inequalities known = known_;
    known.insert(known.end(), given.begin(), given.end());
    return distance_ && is_never_zero(*distance_, known);
  }

 private:
  const Values& values_;
  const Node& loop_;
  Inequalities known_;
  std::optional<Polynomial> distance_;
};

bool meet_across_iterations(const Access& one, const Access& other, const Nodes& nest, const Values& values) {
  const TwoIterations two(one, other, *nest.front(), values);
  return !std::ranges::all_of(nest, [&](const Node* loop) {
    const Polynomial counter = values.of_variable(*values.range_of(*loop)->counter);
    const Polynomial ahead = counter - two.in_second(counter);
    return two.never_meet({ahead - 1}) && two.never_meet({-1 - ahead});
  });
}

// Whether an assignment of the whole variable comes before this use on every way to it from `scope`.
bool is_set_afresh(const Node& use, const Node& scope) {
  const auto sets = [&](const Node& statement) {
    const Node& own = statement.kind == Kind::loop ? statement[kLoopStart] : statement;
    const auto is_it = [&](const Node& node) {
      return node.kind == Kind::reference && node.declaration == use.declaration;
    };
    return own.is(Kind::assignment, "=") && is_it(own[0]) && !own[1].has(is_it);
  };
  for (const Node* at = &use; at != &scope && at->parent != nullptr; at = at->parent) {
    if (sets(*at)) return true;
    if (at->parent->kind != Kind::block || at->parent->parent->kind == Kind::switch_statement) continue;
    if (std::any_of(at->parent->children.data(), at, sets)) return true;
  }
  return false;
}

// The loops run to their ends, and have no effects but plain stores.
void require_plain_effects(const Nodes& nest, const Values& values) {
  const Kernel& kernel = values.kernel();
  const Node& outer = *nest.front();
  for (const Node* loop : nest) {
    if (!values.range_of(*loop))
      throw Unsupported("the loop does not count up to a fixed bound in an int or a wider type");
    const auto leaves = [](const Node* jump) { return jump->name != "continue"; };
    if (std::ranges::any_of(jumps_out_of(loop->body()), leaves)) throw Unsupported("the loop can end early");
  }
  const auto has_other_effect = [&](const Node& node) {
    return node.is_built_in() && kernel.access_at(node) == nullptr && has_side_effects(node, kernel);
  };
  if (has_collective(outer, kernel) || kernel.reaches(outer, has_other_effect) ||
      std::ranges::any_of(accesses_in(outer, kernel), &Access::is_volatile))
    throw Unsupported("the loop has a barrier, an atomic or another effect whose order matters");
}

void keep_iterations_apart(const Access& store, const Access& other, const Nodes& nest, const Values& values,
                           const std::vector<std::size_t>& sides, Provisos& provisos) {
  const PointerPairs pairs = pointers_to_tell_apart(store, other, values, sides);
  const bool is_shared = share_a_target(store, other);
  if ((!is_shared && pairs.empty()) || !meet_across_iterations(store, other, nest, values)) return;
  const Node& outer = *nest.front();
  const Polynomial counter = values.of_variable(*values.range_of(outer)->counter);
  const Node* pitch =
      nest.size() == 1 ? TwoIterations(store, other, outer, values).pitch_along(counter) : nullptr;
  if (pitch != nullptr && values.is_fixed(*pitch)) {
    provisos.non_zero.insert(pitch);
  } else if (is_shared) {
    throw Unsupported("two iterations may reach the same element of " + store.target().name());
  } else {
    provisos.distinct.insert(pairs.begin(), pairs.end());
  }
}

// Within one iteration.
bool precedes(const Access& load, const Access& store, const Node& loop) {
  if (!is_within(*load.node, loop.body()) || !is_within(*store.node, loop.body()) ||
      (load.node->enclosing(Kind::loop) != &loop && store.node->enclosing(Kind::loop) != &loop))
    return false;
  const Node& writer = *store.node->parent;
  return load.node->span.end <= statement_around(writer).span.begin ||
         (writer.kind == Kind::assignment && is_within(*load.node, writer));
}

}  // namespace

bool share_a_target(const Access& one, const Access& other) {
  return std::ranges::any_of(one.targets,
                             [&](const Location& target) { return other.targets.contains(target); });
}

PointerPairs pointers_that_may_overlap(const Access& store, const Access& other, const Values& values,
                                       const std::vector<std::size_t>& sides) {
  const auto may_be_shared = [&](const Location& buffer) {
    return buffer.is_pointee && buffer.space() == AddressSpace::global &&
           !is_restricted(*buffer.declaration, values.kernel());
  };
  PointerPairs pairs;
  for (const Location& written : store.targets) {
    for (const Location& reached : other.targets) {
      if (written != reached && may_be_shared(written) && may_be_shared(reached))
        pairs.insert(std::minmax(written.declaration, reached.declaration));
    }
  }
  return pairs.empty() || is_read_by_many(other, store, values, sides) ? PointerPairs{} : pairs;
}

PointerPairs pointers_to_tell_apart(const Access& store, const Access& other, const Values& values,
                                    const std::vector<std::size_t>& sides) {
  PointerPairs pairs = pointers_that_may_overlap(store, other, values, sides);
  std::erase_if(pairs, [&](PointerPair pair) {
    return are_told_apart(pair, store, values) || are_told_apart(pair, other, values);
  });
  return pairs;
}

bool never_meet(const Access& one, const Access& other, const Node& loop, const Values& values) {
  return TwoIterations(one, other, loop, values).never_meet();
}

bool carries_value(const Node& variable, const Node& loop, const Values& values) {
  if (is_within(variable, loop.body())) return false;
  const Node& function = *loop.enclosing(Kind::function);
  if (!is_within(variable, function))
    return variable.enclosing(Kind::function) == &values.kernel().function();
  const std::optional<LoopRange> range = values.range_of(loop);
  return std::ranges::any_of(references_to(variable, function), [&](const Node* use) {
    if (use->parent->is(Kind::unary, "&") || use->type.form == Type::Form::array) return true;
    if (is_within(*use, loop))
      return !(range && range->counter == &variable) && !is_set_afresh(*use, loop.body());
    // From the loop to the use, another assignment must come between.
    const Node* scope = use;
    while (!is_within(loop, *scope->parent)) scope = scope->parent;
    const bool comes_first = use->span.begin < loop.span.begin && scope->enclosing(Kind::loop) == nullptr;
    const auto sets_in_between = [&] {
      const Node* next = scope->parent->children.data();
      while (next < scope && !is_within(loop, *next)) ++next;
      return scope->parent->kind == Kind::block && next < scope &&
             std::any_of(next + 1, scope, [&](const Node& one) {
               return one.is(Kind::assignment, "=") && one[0].kind == Kind::reference &&
                      one[0].declaration == use->declaration;
             });
    };
    const bool is_assigned = scope->is(Kind::assignment, "=") && &(*scope)[0] == use;
    return !comes_first && !is_assigned && !is_set_afresh(*use, *scope) && !sets_in_between() &&
           !(scope->kind == Kind::loop && (*scope)[kLoopStart].is(Kind::assignment, "=") &&
             (*scope)[kLoopStart][0].declaration == use->declaration &&
             !is_within(*use, (*scope)[kLoopStart][1]));
  });
}

Provisos require_independent(const Nodes& nest, const Values& values, const std::vector<std::size_t>& sides,
                             const Variables& reduced) {
  const Node& outer = *nest.front();
  require_plain_effects(nest, values);
  for (const Node* variable : variables_written(outer, values.kernel())) {
    const auto counts = [&](const Node* loop) { return values.range_of(*loop)->counter == variable; };
    const Node& own_loop =
        std::ranges::any_of(nest, counts) ? **std::ranges::find_if(nest, counts) : *nest.back();
    if (!reduced.contains(variable) && !is_within(*variable, outer.body()) &&
        carries_value(*variable, own_loop, values))
      throw Unsupported(variable->name +
                        " carries a value from one iteration to the next, or out of the loop");
  }
  Provisos provisos;
  const Accesses accesses = accesses_in(outer, values.kernel());
  for (const Access* store : accesses) {
    for (const Access* other : store->stores ? accesses : Accesses{})
      keep_iterations_apart(*store, *other, nest, values, sides, provisos);
  }
  return provisos;
}

Provisos require_movable(const Accesses& moved, const Node& loop, const Values& values) {
  require_plain_effects({&loop}, values);
  Provisos provisos;
  const Accesses accesses = accesses_in(loop, values.kernel());
  for (const Access* store : accesses) {
    for (const Access* other : store->stores ? accesses : Accesses{}) {
      if (std::ranges::count(moved, store) + std::ranges::count(moved, other) == 0) continue;
      keep_iterations_apart(*store, *other, {&loop}, values, {}, provisos);
      if (other == store || (!other->stores && precedes(*other, *store, loop))) continue;
      if (share_a_target(*store, *other) && !never_meet(*store, *other, loop, values))
        throw Unsupported("an iteration may reach an element of " + store->target().name() +
                          " that it has written");
      provisos.distinct.merge(pointers_to_tell_apart(*store, *other, values, {}));
    }
  }
  return provisos;
}

}  // namespace clwhy::why
