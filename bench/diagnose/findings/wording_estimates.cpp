#include <cmath>

#include "diagnose/findings/wording_parts.hpp"

namespace clwhy::fact {
namespace {

std::string cost_text(std::string_view memory, const BufferAccess& access, const RequestCost& cost) {
  return fmt::format("{} {} of {} take {:.3g} {} per request (ideal {:.3g})", memory,
                     access.kind == AccessKind::loads    ? "loads"
                     : access.kind == AccessKind::stores ? "stores"
                                                         : "loads and stores",
                     listed(access.buffers), cost.actual, memory == "global" ? "sectors" : "passes",
                     cost.ideal);
}

template <class Fact>
std::string sectors_text(const Fact& fact) {
  return cost_text("global", fact.access, std::optional(fact.sectors).value_or(RequestCost{}));
}

std::string estimated_conflict_text(const std::string& array, const Conflict& conflict) {
  return fmt::format("{:.3g}-way bank conflict: {}", conflict.ways,
                     cost_text("local", {conflict.kinds.at(0), {array}}, conflict.passes));
}

std::string per_work_item(const char* operations, double per_item) {
  return fmt::format("{}: {:.6g} per work-item", operations, std::round(100 * per_item) / 100);
}

std::string times_text(double work_seconds, double empty_seconds) {
  return fmt::format("about {:.2g} us of work, beside {:.2g} us for the launch itself", 1e6 * work_seconds,
                     1e6 * empty_seconds);
}

Words estimated(const StridedAccess& fact) {
  if (fact.spread == StridedAccess::Spread::own_stretches)
    return {"Uncoalesced, since each work-item walks a run of its own: " + sectors_text(fact),
            "let a warp share each run or row, or store the rows transposed (ELL, for a sparse matrix)"};
  return {"Uncoalesced: " + sectors_text(fact),
          "give neighbouring work-items neighbouring addresses: swap the indices, reshape the group, or go "
          "through a local tile"};
}

Words estimated(const ArrayOfStructs& fact) {
  return {fact.unused_share ? fmt::format("Array of structs or vectors: the unused fields or lanes of {} are "
                                          "{:.0f}% of the bytes moved",
                                          listed(fact.access.buffers), 100 * *fact.unused_share)
                            : "Array of structs, taken field by field: " + sectors_text(fact),
          "use a structure of arrays, with an array for each field or lane"};
}

Words estimated(const Gather& fact) {
  return {"Gather or scatter through loaded indices: " + sectors_text(fact),
          "sort or renumber the data, so that neighbouring work-items get neighbouring indices"};
}

Words estimated(const Misaligned& fact) {
  return {"Misaligned: " + sectors_text(fact),
          fmt::format("start each warp's run on a {}-byte boundary, by padding the rows or the halo",
                      fact.sector_bytes)};
}

Words estimated(const SplitVector& fact) {
  return {"A vector or struct moves in parts: " +
              cost_text(fact.is_global ? "global" : "local", fact.access, fact.cost),
          "vloadn, vstoren and struct copies promise only a member's alignment; use a pointer to an aligned "
          "vector, or an array for each member"};
}

Words estimated(const StoreInLoop& fact) {
  return {fmt::format("Global store in a loop: the same element of {} is written {:.4g} times per work-item",
                      fact.array, fact.per_item),
          "keep the value in a variable and store it after the loop, or declare the pointers restrict"};
}

Words estimated(const Reloads& fact) {
  return {fmt::format("Reloaded in a loop: the same elements of {} are read again in every iteration",
                      fact.array),
          "read them into variables before the loop, or declare the pointers restrict"};
}

Words estimated(const RepeatedLoads& fact) {
  return {
      fmt::format("Repeated loads: the warps fetch each byte of {} {:.4g} times", fact.array, fact.per_byte),
      "compute several outputs per work-item and keep what they share in registers, or in a local tile"};
}

Words estimated(const BankConflicts& fact) {
  return {estimated_conflict_text(fact.array, fact.conflict),
          fact.is_indexed_by_data ? "the indices are data, so no padding helps: keep a copy of the array for "
                                    "each bank, or sort the indices"
                                  : "no longer row helps here: let neighbouring work-items take neighbouring "
                                    "words, or XOR the column with the row"};
}

Words estimated(const PaddedRows& fact) {
  if (!fact.conflict) return words(fact);
  return {estimated_conflict_text(fact.array, *fact.conflict),
          fmt::format("make the rows of {} {} elements long in place of {}, which {}", fact.array, fact.to,
                      fact.from,
                      fact.ways_left < 1.01 ? "removes the conflict"
                                            : fmt::format("leaves a {:.2g}-way conflict", fact.ways_left))};
}

Words estimated(const ConstantTable& fact) {
  return {"Lanes read different constants: " +
              cost_text("constant", {AccessKind::loads, {fact.array}}, {fact.addresses, 1}),
          "a constant cache serves one address at a time; keep such a table in global or local memory"};
}

Words estimated(const PrivateArray& fact) {
  return {
      fmt::format(
          "Private array indexed at run time: {} lies in memory, and is accessed {:.4g} times per work-item",
          fact.array, fact.per_item),
      "unroll the loops that index it, choose among a few values with selects, or move it to local memory"};
}

Words estimated(const ContendedAtomics& fact) {
  if (!fact.is_global)
    return {fmt::format("Local atomics on {}: {:.3g} lanes of a warp meet at one address or bank", fact.array,
                        fact.sharing),
            "add up in a register first, or keep several copies of the counters"};
  return {
      fmt::format("Global atomics on {}: {:.3g} per work-item, {}", fact.array, fact.per_item,
                  fact.sharing == 0   ? "scattered"
                  : fact.sharing == 1 ? "all on one cache line"
                                      : fmt::format("sharing about {:.0f} cache lines", fact.sharing)),
      "add up in registers and local memory, and make one global atomic for each group and counter; if the "
      "kernel does so already, give each group more of the input"};
}

Words estimated(const DoubleArithmetic& fact) {
  return {
      per_work_item("Double-precision instructions", fact.per_item),
      "if floats are enough, use them in variables and casts, and write literals with an f: 0.1f, not 0.1"};
}

Words estimated(const CostlyOperations& fact) {
  return {per_work_item("Costly built-ins", fact.per_item),
          "write small powers as products and a / sqrt(b) with rsqrt; where less accuracy will do, use the "
          "native_ forms"};
}

Words estimated(const FloatDivision& fact) {
  return {per_work_item("Float division", fact.per_item),
          "divide once outside the loop, or multiply by the reciprocal"};
}

Words estimated(const IntegerDivision& fact) {
  if (fact.is_wide)
    return {"64-bit integer division by a run-time value",
            "keep it to 32 bits (get_global_id gives 64), or compile the divisor in"};
  return {"Integer division by a run-time value",
          "compile the divisor in, shift and mask for a power of two, or take coordinates from a 2-D or 3-D "
          "launch"};
}

Words estimated(const RolledLoops& /*fact*/) {
  return {"Counting and jumping in a loop that is kept rolled", "let the compiler unroll it"};
}

Words estimated(const Barriers& fact) {
  return {per_work_item("Barriers in a loop", fact.per_item),
          "take out those that guard nothing, or stage a whole tile between two barriers in place of one "
          "element"};
}

Words estimated(const IdleLanes& fact) {
  return {fmt::format("Divergence: {:.0f}% of a warp's work-items are active on the worst line, and {:.0f}% "
                      "over the kernel{}",
                      100 * fact.busy_on_worst_line, 100 * fact.busy_overall,
                      fact.slowest_group
                          ? fmt::format(". One group takes {:.0f} times the mean", *fact.slowest_group)
                          : ""),
          "let whole warps take the same branch, and distribute loops evenly among the work-items"};
}

Words estimated(const LowOccupancy& fact) {
  return {fmt::format("Low occupancy: with {:.3g} KiB of local memory each, {} groups fit on a compute unit "
                      "in place of {:.0f}",
                      fact.local_bytes / 1024, fact.resident_groups, fact.possible_groups),
          "take half the local memory, or share it among a larger group"};
}

Words estimated(const SmallGroups& fact) {
  return {
      fact.empty_lanes ? fmt::format("Partial warps: groups of {} leave {:.0f}% of the lanes empty",
                                     fact.group_items, 100 * *fact.empty_lanes)
                       : fmt::format("Small groups: the device has to start {} groups of only {}",
                                     fact.groups, fact.group_items),
      fmt::format("make the group a multiple of {} work-items, such as {}", fact.warp, fact.better_items)};
}

Words estimated(const TooFewGroups& fact) {
  return {fmt::format("Too few work-items: {} in {} group{}, where this GPU needs about {} to keep busy",
                      fact.groups * fact.group_items, fact.groups, fact.groups == 1 ? "" : "s",
                      fact.better_items),
          "split each work-item's share among several, or put more problems into one launch"};
}

Words estimated(const ShortLaunches& fact) {
  return {
      fmt::format("Many small launches: each of {} has {}", fact.count,
                  times_text(fact.work_seconds, fact.empty_seconds)),
      "join them in one launch. Steps that need other groups' results cannot be: no barrier spans groups, so "
      "do several steps on a tile with a halo, or use one group"};
}

Words estimated(const SmallJob& fact) {
  return {"The job is too small to outlast its launch: " + times_text(fact.work_seconds, fact.empty_seconds),
          "put ten or more such jobs into one launch, or fuse it with the next kernel"};
}

Words estimated(const IdleSample& /*fact*/) {
  return {"No sampled group touches memory", "launch only the work-items that have work"};
}

}  // namespace

Words estimate_words(const Facts& facts) {
  // Facts that have neither kind of words do not compile.
  return std::visit(
      [](const auto& fact) {
        if constexpr (requires { estimated(fact); })
          return estimated(fact);
        else
          return words(fact);
      },
      facts);
}

}  // namespace clwhy::fact
