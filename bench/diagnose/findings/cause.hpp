// The causes of slowness that --why and --explain know.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace clwhy {

enum class Cause {
  aliasing,
  array_of_structs,
  atomics,
  bank_conflicts,
  barriers,
  built_ins,
  constant_memory,
  denormals,
  divergence,
  division,
  double_precision,
  gather,
  group_shape,
  idle_sample,
  images,
  integer_division,
  launch_overhead,
  local_pitch,  // bank conflicts' counterpart on a device without banks
  loop_order,
  loop_overhead,
  misaligned,
  narrow_accesses,
  occupancy,
  partial_warps,
  private_array,
  reloads,
  repeated_loads,
  repeated_stores,
  run_time_arguments,
  serial_sum,
  small_groups,
  small_job,
  split_vector,
  store_in_loop,
  uncoalesced,
  underfilled,
  unknown,
};

struct CauseRow {
  Cause cause;
  std::string_view key;           // its `kind` in JSON
  std::string_view lesson;        // a filter for the verdicts that show its effect alone, if any
  std::string_view estimate_key;  // where --explain spells it another way
};

inline constexpr auto kCauses = std::to_array<CauseRow>({
    {Cause::aliasing, "aliasing", "Specialisation/compare/(restricted|in_register)"},
    {Cause::array_of_structs, "array_of_structs", "DataLayout/compare"},
    {Cause::atomics, "atomics", "Atomics/compare"},
    {Cause::bank_conflicts, "bank_conflicts", "BankConflict/compare", "bank_conflict"},
    {Cause::barriers, "barriers", "Barrier/compare"},
    {Cause::built_ins, "built_ins", "MathFunctions/compare/native"},
    {Cause::constant_memory, "constant_memory", "ConstantMemory/compare", "constant"},
    {Cause::denormals, "denormals", "MathFunctions/compare/denormals"},
    {Cause::divergence, "divergence", "HaloDivergence/compare"},
    {Cause::division, "division", "Arithmetic/compare/divide"},
    {Cause::double_precision, "double_precision", "Arithmetic/compare/double_literal"},
    {Cause::gather, "gather", "Coalescing/compare/.*random"},
    {Cause::group_shape, "group_shape", "Occupancy/compare/group"},
    {Cause::idle_sample, "idle_sample", "Occupancy/compare/group"},
    {Cause::images, "images", "ImageAccess/compare"},
    {Cause::integer_division, "integer_division", "MathFunctions/compare/divide"},
    {Cause::launch_overhead, "launch_overhead", "LaunchCount/compare"},
    {Cause::local_pitch, "local_pitch", "PitchAliasing/compare"},
    {Cause::loop_order, "loop_order", "RegisterReuse/compare"},
    {Cause::loop_overhead, "loop_overhead", "Specialisation/compare/compiled_in"},
    {Cause::misaligned, "misaligned", "Misalignment/compare"},
    {Cause::narrow_accesses, "narrow_accesses", "Coalescing/compare/.*width"},
    {Cause::occupancy, "occupancy", "Occupancy/compare/reserved"},
    {Cause::partial_warps, "partial_warps", "Occupancy/compare/group"},
    {Cause::private_array, "private_array", "RegisterReuse/compare/run_time_index"},
    {Cause::reloads, "reloads", "Specialisation/compare/restricted"},
    {Cause::repeated_loads, "repeated_loads", "(RegisterReuse|LocalStaging)/compare"},
    {Cause::repeated_stores, "repeated_stores"},
    {Cause::run_time_arguments, "run_time_arguments", "Specialisation/compare/compiled_in"},
    {Cause::serial_sum, "serial_sum", "HaloDivergence/compare"},
    {Cause::small_groups, "small_groups", "Occupancy/compare/group"},
    {Cause::small_job, "small_job", "LaunchCount/compare"},
    {Cause::split_vector, "split_vector", "DataLayout/compare/triples"},
    {Cause::store_in_loop, "store_in_loop", "Specialisation/compare/(restricted|in_register)"},
    {Cause::uncoalesced, "uncoalesced", "Coalescing/compare"},
    {Cause::underfilled, "underfilled", "Occupancy/compare/few_items", "few_work_items"},
    {Cause::unknown, "unknown"},
});

constexpr const CauseRow& row_of(Cause cause) { return kCauses.at(static_cast<std::size_t>(cause)); }

static_assert(kCauses.back().cause == Cause::unknown &&
                  std::ranges::all_of(kCauses,
                                      [](const CauseRow& row) { return &row_of(row.cause) == &row; }),
              "every cause needs a row, in the order of the enum");

}  // namespace clwhy
