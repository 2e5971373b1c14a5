// When does the choice of an operation matter, and when does memory hide it?
#include <cmath>

#include "common/effect.hpp"

namespace clwhy {
namespace {

constexpr float kFactor = 1.0001F;
constexpr float kTerm = 0.25F;

// What all the steps together do: x -> scale * x + offset, or scale / x.
struct Overall {
  double scale = 1;
  double offset = 0;
  bool inverts = false;
};

void add_regime(Suite& suite, std::size_t steps, std::size_t wanted) {
  // A CPU's vectors are filled from one work-item's values, a GPU's from many work-items.
  const bool gpu = suite.settings().gpu_kernels;
  const std::size_t values = gpu ? 8 : 64;
  const std::size_t group = group_size(suite, gpu ? 256 : 1);
  const std::size_t count = round_up(wanted, group * values);
  const auto n = static_cast<double>(steps);

  const auto add = [&](const std::string& operation, Overall overall) {
    const auto rule = [overall](std::span<float> in, std::span<float> out) {
      for (std::size_t i = 0; i < out.size(); ++i) {
        out[i] = static_cast<float>(overall.inverts ? overall.scale / in[i]
                                                    : overall.scale * in[i] + overall.offset);
      }
    };
    Problem problem = in_to_out<float>(input<float>("in", count, 1, 2), count, rule);
    problem.tolerance.relative =
        3 * (n + 1) * std::numeric_limits<float>::epsilon();  // a division may be 2.5 ulp off
    problem.flops = n * static_cast<double>(count) * (operation == "multiply_add" ? 2 : 1);
    return suite.add(
        {.name = fmt::format("{}/steps:{}", operation, steps),
         .problem = sized(problem, group),
         .launches = {{"effects/arithmetic.cl",
                       "apply",
                       {{"OPERATION", operation}, {"STEPS", steps}, {"VALUES", values}},
                       {"in", "out", kFactor, kTerm},
                       {count / values},
                       {group}}},
         .own_flops = 2 * n * static_cast<double>(count),  // any operation takes an FMA's slot at least
         .skip =
             operation == "double_literal" && !suite.device().has_double ? "the device has no doubles" : ""});
  };
  const auto compare = [&](const Case& control, const Case& treatment, const std::string& change,
                           const std::string& cause) {
    suite.compare({treatment.name,
                   control,
                   treatment,
                   fmt::format("{}, {}", change,
                               steps == 1 ? "once an element" : fmt::format("{} times an element", steps)),
                   {Verdict::slower, cause, cause}});
  };
  const double growth = std::pow(double{kFactor}, n);
  const Case with_float = add("float_literal", {growth});
  compare(with_float, add("double_literal", {std::pow(1.0001, n)}), "A double literal, against a float one",
          "every step converts to double and back, and double arithmetic is slower itself");
  const Case multiply = add("multiply", {growth});
  compare(multiply, add("divide", steps % 2 == 1 ? Overall{kFactor, 0, true} : Overall{}),
          "A division, against a multiplication", "a division takes a slower unit, or several instructions");
  const Case adds = add("add", {1, n * kTerm});
  compare(adds, add("multiply_add", {growth, kTerm * (growth - 1) / (double{kFactor} - 1)}),
          "An FMA, against an addition alone", "");
}

void describe(Suite& suite) {
  const std::size_t count = element_count(suite, 25, 24);
  add_regime(suite, 1, count);
  add_regime(suite, 512, ceil_div(count, suite.device().is_gpu ? 2 : 64));
}

const Fixture fixture("Arithmetic", describe);

}  // namespace
}  // namespace clwhy
