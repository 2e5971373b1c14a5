#include "diagnose/why/transforms/tile.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "diagnose/why/analysis/work_items.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kLongestAxis = 64;

double size_of(const Polynomial& stride) {
  return stride.number() ? std::abs(static_cast<double>(*stride.number())) : HUGE_VAL;
}

std::string product_text(const Texts& factors) {
  Texts kept = factors;
  std::erase(kept, "1");
  return kept.empty() ? "1" : fmt::to_string(fmt::join(kept, " * "));
}

}  // namespace

Tile::Tile(const Access& access, const Node& scope, bool has_depth, const Workpiece& piece,
           const Variation& variation, const Texts& group)
    : access_(access),
      scope_(scope),
      has_depth_(has_depth),
      conditions_(conditions_within(*access.node, scope)),
      varies_(variation.of(*access.node)),
      piece_(piece),
      variation_(variation),
      group_(group) {
  const Node& node = *access.node;
  const Values& values = piece.values;
  const Editor editor(piece.program, piece.outline);
  const bool is_whole = node.kind == Kind::subscript || node.is(Kind::unary, "*");
  if (access.form != Access::Form::plain || !is_whole || !access.can_move() || access.is_volatile() ||
      !access.target().is_pointee || access.target().space() == AddressSpace::local ||
      access.type.name != access.target().declaration->type.target().name || !is_within(node, scope) ||
      node.enclosing(Kind::switch_statement) != scope.enclosing(Kind::switch_statement))
    throw Unsupported("it is no plain access to a whole element in the kernel's own text");
  Nodes parts;
  for (const Node& part : node.children) parts.push_back(&part);
  for (const Condition& condition : conditions_) {
    parts.push_back(condition.test);
    varies_ |= variation.of(*condition.test);
  }
  for (const Node* variable :
       variables_behind(parts, values, [&](const Node& one) { return is_restated(one); }))
    parts.push_back(values.definition_of(*variable));
  const auto asks_in_helper = [&](const Node& one) {
    return is_query(one) && !is_within(one, piece.function);
  };
  Variables named;
  for (const Node* part : parts) {
    if (!values.is_steady(*part) || reads_memory(*part, piece.kernel) ||
        piece.kernel.reaches(*part, asks_in_helper))
      throw Unsupported("its address is not a formula of ids and counters");
    named.merge(variables_named(*part, piece.kernel));
  }
  if (const std::optional<Address> address = values.address_of(access))
    index_ = values.roughly(address->index);
  for (std::size_t side = 0; side < group.size(); ++side) {
    if (varies_[side] && group[side] != "1")
      axes_.push_back({nullptr, side, piece.launch.local.at(side), group[side], stride_along(side)});
  }
  for (const Node* loop = node.enclosing(Kind::loop);
       loop != nullptr && is_within(*loop, scope) && (loop != &scope || !has_depth);
       loop = loop->enclosing(Kind::loop)) {
    const std::optional<LoopRange> range = values.range_of(*loop);
    if (!range || values.of(*range->start) != 0 || range->step != nullptr || range->is_inclusive ||
        range->bound->value.value_or(0) < 1 || *range->bound->value > kLongestAxis ||
        !is_within(node, loop->body()))
      throw Unsupported("a loop around it does not count from 0 to a small constant");
    if (named.contains(range->counter) || access.stores)
      axes_.push_back({loop, 0, static_cast<std::size_t>(*range->bound->value), editor.operand(*range->bound),
                       stride_along(*loop)});
  }
  const auto is_foreign = [&](const Node* variable) {
    return variation.of_variable(*variable).any() && values.definition_of(*variable) == nullptr;
  };
  if (std::ranges::any_of(named, is_foreign))
    throw Unsupported("its address depends on a loop that differs between work-items");
}

bool Tile::is_restated(const Node& variable) const {
  return variable.kind == Kind::variable && (variation_.of_variable(variable).any() ||
                                             is_within(*piece_.values.definition_of(variable), scope_));
}

std::size_t Tile::elements() const {
  return std::transform_reduce(axes_.begin(), axes_.end(), std::size_t{1}, std::multiplies<>(),
                               std::mem_fn(&TileAxis::length));
}

double Tile::stride_along(std::size_t dimension) const {
  const double stride = size_of(index_.factor_of(query_symbol("get_global_id", dimension)) +
                                index_.factor_of(query_symbol("get_local_id", dimension)));
  return stride == 0 && variation_.of(*access_.node)[dimension] ? HUGE_VAL : stride;
}

double Tile::stride_along(const Node& loop) const {
  const std::optional<LoopRange> range = piece_.values.range_of(loop);
  const double stride =
      range ? size_of(index_.factor_of(*piece_.values.of_variable(*range->counter).symbols().begin())) : 0;
  return stride == 0 ? HUGE_VAL : stride;
}

std::string Tile::own_position(const TileAxis& axis) const {
  return axis.loop != nullptr ? piece_.values.range_of(*axis.loop)->counter->name
                              : query_symbol("get_local_id", axis.dimension);
}

std::string Tile::shared_loop(const std::vector<TileAxis>& axes, const std::string& lane,
                              const std::string& first_lines, Draft& draft, const Lines& lines) const {
  const std::string turn = draft.shared_name("turn");
  const std::string at = draft.shared_name("element");
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t axis) { return axes[axis].stride; });
  Texts positions(axes.size());
  std::array<std::string, 3> local_ids;
  std::string decoded;
  std::string rest = at;
  for (const std::size_t index : order) {
    const TileAxis& axis = axes[index];
    const bool is_depth = axis.loop == &scope_ && has_depth_;
    positions[index] = is_depth ? draft.shared_name("depth")
                       : axis.loop != nullptr
                           ? own_position(axis)
                           : draft.shared_name(fmt::format("local_{}", "xyz"[axis.dimension]));
    if (axis.loop == nullptr) local_ids[axis.dimension] = positions[index];
    const std::string type = axis.loop != nullptr && !is_depth
                                 ? type_text(*piece_.values.range_of(*axis.loop)->counter, draft.editor)
                                 : "int";
    decoded += fmt::format("const {} {} = {}{};\n", type, positions[index], rest,
                           index == order.back() ? "" : " % " + axis.length_text);
    rest += " / " + axis.length_text;
  }
  const Substitution substitute = [&](const Node& node) -> std::optional<std::string> {
    const bool is_id = node.is_built_in() && (node.name == "get_local_id" || node.name == "get_global_id");
    const auto side = static_cast<std::size_t>(is_id ? node[0].value.value_or(0) : 0);
    if (!is_id || side > 2 || local_ids.at(side).empty()) return std::nullopt;
    if (node.name == "get_local_id")
      return node.parent->is(Kind::binary, "+") && (*node.parent)[0].type.name == "ulong" &&
                     &node == &(*node.parent)[1]
                 ? local_ids[side]
                 : "(size_t)" + local_ids[side];
    return fmt::format("(get_global_id({0}) - get_local_id({0}) + {1})", side, local_ids[side]);
  };
  Nodes expressions{access_.node};
  Texts tests;
  for (const Condition& condition : conditions_) {
    expressions.push_back(condition.test);
    tests.push_back(condition_text(condition, draft.editor, substitute));
  }
  const Nodes behind =
      variables_behind(expressions, piece_.values, [&](const Node& one) { return is_restated(one); });
  const std::string items = product_text(group_);
  const std::string size = size_text(axes);
  const std::size_t count = std::transform_reduce(axes.begin(), axes.end(), std::size_t{1},
                                                  std::multiplies<>(), std::mem_fn(&TileAxis::length));
  // The lengths can change with the user's defines, unless an earlier step chose them all.
  const bool is_even = count % product(piece_.launch.local) == 0 && !piece_.relaunch.kernel.empty() &&
                       std::ranges::all_of(axes, [&](const TileAxis& axis) {
                         return axis.loop == nullptr || axis.loop == &scope_ ||
                                piece_.candidate.parallel_counters.contains(own_position(axis));
                       });
  const std::string each = decoded + first_lines + restated(behind, piece_.values, draft.editor, substitute) +
                           only_if(tests, lines(positions, draft.editor.text_of(*access_.node, substitute)));
  const std::string turns = is_even ? fmt::format("{} / ({})", size, items)
                                    : fmt::format("({} + {} - 1) / ({})", size, items, items);
  return block(unrolled_loop(turn, turns),
               fmt::format("const uint {} = {} + {} * ({});\n", at, lane, turn, items) +
                   (is_even ? each : block(fmt::format("if ({} < {})", at, size), each)));
}

std::string lane_text(const Texts& group) {
  std::string lane;
  for (std::size_t side = group.size(); side-- > 0;) {
    if (group[side] == "1") continue;
    const bool is_sum = lane.find('+') != std::string::npos;
    if (!lane.empty())
      lane = fmt::format(fmt::runtime(is_sum ? "({}) * {} + " : "{} * {} + "), lane, group[side]);
    lane += query_symbol("get_local_id", side);
  }
  return lane.empty() ? "0" : lane;
}

std::string flat_index(const std::vector<TileAxis>& axes, const Texts& positions) {
  std::string index;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axis > 0)
      index =
          fmt::format(fmt::runtime(axis > 1 ? "({}) * {} + " : "{} * {} + "), index, axes[axis].length_text);
    index += positions[axis];
  }
  return index.empty() ? "0" : index;
}

std::string size_text(const std::vector<TileAxis>& axes) {
  Texts lengths;
  for (const TileAxis& axis : axes) lengths.push_back(axis.length_text);
  return product_text(lengths);
}

}  // namespace clwhy::why
