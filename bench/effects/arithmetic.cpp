// When does the choice of an operation matter, and when does memory hide it?
#include <cmath>

#include "parts/effect.hpp"

namespace clwhy {
namespace {

constexpr double kLiteral = 1.0001;  // spelled out in the kernel, and no float holds it
constexpr auto kFactor = static_cast<float>(kLiteral);
constexpr float kTerm = 0.25F;
constexpr std::size_t kComputeBoundSteps = 512;

// What all the steps together do: x -> scale * x + offset, or scale / x.
struct Overall {
  double scale = 1;
  double offset = 0;
  bool inverts = false;
};

Problem applied(const Overall& overall, std::size_t count, double steps) {
  const auto rule = [overall](std::span<float> in, std::span<float> out) {
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] = static_cast<float>(overall.inverts ? overall.scale / in[i]
                                                  : overall.scale * in[i] + overall.offset);
    }
  };
  Problem problem = in_to_out<float>(input<float>("in", count, /*low=*/1, /*high=*/2), count, rule);
  // A division may be 2.5 ulp off.
  problem.tolerance.relative = 3 * (steps + 1) * std::numeric_limits<float>::epsilon();
  return problem;
}

void add_regime(Suite& suite, std::size_t steps, std::size_t wanted) {
  const Axis step_axis{.name = "steps", .unit = "operations per element"};
  // A CPU's vectors are filled from one work-item's values, a GPU's from many work-items.
  const bool gpu = suite.setup().gpu_kernels;
  const std::size_t values = gpu ? 8 : 64;
  const std::size_t group = group_size(suite, gpu ? kUsualGroup : 1);
  const std::size_t count = round_up(wanted, group * values);
  const auto n = static_cast<double>(steps);
  const double operations = n * static_cast<double>(count);

  const auto add = [&](const std::string& operation, const Overall& overall) {
    Problem problem = applied(overall, count, n);
    problem.flops = operation == "multiply_add" ? 2 * operations : operations;
    const bool lacks_doubles = operation == "double_literal" && !suite.device().has_double;
    return suite.add(
        {.name = {operation, {step_axis(steps)}},
         .problem = sized(problem, group),
         .launches = {kernel("effects/arithmetic.cl", "apply")
                          .with_defines({{"OPERATION", operation}, {"STEPS", steps}, {"VALUES", values}})
                          .with_args("in", "out", kFactor, kTerm)
                          .over(count / values)
                          .in_groups_of(group)},
         .own_flops = 2 * operations,  // any operation takes an FMA's slot at least
         .skip = lacks_doubles ? "the device has no doubles" : ""});
  };
  const std::string regime = steps == 1 ? ", once per element" : fmt::format(", {} times per element", steps);
  const Reason hidden =
      steps == 1 ? on_either("both are memory-bound, which hides the arithmetic") : Reason{};
  const double growth = std::pow(double{kFactor}, n);

  suite.compare({.control = add("float_literal", {.scale = growth}),
                 .treatment = add("double_literal", {.scale = std::pow(kLiteral, n)}),
                 .change = "Double vs float literal" + regime,
                 .if_slower = on_either(
                     "every step converts to double and back, and double arithmetic is slower itself"),
                 .if_same = hidden});
  // Two divisions undo each other.
  suite.compare(
      {.control = add("multiply", {.scale = growth}),
       .treatment = add("divide", steps % 2 == 1 ? Overall{.scale = kFactor, .inverts = true} : Overall{}),
       .change = "Division vs multiplication" + regime,
       .if_slower = on_either("a division takes a slower execution unit, or several instructions"),
       .if_same = hidden});
  const double geometric_sum = (growth - 1) / (double{kFactor} - 1);
  suite.compare({.control = add("add", {.offset = n * kTerm}),
                 .treatment = add("multiply_add", {.scale = growth, .offset = kTerm * geometric_sum}),
                 .change = "FMA vs addition" + regime,
                 .if_same = steps == 1 ? hidden : on_either("an FMA issues at the same rate as an addition"),
                 .is_avoidable = false});
}

void describe(Suite& suite) {
  const Load copy{.memory_ms = 0.1, .arithmetic_ms = 0.1, .buffer_mib = 128};
  add_regime(suite, 1, element_count(suite, {.gpu = 32 * kMebi, .cpu = 16 * kMebi, .load = copy}));
  // Fewer elements keep the long regime's runs short. Most GPUs have doubles far slower than an H100's.
  const std::size_t fewer = suite.setup().pick({.gpu = 2, .cpu = 64});
  const std::size_t count = element_count(
      suite, {.gpu = 32 * kMebi, .cpu = 16 * kMebi, .load = Load{.arithmetic_ms = 30, .buffer_mib = 64}});
  add_regime(suite, kComputeBoundSteps, ceil_div(count, fewer));
}

const Fixture fixture("Arithmetic", describe,
                      {.variants = {
                           {.name = "float_literal", .description = "x * 1.0001f"},
                           {.name = "double_literal", .description = "x * 1.0001, which computes in doubles"},
                           {.name = "multiply", .description = "a * x"},
                           {.name = "divide", .description = "a / x"},
                           {.name = "add", .description = "x + b"},
                           {.name = "multiply_add", .description = "x * a + b, one FMA"}}});

}  // namespace
}  // namespace clwhy
