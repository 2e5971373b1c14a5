// How a kernel finds its place in the launch.
#pragma once

#include "diagnose/why/source/kernel.hpp"

namespace clwhy::why {

// get_global_id, get_local_size and the others that take a dimension.
bool is_query(const Node& node);

// Calls of get_global_id, and group id * local size + local id, each with its dimension.
std::map<const Node*, std::size_t> global_ids(const Kernel& kernel);

// Why it may need the group shape that it has, or nothing.
std::string dependence_on_groups(const Kernel& kernel);

}  // namespace clwhy::why
