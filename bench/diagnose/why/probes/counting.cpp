#include "diagnose/why/probes/counting.hpp"

#include "diagnose/why/analysis/operations.hpp"

namespace clwhy::why {
namespace {

class FlopSites {
 public:
  explicit FlopSites(const Kernel& kernel) {
    for (const auto& named : costly_operations(kernel))
      costly_.insert(named.second.begin(), named.second.end());
    for (const Node* function : kernel.find(Kind::function)) gather(*function, nullptr);
  }

  [[nodiscard]] const std::map<const Node*, std::size_t>& sites() const { return sites_; }

 private:
  [[nodiscard]] std::size_t own_flops(const Node& node) const {
    static const std::set<std::string> operators{"+", "-", "*", "/", "+=", "-=", "*=", "/="};
    static const std::map<std::string, std::size_t> per_lane{
        {"fma", 2},           {"mad", 2},       {"mix", 3},           {"cross", 3},
        {"dot", 2},           {"length", 2},    {"fast_length", 2},   {"distance", 3},
        {"fast_distance", 3}, {"normalize", 3}, {"fast_normalize", 3}};
    if (node.type.form != Type::Form::real) return 0;
    if (node.kind == Kind::binary || node.kind == Kind::assignment)
      return operators.contains(node.name) ? node.type.lanes : 0;
    if (!node.is_built_in() || node.children.empty()) return 0;
    if (per_lane.contains(node.name))
      return per_lane.at(node.name) * std::max(node.type.lanes, node[0].type.lanes);
    return costly_.contains(&node) || is_approximation(node) ? node.type.lanes : 0;
  }

  void gather(const Node& node, const Node* site) {
    if (node.value || (node.kind == Kind::variable && node.type.space == AddressSpace::constant)) return;
    if (const std::size_t own = own_flops(node); own > 0) {
      if (site == nullptr) site = &node;
      sites_[site] += own;
    }
    const bool may_skip =
        node.kind == Kind::conditional || node.is(Kind::binary, "&&") || node.is(Kind::binary, "||");
    for (const Node& part : node.children) gather(part, may_skip && &part != &node[0] ? nullptr : site);
  }

  std::set<const Node*> costly_;
  std::map<const Node*, std::size_t> sites_;
};

}  // namespace

std::map<const Node*, std::size_t> flop_sites(const Kernel& kernel) { return FlopSites(kernel).sites(); }

std::vector<std::size_t> images_of(const Node& call, const Kernel& kernel) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < kernel.parameter_count(); ++position) {
    const auto names_it = [&](const Node& node) {
      return node.declaration == kernel.function()[position].name_at;
    };
    if (kernel.depends_on(call[0], names_it)) positions.push_back(position);
  }
  return positions;
}

bool is_approximation(const Node& node) {
  return node.is_built_in() && (node.name.starts_with("native_") || node.name.starts_with("half_"));
}

}  // namespace clwhy::why
