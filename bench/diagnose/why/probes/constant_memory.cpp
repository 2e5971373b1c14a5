// Constant memory can serve one address at a time. What if a table in the source were copied to local memory,
// or if all lanes read one entry?
#include <algorithm>

#include "diagnose/why/probes/global_accesses.hpp"

namespace clwhy::why {
namespace {

// Each group first copies the table. Nothing if that would take too long, or miss some of its accesses.
std::optional<Change> copied_to_local(const Location& memory, const std::vector<const Access*>& accesses) {
  constexpr std::size_t kLargestCopy = 8 * kKiB;
  const Node& table = *memory.declaration;
  const auto is_plain = [](const Access* access) {
    return access->form == Access::Form::plain && access->can_move();
  };
  if (table.type.bytes > kLargestCopy || table.enclosing(Kind::function) != nullptr ||
      !std::ranges::all_of(accesses, is_plain))
    return std::nullopt;
  const std::string copy = fmt::format("copy{}", table.name_at);
  const std::size_t word = std::min<std::size_t>(table.type.alignment, 4);
  Change change{.needs_state = true, .fields = {"__local char* " + copy + ";"}};
  change.prologue = fmt::format(
      " __local {0} clwhy_{1}[{2}] __attribute__((aligned({3}))); clwhy->{1} = (__local char*)clwhy_{1};"
      " for (uint clwhy_k = clwhy->lane; clwhy_k < {2}; clwhy_k += get_local_size(0) * get_local_size(1) * "
      "get_local_size(2))"
      " clwhy_{1}[clwhy_k] = ((__constant {0}*)&{4})[clwhy_k]; barrier(CLK_LOCAL_MEM_FENCE);",
      word == 4   ? "uint"
      : word == 2 ? "ushort"
                  : "uchar",
      copy, table.type.bytes / word, table.type.alignment, table.name);
  for (const Access* access : accesses) {
    change.edits.wrap(
        access->node->span,
        fmt::format("(*(__local {}*)(clwhy->{} + ((__constant char*)&(", access->type.name, copy),
        fmt::format(") - (__constant char*)&{})))", table.name));
  }
  return change;
}

}  // namespace

void plan_constant_memory(const Planner& planner) {
  std::map<Location, std::vector<const Access*>> tables;
  for (const Access& access : planner.kernel().accesses()) {
    if (access.target().space() == AddressSpace::constant) tables[access.target()].push_back(&access);
  }
  for (const auto& table : tables) {
    const Location& memory = table.first;
    std::vector<const Node*> nodes;
    Change uniform;
    Falsified falsified;
    double addresses = 1;
    double read = 0;  // bytes, by one group
    for (const Access* access : table.second) {
      const double own = addresses_read(*access, planner);
      if (own < 2) continue;
      nodes.push_back(access->node);
      addresses = std::max(addresses, own);
      read += planner.trace_of(*access).per_item * static_cast<double>(access->bytes * planner.group_items());
      uniform.redirects[planner.index_of(*access)] = {"at &= clwhy->keep;"};
      falsify(*access, falsified);
    }
    const Places places = planner.places_of(nodes);
    using enum fact::ConstantTable::Move;
    const auto moved = [&](fact::ConstantTable::Move move) {
      return fact::ConstantTable{memory.name(), addresses, move};
    };
    const fact::BufferAccess loads{fact::AccessKind::loads, {memory.name()}};
    const Places all = planner.places_of(nodes_of(table.second));
    if (planner.on_cpu() || !planner.unit.trace) {
      planner.pass_over(
          Cause::constant_memory, loads, all,
          planner.on_cpu() ? "constant memory is ordinary memory on a CPU" : planner.unit.untraced);
      continue;
    }
    if (nodes.empty()) planner.approve(Cause::constant_memory, loads, all, reason::AlreadyRight::same_entry);
    if (memory.is_pointee || nodes.empty()) continue;  // a step makes an argument global
    if (const std::optional<Change> copy = copied_to_local(memory, table.second);
        copy && read > 2.0 * planner.bytes_of(memory)) {
      planner.propose({.cause = Cause::constant_memory,
                       .evidence = Evidence::what_if,
                       .parts = {{moved(copy_to_local), for_launches(planner.unit.launches, *copy), places}},
                       .keeps_values = true});
      continue;
    }
    planner.or_not_tried(Cause::constant_memory, moved(pass_as_buffer), places, [&] {
      planner.propose({.cause = Cause::constant_memory,
                       .evidence = Evidence::what_if,
                       .parts = {{moved(pass_as_buffer), planner.made_safe(uniform, falsified), places}},
                       .has_control = true});
    });
  }
}

}  // namespace clwhy::why
