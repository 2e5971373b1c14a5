#include "diagnose/why/transforms/interior.hpp"

#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/usual_values.hpp"

namespace clwhy::why {
namespace {

// What is assumed must hold this far from both ends of the launch, or too many blocks would be at the edge.
constexpr double kBorderShare = 0.25;

bool is_comparison(const Node& node) {
  static const std::set<std::string> names{"<", "<=", ">", ">=", "==", "!="};
  return node.kind == Kind::binary && names.contains(node.name);
}

bool is_logical(const Node& node) { return node.is(Kind::binary, "&&") || node.is(Kind::binary, "||"); }

// Where an expression needs no parentheses.
bool stands_alone(const Node& node) {
  const Node& above = *node.parent;
  return node.outer != node.span || above.kind == Kind::variable || above.kind == Kind::call ||
         above.kind == Kind::assignment || above.kind == Kind::if_statement ||
         (above.kind == Kind::subscript && &node == &above[1]);
}

}  // namespace

Interior::Line Interior::Line::plus(const Line& other, std::int64_t times) const {
  Line sum = *this;
  sum.at_zero += other.at_zero * static_cast<double>(times);
  for (std::size_t side = 0; side < along.size(); ++side) sum.along[side] += other.along[side] * times;
  for (const auto& [loop, slope] : other.by_loop) sum.by_loop[loop] += slope * times;
  return sum;
}

Interior::Interior(const Workpiece& piece, const Layout& layout, const Editor& editor, bool is_wanted)
    : piece_(piece), layout_(layout), editor_(editor) {
  if (!is_wanted || piece.outline.has_variable_types()) return;
  for (const Node* variable : variables_written(piece.function, piece.kernel)) {
    const Node* first = initialiser_of(*variable);
    if (first != nullptr && holds_an_index(variable->type) && variable->parent->parent->kind == Kind::block &&
        !variable->type.is_volatile && references_to(*variable, *first).empty())
      corrected_.insert(variable);
  }
  const auto is_changed = [&](const Node* variable) {
    return std::ranges::any_of(references_to(*variable, piece.function), [&](const Node* use) {
      const Node& user = *use->parent;
      const bool writes = user.is_step() || (user.kind == Kind::assignment && use == &user[0]);
      return user.is(Kind::unary, "&") || (writes && !is_dead(user));
    });
  };
  do {
    assumptions_.clear();
    outcomes_.clear();
    winners_.clear();
    settled_.clear();
    for (const Node* statement : layout.statements()) settle(*statement);
  } while (std::erase_if(corrected_, is_changed) > 0);
}

void Interior::settle(const Node& node) {
  if (is_loop(node)) {
    if (const std::optional<LoopRange> range = piece_.values.range_of(node)) {
      for (const Node* end : {range->start, range->bound}) settle_end(*end);
    }
    return settle(node.body());
  }
  if (node.kind == Kind::unevaluated || is_dead(node)) return;
  for (const Node& part : node.children) settle(part);
  if (is_comparison(node)) settle_comparison(node);
  if (is_clamp(node)) settle_clamp(node);
  if (outcome_of(node.kind == Kind::if_statement ? node[0] : node)) settled_.insert(&node);
}

// With the operand that loses settled, the outputs of a block have the same range, and so share the loop.
void Interior::settle_end(const Node& end) {
  if (!is_clamp(end) || end.name == "clamp" || is_dead(end)) return;
  settle_clamp(end);
  if (winners_.contains(&end)) settled_.insert(&end[winners_.at(&end) == &end[0] ? 1 : 0]);
}

void Interior::settle_comparison(const Node& test) {
  const bool is_equality = test.name == "==" || test.name == "!=";
  for (const std::size_t low : {0, 1}) {
    const bool holds = is_equality ? test.name == "!=" : (test.name[0] == '<') == (low == 0);
    const bool is_strict = is_equality || holds == (test.name.size() == 1);
    if (const std::optional<Assumption> found = assumed(test[low], test[1 - low], is_strict)) {
      assumptions_.push_back(*found);
      outcomes_[&test] = holds;
      return;
    }
  }
}

void Interior::settle_clamp(const Node& call) {
  if (std::ranges::any_of(call.children, [&](const Node& part) { return part.type.name != call.type.name; }))
    return;
  if (call.name == "clamp") {
    const std::optional<Assumption> above = assumed(call[1], call[0], false);
    const std::optional<Assumption> below = assumed(call[0], call[2], false);
    if (!above || !below) return;
    assumptions_.insert(assumptions_.end(), {*above, *below});
    winners_[&call] = &call[0];
    return;
  }
  for (const std::size_t low : {0, 1}) {
    if (const std::optional<Assumption> found = assumed(call[low], call[1 - low], false)) {
      assumptions_.push_back(*found);
      winners_[&call] = &call[call.name == "min" ? low : 1 - low];
      return;
    }
  }
}

std::optional<Interior::Assumption> Interior::assumed(const Node& low, const Node& high,
                                                      bool is_strict) const {
  const std::optional<Line> lower = line_of(low);
  const std::optional<Line> higher = line_of(high);
  if (!lower || !higher || lower->moves() == higher->moves()) return std::nullopt;
  const Line room = higher->plus(*lower, -1);
  double least = room.at_zero;
  for (std::size_t side = 0; side < piece_.launch.global.size(); ++side) {
    const double share = room.along[side] > 0 ? kBorderShare : 1 - kBorderShare;
    least += static_cast<double>(room.along[side]) * share * static_cast<double>(piece_.sides()[side] - 1);
  }
  for (const auto& [loop, slope] : room.by_loop) {
    const LoopRange range = *piece_.values.range_of(*loop);
    least += static_cast<double>(slope) *
             (slope > 0 ? *usual_value(*range.start, piece_)
                        : *usual_value(*range.bound, piece_) - (range.is_inclusive ? 0 : 1));
  }
  if (room.along == Line().along || least < (is_strict ? 1 : 0)) return std::nullopt;
  // An int cannot wrap round, nor can an id. Below a bound at both corners, nothing has wrapped in between.
  const Node& moving = lower->moves() ? low : high;
  const bool is_id = (lower->moves() ? lower : higher)->by_loop.empty() &&
                     piece_.values.of(moving).terms().size() == 1 &&
                     piece_.values.of(moving).terms().begin()->second == 1 &&
                     piece_.values.of(moving).text().starts_with("get_global_id");
  const bool may_wrap = !is_id && (low.type.name != "int" || high.type.name != "int");
  if (may_wrap && (&moving != &low || low.type.name == "long" || high.type.name == "long"))
    return std::nullopt;
  return Assumption{&low, &high, is_strict, may_wrap, room};
}

// It can be computed ahead of everything, also where the original would never have reached it.
bool Interior::is_known_at_head(const Node& node) const {
  const auto is_there = [&](const Node* variable) {
    return layout_.is_opened(*variable) ||
           (!is_within(*variable, piece_.function.body()) && piece_.values.is_fixed(*variable));
  };
  const auto may_trap = [](const Node& part) {
    return (part.is(Kind::binary, "/") || part.is(Kind::binary, "%")) && part[1].value.value_or(0) < 1;
  };
  return usual_value(node, piece_) && !node.has(may_trap) &&
         std::ranges::all_of(variables_named(node, piece_.kernel), is_there);
}

const Node* Interior::loop_counted_by(const Node& reference) const {
  if (reference.kind != Kind::reference) return nullptr;
  for (const Node* loop = reference.enclosing(Kind::loop); loop != nullptr;
       loop = loop->enclosing(Kind::loop)) {
    const std::optional<LoopRange> range = piece_.values.range_of(*loop);
    if (range && range->counter->name_at == reference.declaration && is_within(reference, loop->body()))
      return loop;
  }
  return nullptr;
}

// What has the same value in the interior, but for its type.
const Node* Interior::stand_in_for(const Node& node) const {
  if (winners_.contains(&node)) return winners_.at(&node);
  if (const auto outcome = node.kind == Kind::conditional ? outcome_of(node[0]) : std::nullopt)
    return &node[*outcome ? 1 : 2];
  if (node.kind == Kind::swizzle) return piece_.values.lane_of(node);
  const Node* variable = node.kind == Kind::reference ? piece_.program.declaration_of(node) : nullptr;
  if (variable == nullptr || layout_.is_opened(*variable) || !is_within(*variable, piece_.function.body()))
    return nullptr;
  return corrected_.contains(variable) ? initialiser_of(*variable) : piece_.values.definition_of(*variable);
}

std::optional<Interior::Line> Interior::line_of(const Node& node) const {
  if (!holds_an_index(node.type)) return std::nullopt;
  if (is_known_at_head(node)) return Line{*usual_value(node, piece_)};
  if (node.is(Kind::call, "get_global_id") && is_query(node)) {
    Line id;
    id.along.at(static_cast<std::size_t>(*node[0].value)) = 1;
    return id;
  }
  if (const Node* loop = loop_counted_by(node)) {
    const LoopRange range = *piece_.values.range_of(*loop);
    const auto is_fixed = [&](const Node* end) {
      const std::optional<Line> line = line_of(*end);
      return line && !line->moves() && usual_value(*end, piece_) &&
             (end->type.name == "int" || node.type.name != "int");
    };
    if (!is_fixed(range.start) || !is_fixed(range.bound)) return std::nullopt;
    return Line{.by_loop = {{loop, 1}}};
  }
  const Node* same = node.kind == Kind::cast ? &node.children.back() : stand_in_for(node);
  return same != nullptr ? line_of(*same) : line_of_operation(node);
}

std::optional<Interior::Line> Interior::line_of_operation(const Node& node) const {
  const bool negates = node.is(Kind::unary, "-");
  if (!negates && node.kind != Kind::binary) return std::nullopt;
  const std::optional<Line> left = negates ? Line() : line_of(node[0]);
  const std::optional<Line> right = line_of(node.children.back());
  if (!left || !right) return std::nullopt;
  if (node.name == "+" || node.name == "-") return left->plus(*right, node.name == "+" ? 1 : -1);
  if (!left->moves() && !right->moves()) {
    const bool is_safe = node.name == "*" || node[1].value.value_or(0) >= 1;
    const std::optional<double> value = is_safe ? usual_value(node, piece_) : std::nullopt;
    return value ? std::optional(Line{*value}) : std::nullopt;
  }
  // A define or an argument could turn a slope round.
  const std::optional<std::int64_t> factor = piece_.values.of(node[left->moves() ? 1 : 0]).number();
  if (node.name != "*" || !factor || std::abs(*factor) > 1024) return std::nullopt;
  return Line().plus(left->moves() ? *left : *right, *factor);
}

std::optional<bool> Interior::outcome_of(const Node& test) const {
  if (outcomes_.contains(&test)) return outcomes_.at(&test);
  if (test.type.name != "int" && test.type.name != "bool") return std::nullopt;
  if (test.kind == Kind::reference) {
    const Node* variable = piece_.program.declaration_of(test);
    const Node* definition = variable == nullptr ? nullptr : piece_.values.definition_of(*variable);
    const bool is_assigned = test.parent->kind == Kind::assignment && &test == &(*test.parent)[0];
    const bool is_taken = test.parent->is(Kind::unary, "&");
    return definition == nullptr || is_assigned || is_taken ? std::nullopt : outcome_of(*definition);
  }
  if (!is_logical(test) && !test.is(Kind::unary, "!")) return std::nullopt;
  const std::optional<bool> left = outcome_of(test[0]);
  if (test.kind == Kind::unary) return left ? std::optional(!*left) : std::nullopt;
  const bool deciding = test.name == "||";
  if (left) return *left == deciding ? left : outcome_of(test[1]);
  return outcome_of(test[1]) == deciding && is_pure(test[0], piece_.kernel) ? std::optional(deciding)
                                                                            : std::nullopt;
}

bool Interior::is_dead(const Node& node) const {
  const Node& above = *node.parent;
  if (above.kind == Kind::function) return false;
  const bool is_arm = above.kind == Kind::if_statement && &node != &above[0];
  return (is_arm && outcome_of(above[0]) == (&node != &above[1])) || is_dead(above);
}

// `side` is -1 for the corner with the least room, and 1 for that with the most.
std::string Interior::at_corner(const Assumption& assumption, int side, const Ids& first,
                                const Ids& last) const {
  Ids ids;
  for (std::size_t dimension = 0; dimension < ids.size(); ++dimension)
    ids[dimension] = (assumption.room.along[dimension] * side > 0 ? last : first)[dimension];
  Substitution there;
  const auto converted = [&](const Node& value, const Node& place) {
    const bool is_id = is_query(value) && place.type.name == layout_.type();
    const std::string cast = value.type.name == place.type.name || is_id ? "" : "(" + place.type.name + ")";
    const std::string text = editor_.text_of(value, there);
    const bool is_name = value.kind == Kind::reference || value.kind == Kind::literal || is_query(value);
    const bool is_sum = value.is(Kind::binary, "+") || value.is(Kind::binary, "-");
    const bool is_tight = is_name || (is_sum && cast.empty() && is_comparison(*place.parent));
    return cast + (is_tight ? text : "(" + text + ")");
  };
  there = layout_.with_ids(ids, [&](const Node& node) -> std::optional<std::string> {
    if (const Node* loop = loop_counted_by(node)) {
      const LoopRange range = *piece_.values.range_of(*loop);
      if (assumption.room.by_loop.at(loop) * side <= 0) return converted(*range.start, node);
      return range.is_inclusive ? converted(*range.bound, node)
                                : "(" + converted(*range.bound, node) + " - 1)";
    }
    const Node* same = stand_in_for(node);
    return same == nullptr ? std::nullopt : std::optional(converted(*same, node));
  });
  const auto text = [&](const Node& node) {
    const bool is_sum = node.is(Kind::binary, "+") || node.is(Kind::binary, "-");
    return is_sum || there(node) ? editor_.text_of(node, there) : editor_.operand(node, there);
  };
  return fmt::format("{} {} {}", text(*assumption.low),
                     assumption.is_strict ? "<" : "<=", text(*assumption.high));
}

Texts Interior::tests(const Ids& first, const Ids& last) const {
  Texts all;
  for (const Assumption& assumption : assumptions_) {
    for (int side = -1; side <= (assumption.may_wrap ? 1 : -1); side += 2) {
      const std::string test = at_corner(assumption, side, first, last);
      if (std::ranges::count(all, test) == 0) all.push_back(test);
    }
  }
  return all;
}

Nodes Interior::live(const Nodes& statements) const {
  const Nodes declared = nodes_in(piece_.function, is_declared);
  const auto has_namesake = [&](const Node& node) {
    return is_declared(node) && std::ranges::count(declared, node.name, &Node::name) > 1;
  };
  const auto could_clash = [&](const Node* one) {
    return one->kind == Kind::declaration && one->has(has_namesake);
  };
  Nodes found;
  for (const Node* statement : statements) {
    if (statement->kind != Kind::if_statement || !settled_.contains(statement)) {
      found.push_back(statement);
    } else if (const std::size_t arm = *outcome_of((*statement)[0]) ? 1 : 2;
               arm < statement->children.size()) {
      const Nodes inside = statements_of((*statement)[arm]);
      std::ranges::copy(std::ranges::any_of(inside, could_clash) ? Nodes{&(*statement)[arm]} : live(inside),
                        std::back_inserter(found));
    }
    if (!found.empty() && found.back()->kind == Kind::jump) break;
  }
  return found;
}

Substitution Interior::simplified(const Substitution& rest) const {
  return [this, rest](const Node& node) -> std::optional<std::string> {
    if (node.kind == Kind::if_statement && node.children.size() == 2 && outcome_of(node[0]) == true)
      return editor_.text_of(node[1], simplified(rest));
    if (node.kind != Kind::if_statement && settled_.contains(&node))
      return node.type.name == "bool" ? fmt::to_string(*outcome_of(node)) : *outcome_of(node) ? "1" : "0";
    const Node* same =
        node.kind == Kind::reference || node.kind == Kind::swizzle ? nullptr : stand_in_for(node);
    for (std::size_t side = 0; side < 2 && is_logical(node); ++side) {
      const Node& other = node[1 - side];
      if (outcome_of(node[side]) == (node.name == "&&") && (is_comparison(other) || is_logical(other)))
        same = &other;
    }
    if (same == nullptr || same->type.name != node.type.name) return rest(node);
    return stands_alone(node) && !same->is(Kind::binary, ",") ? editor_.text_of(*same, simplified(rest))
                                                              : editor_.operand(*same, simplified(rest));
  };
}

}  // namespace clwhy::why
