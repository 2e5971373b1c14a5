#include "workloads/workload.hpp"

#include "measure/probes.hpp"
#include "parts/comparisons.hpp"

namespace clwhy {

Case launching(Name name, ProblemPtr problem, Launch launch) {
  const Size group{launch.local.at(0), launch.local.size() > 1 ? launch.local[1] : 1};
  return {.name = std::move(name),
          .problem = std::move(problem),
          .launches = {std::move(launch)},
          .params = {kGroupAxis(group)}};
}

Define ragged(std::size_t width, std::size_t elements) { return {"RAGGED", width % elements == 0 ? 0 : 1}; }

Define has_ptx(const Setup& setup) { return {"HAS_PTX", setup.device.is_nvidia ? 1 : 0}; }

std::size_t band_rows(const Waves& waves, std::size_t height) {
  constexpr std::size_t kWavesTried = 4;
  const std::size_t fewest =
      ceil_div(waves.across * ceil_div(height, std::min(waves.most_rows, height)), waves.at_once);
  const auto rows_in = [&](std::size_t count) {
    return ceil_div(height, count * waves.at_once / waves.across);
  };
  const auto time_of = [&](std::size_t count) { return count * (rows_in(count) + waves.start_in_rows); };
  std::size_t best = fewest;
  for (std::size_t count = fewest + 1; count < fewest + kWavesTried; ++count) {
    if (time_of(count) < time_of(best)) best = count;
  }
  return rows_in(best);
}

Parameter streaming(std::size_t width, std::size_t elements) {
  if (width % elements != 0) return {.name = "STREAM", .values = {0}};
  return {.name = "STREAM", .values = {1, 0}};
}

void add_copy(Suite& suite, const Case& tuned, double useful_bytes) {
  const auto each_way = static_cast<std::size_t>(useful_bytes / 2);
  Case copy = copy_probe(suite.setup(), tuned.name.as("copy"), each_way);
  copy.is_baseline = true;
  add_rival(suite, tuned, copy, "a copy of the same bytes");
}

std::vector<VariantInfo> with_common_variants(std::vector<VariantInfo> own, std::string tuned) {
  own.insert(own.end(), {{.name = "tuned", .description = std::move(tuned), .step = Step::last},
                         {.name = "eigen", .description = kEigen},
                         {.name = "peer_npp", .description = kNpp},
                         {.name = "peer_opencv", .description = kOpenCvOnHost},
                         {.name = "peer_opencv_opencl", .description = kOpenCvOnDevice},
                         {.name = "copy", .description = "a plain copy of the same bytes"}});
  return own;
}

}  // namespace clwhy
