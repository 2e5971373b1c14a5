// A local array that is larger than its use keeps other groups off the compute unit. This shrinks it to what
// its indices can reach. Where that depends on the group's size, the host passes the memory.
#include <algorithm>

#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kSmallestWorthIt = 4096;  // in bytes

// `fixed + per_item * get_local_size(0)` elements.
struct Need {
  std::size_t fixed = 0;
  std::size_t per_item = 0;
};

bool is_enough(Need need, const Node& array, const Workpiece& piece) {
  const Polynomial size = Polynomial::symbol(query_symbol("get_local_size", 0));
  const Polynomial room =
      size * static_cast<std::int64_t>(need.per_item) + static_cast<std::int64_t>(need.fixed);
  return std::ranges::all_of(piece.kernel.accesses(), [&](const Access& access) {
    if (!access.targets.contains({&array})) return true;
    const std::optional<Address> address = piece.values.address_of(access);
    Inequalities known = known_at(*access.node, piece.values);
    known.insert(known.end(), {size - 1, size - 1 - Polynomial::symbol(query_symbol("get_local_id", 0))});
    return address && implies(known, room - 1 - address->index);
  });
}

std::optional<Need> need_of(const Node& array, const Workpiece& piece) {
  const std::size_t group = piece.launch.local.empty() ? array.type.lanes : piece.launch.local[0];
  std::multimap<std::size_t, Need> needs;
  for (const std::size_t per_item : {0, 1, 2, 4, 8}) {
    for (std::size_t fixed = per_item == 0 ? 1 : 0; 2 * (fixed + per_item * group) <= array.type.lanes;
         fixed = std::max<std::size_t>(2 * fixed, 1))
      needs.emplace(fixed + per_item * group, Need{fixed, per_item});
  }
  for (const auto& [elements, need] : needs) {
    if (is_enough(need, array, piece)) return need;
  }
  return std::nullopt;
}

Nodes large_arrays(const Workpiece& piece) {
  return nodes_in(piece.function, [](const Node& node) {
    return node.kind == Kind::variable && node.type.space == AddressSpace::local &&
           node.type.form == Type::Form::array && node.type.bytes >= kSmallestWorthIt;
  });
}

std::vector<Offer> offer_to_shrink_array(const Workpiece& piece) {
  std::vector<Offer> found;
  for (const Node* array : piece.device().is_cpu || piece.has_taken(kStage) ? Nodes{} : large_arrays(piece)) {
    const Need need =
        array->type.target().form == Type::Form::array ? Need{} : need_of(*array, piece).value_or(Need{});
    const std::size_t used =
        (need.fixed + need.per_item * (piece.launch.local.empty() ? 0 : piece.launch.local[0])) *
        array->type.target().bytes;
    found.push_back({{{Cause::occupancy,
                       fact::OversizedArray{array->name, array->type.bytes, used},
                       piece.places_of({array}),
                       {array->name}}}});
  }
  return found;
}

void shrink_array(const Step& step, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  const Nodes arrays = large_arrays(piece);
  const auto named = std::ranges::find(arrays, step.targets.front(), &Node::name);
  const std::optional<Need> need =
      named != arrays.end() && (*named)->children.size() == 1 ? need_of(**named, piece) : std::nullopt;
  if (!need) throw Unsupported("its indices cannot be shown to stay in the first half of it");
  const Node& array = **named;
  require_unmeasured(array, piece);
  Editor& editor = draft.editor;
  if (need->per_item == 0)
    return editor.replace_in_file(editor.place_of(array[0].outer), std::to_string(need->fixed));
  require_fixed_types(piece);
  if (piece.launch.user && piece.launch.user->may_leave_group_open)
    throw Unsupported("the driver may choose its groups");
  if (array.parent->children.size() > 1 || piece.parameters().empty())
    throw Unsupported("it is declared together with others");
  need_own_kernel(piece);
  const std::string type = fmt::format("{}local {}*", array.type.target().is_volatile ? "volatile " : "",
                                       element_text(array, editor));
  const std::size_t bytes = array.type.target().bytes;
  editor.replace_statement(*array.parent, "");
  editor.wrap(piece.parameters().back()->span, "", ", " + type + " " + array.name);
  draft.relaunch.arguments.push_back(
      {type, array.name,
       fmt::format("{} * {}{}", need->per_item * bytes, draft.relaunch.local[0],
                   need->fixed == 0 ? "" : fmt::format(" + {}", need->fixed * bytes))});
}

}  // namespace

const Transform kShrinkArray{
    .name = "shrink_array", .offers = offer_to_shrink_array, .apply = shrink_array, .restructures = true};

}  // namespace clwhy::why
