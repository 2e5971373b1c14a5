#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "diagnose/explain/causes.hpp"

namespace clwhy {
namespace {

constexpr double kFewOperations = 0.01;  // per work-item; a stray printf has fewer

struct Replacement {
  Operation from;
  Operation to;
  double times;
};

struct Rule {
  const char* kind;
  const char* what;
  const char* cure;
  std::vector<Replacement> fix;
};

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all{
      {"double_precision",
       "Double-precision instructions",
       "if floats are enough, use them in variables and casts, and write literals with an f: 0.1f, not 0.1",
       {{kDoubleArithmetic, kPlain, 1},
        {kDoubleConversion, kPlain, 0},
        {kDoubleBuiltIn, kTrigonometric, 0.5}}},
      {"built_ins",
       "Costly built-ins",
       "write small powers as products and a / sqrt(b) with rsqrt; where less accuracy will do, use the "
       "native_ forms",
       {{kPower, kNative, 2},
        {kTrigonometric, kNative, 1},
        {kExponential, kNative, 1},
        {kRoot, kNative, 0.5}}},
      {"division",
       "Float division",
       "divide once outside the loop, or multiply by the reciprocal",
       {{kFloatDivision, kPlain, 1}}},
      {"integer_division",
       "Integer division by a run-time value",
       "compile the divisor in, shift and mask for a power of two, or take coordinates from a 2-D or 3-D "
       "launch",
       {{kIntegerDivision, kPlain, 3}}},
      {"integer_division",
       "64-bit integer division by a run-time value",
       "keep it to 32 bits (get_global_id gives 64), or compile the divisor in",
       {{kWideDivision, kPlain, 20}}},
      {"loop_overhead",
       "Counting and jumping in a loop that is kept rolled",
       "let the compiler unroll it",
       {{kRolledLoop, kPlain, 0.25}}},
      {"barriers",
       "Barriers in a loop",
       "take out those that guard nothing, or stage a whole tile between two barriers in place of one "
       "element",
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
      for (const Replacement& part : rule.fix)
        sum += counts.operations[part.from] * (is_weighed ? costs.slots[part.from] : 1);
      return sum;
    };
    const double each = count(kernel.total, false) * lanes / kernel.items();
    const Operation first = rule.fix.front().from;
    if (each < kFewOperations || (kernel.has_relaxed_math && (first == kPower || first == kFloatDivision)))
      continue;
    const bool is_rough =
        first == kIntegerDivision || first == kWideDivision || first == kRolledLoop;  // counted by their cost
    faults.push_back(
        {{.kind = rule.kind,
          .places = main_places(kernel, [&](const Counts& line) { return count(line, true); }),
          .what = is_rough ? rule.what
                           : fmt::format("{}: {:.6g} per work-item", rule.what, std::round(100 * each) / 100),
          .cure = rule.cure},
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
