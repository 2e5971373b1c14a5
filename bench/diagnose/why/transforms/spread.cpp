// A loop over independent outputs becomes one more dimension of the launch.
#include <algorithm>
#include <bit>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/group_shapes.hpp"
#include "diagnose/why/transforms/open_launch.hpp"
#include "diagnose/why/transforms/plain_loops.hpp"

namespace clwhy::why {
namespace {

constexpr double kFewestToSpread = 4;

// The outermost loop that has all of the kernel's effects.
const Node* loop_over_outputs(const Workpiece& piece) {
  const Nodes loops = nodes_in(piece.function, [&](const Node& node) {
    return is_loop(node) && node.enclosing(Kind::loop) == nullptr && has_side_effects(node, piece.kernel);
  });
  return loops.size() == 1 ? loops.front() : nullptr;
}

// How many iterations it has at most, if the arguments tell.
std::optional<Formula> length_of(const Node& loop, const LoopRange& range, const Workpiece& piece) {
  const Values& values = piece.values;
  const Polynomial start = values.of(*range.start);
  const bool knows_start = piece.formula_of(start).has_value();
  const std::optional<Formula> length =
      piece.formula_of(values.of(*range.bound) + (range.is_inclusive ? 1 : 0) - (knows_start ? start : 0));
  if (range.step != nullptr || !length || (!knows_start && !implies(known_at(loop, values), start)))
    return std::nullopt;
  return fmt::format("max({}, 1)", *length);
}

// What it loads ahead of the loop must not be what another iteration has stored by then.
Provisos require_spreadable(const Node& loop, const Workpiece& piece) {
  Provisos provisos = require_independent({&loop}, piece.values, piece.sides());
  const Accesses inside = accesses_in(loop.body(), piece.kernel);
  const auto acts_outside = [&](const Node& node) {
    return node.is_built_in() && !is_within(node, loop) && is_within(node, piece.function) &&
           has_side_effects(node, piece.kernel);
  };
  if (piece.function.has(acts_outside)) throw Unsupported("the kernel has effects outside the loop too");
  for (const Access& other : piece.kernel.accesses()) {
    if (std::ranges::count(inside, &other) > 0) continue;
    if (other.stores) throw Unsupported("the kernel has effects outside the loop too");
    for (const Access* store : inside) {
      if (store->stores && share_a_target(*store, other))
        throw Unsupported("it reads " + other.target().name() + " ahead of the loop that writes it");
      if (store->stores)
        provisos.distinct.merge(pointers_to_tell_apart(*store, other, piece.values, piece.sides()));
    }
  }
  return provisos;
}

std::vector<Offer> offer_to_spread(const Workpiece& piece) {
  const Focus& original = piece.original;
  const Node* loop = loop_over_outputs(piece);
  const std::size_t dimensions = piece.launch.global.size();
  if (loop == nullptr || !original.unit.trace || dimensions == 3 || !piece.relaunch.kernel.empty()) return {};
  double iterations = 0;
  for (const auto& [traced, trace] : original.unit.trace->loops) {
    if (traced->enclosing(Kind::loop) == nullptr && is_within(*traced, original.kernel().function()))
      iterations = std::max(iterations, trace.mean_tests - 1);
  }
  if (iterations < kFewestToSpread) return {};
  const std::size_t items = product(piece.sides());
  const bool is_underfilled = items < piece.device().compute_units * kItemsOnAUnit;
  const Accesses wasteful = wasteful_accesses(original);
  const std::size_t ways = std::bit_ceil(static_cast<std::size_t>(iterations));
  Offer offer;
  for (const std::size_t is_first : {1, 0}) {
    const fact::LoopOverOutputs facts{original.launch().kernel, items,
                                      is_first != 0 ? facts_of(wasteful) : std::vector<fact::BufferAccess>{}};
    const bool coalesces = !facts.wasteful.empty() && !is_underfilled;
    offer.steps.push_back({coalesces ? Cause::uncoalesced : Cause::underfilled,
                           facts,
                           coalesces ? original.places_of(nodes_of(wasteful)) : piece.places_of({loop}),
                           {},
                           {is_first, ways}});
  }
  return {offer};
}

void spread(const Step& step, const Workpiece& piece, Draft& draft) {
  const Node* loop = loop_over_outputs(piece);
  if (loop == nullptr) throw Unsupported("no one loop has all of the kernel's stores");
  need_open_launch(piece);
  need_plain_loops(piece);
  const Provisos provisos = require_spreadable(*loop, piece);
  Editor& editor = draft.editor;
  const LoopRange range = *piece.values.range_of(*loop);
  const std::size_t side = step.settings[0] != 0 ? 0 : piece.launch.global.size();
  const Substitution moved = [&](const Node& node) -> std::optional<std::string> {
    return side == 0 && is_query(node)
               ? std::optional(query_symbol(node.name, static_cast<std::size_t>(*node[0].value) + 1))
               : std::nullopt;
  };
  const std::string type = type_text(*range.counter, editor);
  const std::string by = times_step(range, editor, moved);
  const std::string start = later_start(
      range, fmt::format("({}){}", type, query_symbol("get_global_id", side)), piece, editor, moved);
  const std::optional<Formula> length = length_of(*loop, range, piece);
  std::string lines;
  if (length && provisos.empty() && jumps_out_of(loop->body()).empty()) {
    lines = fmt::format("{}{} = {};\n", is_within(*range.counter, *loop) ? "const " + type + " " : "",
                        range.counter->name, start) +
            block("if (" + editor.text_of((*loop)[kLoopCondition], moved) + ")",
                  body_lines(loop->body(), editor, moved));
  } else {
    std::string ways = query_symbol("get_global_size", side);
    if (!provisos.empty()) {
      ways = draft.local_name("ways");
      editor.start_body(piece.function,
                        comment("Where iterations could reach the same element, they keep their order.") +
                            fmt::format("const size_t {0} = {1} ? get_global_size({2}) : 1;\nif "
                                        "(get_global_id({2}) >= {0}) return;\n",
                                        ways, provisos_text(provisos), side));
    }
    const Substitution own =
        replacing({{range.start, start},
                   {&(*loop)[kLoopStep], fmt::format("{} += {}{}", range.counter->name, ways, by)}});
    lines = editor.lines_of(
        *loop, [&](const Node& node) { return own(node) ? own(node) : moved(node); }, false);
  }
  editor.replace_statement(*loop, only_if(runs_at_all(*loop, piece, editor, moved), lines));
  for (const Node* query : side == 0 ? piece.kernel.find(is_query) : Nodes{}) {
    if (!is_within(*query, *loop)) editor.replace(query->span, *moved(*query));
  }
  Relaunch& relaunch = draft.relaunch;
  relaunch.global.insert(relaunch.global.begin() + static_cast<std::ptrdiff_t>(side),
                         length.value_or(std::to_string(step.settings[1])));
  relaunch.local.emplace_back("1");
  relaunch.group =
      within_limits(relaunch.global.size() == 2 ? Sides{32, 8} : Sides{32, 8, 1}, piece.device());
}

}  // namespace

const Transform kSpread{.name = "spread",
                        .offers = offer_to_spread,
                        .apply = spread,
                        .opens_the_way = true,
                        .restructures = true};

}  // namespace clwhy::why
