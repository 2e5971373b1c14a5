// A kernel that takes its one id apart into a row and a column gets a launch of two dimensions, so that the
// other steps can see which work-items share what.
#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/group_shapes.hpp"
#include "diagnose/why/transforms/open_launch.hpp"
#include "diagnose/why/transforms/usual_values.hpp"

namespace clwhy::why {
namespace {

constexpr double kShortestSide = 4;

bool is_the_id(const Node& node, const Workpiece& piece) {
  return holds_an_index(node.type) && piece.values.is_steady(node) && is_global_id(piece.values.of(node));
}

// The divisions and remainders of the id by the length of a row, which is the least that the arguments give.
Nodes id_splits(const Workpiece& piece) {
  Nodes splits = nodes_in(piece.function, [&](const Node& node) {
    if (!node.is(Kind::binary, "/") && !node.is(Kind::binary, "%")) return false;
    const double length = holds_an_index(node.type) ? usual_value(node[1], piece).value_or(0) : 0;
    return length >= kShortestSide && length * kShortestSide <= static_cast<double>(piece.sides()[0]) &&
           is_the_id(node[0], piece) && piece.formula_of(piece.values.of(node[1]));
  });
  if (splits.empty()) return splits;
  const Node& least =
      *std::ranges::min(splits, {}, [&](const Node* one) { return usual_value((*one)[1], piece); });
  std::erase_if(splits,
                [&](const Node* one) { return piece.values.of((*one)[1]) != piece.values.of(least[1]); });
  return splits;
}

struct Guard {
  Condition condition;
  Formula end;
};

// The kernel's own `id < end`, if nothing happens past that end.
std::optional<Guard> guard_of(const Workpiece& piece) {
  const std::span statements = std::span(piece.function.body().children).subspan(1);
  const auto branch = std::ranges::find_if(statements, [&](const Node& one) {
    return one.kind == Kind::if_statement || !jumps_out_of(one).empty() ||
           has_side_effects(one, piece.kernel);
  });
  if (branch == statements.end() || branch->kind != Kind::if_statement || branch->children.size() != 2 ||
      (!is_early_exit(*branch) && branch + 1 != statements.end()))
    return std::nullopt;
  for (const Condition& condition : conditions_of((*branch)[0], !is_early_exit(*branch))) {
    const std::optional<Polynomial> room = as_inequality(condition, piece.values);
    const std::optional<Formula> end =
        room && piece.values.is_steady(*condition.test)
            ? piece.formula_of(*room + Polynomial::symbol(query_symbol("get_global_id", 0)) + 1)
            : std::nullopt;
    if (end) return Guard{condition, *end};
  }
  return std::nullopt;
}

// A function that does the work of one of the old work-items.
std::string one_work_item(const std::string& name, const Workpiece& piece, Draft& draft) {
  const std::string item = draft.local_name("flat_id");
  Texts parameters;
  for (const Node* parameter : piece.parameters())
    parameters.push_back(draft.editor.text_of(parameter->span));
  parameters.back() = "size_t " + item;
  std::string lines;
  for (const Node& statement : std::span(piece.function.body().children).subspan(1))
    lines += draft.editor.lines_of(
        statement, [&](const Node& node) { return is_query(node) ? std::optional(item) : std::nullopt; });
  return comment("One work-item of the old launch.") + block(with_list("void " + name, parameters), lines);
}

std::vector<Offer> offer_to_unflatten(const Workpiece& piece) {
  const Nodes splits =
      piece.launch.global.size() == 1 && !piece.has_taken(kPrivatise) ? id_splits(piece) : Nodes{};
  if (splits.empty()) return {};
  return {
      {{{Cause::group_shape, fact::FlatLaunch{piece.original.launch().kernel}, piece.places_of(splits)}}}};
}

void unflatten(const Step& /*step*/, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  need_plain_form(piece);
  const Nodes splits = id_splits(piece);
  const auto is_a_table = [](const Node& node) {
    return node.kind == Kind::variable && node.type.space == AddressSpace::constant;
  };
  if (splits.empty() || piece.launch.global.size() > 1 || piece.function.has(is_a_table) ||
      references_to(*piece.parameters().back(), piece.function).size() > 1)
    throw Unsupported("it depends on the size of its launch, or declares a table in constant memory");
  Editor& editor = draft.editor;
  Relaunch& relaunch = draft.relaunch;
  const auto [type, columns, old_size] = relaunch.arguments.back();
  const std::string rows = draft.local_name("items_y");
  const std::string items = draft.local_name("old_items");
  const std::optional<Guard> guard = guard_of(piece);
  const Polynomial length = piece.values.of((*splits[0])[1]);
  const Formula width = *piece.formula_of(length);

  const auto is_column = [&](const Node& node) {
    return holds_an_index(node.type) && node.is(Kind::binary, "-") && piece.values.is_steady(node) &&
           std::ranges::any_of(splits, [&](const Node* split) {
             return split->name == "/" &&
                    piece.values.of(node) == piece.values.of((*split)[0]) - piece.values.of(*split) * length;
           });
  };
  const Substitution in_rows = [&](const Node& node) -> std::optional<std::string> {
    if (guard && &node == guard->condition.test)
      return fmt::format("get_global_id(1) {} {}", guard->condition.holds ? "<" : ">=", rows);
    if (std::ranges::count(splits, &node) > 0 || is_column(node))
      return fmt::format("({})get_global_id({})", node.type.name, node.name == "/" ? 1 : 0);
    if (!is_query(node)) return std::nullopt;
    return fmt::format(fmt::runtime(node.parent->kind == Kind::variable ? "{}" : "({})"),
                       "get_global_id(1) * " + columns + " + get_global_id(0)");
  };
  const std::string in_whole_rows = draft.local_name("whole_items");
  std::string lines =
      fmt::format("if (get_global_id(0) >= {} || get_global_id(1) >= {}) return;\nif ({} == 0) return;\n",
                  columns, rows, in_whole_rows);
  for (const Node& statement : std::span(piece.function.body().children).subspan(1)) {
    const bool is_only_the_guard =
        guard && is_early_exit(statement) && &statement[0] == guard->condition.test;
    if (!is_only_the_guard) lines += editor.lines_of(statement, in_rows);
  }
  relaunch.remainder = {draft.global_name(piece.original.launch().kernel + "_item"), items, in_whole_rows};
  editor.insert_above(piece.function, one_work_item(relaunch.remainder->function, piece, draft));
  editor.replace_body(piece.function, lines);
  editor.wrap(piece.parameters().back()->span, "",
              fmt::format(", {0} {1}, {0} {2}, {0} {3}", type, rows, in_whole_rows, items));

  const Formula covered = guard ? fmt::format("max(min({}, {}), 0)", old_size, guard->end) : old_size;
  const Formula whole_rows = fmt::format("floor({} / max({}, 1))", covered, width);
  relaunch.global = {fmt::format("max({}, 1)", width), fmt::format("max({}, 1)", whole_rows)};
  relaunch.arguments.back().value = relaunch.global[0];
  relaunch.arguments.push_back({type, rows, relaunch.global[1]});
  relaunch.arguments.push_back({type, in_whole_rows, fmt::format("{} * max({}, 0)", whole_rows, width)});
  relaunch.arguments.push_back({type, items, old_size});
  relaunch.local.emplace_back("1");
  relaunch.group = within_limits({32, 8}, piece.device());
}

}  // namespace

const Transform kUnflatten{.name = "unflatten",
                           .offers = offer_to_unflatten,
                           .apply = unflatten,
                           .opens_the_way = true,
                           .restructures = true};

}  // namespace clwhy::why
