#include "diagnose/why/analysis/reductions.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

const Type& element_of(const Type& type) {
  return type.form == Type::Form::array ? element_of(type.target()) : type;
}

bool are_alike(const Node& one, const Node& other) {
  return one.kind == other.kind && one.name == other.name && one.declaration == other.declaration &&
         one.type.name == other.type.name && std::ranges::equal(one.children, other.children, are_alike);
}

// `sum[i].x`, for the use of `sum` in it.
const Node& place_around(const Node& use) {
  const Node& above = *use.parent;
  const bool is_part = above.kind == Kind::subscript || above.kind == Kind::swizzle;
  return is_part && &above[0] == &use ? place_around(above) : use;
}

// Whether the place is a term of the sum, with a plus sign.
bool is_term_of(const Node& sum, const Node& place) {
  if (sum.is(Kind::binary, "+")) return is_term_of(sum[0], place) || is_term_of(sum[1], place);
  if (sum.is(Kind::binary, "-")) return is_term_of(sum[0], place);
  if (sum.is_built_in() && (sum.name == "fma" || sum.name == "mad")) return is_term_of(sum[2], place);
  return are_alike(sum, place);
}

struct Update {
  Join join;
  const Node* statement;
  std::size_t uses;  // of the variable in it
};

// `if (value > best) best = value;` or `best = value > best ? value : best;`
std::optional<Join> join_by_test(const Node& test, const Node& value, const Node& place) {
  if (test.kind != Kind::binary || (test.name[0] != '<' && test.name[0] != '>') || test.name == "<<" ||
      test.name == ">>" || value.type.name != place.type.name)
    return std::nullopt;
  const bool is_first = are_alike(test[0], value) && are_alike(test[1], place);
  if (!is_first && !(are_alike(test[1], value) && are_alike(test[0], place))) return std::nullopt;
  return is_first == (test.name[0] == '>') ? Join::maximum : Join::minimum;
}

std::optional<Update> update_by(const Node& writer) {
  const Node& place = writer[0];
  if (&statement_around(writer) != &writer) return std::nullopt;
  if (writer.is_step()) return Update{Join::sum, &writer, 1};
  const Node& value = writer[1];
  const bool truncates = place.type.form == Type::Form::integer && value.type.form != Type::Form::integer;
  if (truncates) return std::nullopt;
  if (writer.name == "+=" || writer.name == "-=") return Update{Join::sum, &writer, 1};
  if (writer.name != "=") return std::nullopt;
  if (!are_alike(value, place) && is_term_of(value, place)) return Update{Join::sum, &writer, 2};
  // With a NaN, min and max of floats are undefined, so their order is as free as that of fmin and fmax.
  const bool is_extreme =
      value.is_built_in() && std::set<std::string>{"min", "max", "fmin", "fmax"}.contains(value.name);
  if (is_extreme && value.type.name == place.type.name &&
      (are_alike(value[0], place) || are_alike(value[1], place)))
    return Update{value.name.ends_with("min") ? Join::minimum : Join::maximum, &writer, 2};
  if (value.kind == Kind::conditional && are_alike(value[2], place)) {
    if (const auto join = join_by_test(value[0], value[1], place)) return Update{*join, &writer, 3};
  }
  const Node* branch = writer.parent->kind == Kind::block ? writer.parent->parent : writer.parent;
  if (branch->kind != Kind::if_statement || branch->children.size() != 2 ||
      statements_of((*branch)[1]).size() != 1)
    return std::nullopt;
  const std::optional<Join> join = join_by_test((*branch)[0], value, place);
  return join ? std::optional(Update{*join, branch, 2}) : std::nullopt;
}

std::optional<Join> join_of(const Node& variable, const Node& loop) {
  const Nodes uses = references_to(variable, loop);
  std::set<Join> joins;
  std::size_t explained = 0;
  for (const Node* use : uses) {
    const Node& place = place_around(*use);
    const Node& writer = *place.parent;
    if (!writer.is_step() && (writer.kind != Kind::assignment || &writer[0] != &place)) continue;
    const std::optional<Update> update = update_by(writer);
    if (!update || references_to(variable, *update->statement).size() != update->uses) return std::nullopt;
    joins.insert(update->join);
    explained += update->uses;
  }
  return joins.size() == 1 && explained == uses.size() ? std::optional(*joins.begin()) : std::nullopt;
}

}  // namespace

bool Reduction::rounds() const {
  return join == Join::sum && element_of(variable->type).form == Type::Form::real;
}

std::vector<Reduction> reductions_of(const Node& loop, const Values& values) {
  std::vector<Reduction> found;
  const Node& function = *loop.enclosing(Kind::function);
  for (const Node* variable : variables_written(loop.body(), values.kernel())) {
    const Type& type = element_of(variable->type);
    const bool is_number = (type.form == Type::Form::integer && type.name != "bool") ||
                           (type.form == Type::Form::real && !type.name.starts_with("half"));
    const auto escapes = [](const Node* use) {
      const Node& place = place_around(*use);
      return place.type.form == Type::Form::array || place.parent->is(Kind::unary, "&");
    };
    if (!is_number || is_within(*variable, loop) || !is_within(*variable, function) ||
        std::ranges::any_of(references_to(*variable, function), escapes))
      continue;
    if (const std::optional<Join> join = join_of(*variable, loop)) found.push_back({variable, *join});
  }
  std::ranges::sort(found, {}, [](const Reduction& one) { return one.variable->name_at; });
  return found;
}

}  // namespace clwhy::why
