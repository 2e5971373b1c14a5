// One work-item runs a loop beside a barrier, often to fill local memory, while its group waits. This gives
// each work-item some of the iterations.
#include <algorithm>

#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

constexpr int kLocalFence = 1;  // the values of OpenCL's flags
constexpr int kGlobalFence = 2;

// The statement next to this one in its block, on the side -1 or 1, if that is a barrier.
const Node* barrier_beside(const Node& statement, int side) {
  const std::vector<Node>& all = statement.parent->children;
  const bool is_at_end = &statement == (side < 0 ? &all.front() : &all.back());
  if (statement.parent->kind != Kind::block || is_at_end) return nullptr;
  // A wait for copies orders no other access, and takes no flags.
  const Node& next = (&statement)[side];
  return is_barrier(next) && next.name != "wait_group_events" ? &next : nullptr;
}

// Those that have a loop for the first work-item. The barrier shows that all others get there.
Nodes lone_branches(const Workpiece& piece) {
  const auto chooses_the_first = [&](const Node* test) { return is_first_item(*test, piece.values); };
  return nodes_in(piece.function, [&](const Node& node) {
    return node.kind == Kind::if_statement && node[1].has(is_loop) && has_side_effects(node, piece.kernel) &&
           std::ranges::any_of(operands_of(node[0], "&&"), chooses_the_first) &&
           (barrier_beside(node, -1) != nullptr || barrier_beside(node, 1) != nullptr);
  });
}

// The first work-item's own accesses on that side kept their order with the loop's, which now takes a fence.
// It joins the barrier that is there, or else is returned as a new one.
std::string fence_beside(const Node& branch, int side, const Workpiece& piece, Editor& editor) {
  const Accesses inside = accesses_in(branch, piece.kernel);
  int fences = 0;
  for (const Access& other : piece.kernel.accesses()) {
    const bool is_there =
        !is_within(*other.node, piece.function) || branch.enclosing(Kind::loop) != nullptr ||
        (side < 0 ? other.node->span.end <= branch.span.begin : other.node->span.begin >= branch.span.end);
    for (const Access* own : is_there ? inside : Accesses{}) {
      const AddressSpace space = own->target().space();
      if ((own->stores || other.stores) && space == other.target().space())
        fences |= space == AddressSpace::local ? kLocalFence : kGlobalFence;
    }
  }
  const Node* present = barrier_beside(branch, side);
  const bool has_known_flags = present != nullptr && (*present)[0].value &&
                               piece.outline.variability().empty() && editor.is_written_out(present->span);
  if (has_known_flags) fences &= ~static_cast<int>(*(*present)[0].value);
  Texts flags;
  if ((fences & kLocalFence) != 0) flags.emplace_back("CLK_LOCAL_MEM_FENCE");
  if ((fences & kGlobalFence) != 0) flags.emplace_back("CLK_GLOBAL_MEM_FENCE");
  if (flags.empty()) return "";
  if (!has_known_flags) return fmt::format("barrier({});\n", fmt::join(flags, " | "));
  editor.wrap((*present)[0].outer, "", fmt::format(" | {}", fmt::join(flags, " | ")));
  return "";
}

std::string shared_lines(const Node& branch, const Workpiece& piece, Editor& editor) {
  const Node& loop = *statements_of(branch[1]).front();
  if (branch.children.size() > 2 || statements_of(branch[1]).size() > 1 || !is_loop(loop))
    throw Unsupported("the branch for the first work-item has more in it than one loop");
  if (!require_independent({&loop}, piece.values, {}).empty())
    throw Unsupported("its iterations would depend on each other if one buffer were passed twice");
  const Variation variation(piece.values, Variation::Among::group, {&branch});
  bool is_alike = !variation.of(loop)[0];
  Texts other_tests;
  for (const Node* test : operands_of(branch[0], "&&")) {
    if (is_first_item(*test, piece.values)) continue;
    is_alike &= !variation.of(*test)[0] && is_pure(*test, piece.kernel) && !reads_memory(*test, piece.kernel);
    other_tests.push_back(editor.text_of(test->outer));
  }
  if (!is_alike) throw Unsupported("the loop uses values that only the first work-item has");
  const LoopRange range = *piece.values.range_of(loop);
  if (range.step != nullptr) throw Unsupported("the loop does not count in ones");
  const std::string first = later_start(range, "get_local_id(0)", piece, editor);
  // The head is written anew, since a pragma could no longer unroll the loop wholly.
  const std::string head =
      fmt::format("for ({0}{1} = {2}; {3}; {1} += get_local_size(0))",
                  is_within(*range.counter, loop) ? type_text(*range.counter, editor) + " " : "",
                  range.counter->name, first, editor.text_of(loop[kLoopCondition]));
  const std::string shared =
      only_if(runs_at_all(loop, piece, editor), under(head, body_lines(loop.body(), editor)));
  return fence_beside(branch, -1, piece, editor) + comment("Each work-item takes some of the iterations.") +
         only_if(other_tests, shared) + fence_beside(branch, 1, piece, editor);
}

std::vector<Offer> offer_to_share(const Workpiece& piece) {
  const Nodes branches = piece.has_taken(kShareLoop) ? Nodes{} : lone_branches(piece);
  if (branches.empty()) return {};
  return {{{{Cause::divergence, fact::LoneLoop{piece.original.launch().kernel}, piece.places_of(branches)}}}};
}

void share(const Step& /*step*/, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  require_uncalled(piece);
  std::string reason = "no loop beside a barrier is left to one work-item";
  bool has_changed = false;
  for (const Node* branch : lone_branches(piece)) {
    try {
      draft.editor.replace_statement(*branch, shared_lines(*branch, piece, draft.editor));
      has_changed = true;
    } catch (const Unsupported& refusal) {
      reason = refusal.what();
    }
  }
  if (!has_changed) throw Unsupported(reason);
}

}  // namespace

const Transform kShareLoop{
    .name = "share_loop", .offers = offer_to_share, .apply = share, .restructures = true};

}  // namespace clwhy::why
