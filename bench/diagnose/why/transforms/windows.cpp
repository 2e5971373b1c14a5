#include "diagnose/why/transforms/windows.hpp"

#include <algorithm>

#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

// One end of a loop's range: max(x - r, 0) is `x - r` with the limit 0.
struct WindowEnd {
  const Node* sum;
  const Node* limit = nullptr;
};

// The `x` of `x - r + 1`.
const Node& first_term(const Node& sum) {
  return sum.is(Kind::binary, "+") || sum.is(Kind::binary, "-") ? first_term(sum[0]) : sum;
}

std::string without_first_term(const Node& sum, const Editor& editor) {
  const Node& term = first_term(sum);
  if (&term == &sum) return "0";
  const Node& pair = *term.parent;
  return editor.text_of(sum, replacing({{&pair, (pair.name == "-" ? "-" : "") + editor.operand(pair[1])}}));
}

// Of a call of `name`, which is min or max, or of a conditional that does the same.
Nodes operands_of_extreme(const Node& node, const std::string& name, const Values& values) {
  if (node.is_built_in() && node.name == name) return {&node[0], &node[1]};
  if (node.kind != Kind::conditional) return {};
  const Node& test = node[0];
  if (test.kind != Kind::binary || test[0].type.name != "int" || test[1].type.name != "int") return {};
  const std::optional<Polynomial> room = as_inequality({&test}, values);
  if (!room) return {};
  const Polynomial lead = (values.of(node[1]) - values.of(node[2])) * (name == "max" ? 1 : -1);
  return lead == *room || lead == *room + 1 ? Nodes{&node[1], &node[2]} : Nodes{};
}

WindowEnd window_end(const Node& end, const std::string& extreme, const Node& loop,
                     const Variation& variation, const Workpiece& piece) {
  const Node* variable = end.kind == Kind::reference ? piece.program.declaration_of(end) : nullptr;
  const Node* first =
      variable != nullptr && piece.values.is_fixed(*variable) ? initialiser_of(*variable) : nullptr;
  const Node& clamped = first != nullptr ? *first : end;
  const Nodes operands = operands_of_extreme(clamped, extreme, piece.values);
  const Editor editor(piece.program, piece.outline);
  const auto can_move = [&](const Node* part) {
    return part->type.name == "int" && piece.values.is_steady(*part) && !reads_memory(*part, piece.kernel) &&
           !piece.values.varies_in(*part, loop) && editor.is_written_out(part->span);
  };
  if (operands.empty() || !std::ranges::all_of(operands, can_move) || !editor.is_written_out(clamped.span))
    return {&end};
  return variation.of(*operands[0]).any() ? WindowEnd{operands[0], operands[1]}
                                          : WindowEnd{operands[1], operands[0]};
}

void count_from_centre(const Node& loop, WindowEnd start, WindowEnd bound, const Workpiece& piece,
                       Draft& draft) {
  Editor& editor = draft.editor;
  const Node& counter = *piece.values.range_of(loop)->counter;
  const std::string offset = draft.local_name(counter.name + "_offset");
  const std::string name = is_within(counter, loop) ? counter.name : draft.local_name(counter.name);
  const std::string& centre = first_term(*start.sum).name;
  const auto from_centre = [&](const WindowEnd& end, const char* extreme) {
    std::string reach = without_first_term(*end.sum, editor);
    if (end.limit == nullptr) return reach;
    const bool is_zero = piece.values.of(*end.limit) == 0;
    return fmt::format("{}({}, {}{})", extreme, reach, is_zero ? "-" : editor.operand(*end.limit) + " - ",
                       centre);
  };
  editor.replace_statement(
      loop, block(fmt::format("for (int {0} = {1}; {0} {2} {3}; ++{0})", offset, from_centre(start, "max"),
                              loop[kLoopCondition].name, from_centre(bound, "min")),
                  fmt::format("const int {} = {} + {};\n", name, centre, offset) +
                      body_lines(loop.body(), editor, renaming({{&counter, name}}, piece.program))));
}

}  // namespace

void need_common_counters(const Workpiece& piece) {
  const Variation variation(piece.values, Variation::Among::launch);
  for (const Node* loop : nodes_in(piece.function, is_loop)) {
    const std::optional<LoopRange> range = piece.values.range_of(*loop);
    if (!range || range->step != nullptr || piece.outline.has_variable_types()) continue;
    const WindowEnd start = window_end(*range->start, "max", *loop, variation, piece);
    const WindowEnd bound = window_end(*range->bound, "min", *loop, variation, piece);
    const Node& centre = first_term(*start.sum);
    const auto is_int = [](const Node* part) { return part->type.name == "int"; };
    // A limit less the centre must not overflow.
    const bool can_subtract =
        (start.limit == nullptr || start.limit->value) &&
        (bound.limit == nullptr || implies(known_at(*loop, piece.values), piece.values.of(centre)));
    if (can_subtract && centre.kind == Kind::reference &&
        centre.declaration == first_term(*bound.sum).declaration && variation.of(centre).any() &&
        piece.values.is_steady(centre) && Editor(piece.program, piece.outline).is_written_out(centre.span) &&
        std::ranges::all_of(Nodes{range->counter, range->start, range->bound, &centre}, is_int) &&
        !carries_value(*range->counter, *loop, piece.values))
      throw Preparation{
          [=](const Workpiece& same, Draft& draft) { count_from_centre(*loop, start, bound, same, draft); }};
  }
}

}  // namespace clwhy::why
