#include "diagnose/why/transforms/open_launch.hpp"

#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/branches.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/grid_stride.hpp"
#include "diagnose/why/transforms/plain_loops.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

void add_sizes(const std::string& type, const Texts& names, const Texts& outside, const Workpiece& piece,
               Editor& editor) {
  if (piece.parameters().empty()) throw Unsupported("the kernel has no parameters");
  std::string parameters;
  for (const std::string& name : names) parameters += fmt::format(", {} {}", type, name);
  editor.wrap(piece.parameters().back()->span, "", parameters);
  editor.start_body(piece.function, fmt::format("if ({}) return;\n", fmt::join(outside, " || ")));
}

void require_plain_ids(const Workpiece& piece) {
  if (!piece.kernel.obscurity().empty()) throw Unsupported(piece.kernel.obscurity());
  if (const std::string reason = dependence_on_groups(piece.kernel, piece.launch.local); !reason.empty())
    throw Unsupported(reason);
  for (const Node* query : piece.kernel.find(
           [](const Node& node) { return node.is_built_in() && node.name.starts_with("get_"); })) {
    if (query->name.starts_with("get_image_")) continue;
    if (!is_within(*query, piece.function)) throw Unsupported("a helper function asks about the launch");
    if (!is_query(*query) || query->name == "get_global_offset" ||
        (*query)[0].value.value_or(3) >= piece.launch.global.size())
      throw Unsupported("it calls " + query->name + " in a way that ties it to its launch");
  }
}

void open_launch(const Workpiece& piece, Draft& draft) {
  const std::map<const Node*, std::size_t> ids = global_ids(piece.kernel, piece.launch.local);
  const auto is_narrowed = [](const auto& id) {
    const Node* user = id.first->parent;
    while (user->kind == Kind::binary || user->kind == Kind::other) user = user->parent;
    return user->type.bytes == 4 * user->type.lanes && !user->type.name.starts_with('u');
  };
  const std::string type = std::ranges::all_of(ids, is_narrowed) ? "int" : "long";
  Relaunch& relaunch = draft.relaunch;
  Texts names;
  Texts outside;
  for (std::size_t side = 0; side < relaunch.global.size(); ++side) {
    if (piece.sides()[side] > INT32_MAX / 2)
      throw Unsupported("the launch has more than 2^30 work-items along a side");
    // The old launch was rounded up to whole groups. One that an earlier step chose needs no more than it
    // says.
    if (Formula& size = relaunch.global[side]; size.starts_with("{global") && size.find(' ') == Formula::npos)
      size.replace(1, std::size("global") - 1, "size");
    names.push_back(draft.local_name(fmt::format("items_{}", "xyz"[side])));
    relaunch.arguments.push_back({type, names.back(), relaunch.global[side]});
    outside.push_back(fmt::format("get_global_id({}) >= {}", side, names.back()));
  }
  for (const auto& [id, side] : ids) {
    if (id->kind != Kind::call) draft.editor.replace(id->span, fmt::format("get_global_id({})", side));
  }
  for (const auto& [size, side] : global_sizes(piece.kernel)) {
    const bool is_stored = size->parent->kind == Kind::variable || size->parent->kind == Kind::cast;
    draft.editor.replace(size->span, (is_stored ? "" : "(size_t)") + names.at(side));
  }
  add_sizes(type, names, outside, piece, draft.editor);
  relaunch.is_open = true;
  relaunch.group = group_of(piece.launch, piece.device());
}

void require_plain_groups(const Workpiece& piece) {
  require_clear(piece);
  const auto has_no_group = [&](std::size_t launch) {
    return piece.original.subject.launches[launch].local.empty();
  };
  if (std::ranges::any_of(piece.original.siblings(), has_no_group) || !piece.relaunch.group.empty())
    throw Unsupported("the driver chooses its groups");
  for (const Node* call : piece.kernel.find(std::mem_fn(&Node::is_built_in))) {
    if (is_collective(*call) && !call->name.ends_with("barrier")) throw Unsupported("it calls " + call->name);
    if (!call->name.starts_with("get_") || call->name.starts_with("get_image_") ||
        call->name.starts_with("get_local_"))
      continue;
    if (!is_within(*call, piece.function)) throw Unsupported("a helper function asks about the launch");
    if (!is_query(*call) || call->name == "get_global_offset" || (*call)[0].value.value_or(3) > 2)
      throw Unsupported("it calls " + call->name + " in a way that ties it to its launch");
  }
}

void open_groups(const Workpiece& piece, Draft& draft) {
  Relaunch& relaunch = draft.relaunch;
  Texts names;
  Texts outside;
  for (std::size_t side = 0; side < std::min<std::size_t>(relaunch.global.size(), 2); ++side) {
    names.push_back(draft.local_name(fmt::format("groups_{}", "xy"[side])));
    relaunch.arguments.push_back(
        {"int", names.back(), fmt::format("ceil({} / {})", relaunch.global[side], relaunch.local[side])});
    outside.push_back(fmt::format("get_group_id({}) >= {}", side, names.back()));
  }
  static const std::map<std::string, std::string> in_terms_of_groups{
      {"get_global_id", "(get_group_id({0}) * get_local_size({0}) + get_local_id({0}))"},
      {"get_global_size", "({1} * get_local_size({0}))"},
      {"get_num_groups", "(size_t){1}"}};
  for (const Node* query : nodes_in(piece.function, is_query)) {
    const auto text = in_terms_of_groups.find(query->name);
    const auto side = static_cast<std::size_t>((*query)[0].value.value_or(3));
    if (text != in_terms_of_groups.end() && side < names.size())
      draft.editor.replace(query->span, fmt::format(fmt::runtime(text->second), side, names[side]));
  }
  add_sizes("int", names, outside, piece, draft.editor);
  relaunch.has_open_groups = true;
}

}  // namespace

void need_open_launch(const Workpiece& piece) {
  require_plain_ids(piece);
  need_own_kernel(piece);
  if (!piece.relaunch.is_open) throw Preparation{open_launch};
  need_one_branch(piece);
  require_clear(piece);
}

void need_open_groups(const Workpiece& piece) {
  require_plain_groups(piece);
  need_own_kernel(piece);
  if (!piece.relaunch.has_open_groups) throw Preparation{open_groups};
}

void need_plain_form(const Workpiece& piece) {
  need_no_grid_stride(piece);
  need_open_launch(piece);
  need_plain_loops(piece);
}

}  // namespace clwhy::why
