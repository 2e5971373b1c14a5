// Lets dimension 0, along which neighbouring work-items lie, change places with another. A copy of the kernel
// asks for the other ids, and runs the same work-items in the same groups.
#include <algorithm>
#include <regex>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

std::vector<Offer> offer_to_swap_dimensions(const Workpiece& piece) {
  const Focus& original = piece.original;
  const Accesses wasteful = wasteful_accesses(original);
  if (wasteful.empty() || piece.has_taken(kSpread)) return {};
  const Sides& group = piece.launch.local;
  Offer offer;
  for (std::size_t other = 1; other < piece.launch.global.size(); ++other) {
    const bool can_keep_shape =
        !group.empty() && group[0] != group[other] && dependence_on_groups(piece.kernel).empty();
    for (const std::size_t keeps_shape : {1, 0}) {
      const fact::SwappedDimensions facts{original.launch().kernel, other, keeps_shape == 0 && !group.empty(),
                                          facts_of(wasteful), original.on_cpu()};
      if (keeps_shape == 0 || can_keep_shape)
        offer.steps.push_back(
            {Cause::uncoalesced, facts, original.places_of(nodes_of(wasteful)), {}, {other, keeps_shape}});
    }
  }
  return {offer};
}

// What #if leaves out has no syntax tree, so there the queries are found by their spelling.
void swap_in_unseen_code(std::size_t other, const Workpiece& piece, Editor& editor) {
  static const std::regex word(
      R"(\b(get_(global|local|group|num|enqueued|sub)\w*|\w*(sub|work)_group_\w*|reqd_\w*)(\s*\(\s*([012])\s*\))?)");
  const Origin kernel = editor.place_of(piece.function.span);
  for (const Origin& place : piece.outline.unseen()) {
    const std::string text = place.span().of(piece.outline.text_of_file(place.file));
    for (std::sregex_iterator query(text.begin(), text.end(), word); query != std::sregex_iterator();
         ++query) {
      if (!(*query)[5].matched || place.file != kernel.file || !kernel.span().holds(place.begin))
        throw Unwritable("code that other defines would compile asks about the launch too");
      const auto at = static_cast<std::uint32_t>(place.begin + query->position(5));
      const std::size_t dimension = std::stoul((*query)[5]);
      if (dimension == 0 || dimension == other)
        editor.replace_in_file({place.file, at, at + 1}, std::to_string(other - dimension));
    }
  }
}

void swap_dimensions(const Step& step, const Workpiece& piece, Draft& draft) {
  const std::size_t other = step.settings[0];
  const auto sees_the_order = [](const Node& node) {
    return node.kind == Kind::assembly || (is_query(node) && !node[0].value) ||
           (node.is_built_in() &&
            (node.name.ends_with("_linear_id") ||
             (is_collective(node) && !is_barrier(node) && !node.name.starts_with("async_"))));
  };
  if (piece.kernel.reaches(piece.function, sees_the_order))
    throw Unsupported(
        "it depends on the order of its work-items, or asks for a dimension that is not a constant");
  if (!find_word(piece.program.text.chars, piece.function.span, "reqd_work_group_size").empty())
    throw Unsupported("it requires its group size");
  need_own_kernel(piece);
  for (const Node* query : piece.kernel.find(is_query)) {
    const Node& argument = (*query)[0];
    const auto dimension = static_cast<std::size_t>(*argument.value);
    if (argument.kind != Kind::literal ||
        (has_define(argument, piece.program) && draft.editor.is_written_out(argument.span)))
      throw Unwritable("a dimension has a name, which other defines may change");
    if (dimension == 0 || dimension == other)
      draft.editor.replace(argument.span, std::to_string(other - dimension));
  }
  swap_in_unseen_code(other, piece, draft.editor);
  Relaunch& relaunch = draft.relaunch;
  std::swap(relaunch.global[0], relaunch.global.at(other));
  std::swap(relaunch.local[0], relaunch.local[other]);
  if (!relaunch.group.empty()) std::swap(relaunch.group[0], relaunch.group[other]);
  if (step.settings[1] == 0) return;
  if (!piece.outline.variability().empty()) throw Unwritable(piece.outline.variability());
  relaunch.group = piece.launch.local;
  if (!dependence_on_groups(piece.kernel).empty() ||
      relaunched(piece.original.launch(), relaunch).local != relaunch.group)
    throw Unsupported("its groups cannot keep their shape");
}

}  // namespace

const Transform kSwapDimensions{.name = "swap_dimensions",
                                .offers = offer_to_swap_dimensions,
                                .apply = swap_dimensions,
                                .opens_the_way = true};

}  // namespace clwhy::why
