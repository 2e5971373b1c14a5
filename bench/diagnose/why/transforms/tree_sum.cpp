// One work-item joins a local array element by element while its group waits. This lets the group join it in
// a tree first, so that one element is left for that loop.
#include <algorithm>

#include "diagnose/why/analysis/reductions.hpp"
#include "diagnose/why/analysis/variation.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/plain_loops.hpp"

namespace clwhy::why {
namespace {

// A loop over local memory, directly under `if (get_local_id(0) == 0)`.
const Node* serial_loop(const Workpiece& piece) {
  for (const Node* loop : nodes_in(piece.function, is_loop)) {
    const Node* branch = loop->parent->kind == Kind::block ? loop->parent->parent : loop->parent;
    const auto is_local = [](const Access* access) {
      return access->loads && access->target().space() == AddressSpace::local;
    };
    if (branch->kind == Kind::if_statement && is_within(*loop, (*branch)[1]) &&
        is_first_item((*branch)[0], piece.values) &&
        std::ranges::any_of(accesses_in(*loop, piece.kernel), is_local) && !piece.has_taken(kTreeSum))
      return loop;
  }
  return nullptr;
}

std::vector<Offer> offer_to_sum_in_a_tree(const Workpiece& piece) {
  const Node* loop = serial_loop(piece);
  if (loop == nullptr) return {};
  return {{{{Cause::serial_sum, fact::SerialSum{piece.original.launch().kernel}, piece.places_of({loop})}}}};
}

// The load of `array[counter]` that the statement only joins to something else, and how it does.
std::pair<const Access*, Join> joined_element(const Node& loop, const LoopRange& range,
                                              const Workpiece& piece) {
  const Nodes body = statements_of(loop.body());
  const Values& values = piece.values;
  const auto is_element = [&](const Node& node) {
    const Access* access = piece.kernel.access_at(node);
    return access != nullptr && node.kind == Kind::subscript && node[0].kind == Kind::reference &&
           values.is_steady(node[0]) && access->target().space() == AddressSpace::local &&
           node[1].kind == Kind::reference && node[1].declaration == range.counter->name_at;
  };
  const Node& update = *body.at(0);
  if (body.size() != 1 || update.kind != Kind::assignment)
    throw Unsupported("the loop does more than join an array's elements");
  const Node& value = update[1];
  const Node* term = update.name == "+="          ? &value
                     : value.children.size() == 2 ? &value[is_element(value[0]) ? 0 : 1]
                                                  : nullptr;
  const std::vector<Reduction> reductions = reductions_of(loop, values);
  const bool is_private =
      reductions.size() == 1 &&
      (term == &value || (term != nullptr && value[term == &value[0] ? 1 : 0].kind == Kind::reference &&
                          !value.is(Kind::binary, "-")));
  const bool is_in_place = term == &value && update[0].kind == Kind::subscript && update[0][1].value;
  if (term == nullptr || !is_element(*term) || term->type.name != update[0].type.name ||
      (!is_private && !is_in_place))
    throw Unsupported("the loop does more than join an array's elements");
  return {piece.kernel.access_at(*term), is_private ? reductions.front().join : Join::sum};
}

void sum_in_a_tree(const Step& /*step*/, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  require_uncalled(piece);
  const Values& values = piece.values;
  const Node* loop = serial_loop(piece);
  if (loop != nullptr) need_for_loop(*loop, piece);
  const std::optional<LoopRange> range = loop != nullptr ? values.range_of(*loop) : std::nullopt;
  if (!range || range->step != nullptr || range->is_inclusive || !values.of(*range->start).number() ||
      carries_value(*range->counter, *loop, values))
    throw Unsupported("the loop does not count from a constant up to a fixed bound");
  const auto [element, join] = joined_element(*loop, *range, piece);
  const Node& branch = *loop->enclosing(Kind::if_statement);
  const Variation variation(values, Variation::Among::group);
  const auto is_inside = [&](const Node* variable) { return is_within(*variable, branch); };
  if (branch.parent->kind != Kind::block || &branch == branch.parent->children.data() ||
      !is_barrier((&branch)[-1]) || branch.enclosing(Kind::loop) != nullptr || branch.children.size() > 2 ||
      variation.of(*range->bound).any() || variation.of((*element->node)[0]).any() ||
      !values.is_steady(*range->bound) ||
      std::ranges::any_of(variables_named(*range->bound, piece.kernel), is_inside))
    throw Unsupported("it does not directly follow a barrier that is outside all loops");
  const std::optional<Address> own = values.address_of(*element);
  for (const Access& other : piece.kernel.accesses()) {
    const bool is_earlier =
        is_within(*other.node, piece.function)
            ? other.node->span.end <= branch.span.begin
            : std::ranges::none_of(&branch, &branch.parent->children.back() + 1, [&](const Node& later) {
                return std::ranges::count(accesses_in(later, piece.kernel), &other) > 0;
              });
    if (&other == element || is_earlier || !share_a_target(other, *element)) continue;
    const std::optional<Address> address = values.address_of(other);
    const bool is_below = own && address &&
                          implies({}, own->index - values.of_variable(*range->counter) +
                                          values.of(*range->start) - 1 - address->index);
    const bool overwrites = !other.loads && other.node->span.begin > loop->span.end;
    if (!is_below && !overwrites)
      throw Unsupported("the kernel needs " + element->target().name() + " again afterwards");
  }
  Editor& editor = draft.editor;
  const bool is_real = element->type.form == Type::Form::real;
  if (join != Join::sum) require_fixed_types(piece);
  const auto [left, lane, items, at] = std::array{draft.local_name("left"), draft.local_name("lane"),
                                                  draft.local_name("lanes"), draft.local_name("at")};
  const std::int64_t first = *values.of(*range->start).number();
  const std::string array = editor.text_of((*element->node)[0]);
  const std::string offset = first == 0 ? "" : fmt::format(" + {}", first);
  const std::string one = fmt::format("{}[{}{}]", array, at, offset);
  const std::string other = fmt::format("{}[{} + ({} + 1) / 2{}]", array, at, left, offset);
  const std::string update = join == Join::sum
                                 ? one + " += " + other + ";\n"
                                 : fmt::format("{0} = {1}{2}({0}, {3});\n", one, is_real ? "f" : "",
                                               join == Join::minimum ? "min" : "max", other);
  editor.insert_before(
      branch,
      comment("The group joins the elements in a tree, which leaves one for the loop below.") +
          fmt::format("const int {} = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * "
                      "get_local_size(0) + get_local_id(0);\n",
                      lane) +
          fmt::format("const int {} = get_local_size(0) * get_local_size(1) * get_local_size(2);\n", items) +
          block(fmt::format("for (int {0} = {1}{2}; {0} > 1; {0} = ({0} + 1) / 2)", left,
                            editor.operand(*range->bound), first == 0 ? "" : fmt::format(" - {}", first)),
                under(fmt::format("for (int {0} = {1}; {0} < {2} / 2; {0} += {3})", at, lane, left, items),
                      update) +
                    "barrier(CLK_LOCAL_MEM_FENCE);\n"));
  editor.wrap((*loop)[kLoopCondition].outer, "", fmt::format(" && {} == {}", range->counter->name, first));
  draft.reorders_sums = is_real && join == Join::sum;
}

}  // namespace

const Transform kTreeSum{
    .name = "tree_sum", .offers = offer_to_sum_in_a_tree, .apply = sum_in_a_tree, .restructures = true};

}  // namespace clwhy::why
