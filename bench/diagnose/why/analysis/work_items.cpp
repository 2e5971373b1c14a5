#include "diagnose/why/analysis/work_items.hpp"

#include <algorithm>
#include <array>

namespace clwhy::why {
namespace {

// The dimension, if the node is this query or a constant variable that holds it.
std::optional<double> dimension_of(const Node& node, const char* query, const Kernel& kernel) {
  if (node.is(Kind::call, query) && node.is_built_in()) return node[0].value;
  if (node.kind == Kind::cast) return dimension_of(node.children.back(), query, kernel);
  const Node* variable = node.kind == Kind::reference ? kernel.program().declaration_of(node) : nullptr;
  const Node* first = variable == nullptr ? nullptr : initialiser_of(*variable);
  if (first == nullptr || first->span.end > node.span.begin ||
      kernel.changes(*variable, kernel.program().root))
    return std::nullopt;
  return dimension_of(*first, query, kernel);
}

std::optional<double> composed_dimension(const Node& sum, const Kernel& kernel,
                                         const std::vector<std::size_t>& group) {
  if (!sum.is(Kind::binary, "+")) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    const std::optional<double> dimension = dimension_of(sum[side], "get_local_id", kernel);
    const Node& start = sum[1 - side];
    if (!dimension || !start.is(Kind::binary, "*")) continue;
    for (const std::size_t factor : {0, 1}) {
      const bool is_its_side = *dimension < group.size() && start[1 - factor].value == group[*dimension];
      if (dimension_of(start[factor], "get_group_id", kernel) == dimension &&
          (is_its_side || dimension_of(start[1 - factor], "get_local_size", kernel) == dimension))
        return dimension;
    }
  }
  return std::nullopt;
}

// get_num_groups * get_local_size
std::optional<double> composed_size(const Node& node, const Kernel& kernel) {
  if (!node.is(Kind::binary, "*")) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    const std::optional<double> dimension = dimension_of(node[side], "get_num_groups", kernel);
    if (dimension && dimension_of(node[1 - side], "get_local_size", kernel) == dimension) return dimension;
  }
  return std::nullopt;
}

// Local memory that is never written passes nothing between work-items.
bool may_share_local_memory(const Kernel& kernel) {
  const auto is_local = [](const Node& node) {
    return node.kind == Kind::reference &&
           (node.type.space == AddressSpace::local ||
            (node.type.is_address() && node.type.target().space == AddressSpace::local));
  };
  const auto may_write = [](const Access& access) {
    const auto in_local = [](const Location& target) { return target.space() == AddressSpace::local; };
    return (access.stores || access.form == Access::Form::opaque) &&
           (access.targets.empty() || std::ranges::any_of(access.targets, in_local));
  };
  return !kernel.find(is_local).empty() &&
         (!kernel.obscurity().empty() || std::ranges::any_of(kernel.accesses(), may_write));
}

}  // namespace

bool is_query(const Node& node) {
  return node.is_built_in() && node.children.size() == 1 &&
         (node.name.starts_with("get_global_") || node.name.starts_with("get_local_") ||
          node.name == "get_group_id" || node.name == "get_num_groups" ||
          node.name == "get_enqueued_local_size");
}

std::map<const Node*, std::size_t> global_ids(const Kernel& kernel, const std::vector<std::size_t>& group) {
  std::map<const Node*, std::size_t> ids;
  for (const Node* node : kernel.find(
           [](const Node& one) { return one.kind == Kind::binary || one.is(Kind::call, "get_global_id"); })) {
    const std::optional<double> dimension =
        node->kind == Kind::call ? (*node)[0].value : composed_dimension(*node, kernel, group);
    if (dimension) ids[node] = static_cast<std::size_t>(*dimension);
  }
  return ids;
}

std::map<const Node*, std::size_t> global_sizes(const Kernel& kernel) {
  std::map<const Node*, std::size_t> sizes;
  for (const Node* node : kernel.find([](const Node& one) {
         return one.kind == Kind::binary || one.is(Kind::call, "get_global_size");
       })) {
    const std::optional<double> dimension =
        node->kind == Kind::call ? (*node)[0].value : composed_size(*node, kernel);
    if (dimension) sizes[node] = static_cast<std::size_t>(*dimension);
  }
  return sizes;
}

std::string dependence_on_groups(const Kernel& kernel, const std::vector<std::size_t>& group) {
  if (may_share_local_memory(kernel)) return "its work-items share local memory";
  if (!kernel.find(is_collective).empty()) return "its work-items wait for each other";
  if (!find_word(kernel.program().text.chars, kernel.function().span, "reqd_work_group_size").empty())
    return "it requires its group size";
  const std::map<const Node*, std::size_t> ids = global_ids(kernel, group);
  const auto tells_groups = [&](const Node& node) {
    if (node.is_built_in() &&
        (node.name == "get_local_linear_id" || (is_query(node) && !node.name.starts_with("get_global_"))))
      return true;
    return std::ranges::any_of(
        std::array{"get_local_id", "get_local_size", "get_group_id", "get_num_groups"},
        [&](const char* query) { return node.kind == Kind::reference && dimension_of(node, query, kernel); });
  };
  for (const Node* use : kernel.find(tells_groups)) {
    const Node* above = use->parent;
    while (above->kind == Kind::cast) above = above->parent;
    const bool is_only_named = above->kind == Kind::variable &&
                               !kernel.changes(*above, kernel.program().root) && use->kind == Kind::call &&
                               (*use)[0].value;
    if (!is_only_named && !ids.contains(above) &&
        !(ids.contains(above->parent) && above->is(Kind::binary, "*")) && !composed_size(*above, kernel))
      return "it divides its work by local or group ids";
  }
  return "";
}

}  // namespace clwhy::why
