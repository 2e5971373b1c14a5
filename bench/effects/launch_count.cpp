// What does it cost to do one job in many launches, and to wait after each?
#include "parts/effect.hpp"

namespace clwhy {
namespace {

std::vector<Launch> in_slices(std::size_t count, std::size_t slices, std::size_t group) {
  std::vector<Launch> launches;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    const std::size_t first = count * slice / slices;
    const std::size_t end = count * (slice + 1) / slices;
    launches.push_back(kernel("effects/launch_count.cl", "copy_slice")
                           .with_args("in", "out", first, end)
                           .over(std::max<std::size_t>(end - first, 1))
                           .in_groups_of(group));
  }
  return launches;
}

void describe(Suite& suite) {
  const std::size_t group = group_size(suite);
  const std::size_t count = element_count(suite, {.gpu = 16 * kMebi, .cpu = 4 * kMebi});
  const ProblemPtr problem = sized(copy_problem<float>(count), group);
  Axis launches{.name = "launches", .unit = "launches", .values = {1, 4, 16, 64, 256, 1024}};
  if (suite.setup().quick) launches.values = {1, 4, 16};
  const auto sweep = [&](const char* variant, Pace pace) {
    return suite.sweep(variant, launches, [&](std::size_t slices) {
      return Case{.problem = problem, .launches = in_slices(count, slices, group), .pace = pace};
    });
  };
  const auto queued = sweep("queued", Pace::by_host);
  const auto waited = sweep("waited", Pace::waits_after_each);
  for (const std::size_t slices : {16, 1024}) {
    if (!queued.contains(slices)) continue;
    suite.compare({.control = queued.at(1),
                   .treatment = queued.at(slices),
                   .change = fmt::format("One job as {} launches vs one", slices),
                   .if_slower = on_either(
                       "every launch has a fixed cost, and the device drains and refills between two")});
    suite.compare(
        {.control = queued.at(slices),
         .treatment = waited.at(slices),
         .change = fmt::format("Waiting after each of {} launches vs after the last", slices),
         .if_slower = on_either("the device idles while the host wakes up and sends the next launch")});
  }
}

const Fixture fixture("LaunchCount", describe,
                      {.variants = {
                           {.name = "queued", .description = "a copy in slices, with one wait at the end"},
                           {.name = "waited", .description = "the same, with clFinish after each slice"}}});

}  // namespace
}  // namespace clwhy
