#include "common/comparisons.hpp"

namespace clwhy {

Comparison dimension_comparison(std::string name, Size size, Size group) {
  Problem copied = copy_problem<float>(size.count());
  copied.note = fmt::format("{} floats, groups {}", size.text(), group.text());
  const ProblemPtr problem = share(copied);
  const auto along = [&](int dimension, Size range) -> Case {
    return {fmt::format("rows/dimension:{}", dimension),
            problem,
            {{"effects/dimension.cl",
              fmt::format("rows_along_{}", dimension),
              {},
              {"in", "out", as_int(size.width), as_int(size.height)},
              {range.width, range.height},
              {group.width, group.height}}}};
  };
  return {std::move(name),
          along(0, size),
          along(1, {size.height, size.width}),
          "A plain copy with dimension 1 along the rows, against dimension 0",
          {Verdict::slower, "a warp's lanes differ in dimension 0, so only that dimension coalesces",
           "dimension 0 is the runtime's inner loop, so it should follow the cache lines"}};
}

void add_rival(Suite& suite, const Case& tuned, const Case& rival, const std::string& in_words) {
  const std::string name =
      rival.name.starts_with("peer_") ? rival.name.substr(std::strlen("peer_")) : rival.name;
  suite.compare({"tuned_vs_" + name, suite.add(rival), tuned, "The tuned kernel, against " + in_words});
}

}  // namespace clwhy
