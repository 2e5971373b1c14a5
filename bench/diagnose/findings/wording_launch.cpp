#include "diagnose/findings/wording_parts.hpp"
#include "output/words.hpp"

namespace clwhy::fact {
namespace {

std::string shape_text(const std::vector<std::size_t>& sides) {
  return fmt::to_string(fmt::join(sides, "x"));
}

std::string waste_text(const std::vector<BufferAccess>& accesses, bool on_cpu) {
  return (on_cpu ? "strided " : "uncoalesced ") + listed(accesses, access_text);
}

// "4,096 work-items"
std::string counted(std::size_t count, const char* noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

}  // namespace

Words words(const WholeKernel& fact) { return {.subject = "the kernel " + fact.kernel}; }

Words words(const SomeLaunches& fact) {
  return {.subject = fmt::format("{} launch{} of {}", fact.count, fact.count == 1 ? "" : "es", fact.kernel)};
}

Words words(const GroupShape& fact) {
  const std::string before =
      fact.from.empty() ? "the driver's choice of groups" : "groups of " + shape_text(fact.from);
  const std::string subject = before + " in " + fact.kernel;
  if (!fact.awkward_size.empty())
    return {
        .title = fmt::format("an awkward global size, {}, which good groups do not divide",
                             shape_text(fact.awkward_size)),
        .advice = fmt::format("Round it up to groups of {}, and let the surplus work-items return at once.",
                              shape_text(fact.to)),
        .subject = "the global size of " + fact.kernel,
        .attempt = "rounding up the launch of " + fact.kernel,
        .step = "the launch rounded up to groups of " + shape_text(fact.to)};
  return {fact.wasteful.empty() ? "the work-group size: " + subject
                                : waste_text(fact.wasteful, fact.on_cpu) + ", with " + before,
          fmt::format("{}Launch it in groups of {}.",
                      fact.is_below_a_warp ? "A group that small leaves most lanes of its warp idle. " : "",
                      shape_text(fact.to)),
          subject, "other groups for " + fact.kernel, "groups of " + shape_text(fact.to)};
}

Words words(const SwappedDimensions& fact) {
  return {
      waste_text(fact.wasteful, fact.on_cpu) + ", from the order of the dimensions",
      fmt::format("Swap dimensions 0 and {}, in the kernel's ids and in global{}, so that get_global_id(0) "
                  "runs along memory.",
                  fact.dimension, fact.swaps_group ? " and local" : ""),
      "the order of " + fact.kernel + "'s dimensions", "",
      fmt::format("dimensions 0 and {} swapped", fact.dimension)};
}

Words words(const TooFewGroups& fact) {
  const bool are_many = fact.joinable_launches > 0;
  std::string evidence =
      fact.half_time ? fmt::format("Half as many groups take {:.0f}% of the time. ", 100 * *fact.half_time)
                     : "";
  if (fact.copies_gain)
    evidence += fmt::format("Copies of the launch side by side do {}× as much per second. ",
                            figure(*fact.copies_gain));
  const std::string remedy =
      are_many ? "Do the work of many in one launch."
      : fact.better_items > 0
          ? fmt::format("Its loop strides by the launch's size, so launch {} work-items.", fact.better_items)
          : "Split the work among more groups: fewer elements for each work-item, and a second launch or an "
            "atomic to join partial results.";
  // Where no test has shown idle compute units, the groups may well fill the device.
  const bool is_only_strided = fact.better_items > 0 && fact.groups >= fact.compute_units;
  return {.title = fmt::format(
              "{} has only {} in {}, {}",
              are_many ? fmt::format("each of {} launches", fact.joinable_launches) : "the launch",
              counted(fact.groups * fact.group_items, "work-item"), counted(fact.groups, "work-group"),
              is_only_strided ? "and each strides over many elements"
                              : "too few to fill " + counted(fact.compute_units, "compute unit")),
          .advice = evidence + remedy,
          .subject = "the number of work-groups of " + fact.kernel,
          .step = fact.better_items > 0 ? "a launch of " + counted(fact.better_items, "work-item") : ""};
}

Words words(const ShortLaunches& fact) {
  return {fmt::format("{} launches that each take little more than an empty one ({})", fact.count,
                      duration_text(fact.empty_seconds)),
          "Do the work of many in one launch, or fuse the kernels.", "the short launches"};
}

Words words(const Barriers& fact) {
  const std::string mechanism =
      fact.on_cpu ? "Each one splits the loop over the work-items, and can keep it from being vectorised. "
                  : "";
  return {fact.in_loop ? "barriers in a loop" : "barriers",
          mechanism + (fact.stages_few_values
                           ? "Each iteration stages only a few values. Read them straight from global "
                             "memory, or stage many at once."
                           : "Do more work between two barriers, and drop those that guard nothing."),
          "the barriers"};
}

Words words(const Branches& /*fact*/) { return {.subject = "the branches"}; }

Words words(const Loops& /*fact*/) { return {.subject = "the loops"}; }

Words words(const DivergentBranches& fact) {
  const std::string name = fact.count > 1 ? "divergent branches" : "divergent branch";
  if (fact.on_cpu)
    return {"a branch that neighbouring work-items take differently",
            "It is mispredicted, or vector code runs both sides. Sort the work by the condition, or use "
            "select().",
            "the " + name};
  return {
      name,
      fmt::format("A warp runs each side that any of its lanes takes, with as few as {:.0f}% of them active. "
                  "Give whole warps the same side, or spread the work over all lanes.",
                  100 * fact.busy_lanes),
      "the " + name};
}

Words words(const DivergentLoop& fact) {
  return {
      "a divergent loop",
      fmt::format("A warp goes on until its last lane is done, with {:.0f}% of them active on average. Sort "
                  "the work by its length, or share long pieces between lanes.",
                  100 * fact.busy_lanes),
      "the divergent loop", fact.with_outer_loops ? "the uneven loops around a divergent one" : ""};
}

}  // namespace clwhy::fact
