#include <utility>

#include "diagnose/explain/faults.hpp"

namespace clwhy {
namespace {

constexpr double kFewOperations = 0.01;  // per work-item; a stray printf has fewer

struct CheaperOperation {
  Operation from;
  Operation to;
  double times;
};

struct Rule {
  Cause cause;
  Facts (*facts)(double per_item);
  std::vector<CheaperOperation> fix;
};

// Integer divisions and rolled loops are counted by their cost, so their counts are not quoted.
const std::vector<Rule>& rules() {
  static const std::vector<Rule> all{
      {Cause::double_precision,
       [](double each) -> Facts { return fact::DoubleArithmetic{.per_item = each}; },
       {{kDoubleArithmetic, kPlain, 1},
        {kDoubleConversion, kPlain, 0},
        {kDoubleBuiltIn, kTrigonometric, 0.5}}},
      {Cause::built_ins,
       [](double each) -> Facts { return fact::CostlyOperations{.per_item = each}; },
       {{kPower, kNative, 2},
        {kTrigonometric, kNative, 1},
        {kExponential, kNative, 1},
        {kRoot, kNative, 0.5}}},
      {Cause::division,
       [](double each) -> Facts { return fact::FloatDivision{each}; },
       {{kFloatDivision, kPlain, 1}}},
      {Cause::integer_division,
       [](double) -> Facts { return fact::IntegerDivision{}; },
       {{kIntegerDivision, kPlain, 3}}},
      {Cause::integer_division,
       [](double) -> Facts { return fact::IntegerDivision{.is_wide = true}; },
       {{kWideDivision, kPlain, 20}}},
      {Cause::loop_overhead,
       [](double) -> Facts { return fact::RolledLoops{}; },
       {{kRolledLoop, kPlain, 0.25}}},
      {Cause::barriers,
       [](double each) -> Facts { return fact::Barriers{.in_loop = true, .per_item = each}; },
       {{kBarrierInLoop, kBarrier, 0}}}};
  return all;
}

}  // namespace

std::vector<Fault> arithmetic_faults(const KernelCounts& kernel, const Costs& costs) {
  std::vector<Fault> faults;
  const double lanes = kernel.total.active / kernel.total.instructions;
  for (const Rule& rule : rules()) {
    const auto count = [&](const Counts& counts, bool is_weighed) {
      double sum = 0;
      for (const CheaperOperation& part : rule.fix)
        sum += counts.operations[part.from] * (is_weighed ? costs.slots[part.from] : 1);
      return sum;
    };
    const double each = count(kernel.total, false) * lanes / kernel.items();
    const Operation first = rule.fix.front().from;
    if (each < kFewOperations || (kernel.has_relaxed_math && (first == kPower || first == kFloatDivision)))
      continue;
    const auto weight = [&](const Counts& line) { return count(line, true); };
    faults.push_back({estimate_of(rule.cause, rule.facts(each), main_places(kernel, weight)),
                      [&rule](KernelCounts& counts) {
                        for (auto& line : counts.lines) {
                          auto& operations = line.second.operations;
                          for (const auto& [from, to, times] : rule.fix)
                            operations[to] += times * std::exchange(operations[from], 0);
                        }
                      }});
  }
  return faults;
}

}  // namespace clwhy
