#include "diagnose/why/analysis/traffic.hpp"

#include <algorithm>

#include "diagnose/request_cost.hpp"

namespace clwhy::why {
namespace {

constexpr double kConflict = 1.3;  // times the ideal passes

bool is_wasteful(const Access& access, const Focus& focus) {
  const AccessTrace& trace = focus.trace_of(access);
  if (focus.on_cpu())
    return is_regular(access, focus) || (!stride_of(access, focus) && trace.far_share > 0.5);
  const RequestCost cost = cost_of(trace.requests, grain_of(access), AddressSpace::global, focus.gauge());
  return cost.actual > 1.5 * cost.ideal && cost.actual >= cost.ideal + 1.5;
}

}  // namespace

RequestCost cost_of(const std::vector<Request>& requests, std::size_t bytes, AddressSpace space,
                    const Gauge& gauge) {
  // Without banks, it still finds the pitches that meet in a few sets of a cache.
  const std::size_t bank_count = gauge.banks > 0 ? gauge.banks : Gauge().banks;
  RequestCost cost;
  for (const Request& request : requests) {
    const RequestCost own =
        space == AddressSpace::global  ? global_cost(side_by_side(request, bytes), gauge.sector_bytes)
        : space == AddressSpace::local ? traced_local_cost(request, bytes, gauge.lanes, bank_count)
                                       : constant_cost(side_by_side(request, bytes));
    cost.actual += own.actual;
    cost.ideal += own.ideal;
  }
  const auto count = static_cast<double>(std::max<std::size_t>(requests.size(), 1));
  return {cost.actual / count, cost.ideal / count};
}

std::size_t word_of(const Access& access) {
  const bool is_whole =
      access.is_part && access.form == Access::Form::plain && access.node->kind != Kind::member;
  const bool is_statement = !access.loads && access.node->parent->kind == Kind::assignment;
  constexpr std::size_t kMostBytes = 512;
  const bool splits = is_whole && access.bytes <= kMostBytes && (!access.stores || is_statement);
  return splits ? std::min<std::size_t>(access.alignment, 4) : 0;
}

std::size_t grain_of(const Access& access) { return word_of(access) > 0 ? word_of(access) : access.bytes; }

std::optional<std::size_t> stride_of(const Access& access, const Focus& focus) {
  const AccessTrace& trace = focus.trace_of(access);
  const bool walks = focus.on_cpu() && trace.per_item >= 4 && trace.trip_stride;
  const std::optional<std::int64_t> stride = walks ? trace.trip_stride : trace.lane_stride;
  return stride ? std::optional<std::size_t>(std::abs(*stride)) : std::nullopt;
}

bool is_regular(const Access& access, const Focus& focus) {
  const std::size_t stride = stride_of(access, focus).value_or(0);
  return stride > grain_of(access) && stride % grain_of(access) == 0;
}

Accesses wasteful_accesses(const Focus& focus) {
  Accesses found;
  for (const Access& access : focus.kernel().accesses()) {
    if (focus.unit.trace && access.can_move() && access.form != Access::Form::atomic &&
        access.target().space() == AddressSpace::global && is_wasteful(access, focus))
      found.push_back(&access);
  }
  return found;
}

double most_iterations(const Focus& focus) {
  double most = 0;
  if (!focus.unit.trace) return most;
  for (const auto& loop : focus.unit.trace->loops) most = std::max(most, loop.second.mean_tests - 1);
  return most;
}

fact::BufferAccess facts_of(const Access& access) {
  std::vector<std::string> names;
  for (const Location& target : access.targets) names.push_back(target.name());
  // A buffer that is passed twice is one target, with two names.
  const Node* root = access.pointer != nullptr ? access.pointer : access.node;
  while (!root->children.empty()) root = &(*root)[0];
  for (const Node& parameter : access.target().declaration->parent->children) {
    if (parameter.kind == Kind::parameter && parameter.type.is_address() &&
        root->declaration == parameter.name_at && names.size() == 1)
      names = {parameter.name};
  }
  using enum fact::AccessKind;
  return {!access.stores ? loads : access.loads ? updates : stores, names};
}

RequestCost conflicts_of(const Access& access, const Focus& focus) {
  const std::size_t bytes = access.type.form == Type::Form::record ? access.alignment : access.bytes;
  return cost_of(focus.trace_of(access).requests, bytes, AddressSpace::local, focus.gauge());
}

std::pair<Accesses, fact::Conflict> conflicting(const Accesses& accesses, const Focus& focus) {
  Accesses found;
  fact::Conflict conflict;
  for (const Access* access : accesses) {
    const RequestCost cost = conflicts_of(*access, focus);
    if (cost.actual <= kConflict * cost.ideal) continue;
    found.push_back(access);
    conflict.kinds.push_back(facts_of(*access).kind);
    conflict.ways = std::max(conflict.ways, cost.actual / cost.ideal);
  }
  return {found, conflict};
}

double addresses_read(const Access& access, const Focus& focus) {
  if (!focus.unit.trace) return 1;
  return cost_of(focus.trace_of(access).requests, access.bytes, AddressSpace::constant, focus.gauge()).actual;
}

std::vector<fact::BufferAccess> facts_of(const Accesses& accesses) {
  std::vector<fact::BufferAccess> facts;
  for (const Access* access : accesses) facts.push_back(facts_of(*access));
  return facts;
}

Nodes nodes_of(const Accesses& accesses) {
  Nodes nodes;
  for (const Access* access : accesses) nodes.push_back(access->node);
  return nodes;
}

}  // namespace clwhy::why
