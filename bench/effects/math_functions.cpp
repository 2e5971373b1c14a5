// What do precise built-ins, integer division and denormals cost, and how wrong are the cheap forms?
#include <cmath>

#include "parts/periodic.hpp"

namespace clwhy {
namespace {

constexpr std::uint32_t kDivisor = 1000003;
constexpr double kNativeTolerance = 1e-2;  // the specification leaves their accuracy to the device

struct Function {
  std::string name;
  double (*exact)(double);
  double low;  // of the inputs, chosen so that no result is above 1
  double high;
  double ulps;  // what the specification allows
};

struct MathWork {
  std::size_t count;
  std::size_t group;
  std::size_t steps;

  template <class... Arguments>
  [[nodiscard]] Launch launch(const std::string& name, Arguments... arguments) const {
    return kernel("effects/math_functions.cl", name)
        .with_defines(periodic_defines())
        .with_defines({{"DIVISOR", kDivisor}})
        .with_args(arguments..., as_int(steps))
        .over(count)
        .in_groups_of(group);
  }
};

void add_function(Suite& suite, const MathWork& work, const Function& function) {
  const auto rule = [exact = function.exact](std::span<float> in, std::span<float> out) {
    std::ranges::transform(in, out.begin(), [=](float x) { return static_cast<float>(exact(x)); });
  };
  Problem evaluated = off_the_roofline(
      in_to_out<float>(input<float>("in", work.count, function.low, function.high), work.count, rule));
  evaluated.rates["steps_per_second"] = static_cast<double>(work.count * work.steps);
  const Tolerance specified{.relative = (function.ulps + 1) * std::numeric_limits<float>::epsilon()};
  const ProblemPtr problem = sized(evaluated, work.group);
  const Param which = Axis{.name = "function"}(function.name);
  suite.compare(
      {.control = suite.add({.name = {"precise", {which}},
                             .problem = problem,
                             .launches = {work.launch("precise_" + function.name, "in", "out", 0.0F)},
                             .own_tolerance = specified}),
       .treatment = suite.add({.name = {"native", {which}},
                               .problem = problem,
                               .launches = {work.launch("fast_" + function.name, "in", "out", 0.0F)},
                               .own_tolerance = Tolerance{.absolute = kNativeTolerance}}),
       .change =
           fmt::format("native_{} vs {}", function.name == "pow" ? "powr" : function.name, function.name),
       .if_faster =
           on_either("the native form leaves out the steps that full accuracy and special values need"),
       .if_same = on_either("the compiler makes much the same code of both")});
}

template <class T>
void add_division(Suite& suite, const MathWork& work) {
  const std::size_t bits = 8 * sizeof(T);
  const ProblemPtr problem = periodic_problem<T>(
      work.count, work.group,
      [steps = work.steps](T x) {
        for (std::size_t step = 0; step < steps; ++step) x = (x + 1) * kOddMixer + x / kDivisor;
        return x;
      },
      work.steps);
  const auto add = [&](const std::string& by) {
    return suite.add({.name = {"divide_" + by, {Axis{.name = "bits", .unit = "bits"}(bits)}},
                      .problem = problem,
                      .launches = {work.launch(fmt::format("{}_{}", by, bits), "out", kDivisor)}});
  };
  suite.compare(
      {.control = add("by_constant"),
       .treatment = add("by_variable"),
       .change = fmt::format("{}-bit division by a variable vs a constant", bits),
       .if_slower = on_either("the compiler turns division by a constant into a multiplication and shifts")});
}

void add_denormals(Suite& suite, const MathWork& work) {
  constexpr double kSmallestNormal = std::numeric_limits<float>::min();
  const auto add = [&](const char* values, double scale, const char* options) {
    Problem problem = off_the_roofline(copy_problem<float>(work.count));
    problem.buffers.front() = input<float>("in", work.count, scale / 4, scale / 2);
    problem.tolerance.absolute = kSmallestNormal;  // any device may flush them to zero
    Launch launch = work.launch("multiply", "in", "out", 1.0F);
    launch.added_options = options;
    return suite.add({.name = {"multiply", {Axis{.name = "values"}(values)}},
                      .problem = sized(problem, work.group),
                      .launches = {launch}});
  };
  const Case normal = add("normal", 1, "");
  const Case denormal = add("denormal", kSmallestNormal, "");
  suite.compare(
      {.name = "denormals",
       .control = normal,
       .treatment = denormal,
       .change = "Multiplication of denormal vs normal floats",
       .if_slower = {.on_cpu = "the core hands each denormal to microcode"},
       .if_same = on_either("the device multiplies denormals at full speed, or flushes them to zero")});
  suite.compare({.name = "denormals_flushed",
                 .control = denormal,
                 .treatment = add("flushed", kSmallestNormal, "-cl-denorms-are-zero"),
                 .change = "Denormals with vs without -cl-denorms-are-zero",
                 .if_faster = on_either("they now count as zeros")});
}

void describe(Suite& suite) {
  const std::size_t group = group_size(suite);
  const MathWork work{
      .count = round_up(
          element_count(suite,
                        {.gpu = 4 * kMebi, .cpu = 16384, .quick = 4096, .load = Load{.arithmetic_ms = 20}}),
          group),
      .group = group,
      .steps = suite.setup().pick({.gpu = 256, .cpu = 32, .simulator = 4})};
  const std::vector<Function> functions{
      {.name = "pow",
       .exact = [](double x) { return std::pow(x, double{2.2F}); },
       .low = 0.01,
       .high = 1,
       .ulps = 16},
      {.name = "exp", .exact = [](double x) { return std::exp(x); }, .low = -8, .high = 0, .ulps = 3},
      {.name = "sin", .exact = [](double x) { return std::sin(x); }, .low = -10, .high = 10, .ulps = 4},
      {.name = "sqrt", .exact = [](double x) { return std::sqrt(x); }, .low = 0.01, .high = 1, .ulps = 3},
      {.name = "rsqrt",
       .exact = [](double x) { return 1 / std::sqrt(x); },
       .low = 1,
       .high = 100,
       .ulps = 2}};
  for (const Function& function : functions) add_function(suite, work, function);
  add_division<std::uint32_t>(suite, work);
  add_division<std::uint64_t>(suite, work);
  add_denormals(suite, work);
}

const Fixture fixture(
    "MathFunctions", describe,
    {.variants = {
         {.name = "precise", .description = "the built-in, as accurate as the specification demands"},
         {.name = "native", .description = "its native_ form, as accurate as the device likes"},
         {.name = "divide_by_constant",
          .description = "integer division by a number that the compiler knows"},
         {.name = "divide_by_variable", .description = "integer division by an argument"},
         {.name = "multiply", .description = "a chain of float multiplications"}}});

}  // namespace
}  // namespace clwhy
