// Hypothesis: a kernel is faster when each work-item takes several elements.
#include "harness/fixture.hpp"

namespace clwhy {
namespace {

// The right answer, on the host. A kernel that gives another gets no time.
void reference(const Arrays& arrays) {
  const auto in = arrays.get<std::uint32_t>("in");
  const auto out = arrays.get<std::uint32_t>("out");
  for (std::size_t i = 0; i < in.size(); ++i) out[i] = 3 * in[i];
}

void describe(Suite& suite) {
  // The size on a GPU, on a CPU and under --quick, unless --size gives one.
  const Size size = suite.size({8192, 8192}, {4096, 4096}, {512, 512});
  const std::size_t count = size.count();
  const ProblemPtr problem =
      share({.buffers = {input<std::uint32_t>("in", count), output<std::uint32_t>("out", count)},
             .reference = reference});

  const auto variant = [&](const std::string& kernel, std::size_t each) -> Case {
    const Launch launch{.file = "effects/hypothesis.cl",
                        .kernel = kernel,
                        .defines = {{"EACH", each}},
                        .args = {"in", "out", std::uint64_t{count}},
                        .global = {ceil_div(count, each)},
                        .local = {suite.group({256, 1}).count()}};
    return {fmt::format("{}/size:{}/each:{}", kernel, size.text(), each), problem, {launch}};
  };

  const Case control = suite.add(variant("control", 1));
  for (const std::size_t each : {2, 4, 16}) {
    const Case treatment = suite.add(variant("treatment", each));
    suite.compare({.name = treatment.name,
                   .control = control,
                   .treatment = treatment,
                   .change = fmt::format("{} elements a work-item, against one", each)});
  }
}

const Fixture fixture("Hypothesis", describe);

}  // namespace
}  // namespace clwhy
