// What a statement or an expression reads and changes, through the functions that it calls.
#pragma once

#include "diagnose/why/source/kernel.hpp"
#include "support/error.hpp"

namespace clwhy::why {

using Nodes = std::vector<const Node*>;
using Variables = std::set<const Node*>;
using Accesses = std::vector<const Access*>;

// In the order of the source.
Nodes nodes_in(const Node& node, const std::function<bool(const Node&)>& test);
Nodes references_to(const Node& variable, const Node& scope);
Accesses accesses_in(const Node& node, const Kernel& kernel);

// The private variables that it may assign, without those that it only declares.
Variables variables_written(const Node& node, const Kernel& kernel);
Variables variables_named(const Node& node, const Kernel& kernel);

// Whether anything but its own work-item could tell that it ran: a store, an atomic, a barrier.
bool has_side_effects(const Node& node, const Kernel& kernel);
// The same for anything outside its own group.
bool has_global_effects(const Node& node, const Kernel& kernel);

bool reads_memory(const Node& node, const Kernel& kernel);
bool has_collective(const Node& node, const Kernel& kernel);

// Running it again, or not at all, changes nothing.
bool is_pure(const Node& expression, const Kernel& kernel);

// The loop or switch that a break or a continue ends; for a return, its function.
const Node* target_of(const Node& jump);

// The jumps in a statement that leave it.
Nodes jumps_out_of(const Node& statement);

bool is_within(const Node& node, const Node& scope);
bool is_loop(const Node& node);
bool is_return(const Node& node);

// A variable or a parameter.
bool is_declared(const Node& node);

// Those of a block, or else the statement itself.
Nodes statements_of(const Node& body);

// The statement of a block, a branch or a loop's body that the node is part of.
const Node& statement_around(const Node& node);

// The parts of `a && b && c`.
Nodes operands_of(const Node& node, const char* joint);

}  // namespace clwhy::why
