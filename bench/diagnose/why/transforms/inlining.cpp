#include "diagnose/why/transforms/inlining.hpp"

#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kMostInlinedBorders = 12;
constexpr std::size_t kMostInlinedLoops = 12;  // in the kernel afterwards, past which no step gains

// It ends in its only return, and its text would mean the same in the kernel.
bool can_be_written_out(const Node& helper, const Workpiece& piece) {
  const Nodes returns = nodes_in(helper, is_return);
  const Nodes own = nodes_in(piece.function, is_declared);
  const auto is_out_of_place = [&](const Node& node) {
    const Node* declaration = piece.program.declaration_of(node);
    const bool is_foreign = (node.kind == Kind::reference || node.kind == Kind::call) &&
                            (declaration == nullptr || !is_within(*declaration, helper));
    return node.kind == Kind::unevaluated || node.type.is_volatile ||
           (is_return(node) && !node.children.empty() && node[0].type.is_address()) ||
           (node.kind == Kind::parameter && node.type.is_array()) ||
           (is_foreign && std::ranges::count(own, node.name, &Node::name) > 0);
  };
  const std::string& text = piece.program.text.chars;
  return helper.has_body() && !helper.has(is_out_of_place) &&
         (returns.empty() || (returns.size() == 1 && returns[0] == &helper.body().children.back())) &&
         find_word(text, {0, text.size()}, "undef").empty();
}

// The call can run ahead of the rest of its statement.
bool can_go_first(const Node& call, const Workpiece& piece) {
  const Node& statement = statement_around(call);
  const bool is_straight = &statement == &call || statement.kind == Kind::assignment ||
                           (statement.kind == Kind::declaration && statement.children.size() == 1);
  const bool acts = !is_pure(call, piece.kernel);
  const auto could_tell = [&](const Node& other) {
    if (&other == &statement || is_within(other, call) || is_within(call, other))
      return other.is(Kind::binary, ",") && is_within(call, other);
    const bool writes = other.kind == Kind::assignment || other.is_step() ||
                        (other.kind == Kind::call && !is_pure(other, piece.kernel));
    return writes || (acts && (other.kind == Kind::call || is_place(other)));
  };
  return is_straight && !statement.has(could_tell) &&
         conditions_at(call).size() == conditions_at(statement).size() &&
         (statement.parent->kind != Kind::block || statement.parent->parent->kind != Kind::switch_statement);
}

void write_out(const Node& call, const Workpiece& piece, Draft& draft) {
  Editor& editor = draft.editor;
  const Node& helper = *piece.program.declaration_of(call);
  std::map<const Node*, std::string> names;
  const auto name_for = [&](const Node& variable) {
    const bool is_free = find_word(piece.program.text.chars, piece.function.span, variable.name).empty();
    return names[&variable] = is_free ? variable.name : draft.local_name(variable.name);
  };
  std::string lines;
  for (std::size_t index = 0; index < call.children.size(); ++index) {
    const Node& parameter = helper[index];
    const Node* given =
        call[index].kind == Kind::reference ? piece.program.declaration_of(call[index]) : nullptr;
    const bool is_fixed = !piece.kernel.changes(parameter, helper);
    if (given != nullptr && is_fixed && piece.values.is_fixed(*given) &&
        (given->type.is_address() && parameter.type.is_address()
             ? given->type.target().name == parameter.type.target().name
             : given->type.name == parameter.type.name)) {
      names[&parameter] = given->name;
      continue;
    }
    lines += fmt::format("{}{} {} = {};\n", is_fixed && !parameter.type.is_address() ? "const " : "",
                         type_text(parameter, editor), name_for(parameter), editor.text_of(call[index]));
  }
  for (const Node* variable : nodes_in(helper.body(), is_declared)) name_for(*variable);
  Substitution renamed;
  renamed = [&](const Node& node) -> std::optional<std::string> {
    const Node* variable = node.kind == Kind::reference ? piece.program.declaration_of(node) : nullptr;
    if (names.contains(variable) && names.at(variable) != node.name) return names.at(variable);
    const auto is_renamed = [&](const Node& one) {
      return names.contains(&one) && names.at(&one) != one.name;
    };
    if (node.kind != Kind::declaration || std::ranges::none_of(node.children, is_renamed))
      return std::nullopt;
    Texts declarators;
    for (const Node& one : node.children) {
      if (type_text(one, editor) != type_text(node[0], editor) || (&one != &node[0] && one.type.is_address()))
        throw Unsupported("the variables of " + helper.name + " cannot be renamed");
      const Node* first = initialiser_of(one);
      declarators.push_back(names.at(&one) + array_sizes(one, editor) +
                            (first == nullptr ? "" : " = " + editor.text_of(*first, renamed)));
    }
    return fmt::format("{} {};", type_text(node[0], editor), fmt::join(declarators, ", "));
  };
  std::string result;
  for (const Node* statement : statements_of(helper.body())) {
    if (!is_return(*statement)) lines += editor.lines_of(*statement, renamed);
    if (!is_return(*statement) || statement->children.empty()) continue;
    const Node& value = (*statement)[0];
    result = (value.type.name == call.type.name ? "" : "(" + call.type.name + ")") +
             editor.operand(value, renamed);
  }
  const Node& statement = statement_around(call);
  if (&statement != &call || !result.empty())
    lines += editor.lines_of(statement, replacing({{&call, result}}), false);
  editor.replace_statement(statement, lines);
}

// The helpers in which a node passes the test.
void need_written_out(const Workpiece& piece, const std::function<bool(const Node&)>& test) {
  if (!piece.outline.variability().empty() || piece.outline.has_variable_types() ||
      !piece.kernel.obscurity().empty() || piece.kernel.find(is_loop).size() > kMostInlinedLoops)
    return;
  for (const Node* call :
       nodes_in(piece.function, [](const Node& node) { return node.kind == Kind::call; })) {
    const Node* helper = piece.program.declaration_of(*call);
    if (helper == nullptr || !piece.kernel.reaches(*helper, test) || !can_be_written_out(*helper, piece) ||
        !can_go_first(*call, piece))
      continue;
    need_own_kernel(piece);
    throw Preparation{[call](const Workpiece& same, Draft& draft) { write_out(*call, same, draft); }};
  }
}

}  // namespace

void need_inlined_helpers(const Workpiece& piece) {
  need_written_out(piece, [](const Node& node) { return is_loop(node) || is_query(node); });
}

void need_inlined_borders(const Workpiece& piece) {
  const auto tests_an_index = [](const Node& node) {
    return (is_clamp(node) || node.kind == Kind::conditional) && holds_an_index(node.type);
  };
  const auto calls_one = [&](const Node& node) {
    return node.kind == Kind::call && !node.is_built_in() &&
           piece.kernel.reaches(*piece.program.declaration_of(node), tests_an_index);
  };
  if (piece.kernel.find(calls_one).size() <= kMostInlinedBorders) need_written_out(piece, tests_an_index);
}

}  // namespace clwhy::why
