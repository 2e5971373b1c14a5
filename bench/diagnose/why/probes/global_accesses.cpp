// What if a buffer's loads or stores were coalesced?
#include "diagnose/why/probes/global_accesses.hpp"

#include <algorithm>

#include "diagnose/why/probes/planes.hpp"
#include "diagnose/why/probes/scaffold.hpp"
#include "diagnose/why/probes/trace.hpp"

namespace clwhy::why {
namespace {

// Seen as a matrix whose rows are one stride long, the buffer is transposed. That is what a structure of
// arrays or swapped indices come to: every element keeps its reuse, and the launch its footprint.
//   i = row * stride + column  ->  column * rows + row  =  i * rows + row * (1 - stride * rows)
std::string transposed(const Access& access, const Planner& planner) {
  const std::size_t grain = grain_of(access);
  const std::size_t stride = *stride_of(access, planner) / grain;
  const std::size_t rows = planner.bytes_of(access.target()) / grain / stride;
  return fmt::format(
      "const uint i = at / {0}u; at = (i * (1 + (~clwhy->keep & {1}u)) + i / {2}u * (~clwhy->keep & {3}u)) * "
      "{0}u;",
      grain, rows - 1, stride, static_cast<std::uint32_t>(1 - stride * rows));
}

// A warp that spans several rows of its group has two strides, and transposing only swaps them.
bool is_fixed_by_transposing(const Access& access, const Planner& planner) {
  if (!is_regular(access, planner) || planner.on_cpu()) return is_regular(access, planner);
  const std::size_t grain = grain_of(access);
  const std::size_t stride = *stride_of(access, planner) / grain;
  const std::size_t rows = planner.bytes_of(access.target()) / grain / stride;
  std::vector<Request> requests = planner.trace_of(access).requests;
  const double before = cost_of(requests, grain, AddressSpace::global, planner.gauge()).actual;
  for (Request& request : requests) {
    for (std::uint32_t& at : request) at = (at / grain % stride * rows + at / grain / stride) * grain;
  }
  return cost_of(requests, grain, AddressSpace::global, planner.gauge()).actual < 0.8 * before;
}

// Without a stride, the launch sweeps over as many bytes as it used before: side by side on a GPU, and each
// work-item through a stretch of its own on a CPU. The old address stays alive, and so stays paid for.
std::string swept(const Access& access, const Accesses& all, const Planner& planner, Change& change) {
  const std::size_t grain = grain_of(access);
  const std::size_t items = product(planner.launch().rounded_global());
  double moved = 0;
  for (const Access* one : all)
    moved += planner.trace_of(*one).per_item * static_cast<double>(items * one->bytes);
  const double used = std::min({moved, planner.unit.trace->touched_bytes.at(access.target()),
                                static_cast<double>(planner.bytes_of(access.target()))});
  const std::size_t slots = std::max<std::size_t>(static_cast<std::size_t>(used) / grain, 1);
  const std::string cursor = fmt::format("cursor{}_{}", planner.index_of(*all.front()), grain);
  if (change.fields.insert("uint " + cursor + ";").second) {
    change.prologue += fmt::format(" clwhy->{} = clwhy->item * {}u % {}u;", cursor,
                                   planner.on_cpu() ? ceil_div(slots, items) : 1, slots);
  }
  return fmt::format(
      "at = (at & clwhy->keep) | (clwhy->{0} * {1}u & ~clwhy->keep); clwhy->{0} += {2}u; if (clwhy->{0} >= "
      "{3}u) clwhy->{0} -= {3}u;",
      cursor, grain, (planner.on_cpu() ? 1 : items) % slots, slots);
}

// By a value that differs between neighbours, unlike a pitch that is read from memory.
bool is_indexed_by_data(const Access& access, const Planner& planner) {
  const auto is_own_value = [&](const Node& node) {
    const Access* load = planner.kernel().access_at(node);
    return load != nullptr && (planner.trace_of(*load).lane_stride || planner.trace_of(*load).far_share > 0);
  };
  const std::size_t stored_values = access.form == Access::Form::vector_call && access.stores ? 1 : 0;
  return std::ranges::any_of(std::span(access.node->children).subspan(stored_values), [&](const Node& part) {
    return planner.kernel().depends_on(part, is_own_value);
  });
}

Cause cause_of(const Access& access, const Planner& planner) {
  constexpr std::size_t kLongestRecord = 64;
  const bool walks_a_row = planner.trace_of(access).trip_stride == static_cast<std::int64_t>(access.bytes);
  if (is_indexed_by_data(access, planner) && !walks_a_row) return Cause::gather;
  if (!is_regular(access, planner)) return Cause::uncoalesced;
  const std::size_t element = access.target().declaration->type.target().bytes;
  const bool is_field = access.is_part && *stride_of(access, planner) <= std::max(element, kLongestRecord);
  return is_field ? Cause::array_of_structs : Cause::uncoalesced;
}

bool is_fixed_in_a_loop(const Access& access, const Planner& planner) {
  constexpr double kShortestLoop = 4;
  return planner.trace_of(access).is_fixed && planner.trace_of(access).per_item >= kShortestLoop;
}

// Only an array that is indexed in two directions has rows.
fact::StridedAccess::Spread spread_of(const Access& access, const Planner& planner) {
  using enum fact::StridedAccess::Spread;
  const AccessTrace& trace = planner.trace_of(access);
  const Sides sides = planner.launch().launched_global();
  const auto bytes = static_cast<std::int64_t>(access.bytes);
  if (is_fixed_in_a_loop(access, planner)) return fixed_in_loop;
  if (trace.trip_stride == bytes) return own_stretches;
  if (!is_regular(access, planner)) return irregular;
  const auto is_launch_size = [](const Node& node) {
    return node.is(Kind::call, "get_global_size") || node.is(Kind::call, "get_num_groups");
  };
  if (sides.size() == 1 && trace.lane_stride == bytes &&
      trace.trip_stride == bytes * static_cast<std::int64_t>(sides[0]) &&
      !planner.kernel().find(is_launch_size).empty())
    return grid_stride;
  const auto splits_an_id = [](const Node& node) {
    return node.is(Kind::binary, "/") || node.is(Kind::binary, "%") || node.is(Kind::binary, "&");
  };
  const bool has_rows = product(sides) > std::ranges::max(sides) || trace.trip_stride ||
                        std::ranges::any_of(access.node->children, [&](const Node& part) {
                          return planner.kernel().depends_on(part, splits_an_id);
                        });
  return has_rows && *stride_of(access, planner) > planner.gauge().sector_bytes ? across_rows
                                                                                : interleaved_fields;
}

Facts waste_of(const Access& access, const Planner& planner) {
  const std::size_t stride = stride_of(access, planner).value_or(0);
  const AccessTrace& trace = planner.trace_of(access);
  const RequestCost cost = cost_of(trace.requests, grain_of(access), AddressSpace::global, planner.gauge());
  std::optional<RequestCost> sectors;
  if (!planner.on_cpu()) sectors = {cost.actual, cost.ideal};
  const Cause cause = cause_of(access, planner);
  if (cause == Cause::gather) return fact::Gather{facts_of(access), sectors};
  if (cause == Cause::array_of_structs)
    return fact::ArrayOfStructs{facts_of(access), stride, sectors,
                                access.target().declaration->type.target().form == Type::Form::record};
  return fact::StridedAccess{facts_of(access), is_regular(access, planner) ? stride : 0, sectors,
                             spread_of(access, planner)};
}

void propose_coalesced(const Accesses& accesses, const Planner& planner) {
  const Access& first = **std::ranges::max_element(
      accesses, {}, [&](const Access* one) { return planner.trace_of(*one).per_item; });
  const Facts facts = waste_of(first, planner);
  const Cause cause = cause_of(first, planner);
  Change change;
  Falsified falsified;
  Accesses moved;
  for (const Access* access : accesses) {
    planner.or_not_tried(cause, facts, planner.places_of({access->node}), [&] {
      Falsified alone;
      falsify(*access, alone);
      require_movable(*access, planner);
      std::ignore = planner.made_safe({}, alone);
      falsify(*access, falsified);
      moved.push_back(access);
      change.redirects[planner.index_of(*access)] = {is_fixed_by_transposing(*access, planner)
                                                         ? transposed(*access, planner)
                                                         : swept(*access, accesses, planner, change),
                                                     word_of(*access)};
    });
  }
  if (moved.empty()) return;
  const Places places = planner.places_of(nodes_of(moved));
  const std::optional<Change> plain =
      planner.on_cpu() && cause != Cause::gather ? in_planes(moved, planner) : std::nullopt;
  planner.or_not_tried(cause, facts, places, [&] {
    planner.propose({.cause = cause,
                     .evidence = Evidence::what_if,
                     .parts = {{facts, planner.made_safe(plain.value_or(change), falsified), places}},
                     .has_control = !plain,
                     .pattern = fmt::format("{} {} {}", planner.unit.typical(), plain.has_value(),
                                            is_regular(first, planner) ? *stride_of(first, planner) /
                                                                             (first.is_part ? 1 : first.bytes)
                                                                       : 0)});
  });
}

// A function is copied for each of its calls, and those that never run say nothing about its lines.
bool runs_through_another_call(const Access& access, const Planner& planner) {
  if (!planner.unit.trace || planner.trace_of(access).per_item > 0) return false;
  return std::ranges::any_of(planner.kernel().accesses(), [&](const Access& other) {
    return planner.trace_of(other).per_item > 0 && facts_of(other) == facts_of(access) &&
           planner.places_of({other.node}) == planner.places_of({access.node});
  });
}

}  // namespace

void require_movable(const Access& access, const Planner& planner) {
  if (!planner.unit.trace) throw Unsupported(planner.unit.untraced);
  if (access.form == Access::Form::opaque)
    throw Unsupported("they are made inside a built-in, or have no type that can be named");
  if (!access.can_move()) throw Unsupported("one pointer reaches several buffers");
  if (planner.bytes_of(access.target()) > kLargestRedirected)
    throw Unsupported("the buffer is larger than 2 GiB");
  if (planner.trace_of(access).is_out_of_bounds)
    throw Unsupported("they go out of bounds; --check says more");
  if (planner.trace_of(access).requests.empty() && planner.trace_of(access).per_item > 0)
    throw Unsupported("they run only in late iterations of their loop, which are not traced");
}

void falsify(const Access& access, Falsified& falsified) {
  if (access.loads) falsified.values.insert(access.node);
  if (access.stores) falsified.contents.insert(access.targets.begin(), access.targets.end());
}

void plan_global_accesses(const Planner& planner) {
  const Accesses wasteful = wasteful_accesses(planner);
  std::map<fact::BufferAccess, Accesses> by_name;
  for (const Access& access : planner.kernel().accesses()) {
    if (access.target().space() == AddressSpace::global && access.form != Access::Form::atomic &&
        !runs_through_another_call(access, planner))
      by_name[facts_of(access)].push_back(&access);
  }
  for (const auto& named : by_name) {
    Accesses chosen;
    std::map<reason::AlreadyRight, Nodes> sound;
    for (const Access* access : named.second) {
      const Places places = planner.places_of({access->node});
      planner.or_not_tried(Cause::uncoalesced, named.first, places, [&] {
        using enum reason::AlreadyRight;
        require_movable(*access, planner);
        if (planner.trace_of(*access).per_item == 0)
          return planner.pass_over(Cause::uncoalesced, named.first, places,
                                   "no sampled work-item makes them");
        // A CPU runs the loop of one work-item at a time, so the distance to its neighbours does not count.
        if (planner.on_cpu() && is_fixed_in_a_loop(*access, planner))
          return sound[fixed_in_loop].push_back(access->node);
        if (std::ranges::count(wasteful, access) > 0) return chosen.push_back(access);
        sound[planner.on_cpu() ? contiguous : coalesced].push_back(access->node);
      });
    }
    if (!chosen.empty()) propose_coalesced(chosen, planner);
    for (const auto& [way, nodes] : sound)
      planner.approve(Cause::uncoalesced, named.first, planner.places_of(nodes), way);
  }
}

}  // namespace clwhy::why
