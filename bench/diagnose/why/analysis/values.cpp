#include "diagnose/why/analysis/values.hpp"

#include <algorithm>

#include "diagnose/why/analysis/loops.hpp"
#include "diagnose/why/analysis/work_items.hpp"

namespace clwhy::why {
namespace {

Polynomial first_side(const char* query) { return Polynomial::symbol(query_symbol(query, 0)); }

bool has_an_id(const Polynomial& value) {
  return std::ranges::any_of(value.symbols(),
                             [](const std::string& name) { return name.starts_with("get_"); });
}

// As by `if (x < 0) x = 0;`
bool is_only_corrected(const Node& variable) {
  const Node* first = variable.kind == Kind::variable ? initialiser_of(variable) : nullptr;
  if (first == nullptr || !holds_an_index(variable.type) || !holds_an_index(first->type) ||
      variable.enclosing(Kind::function) == nullptr || !references_to(variable, *first).empty())
    return false;
  bool is_corrected = false;
  for (const Node* use : references_to(variable, *variable.enclosing(Kind::function))) {
    const Node& user = *use->parent;
    if (!user.is_step() && (user.kind != Kind::assignment || use != &user[0])) continue;
    const Node* branch = user.enclosing(Kind::if_statement);
    is_corrected = branch != nullptr && !references_to(variable, (*branch)[0]).empty();
    if (!is_corrected) break;
  }
  return is_corrected;
}

std::size_t element_bytes(const Type& type) {
  return type.form == Type::Form::array ? element_bytes(type.target()) : type.bytes;
}

}  // namespace

bool holds_an_index(const Type& type) {
  return type.form == Type::Form::integer && !type.is_vector() && type.bytes >= 4;
}

bool is_clamp(const Node& node) {
  return node.is_built_in() && (node.name == "min" || node.name == "max" || node.name == "clamp");
}

std::string query_symbol(const std::string& query, std::size_t dimension) {
  return fmt::format("{}({})", query, dimension);
}

bool is_global_id(const Polynomial& value) {
  return value == first_side("get_global_id") ||
         value == first_side("get_group_id") * first_side("get_local_size") + first_side("get_local_id");
}

bool is_global_size(const Polynomial& value) {
  return value == first_side("get_global_size") ||
         value == first_side("get_num_groups") * first_side("get_local_size");
}

Values::Values(const Kernel& kernel)
    : kernel_(kernel), changed_(variables_written(kernel.function(), kernel)) {
  for (const Node* variable : kernel.find(
           [](const Node& node) { return node.kind == Kind::variable || node.kind == Kind::parameter; }))
    find_definition(*variable);
}

void Values::find_definition(const Node& variable) {
  const Node& function = *variable.enclosing(Kind::function);
  if (variable.kind == Kind::parameter) {
    const Nodes calls = kernel_.find(
        [&](const Node& node) { return node.kind == Kind::call && node.declaration == function.name_at; });
    if (calls.size() == 1 && !changed_.contains(&variable))
      definitions_[&variable] = &(*calls.front())[&variable - function.children.data()];
    return;
  }
  if (variable.type.form == Type::Form::array || variable.type.is_volatile ||
      variable.type.space != AddressSpace::in_private)
    return;
  const Nodes uses = references_to(variable, function);
  if (const Node* first = initialiser_of(variable)) {
    if (!changed_.contains(&variable) && references_to(variable, *first).empty())
      definitions_[&variable] = first;
    return;
  }
  // As in C89: declared at the top, and assigned once ahead of every use.
  const Node* assignment = uses.empty() ? nullptr : uses.front()->parent;
  if (assignment == nullptr || !assignment->is(Kind::assignment, "=") || &(*assignment)[0] != uses.front() ||
      assignment->parent->kind != Kind::block || kernel_.changes(variable, function, assignment))
    return;
  const auto follows = [&](const Node* use) {
    return use->span.begin >= assignment->span.end && is_within(*use, *assignment->parent);
  };
  if (std::all_of(uses.begin() + 1, uses.end(), follows)) definitions_[&variable] = &(*assignment)[1];
}

const Node* Values::definition_of(const Node& variable) const {
  return definitions_.contains(&variable) ? definitions_.at(&variable) : nullptr;
}

bool Values::is_fixed(const Node& variable) const {
  const bool is_memory = variable.type.space != AddressSpace::in_private;
  return definitions_.contains(&variable) || (is_memory && variable.type.form == Type::Form::array) ||
         variable.type.space == AddressSpace::constant || variable.enclosing(Kind::function) == nullptr ||
         (variable.kind == Kind::parameter && !changed_.contains(&variable));
}

bool Values::counts_loop_around(const Node& variable, const Node& use) const {
  for (const Node* loop = use.enclosing(Kind::loop); loop != nullptr; loop = loop->enclosing(Kind::loop)) {
    if (is_within(use, loop->body()) && variables_written((*loop)[kLoopStep], kernel_).contains(&variable))
      return !variables_written(loop->body(), kernel_).contains(&variable) &&
             !variables_written((*loop)[kLoopCondition], kernel_).contains(&variable);
  }
  return false;
}

bool Values::is_steady(const Node& expression) const {
  return is_pure(expression, kernel_) &&
         std::ranges::all_of(variables_named(expression, kernel_), [&](const Node* variable) {
           return is_fixed(*variable) || counts_loop_around(*variable, expression);
         });
}

const Node* Values::lane_of(const Node& swizzle) const {
  const std::size_t lane = std::string_view("xyzw").find(swizzle.name.back());
  if (swizzle.kind != Kind::swizzle || swizzle.name.size() != 2 || lane == std::string::npos) return nullptr;
  const Node* variable =
      swizzle[0].kind == Kind::reference ? kernel_.program().declaration_of(swizzle[0]) : nullptr;
  const Node* list = variable == nullptr ? nullptr : definition_of(*variable);
  if (list == nullptr || !is_steady(*list)) return nullptr;
  while (list->kind == Kind::other && list->children.size() == 1) list = &(*list)[0];
  return list->kind == Kind::other && list->children.size() == variable->type.lanes ? &(*list)[lane]
                                                                                    : nullptr;
}

std::optional<LoopRange> Values::range_of(const Node& loop) const {
  const Node& start = loop[kLoopStart];
  const Node& test = loop[kLoopCondition];
  const Node& step = loop[kLoopStep];
  const bool counts_up = step.is(Kind::unary, "++") || step.is(Kind::assignment, "+=");
  const bool has_bound = test.is(Kind::binary, "<") || test.is(Kind::binary, "<=");
  if (!counts_up || !has_bound || test[0].kind != Kind::reference || step[0].kind != Kind::reference ||
      step[0].declaration != test[0].declaration)
    return std::nullopt;
  LoopRange range{kernel_.program().declaration_of(test[0]), nullptr, &test[1],
                  step.is_step() ? nullptr : &step[1], test.name == "<="};
  if (range.counter == nullptr || !holds_an_index(range.counter->type) ||
      test[1].type.form != Type::Form::integer)
    return std::nullopt;
  if (start.kind == Kind::declaration && start.children.size() == 1 && &start[0] == range.counter)
    range.start = initialiser_of(start[0]);
  if (start.is(Kind::assignment, "=") && start[0].kind == Kind::reference &&
      start[0].declaration == test[0].declaration)
    range.start = &start[1];
  const auto stays = [&](const Node* part) {
    return part == nullptr || (is_pure(*part, kernel_) && !varies_in(*part, loop));
  };
  const bool rises = range.step == nullptr || is_positive(*range.step, kernel_);
  if (range.start == nullptr || range.start->type.form != Type::Form::integer ||
      !is_pure(*range.start, kernel_) || !references_to(*range.counter, *range.start).empty() || !rises ||
      !stays(range.bound) || !stays(range.step) ||
      variables_written(loop.body(), kernel_).contains(range.counter))
    return std::nullopt;
  return range;
}

bool Values::varies_in(const Node& expression, const Node& loop) const {
  const Variables written = variables_written(loop, kernel_);
  const auto varies = [&](const Node* variable) {
    const bool is_outside = variable->enclosing(Kind::function) == nullptr ||
                            (variable->enclosing(Kind::function) == loop.enclosing(Kind::function) &&
                             !is_within(*variable, loop));
    if (is_outside && !written.contains(variable)) return false;
    return definition_of(*variable) == nullptr || varies_in(*definition_of(*variable), loop);
  };
  const auto is_written = [&](const Node* variable) { return written.contains(variable); };
  const bool reads_through_pointer = expression.has([&](const Node& node) {
    return std::ranges::any_of(kernel_.targets(node), is_written, &Location::declaration);
  });
  return std::ranges::any_of(variables_named(expression, kernel_), varies) || reads_through_pointer ||
         !is_pure(expression, kernel_) ||
         (reads_memory(expression, kernel_) && has_side_effects(loop, kernel_));
}

bool Values::varies_in(const std::string& symbol, const Node& loop) const {
  const auto& [node, operands] = symbols_.at(symbol);
  const auto has_varying_part = [&](const Polynomial& operand) {
    return std::ranges::any_of(operand.symbols(),
                               [&](const std::string& part) { return varies_in(part, loop); });
  };
  if (!operands.empty()) return std::ranges::any_of(operands, has_varying_part);
  if ((node->value && node->children.empty()) || node->kind == Kind::literal || is_query(*node)) return false;
  if (node->enclosing(Kind::function) == nullptr) return false;
  const bool is_inside =
      is_within(*node, loop) || node->enclosing(Kind::function) != loop.enclosing(Kind::function);
  const bool is_argument = node->parent == &kernel_.function();
  return (is_inside && !is_argument) || variables_written(loop, kernel_).contains(node);
}

bool Values::is_steady(const std::string& symbol) const {
  const auto& [node, operands] = symbols_.at(symbol);
  const auto has_steady_parts = [&](const Polynomial& operand) {
    return std::ranges::all_of(operand.symbols(), [&](const std::string& part) { return is_steady(part); });
  };
  const bool is_variable = node->kind == Kind::variable || node->kind == Kind::parameter;
  return is_variable ? is_fixed(*node) : std::ranges::all_of(operands, has_steady_parts);
}

Polynomial Values::named(const std::string& name, Symbol symbol) const {
  symbols_.emplace(name, std::move(symbol));
  return Polynomial::symbol(name);
}

Polynomial Values::of_variable(const Node& variable) const {
  const Node* definition = definition_of(variable);
  if (definition != nullptr && holds_an_index(variable.type) && holds_an_index(definition->type) &&
      is_steady(*definition))
    return of(*definition);
  return named(fmt::format("{}@{}", variable.name, variable.name_at), {&variable});
}

Polynomial Values::of_literal(const Node& literal) const {
  const Program& program = kernel_.program();
  const TokenPath& path = program.paths[program.text.origins[literal.span.begin].token];
  if (std::ranges::none_of(path, &Frame::is_constant)) return static_cast<std::int64_t>(*literal.value);
  const Frame& own = path.back();
  return named(fmt::format("{}#{}:{}={}", own.macro, own.where.file, own.where.begin, literal.name),
               {&literal});
}

Polynomial Values::of_operation(const Node& node) const {
  const bool is_product = node.is_built_in() && (node.name == "mul24" || node.name == "mad24");
  if (node.is(Kind::binary, "+")) return of(node[0]) + of(node[1]);
  if (node.is(Kind::binary, "-")) return of(node[0]) - of(node[1]);
  if (node.is(Kind::unary, "-")) return 0 - of(node[0]);
  if (node.is(Kind::binary, "*") || is_product)
    return of(node[0]) * of(node[1]) + (node.children.size() > 2 ? of(node[2]) : 0);
  if (node.is(Kind::binary, "<<")) {
    const std::optional<std::int64_t> bits = of(node[1]).number();
    if (bits && *bits >= 0 && *bits < 31) return of(node[0]) * (std::int64_t{1} << *bits);
  }
  Symbol symbol{&node};
  std::string name = node.type.name + node.name;
  for (const Node& operand : node.children)
    name += "(" + symbol.operands.emplace_back(of(operand)).text() + ")";
  const bool is_number = node.value && std::ranges::all_of(symbol.operands, [](const Polynomial& one) {
                           return one.number().has_value();
                         });
  return is_number ? static_cast<std::int64_t>(*node.value) : named(name, symbol);
}

Polynomial Values::of(const Node& node) const {
  if (known_.contains(&node)) return known_.at(&node);
  const auto compute = [&]() -> Polynomial {
    const Node* variable = node.kind == Kind::reference ? kernel_.program().declaration_of(node) : nullptr;
    const auto is_integer = [](const Node& part) {
      return part.type.form == Type::Form::integer && !part.type.is_vector();
    };
    const bool is_exact = node.value && std::abs(*node.value) < 0x1p53 && is_integer(node);
    if (variable != nullptr) return of_variable(*variable);
    if (node.kind == Kind::literal && is_exact) return of_literal(node);
    // An enumerator or a sizeof can follow a define too.
    if (node.children.empty() && is_exact)
      return named(fmt::format("{}@{}={}", node.span.of(kernel_.program().text.chars),
                               node.declaration.value_or(0), *node.value),
                   {&node});
    if (is_query(node) && node[0].value) return named(query_symbol(node.name, *node[0].value), {&node});
    if (node.kind == Kind::swizzle && holds_an_index(node.type) && lane_of(node) != nullptr &&
        is_integer(*lane_of(node)))
      return of(*lane_of(node));
    if (node.kind == Kind::cast && holds_an_index(node.type) && is_integer(node.children.back()))
      return of(node.children.back());
    const bool is_operation = (node.kind == Kind::binary && node.name != ",") ||
                              node.kind == Kind::conditional || node.is(Kind::unary, "-") ||
                              (node.is_built_in() && !node.children.empty());
    if (is_operation && is_integer(node) && std::ranges::all_of(node.children, is_integer))
      return of_operation(node);
    return named(fmt::format("value@{}-{}", node.span.begin, node.span.end), {&node});
  };
  return known_[&node] = compute();
}

Polynomial Values::roughly(const Polynomial& value) const {
  return value.substituted([&](const std::string& name) -> Polynomial {
    const auto& [node, operands] = symbols_.at(name);
    if (node->value && node->kind != Kind::variable) return static_cast<std::int64_t>(*node->value);
    if (is_only_corrected(*node)) return roughly(of(*initialiser_of(*node)));
    if (node->kind == Kind::conditional && !operands.empty()) {
      const auto [first, second] = std::pair(roughly(operands[1]), roughly(operands[2]));
      if (has_an_id(first) != has_an_id(second)) return has_an_id(first) ? first : second;
    }
    if (!is_clamp(*node) || operands.empty()) return Polynomial::symbol(name);
    return roughly(operands[roughly(operands[0]).number() ? 1 : 0]);
  });
}

std::optional<Address> Values::pointed_at(const Node& pointer) const {
  const Node* variable =
      pointer.kind == Kind::reference ? kernel_.program().declaration_of(pointer) : nullptr;
  if (variable != nullptr && definition_of(*variable) != nullptr)
    return is_steady(*definition_of(*variable)) ? pointed_at(*definition_of(*variable)) : std::nullopt;
  if (variable != nullptr && variable->parent == &kernel_.function() && is_fixed(*variable))
    return Address{{variable, true}};
  if (pointer.type.form == Type::Form::array) return placed_at(pointer);
  if (pointer.is(Kind::unary, "&") && pointer[0].kind == Kind::subscript) return placed_at(pointer[0]);
  if (pointer.kind == Kind::cast) {
    const Node& inner = pointer.children.back();
    const bool is_alike = inner.type.is_address() && inner.type.target().bytes == pointer.type.target().bytes;
    return is_alike ? pointed_at(inner) : std::nullopt;
  }
  if (!pointer.is(Kind::binary, "+") && !pointer.is(Kind::binary, "-")) return std::nullopt;
  const std::size_t side = pointer[0].type.is_address() ? 0 : 1;
  std::optional<Address> address = pointed_at(pointer[side]);
  if (pointer.type.target().form == Type::Form::array) return std::nullopt;
  if (address) address->index = address->index + of(pointer[1 - side]) * (pointer.name == "+" ? 1 : -1);
  return address;
}

std::optional<Address> Values::placed_at(const Node& place) const {
  if (place.kind == Kind::reference) {
    const Node* variable = kernel_.program().declaration_of(place);
    return variable != nullptr && variable->kind == Kind::variable ? std::optional(Address{{variable}})
                                                                   : std::nullopt;
  }
  if (!is_place(place) || place.children.empty()) return std::nullopt;
  if (place.kind != Kind::subscript)
    return place[0].type.is_address() ? pointed_at(place[0]) : placed_at(place[0]);
  if (!place[0].type.is_address()) return std::nullopt;
  std::optional<Address> address = pointed_at(place[0]);
  if (!address) return address;
  const auto row =
      static_cast<std::int64_t>(place.type.bytes / std::max<std::size_t>(element_bytes(place.type), 1));
  if (place.type.is_array() && address->base.is_pointee)
    return std::nullopt;  // a define can give the row's length
  address->index = address->index + of(place[1]) * row;
  return address;
}

std::optional<Address> Values::address_of(const Access& access) const {
  if (access.form == Access::Form::atomic) return pointed_at(*access.pointer);
  const bool is_in_struct_array = access.node->has(
      [](const Node& node) { return node.kind == Kind::member && node.type.form == Type::Form::array; });
  if (access.form != Access::Form::plain && access.form != Access::Form::lane) return std::nullopt;
  return is_in_struct_array ? std::nullopt : placed_at(*access.node);
}

}  // namespace clwhy::why
