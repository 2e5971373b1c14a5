#include "diagnose/why/analysis/effects.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

void each_reached(const Node& node, const Kernel& kernel, const std::function<void(const Node&)>& visit) {
  std::ignore = kernel.reaches(node, [&](const Node& one) { return visit(one), false; });
}

// In a way that is no access.
bool acts_unseen(const Node& node) {
  const auto has = [&](const char* part) { return node.name.find(part) != std::string::npos; };
  return node.kind == Kind::assembly ||
         (node.is_built_in() &&
          (has("write_") || has("printf") || has("pipe") || has("fence") || has("enqueue")));
}

}  // namespace

Nodes nodes_in(const Node& node, const std::function<bool(const Node&)>& test) {
  Nodes found;
  node.each([&](const Node& one) {
    if (test(one)) found.push_back(&one);
  });
  return found;
}

Nodes references_to(const Node& variable, const Node& scope) {
  return nodes_in(scope, [&](const Node& node) {
    return node.kind == Kind::reference && node.declaration == variable.name_at;
  });
}

Accesses accesses_in(const Node& node, const Kernel& kernel) {
  std::set<const Node*> reached;
  each_reached(node, kernel, [&](const Node& one) { reached.insert(&one); });
  Accesses found;
  for (const Access& access : kernel.accesses()) {
    if (reached.contains(access.node)) found.push_back(&access);
  }
  return found;
}

Variables variables_written(const Node& node, const Kernel& kernel) {
  Locations places;
  each_reached(node, kernel, [&](const Node& one) {
    if (one.kind == Kind::assignment || one.is_step()) places.merge(kernel.locations(one[0]));
    if (!one.is_built_in() || one.name.starts_with("vload")) return;
    for (const Node& argument : one.children) places.merge(kernel.targets(argument));
  });
  Variables written;
  for (const Location& place : places) {
    if (!place.is_pointee && place.space() == AddressSpace::in_private) written.insert(place.declaration);
  }
  return written;
}

Variables variables_named(const Node& node, const Kernel& kernel) {
  Variables named;
  for (const Node* use : nodes_in(node, [](const Node& one) { return one.kind == Kind::reference; })) {
    const Node* declaration = kernel.program().declaration_of(*use);
    if (declaration != nullptr && declaration->kind != Kind::function) named.insert(declaration);
  }
  return named;
}

bool has_side_effects(const Node& node, const Kernel& kernel) {
  const auto is_seen = [](const Access* access) { return access->stores || access->is_volatile(); };
  return std::ranges::any_of(accesses_in(node, kernel), is_seen) || kernel.reaches(node, acts_unseen) ||
         has_collective(node, kernel);
}

bool has_global_effects(const Node& node, const Kernel& kernel) {
  const auto is_seen = [](const Access* access) {
    const auto is_local = [](const Location& target) { return target.space() == AddressSpace::local; };
    return (access->stores || access->is_volatile()) && !std::ranges::all_of(access->targets, is_local);
  };
  return std::ranges::any_of(accesses_in(node, kernel), is_seen) || kernel.reaches(node, acts_unseen);
}

bool reads_memory(const Node& node, const Kernel& kernel) {
  return std::ranges::any_of(accesses_in(node, kernel), &Access::loads) ||
         kernel.reaches(node,
                        [](const Node& one) { return one.is_built_in() && one.name.starts_with("read_"); });
}

bool has_collective(const Node& node, const Kernel& kernel) { return kernel.reaches(node, is_collective); }

bool is_pure(const Node& expression, const Kernel& kernel) {
  const auto is_callees = [&](const Node* variable) {
    return variable->enclosing(Kind::function) != expression.enclosing(Kind::function);
  };
  return !has_side_effects(expression, kernel) &&
         std::ranges::all_of(variables_written(expression, kernel), is_callees);
}

const Node* target_of(const Node& jump) {
  const Node* above = jump.parent;
  const auto ends_here = [&] {
    return above->kind == Kind::function || (above->kind == Kind::loop && jump.name != "return") ||
           (above->kind == Kind::switch_statement && jump.name == "break");
  };
  while (!ends_here()) above = above->parent;
  return above;
}

Nodes jumps_out_of(const Node& statement) {
  return nodes_in(statement, [&](const Node& node) {
    return node.kind == Kind::jump && !is_within(*target_of(node), statement);
  });
}

bool is_within(const Node& node, const Node& scope) {
  const Node* above = &node;
  while (above != nullptr && above != &scope) above = above->parent;
  return above != nullptr;
}

bool is_loop(const Node& node) { return node.kind == Kind::loop; }

bool is_declared(const Node& node) { return node.kind == Kind::variable || node.kind == Kind::parameter; }

bool is_return(const Node& node) { return node.is(Kind::jump, "return"); }

Nodes statements_of(const Node& body) {
  if (body.kind != Kind::block) return {&body};
  Nodes statements;
  for (const Node& statement : body.children) statements.push_back(&statement);
  return statements;
}

const Node& statement_around(const Node& node) {
  const Node& above = *node.parent;
  const bool is_statement = above.kind == Kind::block || above.kind == Kind::function ||
                            (above.kind == Kind::if_statement && &node != &above[0]) ||
                            (above.kind == Kind::loop && &node == &above.body());
  return is_statement ? node : statement_around(above);
}

Nodes operands_of(const Node& node, const char* joint) {
  if (!node.is(Kind::binary, joint)) return {&node};
  Nodes operands = operands_of(node[0], joint);
  std::ranges::copy(operands_of(node[1], joint), std::back_inserter(operands));
  return operands;
}

}  // namespace clwhy::why
