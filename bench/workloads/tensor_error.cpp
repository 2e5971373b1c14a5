// Why is a tensor error function far slower on a GPU than on the CPU?
#include "workloads/tensor_variants.hpp"

namespace clwhy {
namespace {

// The batch that fills the device for the tuned kernel, and the one that the slow rungs can finish.
struct Batches {
  std::size_t full;
  std::size_t ladder;
};

Batches default_batches(const Suite& suite, std::size_t n) {
  const std::array<Batches, 4> on_gpu{
      {{1U << 22U, 1U << 18U}, {1U << 18U, 1U << 15U}, {1U << 16U, 1U << 12U}, {1U << 12U, 1U << 9U}}};
  const std::array<Batches, 4> on_cpu{
      {{1U << 18U, 1U << 15U}, {1U << 15U, 1U << 12U}, {1U << 12U, 1U << 9U}, {1U << 9U, 1U << 6U}}};
  const Batches batches = (suite.device().is_gpu ? on_gpu : on_cpu).at(n - 2);
  return suite.settings().quick ? Batches{batches.ladder / 8, batches.ladder / 8} : batches;
}

void add_ladder(Suite& suite, const TensorErrors& of, const Case& tuned, bool with_verdicts) {
  const auto compare = [&](const std::string& name, const Case& control, const Case& treatment,
                           const std::string& change, const Cause& cause = {}) {
    if (with_verdicts) suite.compare({of.name(name), control, treatment, change, cause});
  };
  const Case naive = suite.add(of.naive());
  compare("naive_vs_eigen", of.eigen(), naive, "The naive kernel, against Eigen on all of the host's cores");
  const Case fixed = suite.add(of.fixed_sizes());
  const char* unrolled = "the compiler unrolls the loops, and reuses loaded values from registers";
  compare("fixed_sizes", naive, fixed, "Sizes known to the compiler, against given at run time",
          {Verdict::faster, unrolled, unrolled});
  compare("dot_products", fixed, suite.add(of.dot_products()),
          "float4 dot products from a private copy with a table of targets, against seven loops",
          {Verdict::faster, "private memory is interleaved among the lanes, so the repeated reads coalesce",
           "each instruction now does four products"});

  const auto [interleaved, hoisted] = of.interleaved_and_hoisted();
  suite.add(interleaved);
  compare("interleaving", fixed, interleaved, "Candidates interleaved, against one after another",
          {Verdict::faster,
           "the lanes of a warp were a whole candidate apart, and now read neighbouring floats"});
  compare("repacking", interleaved, suite.add(of.repacked()),
          "Interleaving on the device first, against input that is interleaved already");
  const char* fewer = "a product takes one load and one FMA in place of three loads and two operations";
  compare("hoisting", interleaved, suite.add(hoisted), "A B hoisted out of the two inner loops, against not",
          {Verdict::faster, fewer, fewer});

  const Case groups = suite.add(of.by_groups("group_each"));
  compare("group_each", hoisted, groups,
          "A work-group for each candidate, staged in local memory, against a work-item",
          {Verdict::faster, "a candidate is read from memory once, and there are many more work-items"});
  const Case tiles = suite.add(of.by_groups("register_tiles"));
  compare(
      "register_tiles", groups, tiles, "A tile of sums in registers, against a single row of them",
      {Verdict::faster, "each load from local memory feeds several FMAs", "each load feeds several FMAs"});
  compare("gram", tiles, suite.add(of.by_groups("gram")), "The Gram form, against register tiles");
  compare("tuned", tiles, tuned, "The tuned kernel, against register tiles with a group for each candidate");
  suite.compare({of.name("tuned_vs_naive"), naive, tuned, "The tuned kernel, against the naive one"});

  const char* cheap = "the line runs once for every M rounds of the innermost loop";
  compare("accumulation", naive, of.with_plain_sum(),
          "The error's line cut down to a plain sum, against the real one", {Verdict::same, cheap, cheap});
  const char* deleted = "nothing uses the loops' result any more, so the compiler deletes them";
  compare("line_removed", naive, of.with_line_removed(), "The error's line removed, against the real one",
          {Verdict::faster, deleted, deleted});
}

void add_near_exact(Suite& suite, std::size_t batch) {
  const TensorErrors of =
      TensorErrors(suite, {2, 7}, batch).near(reference::strassen(), 1e-5F, {.relative = 0.01});
  const auto add = [&](const std::string& variant, Case near, Tolerance tolerance, const std::string& claim) {
    near.name = of.name(variant + "_near_exact");
    near.own_tolerance = tolerance;
    near.note = "within 1e-5 of Strassen's scheme, where true errors are about 1e-8, " + claim;
    suite.add(near);
  };
  add("tuned", of.tuned(), {.relative = 0.01}, "each is right to 1%");
  add("gram", of.by_groups("gram"), sum_tolerance(64, 32), "the Gram form gives only rounding noise");
}

void describe(Suite& suite) {
  const Settings& settings = suite.settings();
  for (const TensorShape shape :
       suite.values<TensorShape>(settings.tensor, {{2, 7}, {3, 23}, {4, 49}}, {{2, 7}, {3, 23}})) {
    const Batches batches = default_batches(suite, shape.n);
    std::vector<std::size_t> sweep;
    for (std::size_t batch = 1; batch < batches.full; batch *= 8) sweep.push_back(batch);
    sweep.push_back(batches.full);
    for (const std::size_t batch : suite.values(settings.batch, sweep, {1, batches.full})) {
      const TensorErrors of(suite, shape, batch);
      const Case tuned = suite.add(of.tuned());
      const Case eigen = suite.add(of.eigen());
      const bool is_asked = settings.tensor || shape.n == 3;
      if (is_asked)
        suite.compare({of.name("tuned_vs_eigen"), eigen, tuned,
                       "The tuned kernel without transfers, against Eigen on all of the host's cores"});
      if (batch == settings.batch.value_or(batches.ladder))
        add_ladder(suite, of, tuned, is_asked || shape.n == 2);
    }
    if (shape.n == 2 && shape.m == 7) add_near_exact(suite, settings.batch.value_or(1024));
  }
}

const Fixture fixture("TensorError", describe);

}  // namespace
}  // namespace clwhy
