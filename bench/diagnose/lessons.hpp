// For each cause of slowness, a filter for the verdicts that show it alone.
#pragma once

#include <map>
#include <string>

namespace clwhy {

// By the `kind` of a finding of --why or --explain.
inline const std::map<std::string, std::string> kLessons{
    {"aliasing", "Specialisation/compare/(restricted|in_register)"},
    {"array_of_structs", "DataLayout/compare"},
    {"atomics", "Atomics/compare"},
    {"bank_conflict", "BankConflict/compare"},
    {"bank_conflicts", "BankConflict/compare"},
    {"barriers", "Barrier/compare"},
    {"built_ins", "MathFunctions/compare/native"},
    {"constant", "ConstantMemory/compare"},
    {"constant_memory", "ConstantMemory/compare"},
    {"denormals", "MathFunctions/compare/denormals"},
    {"divergence", "HaloDivergence/compare"},
    {"division", "Arithmetic/compare/divide"},
    {"double_precision", "Arithmetic/compare/double_literal"},
    {"few_work_items", "Occupancy/compare/few_items"},
    {"gather", "Coalescing/compare/.*random"},
    {"group_shape", "Occupancy/compare/group"},
    {"idle_sample", "Occupancy/compare/group"},
    {"integer_division", "MathFunctions/compare/divide"},
    {"launch_overhead", "LaunchCount/compare"},
    {"local_pitch", "PitchAliasing/compare"},
    {"loop_overhead", "Specialisation/compare/compiled_in"},
    {"misaligned", "Misalignment/compare"},
    {"occupancy", "Occupancy/compare/reserved"},
    {"partial_warps", "Occupancy/compare/group"},
    {"private_array", "RegisterReuse/compare/run_time_index"},
    {"reloads", "Specialisation/compare/restricted"},
    {"small_groups", "Occupancy/compare/group"},
    {"small_job", "LaunchCount/compare"},
    {"store_in_loop", "Specialisation/compare/(restricted|in_register)"},
    {"repeated_loads", "(RegisterReuse|LocalStaging)/compare"},
    {"run_time_arguments", "Specialisation/compare/compiled_in"},
    {"split_vector", "DataLayout/compare/triples"},
    {"uncoalesced", "Coalescing/compare"},
    {"underfilled", "Occupancy/compare/few_items"}};

inline std::string lesson_for(const std::string& kind) {
  return kLessons.contains(kind) ? kLessons.at(kind) : "";
}

}  // namespace clwhy
