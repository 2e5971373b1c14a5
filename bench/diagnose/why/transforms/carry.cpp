// A loop that loads what its last iteration stored, as in `x[i] = f(x[i - 1])`, keeps that value in a private
// variable. Its other loads then no longer depend on its stores, so they can be staged or made ahead.
#include <algorithm>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/plain_loops.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

struct Recurrence {
  const Access* store = nullptr;
  Accesses loads;  // of the element before, ahead of the store
};

// Every iteration makes it, to a whole element whose index follows from the counter.
std::optional<Address> sure_address(const Access& access, const Node& loop, const Workpiece& piece) {
  const Node& node = *access.node;
  const auto is_unsteady = [&](const Node* variable) {
    return !piece.values.is_steady(*piece.values.definition_of(*variable));
  };
  const auto is_set_inside = [&](const Node& variable) {
    return is_within(*piece.values.definition_of(variable), loop);
  };
  const auto is_formula = [&](const Node& part) {
    return !piece.kernel.depends_on(part, [&](const Node& one) {
      return piece.kernel.access_at(one) != nullptr;
    }) && piece.values.is_steady(part);
  };
  const bool is_sure =
      access.form == Access::Form::plain && node.kind == Kind::subscript && access.can_move() &&
      access.target().is_pointee && access.target().space() == AddressSpace::global &&
      access.type.name == access.target().declaration->type.target().name && is_within(node, loop.body()) &&
      conditions_within(node, loop).empty() &&
      node.enclosing(Kind::switch_statement) == loop.enclosing(Kind::switch_statement) &&
      std::ranges::all_of(node.children, is_formula) &&
      std::ranges::none_of(variables_behind({&node}, piece.values, is_set_inside), is_unsteady);
  return is_sure ? piece.values.address_of(access) : std::nullopt;
}

std::vector<Recurrence> recurrences_of(const Node& loop, const Workpiece& piece) {
  const Values& values = piece.values;
  const std::optional<LoopRange> range = values.range_of(loop);
  if (!range || range->step != nullptr || loop.body().has(is_loop) || is_on_general_path(loop) ||
      loop.has([](const Node& node) { return node.kind == Kind::jump; }))
    return {};
  const std::string counter = *values.of_variable(*range->counter).symbols().begin();
  const auto varies = [&](const std::string& symbol) {
    return symbol != counter && values.varies_in(symbol, loop);
  };
  const Accesses accesses = accesses_in(loop, piece.kernel);
  std::vector<Recurrence> found;
  for (const Access* store : accesses) {
    const Node& statement = *store->node->parent;
    std::optional<Address> before = store->stores ? sure_address(*store, loop, piece) : std::nullopt;
    if (!before || statement.kind != Kind::assignment || &statement_around(statement) != &statement ||
        std::ranges::any_of(before->index.symbols(), varies) || before->index.factor_of(counter) == 0)
      continue;
    before->index = before->index.substituted(
        [&](const std::string& symbol) { return Polynomial::symbol(symbol) - (symbol == counter ? 1 : 0); });
    Recurrence recurrence{store};
    std::ranges::copy_if(accesses, std::back_inserter(recurrence.loads), [&](const Access* load) {
      return !load->stores && load->node->span.end <= statement.span.end &&
             sure_address(*load, loop, piece) == before;
    });
    if (!recurrence.loads.empty()) found.push_back(recurrence);
  }
  return found;
}

Nodes carrying_loops(const Workpiece& piece) {
  return nodes_in(piece.function,
                  [&](const Node& node) { return is_loop(node) && !recurrences_of(node, piece).empty(); });
}

// No other store may reach a carried element.
Provisos require_sole_stores(const Node& loop, const Workpiece& piece) {
  const Accesses accesses = accesses_in(loop, piece.kernel);
  if (has_collective(loop, piece.kernel) || std::ranges::any_of(accesses, &Access::is_volatile))
    throw Unsupported("the loop has a barrier or an atomic");
  Provisos provisos;
  for (const Recurrence& recurrence : recurrences_of(loop, piece)) {
    for (const Access* other : accesses) {
      if (!other->stores || other == recurrence.store) continue;
      if (share_a_target(*recurrence.store, *other))
        throw Unsupported("another store in the loop may reach the same element of " +
                          other->target().name());
      provisos.distinct.merge(pointers_to_tell_apart(*other, *recurrence.store, piece.values, {}));
    }
  }
  return provisos;
}

void write_carried(const Node& loop, const Workpiece& piece, Draft& draft) {
  const Provisos provisos = require_sole_stores(loop, piece);
  need_testable(provisos, piece);
  Editor& editor = draft.editor;
  const LoopRange range = *piece.values.range_of(loop);
  const std::string start =
      (range.start->type.name == range.counter->type.name ? ""
                                                          : "(" + type_text(*range.counter, editor) + ")") +
      editor.operand(*range.start);
  Substitution at_start;
  at_start = [&](const Node& node) -> std::optional<std::string> {
    const Node* variable = node.kind == Kind::reference ? piece.program.declaration_of(node) : nullptr;
    if (variable == range.counter) return start;
    const Node* definition = variable == nullptr ? nullptr : piece.values.definition_of(*variable);
    if (definition == nullptr || !is_within(*definition, loop)) return std::nullopt;
    return fmt::format("(({}){})", type_text(*variable, editor), editor.operand(*definition, at_start));
  };
  std::map<const Node*, std::string> texts;
  std::string firsts;
  for (const Recurrence& recurrence : recurrences_of(loop, piece)) {
    const Node& buffer = *recurrence.store->target().declaration;
    const std::string name = draft.local_name("last_" + buffer.name);
    firsts += fmt::format("{} {} = {};\n", element_text(buffer, editor), name,
                          editor.text_of(*recurrence.loads.front()->node, at_start));
    for (const Access* load : recurrence.loads) texts[load->node] = name;
    texts[recurrence.store->node] = name + " = " + editor.text_of(*recurrence.store->node);
  }
  Texts tests{fmt::format("{} {} {}", start, loop[kLoopCondition].name, editor.operand(*range.bound))};
  if (!provisos.empty()) tests.push_back(provisos_text(provisos));
  const std::string fast = firsts + editor.lines_of(loop, replacing(texts), false);
  const bool needs_general_path = !provisos.empty() || carries_value(*range.counter, loop, piece.values);
  editor.replace_statement(loop, needs_general_path ? if_else(tests, fast, editor.lines_of(loop, {}, false))
                                                    : only_if(tests, fast));
}

std::vector<Offer> offer_to_carry(const Workpiece& piece) {
  fact::ReloadedStores facts;
  Nodes loads;
  for (const Node* loop : piece.has_taken(kCarry) ? Nodes{} : carrying_loops(piece)) {
    for (const Recurrence& recurrence : recurrences_of(*loop, piece)) {
      const std::string& name = piece.own_name_of(*recurrence.store->target().declaration);
      if (std::ranges::count(facts.buffers, name) == 0) facts.buffers.push_back(name);
      std::ranges::copy(nodes_of(recurrence.loads), std::back_inserter(loads));
    }
  }
  if (loads.empty()) return {};
  return {{{{Cause::aliasing, facts, piece.places_of(loads)}}}};
}

void carry(const Step& /*step*/, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  need_plain_loops(piece);
  for (const Node* loop : carrying_loops(piece)) write_carried(*loop, piece, draft);
}

}  // namespace

const Transform kCarry{.name = "carry",
                       .offers = offer_to_carry,
                       .apply = carry,
                       .opens_the_way = true,
                       .reads_indices = true,
                       .is_groundwork = true};

}  // namespace clwhy::why
