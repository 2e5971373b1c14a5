// In a loop that stores, a compiler keeps each load behind the stores before it, so a work-item waits for
// memory in every iteration. This makes the loads of several iterations first, so that they overlap.
#include <algorithm>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/chunks.hpp"
#include "diagnose/why/transforms/layout.hpp"
#include "diagnose/why/transforms/plain_loops.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kMostValuesAhead = 6;  // per iteration, since each takes registers

// The counter decides it, with what the loop leaves alone.
bool follows_counter(const Node& expression, const Node& loop, const Workpiece& piece) {
  const Variables written = variables_written(loop.body(), piece.kernel);
  const auto is_known = [&](const Node* variable) {
    if (variable->enclosing(Kind::function) != &piece.function) return true;
    if (!written.contains(variable) && !is_within(*variable, loop.body()))
      return !variable->type.is_array() && !variable->type.is_volatile &&
             variable->type.space == AddressSpace::in_private;
    const Node* definition = piece.values.definition_of(*variable);
    return definition != nullptr && follows_counter(*definition, loop, piece);
  };
  const auto reads_private_memory = [&](const Node& node) {
    return std::ranges::any_of(piece.kernel.targets(node),
                               [](const Location& one) { return !one.is_pointee; });
  };
  return is_pure(expression, piece.kernel) && !reads_memory(expression, piece.kernel) &&
         !expression.has(reads_private_memory) &&
         std::ranges::all_of(variables_named(expression, piece.kernel), is_known);
}

// Those that every iteration makes, at an address that is known ahead.
Accesses early_loads(const Node& loop, const Workpiece& piece) {
  Accesses loads = accesses_in(loop.body(), piece.kernel);
  std::erase_if(loads, [&](const Access* load) {
    const Node& node = *load->node;
    const bool is_whole = node.kind == Kind::subscript || node.is(Kind::unary, "*");
    const bool is_update = node.parent->kind == Kind::assignment && &statement_around(node) == node.parent;
    return !load->loads || (load->stores && !is_update) || load->form != Access::Form::plain || !is_whole ||
           !load->can_move() || !load->target().is_pointee ||
           load->target().space() != AddressSpace::global ||
           load->type.name != load->target().declaration->type.target().name ||
           !is_within(node, loop.body()) || !conditions_within(node, loop).empty() ||
           node.enclosing(Kind::switch_statement) != loop.enclosing(Kind::switch_statement) ||
           !std::ranges::all_of(node.children,
                                [&](const Node& part) { return follows_counter(part, loop, piece); });
  });
  return loads;
}

// The innermost ones that load and store, and that no earlier step has left as a slow path.
Nodes waiting_loops(const Workpiece& piece) {
  return nodes_in(piece.function, [&](const Node& loop) {
    const auto stores = [](const Access* access) {
      return access->stores && access->target().space() == AddressSpace::global;
    };
    return is_loop(loop) && piece.values.range_of(loop) && !loop.body().has(is_loop) &&
           !loop.has([](const Node& node) { return node.kind == Kind::jump; }) && !is_on_general_path(loop) &&
           std::ranges::any_of(accesses_in(loop, piece.kernel), stores) &&
           !early_loads(loop, piece).empty() && early_loads(loop, piece).size() <= kMostValuesAhead;
  });
}

void write_ahead(const Node& loop, const Provisos& provisos, const std::string& size, const Workpiece& piece,
                 Draft& draft) {
  Editor& editor = draft.editor;
  const std::string at = draft.shared_name("ahead");
  const Chunks chunks(loop, size, at, piece, draft);
  std::string declarations;
  std::string loads;
  std::map<const Node*, std::string> reads;
  std::map<const Node*, std::string> updates;
  for (const Access* load : early_loads(loop, piece)) {
    const std::string name = draft.local_name(load->target().name() + "_ahead");
    declarations +=
        fmt::format("{} {}[{}];\n", element_text(*load->target().declaration, editor), name, size);
    loads += fmt::format("{}[{}] = {};\n", name, at, editor.text_of(*load->node));
    (load->stores ? updates[load->node->parent] : reads[load->node]) = fmt::format("{}[{}]", name, at);
  }
  const Substitution early = replacing(reads);
  const Substitution substitute = [&](const Node& node) {
    if (!updates.contains(&node)) return early(node);
    return std::optional(fmt::format("{} = {} {} {}", editor.text_of(node[0]), updates.at(&node),
                                     node.name.substr(0, node.name.size() - 1),
                                     editor.operand(node[1], early)));
  };
  const Nodes behind = variables_behind(
      nodes_of(early_loads(loop, piece)), piece.values,
      [&](const Node& variable) { return is_within(*piece.values.definition_of(variable), loop); });
  const std::string head = unrolled_loop(at, size);
  editor.replace_statement(
      loop, chunks.lines(comment("These loads need not wait for the stores between them.") + declarations +
                             block(head, chunks.counter() + restated(behind, piece.values, editor) + loads) +
                             block(head, chunks.counter() + body_lines(loop.body(), editor, substitute)),
                         provisos, "The remaining iterations."));
}

std::vector<Offer> offer_to_load_ahead(const Workpiece& piece) {
  const Focus& original = piece.original;
  if (piece.device().is_cpu || piece.has_taken(kLoadAhead) || piece.has_taken(kStage) ||
      !piece.candidate.parallel_counters.empty())
    return {};
  fact::WaitingLoads facts;
  Nodes nodes;
  for (const Node* loop : waiting_loops(piece)) {
    for (const Access* load : early_loads(*loop, piece)) {
      const std::string& name = piece.own_name_of(*load->target().declaration);
      if (std::ranges::count(facts.buffers, name) == 0) facts.buffers.push_back(name);
      nodes.push_back(load->node);
    }
  }
  Offer offer;
  for (const std::size_t depth : Sides{4, 16, 32}) {
    if (nodes.empty() || static_cast<double>(depth * depth) > 2 * most_iterations(original)) break;
    facts.iterations = depth;
    offer.steps.push_back({Cause::aliasing, facts, piece.places_of(nodes), {}, {depth}});
  }
  return {offer};
}

void load_ahead(const Step& step, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  require_uncalled(piece);
  need_plain_loops(piece);
  const std::string size = draft.global_name("AHEAD");
  std::string reason = "no loop that stores has loads whose addresses are known ahead";
  bool has_changed = false;
  for (const Node* loop : waiting_loops(piece)) {
    Provisos provisos;
    try {
      provisos = require_movable(early_loads(*loop, piece), *loop, piece.values);
    } catch (const Unsupported& refusal) {
      reason = refusal.what();
      continue;
    }
    need_testable(provisos, piece);
    write_ahead(*loop, provisos, size, piece, draft);
    has_changed = true;
  }
  if (!has_changed) throw Unsupported(reason);
  draft.editor.insert_above(piece.function,
                            define_line(size, step.settings[0], "iterations whose loads are made together"));
}

}  // namespace

const Transform kLoadAhead{.name = "load_ahead",
                           .offers = offer_to_load_ahead,
                           .apply = load_ahead,
                           .restructures = true,
                           .reads_indices = true};

}  // namespace clwhy::why
