#include <cmath>

#include "diagnose/findings/wording_parts.hpp"

namespace clwhy::fact {
namespace {

std::string sectors_text(const std::optional<RequestCost>& sectors) {
  return sectors ? fmt::format(" A request touches {:.3g} sectors, where {:.3g} would do.", sectors->actual,
                               sectors->ideal)
                 : "";
}

std::string count_text(double count) {
  return count < 10 ? two_digits(count) : fmt::format("{}", fmt::group_digits(std::llround(count)));
}

std::string conflict_text(const std::string& array, const Conflict& conflict) {
  return fmt::format("bank conflicts on {} ({:.0f}-way, in its {})", array, std::max(conflict.ways, 2.0),
                     listed(conflict.kinds,
                            [](AccessKind kind) { return kind == AccessKind::stores ? "stores" : "loads"; }));
}

std::string coalescing_advice(StridedAccess::Spread spread, const std::string& buffer, bool on_cpu) {
  switch (spread) {
    case StridedAccess::Spread::own_stretches:
      return "Each walks a stretch of its own. Interleave the stretches, in the loop or in the layout of " +
             buffer + ", or give each stretch to a whole group.";
    case StridedAccess::Spread::interleaved_fields:
      return "Store what they use of " + buffer + " contiguously, one array for each field or channel.";
    case StridedAccess::Spread::across_rows:
      return on_cpu ? "Walk along " + buffer +
                          "'s rows: interchange the loops or the dimensions, work in blocks, or store it "
                          "transposed."
                    : "Let get_global_id(0) run along " + buffer +
                          "'s rows, store it transposed, or transpose tiles of it in local memory.";
    case StridedAccess::Spread::grid_stride:
      return "The loop strides by the launch's size. Give each work-item one element, or a contiguous "
             "stretch.";
    case StridedAccess::Spread::fixed_in_loop:
      return "Each keeps to one element throughout its loop, so hold that in a private variable.";
    case StridedAccess::Spread::irregular:
      return "Arrange the work, or " + buffer + ", so that consecutive accesses reach consecutive elements.";
  }
  return "";
}

}  // namespace

std::string access_text(const BufferAccess& access) {
  return (access.kind == AccessKind::loads    ? "loads of "
          : access.kind == AccessKind::stores ? "stores to "
                                              : "updates of ") +
         listed(access.buffers);
}

Words words(const BufferAccess& fact) { return {.subject = "the " + access_text(fact)}; }

Words words(const StridedAccess& fact) {
  const std::string name = access_text(fact.access);
  const std::string buffer = listed(fact.access.buffers);
  const std::string remedy = coalescing_advice(fact.spread, buffer, !fact.sectors);
  if (!fact.sectors) {
    return {"strided " + name,
            fmt::format("{}, so they cannot become one vector access. {}",
                        fact.stride > 0 ? fmt::format("Consecutive accesses lie {} bytes apart", fact.stride)
                                        : "They jump about",
                        remedy),
            "the strided " + name, "the " + name};
  }
  const std::string apart = fact.stride > 0
                                ? fmt::format("Neighbouring work-items are {} bytes apart.", fact.stride)
                                : "Neighbouring work-items are not side by side.";
  return {"uncoalesced " + name, apart + sectors_text(fact.sectors) + " " + remedy, "the uncoalesced " + name,
          "the " + name};
}

Words words(const ArrayOfStructs& fact) {
  const std::string name = access_text(fact.access);
  return {
      fmt::format("{}, an array of {}", name, fact.is_struct ? "structs" : "vectors used as structs"),
      fmt::format("The same {} of neighbouring elements lies {} bytes apart.{} Keep each in an array of its "
                  "own (a structure of arrays).",
                  fact.is_struct ? "field" : "lane", fact.stride, sectors_text(fact.sectors)),
      "the " + name};
}

Words words(const Gather& fact) {
  const std::string name = access_text(fact.access);
  return {fmt::format("a {} through an index: the {}",
                      fact.access.kind == AccessKind::stores ? "scatter" : "gather", name),
          fmt::format(
              "The indices are data, and neighbours' lie far apart.{} Sort or bucket them, or renumber {} "
              "so that what is used together lies together.",
              sectors_text(fact.sectors), listed(fact.access.buffers)),
          "the " + name};
}

Words words(const RepeatedStores& fact) {
  const std::string buffers = listed(fact.access.buffers);
  const std::string how = fmt::format(
      "{} {} times", fact.by_one_work_item ? "one work-item stores each element" : "each element is stored",
      count_text(fact.per_element));
  return {
      .title = fmt::format("work done more than once: each element of {} is stored {} times", buffers,
                           count_text(fact.per_element)),
      .advice = fmt::format(
          "{} along dimension {} give the same outputs without the others. Launch only those.",
          fact.keeps_the_first ? fmt::format("The first 1/{} of the work-items", fact.factor)
                               : fmt::format("The work-items with ids that are multiples of {}", fact.factor),
          fact.dimension),
      .subject = fmt::format("the repeated stores to {} ({})", buffers, how)};
}

Words words(const ImageAccess& fact) {
  constexpr double kSeveral = 3;
  const bool reads = fact.access.kind == AccessKind::loads;
  const std::string name =
      fmt::format("image {} {}", reads ? "reads of" : "writes to", listed(fact.access.buffers));
  std::vector<std::string> remedies;
  if (fact.on_cpu) remedies.emplace_back("A CPU has no texture hardware, so a buffer is probably faster.");
  if (reads && fact.per_item >= kSeveral)
    remedies.emplace_back(
        "Where neighbours read the same pixels, compute several outputs per work-item, or separate the "
        "filter.");
  if (remedies.empty())
    remedies.emplace_back(
        "Each pixel must be moved at least once. Use a smaller format, or fuse the kernel with its "
        "neighbour.");
  return {fact.per_item > 0 ? fmt::format("{}, {} per work-item", name, count_text(fact.per_item)) : name,
          fmt::to_string(fmt::join(remedies, " ")), "the " + name};
}

Words words(const LocalArray& fact) { return {.subject = "the accesses to " + fact.array}; }

Words words(const BankConflicts& fact) {
  return {conflict_text(fact.array, fact.conflict),
          fmt::format("Give neighbouring work-items neighbouring words of {}: swap its indices, or make the "
                      "distance between them an odd number of words.",
                      fact.array),
          "the bank conflicts on " + fact.array};
}

Words words(const PaddedRows& fact) {
  const std::string advice = fmt::format("Pad {}'s rows from {} to {}.", fact.array, fact.from, fact.to);
  if (fact.conflict)
    return {conflict_text(fact.array, *fact.conflict), advice, "the bank conflicts on " + fact.array};
  return {"a column of " + fact.array + " falls into few cache sets", advice, "the pitch of " + fact.array};
}

Words words(const ConstantTable& fact) {
  using enum ConstantTable::Move;
  const std::string mechanism =
      fact.addresses < 2
          ? ""
          : fmt::format("The lanes of a warp read {:.0f} different entries, probably one after another. ",
                        fact.addresses);
  return {fact.array + " in constant memory",
          mechanism + (fact.move == make_global ? "Make it global const."
                       : fact.move == copy_to_local
                           ? "Copy the table to local memory, or pass it as a global const buffer."
                           : "Pass the table as a global const buffer, or copy it to local memory.")};
}

Words words(const PrivateArray& fact) {
  using enum PrivateArray::Replacement;
  const char* remedy = fact.replacement == selects ? "Loop over all its elements with constant indices and "
                                                     "select the one that you want, or shift them along."
                       : fact.replacement == local_memory
                           ? "Move it to local memory, with the local id as its last index."
                           : "Shift its elements along in place of moving its head, or unroll by its size.";
  return {fmt::format("the private {} {}, indexed at run time",
                      fact.replacement == shifted_ring ? "ring buffer" : "array", fact.array),
          fmt::format("Registers cannot be indexed, so it probably lives in memory. {}", remedy),
          "the run-time index into the private array " + fact.array};
}

Words words(const Aliasing& fact) {
  return {
      "pointers that may alias",
      fmt::format(
          "Declare {} restrict, behind a comparison of the pointers where one buffer may be passed twice.",
          listed(fact.pointers)),
      "the lack of restrict", "restrict", "restrict pointers"};
}

Words words(const ContendedAtomics& fact) {
  return {fmt::format("{} atomics on {} ({})", fact.is_global ? "global" : "local", fact.array,
                      listed(fact.functions)),
          fact.is_privatised ? "Privatise them: update a copy in local memory, and merge it once per group."
          : fact.is_global
              ? "Sum in a private variable or in local memory first, and update it once per group."
              : "Sum in a private variable first, reduce in a tree, or keep several copies of it.",
          "the atomics on " + fact.array, fact.is_privatised ? "privatising " + fact.array : "",
          "a copy of " + fact.array + " for each group"};
}

}  // namespace clwhy::fact
