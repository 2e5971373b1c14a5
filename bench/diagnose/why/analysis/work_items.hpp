// How a kernel finds its place in the launch.
#pragma once

#include "diagnose/why/source/kernel.hpp"

namespace clwhy::why {

// get_global_id, get_local_size and the others that take a dimension.
bool is_query(const Node& node);

// Calls of get_global_id, and group id * local size + local id, each with its dimension. A constant counts as
// the local size if it equals that side of `group`.
std::map<const Node*, std::size_t> global_ids(const Kernel& kernel,
                                              const std::vector<std::size_t>& group = {});

// The same for get_global_size, and the number of groups * local size.
std::map<const Node*, std::size_t> global_sizes(const Kernel& kernel);

// Why it may need the group shape that it has, or nothing.
std::string dependence_on_groups(const Kernel& kernel, const std::vector<std::size_t>& group = {});

}  // namespace clwhy::why
