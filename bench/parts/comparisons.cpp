#include "parts/comparisons.hpp"

#include "parts/effect.hpp"

namespace clwhy {

Comparison dimension_comparison(Name name, Size size, Size group) {
  const Axis dimension{.name = "dimension"};
  const ProblemPtr problem = sized_as_image(copy_problem<float>(size.count()), size, group);
  const auto rows_along = [&](int index, Size range) {
    return Case{.name = {"rows", {dimension(index)}},
                .problem = problem,
                .launches = {kernel("effects/dimension.cl", fmt::format("rows_along_{}", index))
                                 .with_args("in", "out", as_int(size.width), as_int(size.height))
                                 .over(range)
                                 .in_groups_of(group)}};
  };
  return {.name = std::move(name),
          .control = rows_along(0, size),
          .treatment = rows_along(1, {.width = size.height, .height = size.width}),
          .change = "Copy with rows along dimension 1 vs dimension 0",
          .if_slower = {
              .on_gpu = "a warp's lanes are neighbours in dimension 0, so each request touches more sectors",
              .on_cpu = "dimension 0 is the runtime's inner loop, so it should follow the cache lines"}};
}

void add_rival(Suite& suite, const Case& tuned, const Case& rival, const std::string& in_words) {
  constexpr std::string_view kLibraryPrefix = "peer_";
  std::string variant = rival.name.variant();
  if (variant.starts_with(kLibraryPrefix)) variant.erase(0, kLibraryPrefix.size());
  Case baseline = rival;
  baseline.is_baseline = true;
  suite.compare({.name = rival.name.as("tuned_vs_" + variant),
                 .control = suite.add(std::move(baseline)),
                 .treatment = tuned,
                 .change = "Tuned kernel vs " + in_words,
                 .is_avoidable = false});
}

}  // namespace clwhy
