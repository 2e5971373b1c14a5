// Why is a tensor error function far slower on a GPU than on the CPU?
#include <set>

#include "workloads/tensor_variants.hpp"

namespace clwhy {
namespace {

// The shapes of known schemes: Strassen's, Laderman's, and Strassen's applied twice.
constexpr TensorShape kStrassen{.n = 2, .m = 7};
constexpr TensorShape kLaderman{.n = 3, .m = 23};
constexpr TensorShape kStrassenTwice{.n = 4, .m = 49};

constexpr std::size_t kBatchFactor = 8;  // between the batches of the sweep
constexpr std::size_t kSmallBatch = 64;  // up to here, too few to fill any device for long
constexpr std::size_t kNearExactBatch = 1024;

const Flag kTensorFlag{
    .name = "tensor",
    .shape = "NxM",
    .rule = "a candidate's shape, N from 2 to 5 and M from 1 to 128",
    .most = 128,
    .accepts = [](const FlagValue& shape) { return shape.size() == 2 && shape[0] >= 2 && shape[0] <= 5; },
    .under_check = {kStrassen.n, kStrassen.m}};
const Flag kBatchFlag{.name = "batch",
                      .shape = "N",
                      .rule = "the number of candidates, from 1 to 2^30",
                      .under_check = {19},  // more than a CPU's vector of candidates, and no multiple of it
                      .is_scale = true};

struct Batches {
  std::size_t full;   // fills the device for the tuned kernel
  std::size_t steps;  // what the slow steps can finish
};

// By n, since a candidate's work grows with n^6. The loads are those of the known schemes.
Batches default_batches(const Setup& setup, std::size_t n) {
  const std::map<std::size_t, PerDevice<std::size_t>> full{
      {2, {.gpu = 1U << 22U, .cpu = 1U << 18U, .load = Load{.memory_ms = 0.5, .buffer_mib = 448}}},
      {3,
       {.gpu = 1U << 18U,
        .cpu = 1U << 15U,
        .load = Load{.memory_ms = 0.3, .arithmetic_ms = 0.3, .buffer_mib = 207}}},
      {4, {.gpu = 1U << 16U, .cpu = 1U << 12U, .load = Load{.arithmetic_ms = 0.6, .buffer_mib = 196}}},
      {5, {.gpu = 1U << 12U, .cpu = 1U << 9U, .load = Load{.arithmetic_ms = 1, .buffer_mib = 50}}}};
  const std::map<std::size_t, PerDevice<std::size_t>> steps{
      {2, {.gpu = 1U << 18U, .cpu = 1U << 15U, .load = Load{.arithmetic_ms = 4, .buffer_mib = 28}}},
      {3, {.gpu = 1U << 15U, .cpu = 1U << 12U, .load = Load{.arithmetic_ms = 23, .buffer_mib = 26}}},
      {4, {.gpu = 1U << 12U, .cpu = 1U << 9U, .load = Load{.arithmetic_ms = 40, .buffer_mib = 13}}},
      {5, {.gpu = 1U << 9U, .cpu = 1U << 6U, .load = Load{.arithmetic_ms = 48, .buffer_mib = 7}}}};
  const Batches batches{.full = setup.pick(full.at(n)), .steps = setup.pick(steps.at(n))};
  const std::size_t quick = std::max<std::size_t>(batches.steps / kBatchFactor, 2);
  return setup.quick ? Batches{.full = quick, .steps = quick} : batches;
}

// Every shape has all the steps, but only some have a verdict for each.
struct TensorSteps {
  Suite& suite;
  const TensorErrors& of;
  bool has_verdicts;

  void compare(Comparison comparison) const {
    if (has_verdicts) suite.compare(std::move(comparison));
  }
  [[nodiscard]] Case add_item_steps() const;  // returns the last
  void add_group_steps(const Case& hoisted) const;
  void compare_error_line() const;
};

Case TensorSteps::add_item_steps() const {
  const Case naive = suite.add(of.naive());
  compare({.name = of.name("naive_vs_eigen"),
           .control = of.eigen(),
           .treatment = naive,
           .change = fmt::format("Naive kernel vs {}", kEigen),
           .if_slower = {.on_gpu = "the kernel makes three uncoalesced loads per product",
                         .on_cpu =
                             "the kernel makes three scalar loads per product, where Eigen works on vectors"},
           .is_avoidable = false});
  const Case fixed = suite.add(of.fixed_sizes());
  compare(
      {.control = naive,
       .treatment = fixed,
       .change = "Compile-time vs run-time sizes",
       .if_faster = on_either("the compiler unrolls the loops, and reuses loaded values from registers")});
  compare({.control = fixed,
           .treatment = suite.add(of.dot_products()),
           .change = "float4 dot products from a private copy vs seven loops",
           .if_slower = {.on_cpu = "a runtime that vectorises across work-items gains nothing from float4, "
                                   "and still pays for the copy"},
           .if_faster = {
               .on_gpu = "private memory is interleaved among the lanes, so the repeated reads coalesce",
               .on_cpu = "each instruction now does four products",
               .needs_private_memory = true}});

  const auto [interleaved, hoisted] = of.interleaved_and_hoisted();
  compare(
      {.name = of.name("interleaving"),
       .control = fixed,
       .treatment = suite.add(interleaved),
       .change = "Structure of arrays vs array of structures",
       .if_slower =
           {.on_cpu = "a candidate's elements are now a whole batch apart, each in a cache line of its own"},
       .if_faster = {
           .on_gpu = "the lanes of a warp were a whole candidate apart, and now read neighbouring floats",
           .on_cpu = "the runtime vectorises across work-items, whose loads are now contiguous"}});
  compare({.name = of.name("repacking"),
           .control = interleaved,
           .treatment = suite.add(of.repacked()),
           .change = "Structure of arrays made on the device vs given",
           .if_slower = on_either("three transposes read and write the whole input once more")});
  compare({.name = of.name("hoisting"),
           .control = interleaved,
           .treatment = suite.add(hoisted),
           .change = "A B hoisted vs recomputed",
           .if_faster =
               on_either("a product takes one load and one FMA in place of three loads and two operations")});
  return hoisted;
}

void TensorSteps::add_group_steps(const Case& hoisted) const {
  const Case groups = suite.add(of.by_groups("group_each"));
  compare({.control = hoisted,
           .treatment = groups,
           .change = "Work-group vs work-item per candidate",
           .if_slower = on_either(
               "a candidate has too little arithmetic to pay for a group's staging, barriers and reduction"),
           .if_faster = {.on_gpu = "a candidate is read from memory once, and there are many more work-items",
                         .on_cpu = "a candidate's elements are contiguous again, and stay in cache"}});
  const Case tiles = suite.add(of.by_groups("register_tiles"));
  compare(
      {.control = groups,
       .treatment = tiles,
       .change = "Register tile vs single row of sums",
       .if_slower = on_either("a small candidate has too few tiles for the group, so more work-items idle"),
       .if_faster = {.on_gpu = "each load from local memory feeds several FMAs",
                     .on_cpu = "each load feeds several FMAs"},
       .if_same = {.on_gpu = "the time goes into staging and the reduction, which both have"}});
  compare(
      {.control = tiles,
       .treatment = suite.add(of.by_groups("gram")),
       .change = "Gram form vs register tiles",
       .if_slower = on_either("each of its FMAs takes two loads from local memory, where a tile shares them"),
       .if_faster = on_either("the multiplied-out square takes fewer FLOPs"),
       .if_same = {.on_gpu = "the time goes into staging and the reduction, which both have"}});
  compare({.control = tiles,
           .treatment = of.tuned(),
           .change = "Tuned kernel vs register tiles",
           .if_faster =
               {.on_gpu =
                    "candidates share a group's staging and barriers, and each 16-byte load feeds more FMAs",
                .on_cpu = "every lane of a vector has a candidate of its own, and there is no barrier"},
           .is_avoidable = false});
}

// The line that the question blamed.
void TensorSteps::compare_error_line() const {
  compare({.name = of.name("accumulation"),
           .control = of.naive(),
           .treatment = of.with_plain_sum(),
           .change = "Plain sum vs the real error line",
           .if_faster =
               on_either("the plain sum drops the target's comparisons and the square, once per M products"),
           .if_same = on_either("the line runs once for every M rounds of the innermost loop")});
  compare({.control = of.naive(),
           .treatment = of.with_line_removed(),
           .change = "Error line removed vs kept",
           .if_faster = on_either("nothing uses the loops' result any more, so the compiler deletes them"),
           .is_avoidable = false});
}

void add_steps(const TensorSteps& steps) {
  const Case hoisted = steps.add_item_steps();
  steps.add_group_steps(hoisted);
  steps.suite.compare({.name = steps.of.name("tuned_vs_naive"),
                       .control = steps.of.naive(),
                       .treatment = steps.of.tuned(),
                       .change = "Tuned vs naive kernel",
                       .if_faster = on_either(
                           "each candidate is read from memory once, and sums in registers share every load"),
                       .is_avoidable = false});
  steps.compare_error_line();
}

void compare_with_eigen(Suite& suite, const TensorErrors& of) {
  suite.compare(
      {.name = of.name("tuned_vs_eigen"),
       .control = of.eigen(),
       .treatment = of.tuned(),
       .change = fmt::format("Tuned kernel without transfers vs {}", kEigen),
       .if_slower = of.batch() <= kSmallBatch ? on_either("the batch has too little work to pay for a launch")
                                              : Reason{},
       .if_faster = {.on_gpu = "the batch has enough work to pay for a launch, and a GPU has far more lanes",
                     .on_cpu =
                         "every lane of a vector has a candidate of its own, so none idles whatever N is"},
       .is_avoidable = false});
}

void add_near_exact(Suite& suite, std::size_t batch) {
  constexpr float kDistance = 1e-5F;
  constexpr Tolerance kOnePercent{.relative = 0.01};
  const TensorErrors of =
      TensorErrors(suite, kStrassen, batch).near(reference::strassen(), kDistance, kOnePercent);
  const auto add = [&](const char* variant, Case near, Tolerance tolerance, const std::string& claim) {
    near.name = near.name.as(variant);
    near.own_tolerance = tolerance;
    near.note = "within 1e-5 of Strassen's scheme, where true errors are about 1e-8, " + claim;
    suite.add(near);
  };
  add("tuned_near_exact", of.tuned(), kOnePercent, "each is right to 1%");
  // The bound for 64 roundings in three parts that are about 8, -16 and 8.
  add("gram_near_exact", of.by_groups("gram"), sum_tolerance(64, 32),
      "the Gram form gives only rounding noise");
}

void describe(Suite& suite) {
  std::optional<TensorShape> chosen_shape;
  if (const auto shape = suite.given(kTensorFlag)) chosen_shape = {.n = shape->at(0), .m = shape->at(1)};
  std::optional<std::size_t> chosen_batch;
  if (const auto batch = suite.given(kBatchFlag)) chosen_batch = batch->front();

  for (const TensorShape shape :
       suite.values(chosen_shape, {kStrassen, kLaderman, kStrassenTwice}, {kStrassen, kLaderman})) {
    const bool is_asked = chosen_shape || shape == kLaderman;
    const Batches batches = default_batches(suite.setup(), shape.n);
    std::set sweep{batches.steps, batches.full};
    for (std::size_t batch = 1; batch < batches.full; batch *= kBatchFactor) sweep.insert(batch);
    for (const std::size_t batch :
         suite.values(chosen_batch, std::vector(sweep.begin(), sweep.end()), {1, batches.full})) {
      const TensorErrors of(suite, shape, batch);
      suite.add(of.tuned());
      suite.add(of.eigen());
      if (is_asked) compare_with_eigen(suite, of);
      if (batch == chosen_batch.value_or(batches.steps))
        add_steps({.suite = suite, .of = of, .has_verdicts = is_asked || shape == kStrassen});
    }
    if (shape == kStrassen) add_near_exact(suite, chosen_batch.value_or(kNearExactBatch));
  }
}

const std::vector<VariantInfo> kVariants = with_common_variants(
    {{.name = "naive", .description = "a work-item per candidate, in seven loops", .step = Step::first},
     {.name = "fixed_sizes", .description = "seven loops with N and M compiled in"},
     {.name = "dot_products", .description = "float4 dot products from a private copy"},
     {.name = "interleaved", .description = "seven loops on a structure of arrays"},
     {.name = "repacked", .description = "the same, after making the structure of arrays"},
     {.name = "hoisted", .description = "a structure of arrays, with A B computed once"},
     {.name = "group_each", .description = "a work-group per candidate, staged in local memory"},
     {.name = "register_tiles", .description = "a work-group per candidate, with tiles of sums in registers"},
     {.name = "gram", .description = "the square multiplied out into inner products"},
     {.name = "tuned_near_exact", .description = "the tuned kernel near an exact scheme"},
     {.name = "gram_near_exact", .description = "the Gram form near an exact scheme"}},
    "several candidates at once, with large tiles of sums in registers");

const Fixture fixture("TensorError", describe,
                      {.role = CaseRole::workload,
                       .flags = {kTensorFlag, kBatchFlag},
                       .variants = kVariants});

}  // namespace
}  // namespace clwhy
