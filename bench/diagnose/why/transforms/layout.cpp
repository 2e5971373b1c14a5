#include "diagnose/why/transforms/layout.hpp"

#include <algorithm>
#include <utility>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/open_launch.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

bool is_local(const Node& variable) {
  return variable.type.space == AddressSpace::local ||
         (variable.kind == Kind::parameter && variable.type.is_address() &&
          variable.type.target().space == AddressSpace::local);
}

// Until the phases are known, each group may have other values in any of its local memory.
std::map<const Node*, Dimensions> local_memory_of(const Workpiece& piece) {
  std::map<const Node*, Dimensions> found;
  for (const Node* variable :
       nodes_in(piece.function, [](const Node& node) { return is_declared(node) && is_local(node); }))
    found[variable].set();
  return found;
}

const Workpiece& prepared(const Workpiece& piece, bool of_groups) {
  (of_groups ? need_open_groups : need_open_launch)(piece);
  if (!of_groups && !global_sizes(piece.kernel).empty())
    throw Unsupported("its loop strides by the size of the launch");
  need_distinct_names(piece);
  need_unchanged_parameters(piece);
  return piece;
}

std::string plus(const std::string& text, std::int64_t number) {
  return number == 0 ? text : fmt::format("{} {} {}", text, number > 0 ? '+' : '-', std::abs(number));
}

}  // namespace

Layout::Layout(const Workpiece& piece, Draft& draft, bool of_groups)
    : piece_(prepared(piece, of_groups)),
      of_groups_(of_groups),
      draft_(draft),
      editor_(draft.editor),
      variation_(piece.values, among(), {}, local_memory_of(piece)),
      type_(piece.relaunch.arguments.back().type) {
  Nodes statements;
  for (const Node& statement : piece.function.body().children) {
    const bool declares_memory =
        of_groups && statement.kind == Kind::declaration && std::ranges::any_of(statement.children, is_local);
    if (statement.kind == Kind::declaration && statement[0].type.space == AddressSpace::constant) {
      opening_ += editor_.lines_of(statement);  // no inner scope can have it
      for (const Node& table : statement.children) opened_.insert(&table);
      continue;
    }
    (declares_memory ? local_declarations_ : statements).push_back(&statement);
  }
  read(statements);
  for (std::size_t dimension = 0; dimension < piece.launch.global.size(); ++dimension) {
    for (const bool is_end : {false, true}) name_limits(dimension, is_end);
  }
}

bool Layout::is_alike_for_all(const Node& statement) const {
  const auto is_named_once = [&](const Node& variable) {
    return piece_.values.definition_of(variable) != nullptr &&
           piece_.values.is_steady(*piece_.values.definition_of(variable));
  };
  const auto is_known = [&](const Node* variable) {
    return !is_within(*variable, piece_.function.body()) || opened_.contains(variable) ||
           is_within(*variable, statement);
  };
  return statement.kind == Kind::declaration && variation_.of(statement).none() &&
         std::ranges::all_of(statement.children,
                             [&](const Node& variable) {
                               return initialiser_of(variable) != nullptr && is_named_once(variable);
                             }) &&
         std::ranges::all_of(variables_named(statement, piece_.kernel), is_known);
}

void Layout::read(const Nodes& statements) {
  for (auto next = statements.begin(); next != statements.end(); ++next) {
    const Node& statement = **next;
    const bool is_last =
        next + 1 == statements.end() || (next + 2 == statements.end() && is_return(*next[1]));
    const bool exits = is_early_exit(statement) && is_return(*statements_of(statement[1]).front());
    const bool encloses =
        is_last && !exits && statement.kind == Kind::if_statement && statement.children.size() == 2;
    if (exits && take_guard(statement, false)) continue;
    if (encloses && take_guard(statement, true)) return read(statements_of(statement[1]));
    // Until the user's first guard, every work-item of the old launch loads what these do.
    const bool loads = reads_memory(statement, piece_.kernel);
    if (is_alike_for_all(statement) && (!loads || guards_.size() <= 1)) {
      opening_ += editor_.lines_of(statement);
      for (const Node& variable : statement.children) opened_.insert(&variable);
    } else if (!loads && !has_side_effects(statement, piece_.kernel) && jumps_out_of(statement).empty()) {
      statements_.push_back(&statement);
    } else {
      statements_.insert(statements_.end(), next, statements.end() - (is_return(*statements.back()) ? 1 : 0));
      return;
    }
  }
}

bool Layout::take_guard(const Node& branch, bool holds) {
  std::vector<Limit> limits;
  Texts exits;
  const auto is_known = [&](const Node* variable) {
    return !is_within(*variable, piece_.function.body()) || opened_.contains(variable);
  };
  if (!piece_.values.is_steady(branch[0]) || reads_memory(branch[0], piece_.kernel)) return false;
  for (const Condition& condition : conditions_of(branch[0], holds)) {
    // Some work-items of a group must not leave ahead of the barrier that a step puts between groups.
    const bool is_whole_group =
        !of_groups_ || Variation(piece_.values, Variation::Among::group).of(*condition.test).none();
    if (!is_whole_group) return false;
    if (variation_.of(*condition.test).none() &&
        std::ranges::all_of(variables_named(*condition.test, piece_.kernel), is_known)) {
      exits.push_back(condition_text({condition.test, !condition.holds}, editor_));
    } else if (const std::optional<Limit> limit = as_limit(condition)) {
      limits.push_back(*limit);
    } else {
      return false;
    }
  }
  opening_ += return_if_any(exits);
  limits_.insert(limits_.end(), limits.begin(), limits.end());
  guards_.insert(&branch);
  return true;
}

// One side is an id plus an offset, and the other is the same for all.
std::optional<Layout::Limit> Layout::as_limit(const Condition& condition) const {
  const Node& test = *condition.test;
  const std::optional<Polynomial> room = as_inequality(condition, piece_.values);
  if (!room) return std::nullopt;
  const std::size_t own = variation_.of(test[0]).any() ? 0 : 1;
  const Node& other = test[1 - own];
  const auto is_unknown = [&](const Node& variable) { return !opened_.contains(&variable); };
  const Nodes behind = variables_behind({&other, &test[own]}, piece_.values, is_unknown);
  if (variation_.of(other).any() || std::ranges::any_of(behind, [&](const Node* variable) {
        const Node& definition = *piece_.values.definition_of(*variable);
        return !piece_.values.is_steady(definition) || reads_memory(definition, piece_.kernel);
      }))
    return std::nullopt;
  Substitution written_out;
  written_out = [&](const Node& node) -> std::optional<std::string> {
    const Node* variable = node.kind == Kind::reference ? piece_.program.declaration_of(node) : nullptr;
    if (std::ranges::count(behind, variable) == 0) return std::nullopt;
    return fmt::format("({}){}", type_text(*variable, editor_),
                       editor_.operand(*piece_.values.definition_of(*variable), written_out));
  };
  for (std::size_t dimension = 0; dimension < piece_.launch.global.size(); ++dimension) {
    const std::string id = query_symbol(id_query(), dimension);
    const std::optional<std::int64_t> offset =
        (piece_.values.of(test[own]) - Polynomial::symbol(id)).number();
    if (!offset) {
      if (const std::optional<Limit> limit = limit_past_offset(dimension, test[own], *room, written_out))
        return limit;
      continue;
    }
    // The room is other - id - offset + slack for an end, and id + offset - other + slack for a beginning.
    const bool is_end = room->factor_of(id).number() == -1;
    const std::int64_t slack =
        *(*room - (piece_.values.of(other) - piece_.values.of(test[own])) * (is_end ? 1 : -1)).number();
    const std::int64_t added = is_end ? slack + 1 - *offset : -slack - *offset;
    if (!is_end && !has_define(other, piece_.program) &&
        piece_.values.of(other).number().value_or(INT32_MAX) + added <= 0)
      return Limit{dimension, is_end};
    return limit_at(dimension, is_end, added, other, written_out);
  }
  return std::nullopt;
}

// Of `id + first < end`, in ints.
std::optional<Layout::Limit> Layout::limit_past_offset(std::size_t dimension, const Node& own,
                                                       const Polynomial& room,
                                                       const Substitution& written_out) const {
  const Node& other = (*own.parent)[&own == &(*own.parent)[0] ? 1 : 0];
  const std::string id = query_symbol(id_query(), dimension);
  const Polynomial value = piece_.values.of(own);
  const auto varies = [&](const std::string& symbol) {
    return variation_.of(piece_.values.source_of(symbol)).any();
  };
  if (own.type.name != "int" || other.type.name != "int" || type_ != "int" ||
      piece_.outline.has_variable_types() ||
      piece_.kernel.depends_on(own, [](const Node& node) { return node.type.is_vector(); }) ||
      value.factor_of(id) != 1 || std::ranges::any_of(value.without(id).symbols(), varies))
    return std::nullopt;
  const bool is_end = room.factor_of(id) == -1;
  const std::int64_t slack = *(room - (piece_.values.of(other) - value) * (is_end ? 1 : -1)).number();
  Substitution at_zero;
  at_zero = [&](const Node& node) -> std::optional<std::string> {
    if (is_query(node) && piece_.values.of(node) == Polynomial::symbol(id)) return "0";
    const Node* variable = node.kind == Kind::reference ? piece_.program.declaration_of(node) : nullptr;
    if (variable == nullptr || variation_.of(node).none()) return written_out(node);
    return "(int)" + editor_.operand(*piece_.values.definition_of(*variable), at_zero);
  };
  const std::string difference =
      fmt::format("(long){} - {}", editor_.operand(other, written_out), editor_.operand(own, at_zero));
  return Limit{dimension, is_end,
               fmt::format("convert_int_sat({})", plus(difference, is_end ? slack + 1 : -slack))};
}

// `bound` + `added`, in a type in which that is exact, since callers pass INT_MAX or -1 for "no limit".
std::optional<Layout::Limit> Layout::limit_at(std::size_t dimension, bool is_end, std::int64_t added,
                                              const Node& bound, const Substitution& written_out) const {
  const Node& test = *bound.parent;
  const Type& id = test[&bound == &test[0] ? 1 : 0].type;
  const std::string operand = editor_.operand(bound, written_out);
  const bool is_small =
      is_alike_in_every_build(bound, piece_) && bound.value.value_or(-1) >= 0 && *bound.value < 0x1p30;
  const bool is_size = std::ranges::count(piece_.relaunch.arguments, operand, &AddedArgument::name) > 0;
  const bool may_wrap =
      bound.type.name == "ulong" ||
      (id.name.starts_with('u') && !bound.type.name.starts_with('u') && id.bytes >= bound.type.bytes);
  if (may_wrap && !is_small && !is_size) {
    if (!is_end || added != 0 || dimension >= limits_.size()) return std::nullopt;
    const char* common = std::max(id.bytes, bound.type.bytes) > 4 ? "(ulong)" : "(ulong)(uint)";
    return Limit{dimension, true,
                 fmt::format("({})min((ulong){}, {}{})", type_, limits_[dimension].text, common, operand)};
  }
  const bool is_wide =
      bound.type.name != type_ || (added != 0 && !is_small) || piece_.outline.has_variable_types();
  if (!is_wide || is_size)
    return Limit{dimension, is_end, plus(added == 0 ? editor_.text_of(bound, written_out) : operand, added)};
  const std::string wide = plus("(long)" + operand, added);
  if (type_ == "long") return Limit{dimension, is_end, wide};
  return Limit{dimension, is_end, fmt::format("convert_int_sat({})", wide)};
}

void Layout::name_limits(std::size_t dimension, bool is_end) {
  std::string value;
  std::size_t count = 0;
  for (const Limit& limit : limits_) {
    if (limit.dimension != dimension || limit.is_end != is_end || limit.text.empty()) continue;
    value = count++ == 0 ? limit.text : fmt::format("{}({}, {})", is_end ? "min" : "max", value, limit.text);
  }
  if (count == 0) return;
  std::string& name = (is_end ? ends_ : begins_)[dimension];
  const bool is_a_name = std::ranges::count(piece_.relaunch.arguments, value, &AddedArgument::name) > 0;
  name =
      is_a_name ? value : draft_.local_name(fmt::format("{}_{}", is_end ? "end" : "begin", "xyz"[dimension]));
  const std::string at_least_0 = is_end || std::isdigit(value[0]) != 0
                                     ? value
                                     : fmt::format("max({}, {})", value, type_ == "long" ? "0L" : "0");
  if (!is_a_name) opening_ += fmt::format("const {} {} = {};\n", type_, name, at_least_0);
}

Texts Layout::inside(std::size_t dimension, const std::string& first, const std::string& last) const {
  Texts tests;
  if (!begin(dimension).empty()) tests.push_back(first + " >= " + begin(dimension));
  if (!end(dimension).empty()) tests.push_back(last + " < " + end(dimension));
  return tests;
}

Texts Layout::outside(std::size_t dimension, const std::string& first, const std::string& last) const {
  Texts tests;
  if (!begin(dimension).empty()) tests.push_back(last + " < " + begin(dimension));
  if (!end(dimension).empty()) tests.push_back(first + " >= " + end(dimension));
  return tests;
}

std::string Layout::clamped(std::size_t dimension, const std::string& id) const {
  if (end(dimension).empty())
    return begin(dimension).empty() ? id : fmt::format("max({}, {})", id, begin(dimension));
  return begin(dimension).empty()
             ? fmt::format("min({}, {} - 1)", id, end(dimension))
             : fmt::format("clamp({}, {}, {} - 1)", id, begin(dimension), end(dimension));
}

std::string Layout::unless_empty() const {
  Texts tests;
  for (std::size_t dimension = 0; dimension < ends_.size(); ++dimension) {
    const bool is_never_empty =
        begin(dimension).empty() &&
        std::ranges::count(piece_.relaunch.arguments, end(dimension), &AddedArgument::name) > 0;
    if (!end(dimension).empty() && !is_never_empty)
      tests.push_back(
          fmt::format("{} <= {}", end(dimension), begin(dimension).empty() ? "0" : begin(dimension)));
  }
  return return_if_any(tests);
}

Substitution Layout::with_ids(std::array<std::string, 3> ids, Substitution otherwise) const {
  return [query = id_query(), ids = std::move(ids),
          otherwise = std::move(otherwise)](const Node& node) -> std::optional<std::string> {
    if (!node.is(Kind::call, query) || !node.is_built_in()) return otherwise ? otherwise(node) : std::nullopt;
    const std::string& id = ids.at(static_cast<std::size_t>(*node[0].value));
    const Node& user = *node.parent;
    const bool is_converted =
        user.kind == Kind::variable || user.kind == Kind::other || user.is(Kind::assignment, "=");
    const bool is_tight = id.find(' ') == std::string::npos ||
                          (id.ends_with(')') && std::isalpha(id[0]) != 0 && id.find('(') < id.find(' '));
    if (id.empty()) return std::nullopt;
    return is_converted ? id : (user.kind == Kind::cast ? "" : "(size_t)") + (is_tight ? id : "(" + id + ")");
  };
}

std::string Layout::as_iteration(const Nodes& statements, const Substitution& substitute) const {
  std::string lines;
  for (const Node* statement : statements) {
    lines += editor_.lines_of(*statement, [&](const Node& node) -> std::optional<std::string> {
      if (!is_return(node)) return substitute(node);
      if (node.enclosing(Kind::loop) != nullptr || !node.children.empty())
        throw Unsupported("it returns from inside a loop");
      return "continue";
    });
  }
  return lines;
}

void Layout::write(const std::string& defines, const Texts& sides, const Sides& group,
                   const std::string& lines) const {
  editor_.insert_above(piece_.function, defines);
  editor_.replace_body(piece_.function, lines);
  if (of_groups_) return;
  Texts all = sides;
  all.resize(3, "1");
  editor_.wrap(piece_.function.span,
               fmt::format("__attribute__((reqd_work_group_size({})))\n", fmt::join(all, ", ")), "");
  draft_.relaunch.group = group;
}

std::string return_if_any(const Texts& conditions) {
  return conditions.empty() ? "" : fmt::format("if ({}) return;\n", fmt::join(conditions, " || "));
}

std::string define_line(const std::string& name, std::size_t value, const std::string& remark) {
  return fmt::format("#define {} {}{}\n", name, value, remark.empty() ? "" : "  // " + remark);
}

Texts required_group(const Workpiece& piece, const Editor& editor) {
  const std::string& text = piece.program.text.chars;
  const std::vector<Span> words =
      find_word(text, {piece.function.span.begin, piece.function.body().span.begin}, "reqd_work_group_size");
  Texts sides;
  if (words.empty() || piece.launch.local.empty()) return sides;
  int depth = 0;
  for (std::size_t at = text.find('(', words.front().end), first = at + 1; sides.size() < 3; ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth > 1 || (depth == 1 && text[at] != ',')) continue;
    const std::string side = editor.text_of({std::exchange(first, at + 1), at});
    sides.push_back(side.find_first_of(" +-*/<") == std::string::npos ? side : "(" + side + ")");
  }
  return sides;
}

}  // namespace clwhy::why
