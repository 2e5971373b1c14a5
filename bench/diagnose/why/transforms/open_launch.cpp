#include "diagnose/why/transforms/open_launch.hpp"

#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/branches.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/grid_stride.hpp"
#include "diagnose/why/transforms/inlining.hpp"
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

// The constants that stand for a side of the group in `group id * constant + local id`, by their dimensions.
std::multimap<std::size_t, const Node*> constants_in_ids(const Workpiece& piece) {
  const std::map<const Node*, std::size_t> plain = global_ids(piece.kernel);
  std::multimap<std::size_t, const Node*> found;
  for (const auto& [id, side] : global_ids(piece.kernel, piece.launch.local)) {
    if (plain.contains(id)) continue;
    const Node& start = (*id)[(*id)[0].is(Kind::binary, "*") ? 0 : 1];
    found.emplace(side, &start[start[0].value ? 0 : 1]);
  }
  return found;
}

void require_plain_dimension(const Node& query, std::size_t dimensions, const Workpiece& piece) {
  if (!is_within(query, piece.function)) throw Unsupported("a helper function asks about the launch");
  if (!is_query(query) || query.name == "get_global_offset" || query[0].value.value_or(3) >= dimensions)
    throw Unsupported("it calls " + query.name + " in a way that ties it to its launch");
  if (!is_alike_in_every_build(query[0], piece))
    throw Unwritable("a dimension has a name, which other defines may change");
}

void require_plain_ids(const Workpiece& piece) {
  if (!piece.kernel.obscurity().empty()) throw Unsupported(piece.kernel.obscurity());
  if (const std::string reason = dependence_on_groups(piece.kernel, known_group(piece)); !reason.empty())
    throw Unsupported(reason);
  for (const Node* query : piece.kernel.find(
           [](const Node& node) { return node.is_built_in() && node.name.starts_with("get_"); })) {
    if (!query->name.starts_with("get_image_"))
      require_plain_dimension(*query, piece.launch.global.size(), piece);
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
    // The host rounded the old launch up to whole groups. A size that an earlier step chose is exact.
    if (Formula& size = relaunch.global[side]; size.starts_with("{global") && size.find(' ') == Formula::npos)
      size.replace(1, std::size("global") - 1, "size");
    names.push_back(draft.local_name(fmt::format("items_{}", "xyz"[side])));
    relaunch.arguments.push_back({type, names.back(), relaunch.global[side]});
    outside.push_back(fmt::format("get_global_id({}) >= {}", side, names.back()));
  }
  // What takes a value's place must have its type, or a difference would no longer go below zero.
  const auto replace = [&](const Node& old, const std::string& text, const std::string& own_type) {
    const bool is_converted = old.parent->kind == Kind::variable || old.parent->kind == Kind::cast;
    const std::string cast = old.type.name == "ulong" ? "(size_t)" : "(" + old.type.name + ")";
    draft.editor.replace(old.span, (is_converted || old.type.name == own_type ? "" : cast) + text);
  };
  for (const auto& [id, side] : ids) {
    if (id->kind != Kind::call) replace(*id, query_symbol("get_global_id", side), "ulong");
  }
  for (const auto& [size, side] : global_sizes(piece.kernel)) replace(*size, names.at(side), type);
  for (const auto& [side, constant] : constants_in_ids(piece))
    relaunch.assumptions[relaunch.local[side]] = draft.editor.text_of(*constant);
  add_sizes(type, names, outside, piece, draft.editor);
  relaunch.is_open = true;
  relaunch.group = group_of(piece.launch, piece.device());
}

// Along a dimension whose groups always have one work-item, a group's id is a global id.
void need_no_lone_groups(const Workpiece& piece) {
  static const std::map<std::string, std::string> without_groups{{"get_group_id", "get_global_id({})"},
                                                                 {"get_num_groups", "get_global_size({})"},
                                                                 {"get_local_id", "(size_t)0"},
                                                                 {"get_local_size", "(size_t)1"}};
  const auto is_lone = [&](const Node& query) {
    const auto side = static_cast<std::size_t>(is_query(query) ? query[0].value.value_or(3) : 3);
    const auto always_has_one = [&](std::size_t index) {
      const Launch& launch = piece.original.subject.launches[index];
      return side < launch.local.size() && launch.local[side] == 1 && launch.user &&
             !launch.user->may_leave_group_open && launch.user->group_spellings.at(side).contains("1");
    };
    return without_groups.contains(query.name) &&
           std::ranges::all_of(piece.original.siblings(), always_has_one) &&
           piece.relaunch.local.at(side) == old_side("local", side) &&
           is_alike_in_every_build(query[0], piece);
  };
  const Nodes queries = nodes_in(piece.function, is_lone);
  if (queries.empty() || !piece.relaunch.group.empty() || !piece.outline.variability().empty() ||
      dependence_on_groups(piece.kernel, known_group(piece)).empty())
    return;
  need_own_kernel(piece);
  throw Preparation{[queries](const Workpiece& /*same*/, Draft& draft) {
    for (const Node* query : queries) {
      const auto side = static_cast<std::size_t>(*(*query)[0].value);
      draft.editor.replace(query->span, fmt::format(fmt::runtime(without_groups.at(query->name)), side));
      draft.relaunch.assumptions[old_side("local", side)] = "1";
    }
  }};
}

void require_plain_groups(const Workpiece& piece) {
  require_clear(piece);
  const auto has_no_group = [&](std::size_t launch) {
    const Launch& own = piece.original.subject.launches[launch];
    return own.local.empty() || (own.user && own.user->may_leave_group_open);
  };
  if (std::ranges::any_of(piece.original.siblings(), has_no_group) || !piece.relaunch.group.empty())
    throw Unsupported("the driver may choose its groups");
  for (const Node* call : piece.kernel.find(std::mem_fn(&Node::is_built_in))) {
    if (is_collective(*call) && !call->name.ends_with("barrier")) throw Unsupported("it calls " + call->name);
    if (!call->name.starts_with("get_") || call->name.starts_with("get_image_") ||
        call->name.starts_with("get_local_"))
      continue;
    require_plain_dimension(*call, 3, piece);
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

Sides known_group(const Workpiece& piece) {
  if (!piece.launch.user) return piece.launch.local;
  const Editor editor(piece.program, piece.outline);
  const auto is_the_side = [&](const auto& entry) {
    const auto& [side, constant] = entry;
    const std::set<std::string>& spellings =
        piece.launch.user->group_spellings.at(piece.relaunch.local[side].at(std::size("{local") - 1) - '0');
    return editor.is_written_out(constant->span) &&
           (spellings.contains(editor.text_of(*constant)) ||
            (spellings.contains(std::to_string(piece.launch.local[side])) &&
             is_alike_in_every_build(*constant, piece)));
  };
  const auto constants = constants_in_ids(piece);
  const bool is_known =
      constants.empty() || (piece.relaunch.group.empty() && std::ranges::all_of(constants, is_the_side));
  return is_known ? piece.launch.local : Sides{};
}

void need_open_launch(const Workpiece& piece) {
  if (piece.kernel.find(is_collective).empty()) need_inlined_helpers(piece);
  need_no_lone_groups(piece);
  require_plain_ids(piece);
  need_own_kernel(piece);
  if (!piece.relaunch.is_open) throw Preparation{open_launch};
  need_one_branch(piece);
  require_clear(piece);
}

void need_open_groups(const Workpiece& piece) {
  need_inlined_helpers(piece);
  require_plain_groups(piece);
  need_own_kernel(piece);
  if (!piece.relaunch.has_open_groups) throw Preparation{open_groups};
}

void need_plain_form(const Workpiece& piece) {
  need_no_grid_stride(piece);
  need_open_launch(piece);
  need_plain_loops(piece);
  need_no_unused_variables(piece);
}

}  // namespace clwhy::why
