#include "diagnose/explain/costs.hpp"

#include <nlohmann/json.hpp>
#include <optional>
#include <regex>

namespace clwhy {
namespace {

using nlohmann::json;

// A figure that the file may lack; so does whatever is computed from it.
constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

double number(const json& object, const char* key) {
  return object.contains(key) && object.at(key).is_number() ? object.at(key).get<double>() : kAbsent;
}

// The first repetition's, of the first case whose name fits.
double counter(const json& run, const std::string& name, const char* key) {
  const std::regex wanted(name + "(/manual_time)?");
  for (const json& row : run.at("benchmarks")) {
    const std::string own = row.value("name", "");
    if (own.size() < 200 && std::regex_match(own, wanted)) return number(row, key);
  }
  return kAbsent;
}

void take(double& cost, double measured) {
  if (std::isfinite(measured) && measured > 0) cost = measured;
}

void take_memory(const json& run, Costs& costs) {
  // A copy moves 8 bytes for each float.
  const auto each_float = [&](const std::string& name) { return 8e-9 / counter(run, name, "GBps"); };
  take(costs.group_start, each_float("Occupancy/group/items:1"));
  take(costs.wait, 256 * each_float("Occupancy/total/items:256"));
  take(costs.loaded_line, each_float("Transpose/naive/size:[0-9x]+/group:1x256"));
  take(costs.stored_line, each_float("Transpose/naive/size:[0-9x]+/group:256x1"));
  take(costs.local_word, 4e-9 / counter(run, "BankConflict/read/stride:1", "GBps"));
  take(costs.atomic, 4e-9 / counter(run, "Atomics/integer_add/addresses:1", "GBps"));
  for (const auto& [variant, passes] :
       {std::pair("table", &costs.table_passes), std::pair("argument", &costs.argument_passes)}) {
    const double all = 4e-9 /
                       counter(run, std::string("ConstantMemory/") + variant + "/addresses:32", "GBps") /
                       costs.local_word;
    if (std::isfinite(all)) *passes = all < 4 ? 0 : all / 32;
  }
}

void take_arithmetic(const json& run, Costs& costs) {
  const auto ratio = [&](const std::string& fast, const std::string& slow) {
    return counter(run, "Arithmetic/" + fast + "/steps:512", "GFLOPS") /
           counter(run, "Arithmetic/" + slow + "/steps:512", "GFLOPS");
  };
  const auto step = [&](const std::string& name) {
    return costs.flops / 2 / counter(run, name, "steps_per_second");
  };
  auto& slots = costs.slots;
  const double doubles = slots[kDoubleArithmetic];
  take(slots[kDoubleArithmetic], costs.flops / 1e9 / counter(run, "Ceiling/fma/type:f64", "GFLOPS"));
  slots[kDoubleBuiltIn] *= slots[kDoubleArithmetic] / doubles;
  take(slots[kDoubleConversion], (ratio("float_literal", "double_literal") - slots[kDoubleArithmetic]) / 2);
  take(slots[kFloatDivision], ratio("multiply", "divide"));
  for (const auto& [operation, name] : {std::pair(kPower, "precise/function:pow"),
                                        {kTrigonometric, "precise/function:sin"},
                                        {kExponential, "precise/function:exp"},
                                        {kRoot, "precise/function:sqrt"},
                                        {kNative, "native/function:rsqrt"},
                                        {kWideDivision, "divide_by_variable/bits:64"}}) {
    take(slots[operation], step(std::string("MathFunctions/") + name) - 1);
  }
  take(slots[kBarrier], step("Barrier/with/steps:1") - step("Barrier/without/steps:1"));
  slots[kBarrierInLoop] = slots[kBarrier];
}

}  // namespace

Costs costs_in(const json& run) {
  const json& context = run.at("context");
  const json ceilings = context.value("ceilings", json::object());
  Costs costs{.device = context.at("device")};
  take(costs.units, number(context, "compute_units"));
  take(costs.flops, 1e9 * number(ceilings, "fma_GFLOPS"));
  take(costs.memory_rate, 1e9 * number(ceilings, "copy_GBps"));
  take(costs.cache_rate, 1e9 * number(ceilings, "cache_read_GBps"));
  take(costs.cache_bytes, number(ceilings, "cache_MiB") * (1 << 20));
  take(costs.launch, 1e-6 * number(ceilings, "launch_us"));
  // What the file has no row for keeps its ratio to the ceiling that it is nearest to.
  const Costs h100;
  costs.local_word *= h100.flops / costs.flops;
  for (double* line : {&costs.loaded_line, &costs.stored_line}) *line *= h100.cache_rate / costs.cache_rate;
  take_memory(run, costs);
  take_arithmetic(run, costs);
  return costs;
}

}  // namespace clwhy
