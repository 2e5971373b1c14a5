// Two nested loops change places, where their iterations are independent but for sums, minima and maxima.
#include <algorithm>

#include "diagnose/why/analysis/reductions.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

constexpr double kLongestUnrolled = 32;

// The loop that ends the body, if only declarations stand before it.
const Node* inner_loop_of(const Node& outer, const Workpiece& piece) {
  const Nodes statements = statements_of(outer.body());
  if (statements.empty() || !is_loop(*statements.back()) || piece.counts_outputs(outer) ||
      piece.counts_outputs(*statements.back()))
    return nullptr;
  const auto declares = [](const Node* statement) { return statement->kind == Kind::declaration; };
  return std::all_of(statements.begin(), statements.end() - 1, declares) ? statements.back() : nullptr;
}

// Without those on the path of the blocks at the edge.
Nodes outer_loops(const Workpiece& piece) {
  Nodes loops = nodes_in(piece.function, [&](const Node& node) {
    return is_loop(node) && inner_loop_of(node, piece) != nullptr;
  });
  const auto is_at_the_edge = [&](const Node* loop) {
    const Node* around = loop->enclosing(Kind::loop);
    return around != nullptr && piece.counts_outputs(*around);
  };
  std::erase_if(loops, is_at_the_edge);
  return loops;
}

std::vector<Offer> offer_to_interchange(const Workpiece& piece) {
  Offer offer;
  const Nodes loops = piece.has_taken(kInterchange) ? Nodes{} : outer_loops(piece);
  for (std::size_t index = 0; index < std::min<std::size_t>(loops.size(), 3); ++index) {
    const auto counter_of = [](const Node& loop) {
      return loop[kLoopCondition].children.empty() ? "" : loop[kLoopCondition][0].name;
    };
    const Node& inner = *inner_loop_of(*loops[index], piece);
    offer.steps.push_back({Cause::loop_order,
                           fact::LoopOrder{counter_of(*loops[index]), counter_of(inner)},
                           piece.places_of({loops[index], &inner}),
                           {},
                           {index}});
  }
  return {offer};
}

void interchange(const Step& step, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  const Values& values = piece.values;
  const Nodes loops = outer_loops(piece);
  if (step.settings[0] >= loops.size()) throw Unsupported("the loops are no longer there");
  const Node& outer = *loops[step.settings[0]];
  const Node& inner = *inner_loop_of(outer, piece);
  const std::optional<LoopRange> outer_range = values.range_of(outer);
  const std::optional<LoopRange> inner_range = values.range_of(inner);
  if (!outer_range || !inner_range) throw Unsupported("the loops do not count up to fixed bounds");
  const auto moves = [&](const Node* part) {
    const auto is_inside = [&](const Node* variable) { return is_within(*variable, outer); };
    return part != nullptr && (values.varies_in(*part, outer) || reads_memory(*part, piece.kernel) ||
                               std::ranges::any_of(variables_named(*part, piece.kernel), is_inside));
  };
  if (std::ranges::any_of(
          Nodes{inner_range->start, inner_range->bound, inner_range->step, outer_range->start}, moves))
    throw Unsupported("the inner loop's range depends on the outer one");
  Editor& editor = draft.editor;
  std::string between;
  for (const Node* statement : statements_of(outer.body())) {
    const auto is_fixed = [&](const Node& variable) {
      return initialiser_of(variable) != nullptr && values.is_fixed(variable) && values.is_steady(variable);
    };
    if (statement == &inner) continue;
    if (!std::ranges::all_of(statement->children, is_fixed) ||
        (reads_memory(*statement, piece.kernel) && has_side_effects(inner, piece.kernel)))
      throw Unsupported("the outer loop does more than run the inner one");
    between += editor.lines_of(*statement);
  }
  Variables reduced;
  for (const Reduction& reduction : reductions_of(outer, values)) {
    reduced.insert(reduction.variable);
    draft.reorders_sums |= reduction.rounds();
  }
  const Provisos provisos = require_independent({&outer, &inner}, values, piece.sides(), reduced);
  if (has_side_effects(outer, piece.kernel)) require_uncalled(piece);
  need_testable(provisos, piece);
  const auto bare_head = [&](const Node& loop) {
    const std::string head = head_of(loop, editor);
    return head.substr(head.find("for"));
  };
  const bool is_short = outer_range->start->value && outer_range->bound->value &&
                        *outer_range->bound->value - *outer_range->start->value <= kLongestUnrolled;
  const std::string swapped =
      block(bare_head(inner), block((is_short ? "#pragma unroll\n" : "") + bare_head(outer),
                                    between + body_lines(inner.body(), editor)));
  editor.replace_statement(outer, provisos.empty() ? swapped
                                                   : if_else({provisos_text(provisos)}, swapped,
                                                             editor.lines_of(outer, {}, false)));
}

}  // namespace

const Transform kInterchange{
    .name = "interchange", .offers = offer_to_interchange, .apply = interchange, .restructures = true};

}  // namespace clwhy::why
