#include "diagnose/findings/wording_parts.hpp"

namespace clwhy {
namespace fact {
namespace {

std::string buffers_text(const std::vector<BufferAccess>& accesses) {
  return listed(accesses, [](const BufferAccess& access) { return listed(access.buffers); });
}

std::string too_few(std::size_t work_items) {
  return fmt::format("the launch has only {} work-item{}", fmt::group_digits(work_items),
                     work_items == 1 ? "" : "s");
}

}  // namespace

Words words(const UpdatedInMemory& fact) {
  const std::string names = listed(fact.items);
  return {.title = fmt::format(
              "a global store to {} in every iteration of a loop, since the pointers may alias", names),
          .advice = "Keep the value in a private variable, and store it after the loop.",
          .subject = "updating " + names + " in a loop",
          .attempt = "keeping " + names + " in a register",
          .step = "the update of " + names + " kept in a register"};
}

Words words(const WaitingLoads& fact) {
  const std::string names = listed(fact.buffers);
  return {
      .title = "a loop's loads of " + names + " wait for its earlier stores, since the pointers may alias",
      .advice = fmt::format("Make the loads of {} iterations first, so that they overlap.", fact.iterations),
      .subject = "loading " + names + " between stores",
      .attempt = "loading " + names + " ahead",
      .step = fmt::format("{} loaded {} iterations ahead", names, fact.iterations)};
}

Words words(const FlatLaunch& fact) {
  return {.title = "a launch of one dimension, whose ids are divided into rows and columns",
          .advice = "Launch it in two dimensions, so that a group covers a tile and needs no division.",
          .subject = "the one-dimensional launch of " + fact.kernel,
          .attempt = "two dimensions for " + fact.kernel,
          .step = "a launch over rows and columns"};
}

Words words(const ReloadedStores& fact) {
  const std::string names = listed(fact.buffers);
  return {.title = "each iteration loads from " + names + " what the one before has stored",
          .advice = "Carry that value in a private variable.",
          .subject = "loading the last element of " + names + " again",
          .attempt = "carrying " + names + " in a register",
          .step = "the last element of " + names + " carried in a register"};
}

Words words(const OneOutputEach& fact) {
  const std::string block = fmt::to_string(fmt::join(fact.outputs, "×"));
  if (fact.are_groups)
    return {.title = fact.shares_loads ? "no reuse: neighbouring work-groups each load the same elements"
                                       : "too little work per work-group",
            .advice = fmt::format(
                "Coarsen it: let each group do the work of {}, {}.", block,
                fact.shares_loads ? "which share those loads" : "so that more accesses are in flight"),
            .subject = "the amount of work per group of " + fact.kernel,
            .attempt = "merging the groups of " + fact.kernel,
            .step = block + " groups merged into one"};
  return {.title = fact.shares_loads
                       ? "no reuse: neighbouring work-items each load the same elements"
                       : fmt::format("too little work per work-item, with accesses of {} byte{}",
                                     fact.narrowest, fact.narrowest == 1 ? "" : "s"),
          .advice = fmt::format("Coarsen it: let each work-item compute {} outputs, {}.", block,
                                fact.shares_loads ? "which share those loads in registers"
                                                  : "so that its accesses are wider, or more are in flight"),
          .subject = "one output per work-item of " + fact.kernel,
          .attempt = "coarsening " + fact.kernel,
          .step = block + " outputs per work-item"};
}

Words words(const Untiled& fact) {
  const std::string names = buffers_text(fact.accesses);
  return {
      .title = fact.is_across_rows
                   ? "uncoalesced " + listed(fact.accesses, access_text) + ", which run across rows"
                   : "no reuse: the work-items of a group each load the same elements of " + names,
      .advice = "Pass tiles of " + names + " through local memory, and let the group move them along memory.",
      .subject = "leaving " + names + " in global memory",
      .attempt = "tiles for " + fact.kernel,
      .step = "tiles of " + names + " in local memory"};
}

Words words(const SerialReduction& fact) {
  return {.title = fact.walked.empty() ? too_few(fact.work_items) + ", and each runs a whole reduction"
                                       : "uncoalesced " + listed(fact.walked, access_text) +
                                             ": each work-item reduces a row of its own",
          .advice = fmt::format(
              "Split each reduction among {} work-items, and join their parts in local memory.", fact.parts),
          .subject = "one work-item per reduction in " + fact.kernel,
          .attempt = "splitting the loops of " + fact.kernel,
          .step = fmt::format("each reduction split among {} work-items", fact.parts)};
}

Words words(const LoopOverOutputs& fact) {
  return {.title = (fact.wasteful.empty() ? too_few(fact.work_items)
                                          : "uncoalesced " + listed(fact.wasteful, access_text)) +
                   ", since each work-item loops over independent outputs",
          .advice = "Make that loop a dimension of the launch.",
          .subject = "the loop over outputs in " + fact.kernel,
          .attempt = "spreading the loop of " + fact.kernel,
          .step = "the loop over outputs spread over the launch"};
}

Words words(const LoopOrder& fact) {
  const std::string loops = fmt::format("the loops over {} and {}", fact.outer, fact.inner);
  return {.title = "the order of " + loops,
          .advice = fmt::format("Interchange them, so that the one over {} is the inner one.", fact.outer),
          .attempt = "interchanging " + loops,
          .step = loops + " interchanged"};
}

Words words(const OversizedArray& fact) {
  return {.title = fmt::format("the local array {} takes {} bytes, of which {} are used", fact.array,
                               fact.bytes, fact.used_bytes),
          .advice = "Shrink it, so that more groups fit on a compute unit.",
          .subject = "the size of " + fact.array,
          .attempt = "shrinking " + fact.array,
          .step = fact.array + " shrunk to the part in use"};
}

Words words(const SerialSum& fact) {
  return {.title = "one work-item reduces local memory while its group waits",
          .advice = "Let the whole group reduce it in a tree.",
          .subject = "the serial reduction in " + fact.kernel,
          .attempt = "a tree for the reduction in " + fact.kernel,
          .step = "the group's reduction done in a tree"};
}

Words words(const LoneLoop& fact) {
  return {.title = "one work-item runs a loop while its group waits",
          .advice = "Give each work-item of the group some of the iterations.",
          .subject = "the loop of one work-item in " + fact.kernel,
          .attempt = "sharing the loop of one work-item in " + fact.kernel,
          .step = "one work-item's loop shared by its group"};
}

}  // namespace fact

std::string host_text(const fact::HostChange& change) {
  if (change.kernel.empty()) return fmt::format("build the program with {}.", fmt::join(change.options, " "));
  const auto tuple = [](const auto& sides) { return fmt::format("({})", fmt::join(sides, ", ")); };
  std::vector<std::string> sizes;
  if (change.global != change.old_global || change.rounds_up)
    sizes.push_back("the global size " + tuple(change.global) +
                    (change.rounds_up ? ", rounded up to whole groups," : ""));
  if (!change.group.empty()) {
    sizes.push_back("the local size " + tuple(change.group));
    if (!change.rounds_up)
      sizes.back() += " wherever the global size is a multiple of that, and " +
                      (change.local.empty() ? "as before" : "with " + tuple(change.local)) + " elsewhere";
  } else if (!change.local.empty()) {
    sizes.push_back("the local size " + tuple(change.local));
  }
  std::string text =
      "launch " +
      (change.new_kernel.empty() ? change.kernel : change.new_kernel + " in place of " + change.kernel) +
      (sizes.empty() ? "" : fmt::format(" with {}", fmt::join(sizes, " and "))) + ".";
  if (!change.arguments.empty()) {
    text +=
        " After the old arguments, pass " +
        fact::listed(change.arguments,
                     [](const fact::HostChange::Added& added) {
                       return added.type.empty()
                                  ? fmt::format("{} bytes of local memory for {}", added.value, added.name)
                                  : fmt::format("{} as the {} {}", added.value, added.type, added.name);
                     }) +
        ".";
  }
  if (!change.conditions.empty())
    text += fmt::format(" Do so only where {}, as the kernel's ids assume.", fact::listed(change.conditions));
  const auto mentions = [&](const char* name) { return text.find(name) != std::string::npos; };
  if (mentions("G0"))
    text += " " + tuple(change.old_global) + " is the old global size" +
            (change.new_kernel.empty() ? "." : ", with no offset.");
  return mentions("L0") ? text + " L0, L1 and so on are the sides of the old local size." : text;
}

}  // namespace clwhy
