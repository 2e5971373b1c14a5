#include "diagnose/why/transforms/preparations.hpp"

#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

Texts arguments_in(const std::string& text, const std::vector<Span>& use) {
  Texts arguments;
  int depth = 0;
  for (std::size_t at = 1, first = 2; at < use.size(); ++at) {
    const std::string token = use[at].of(text);
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (depth > 1 || (depth == 1 && token != ",")) continue;
    arguments.push_back(first < at ? Span{use[first].begin, use[at - 1].end}.of(text) : "");
    first = at + 1;
  }
  return arguments;
}

// The function's text under another name.
std::string renamed(const Node& function, const std::string& name, const Editor& editor) {
  const Origin whole = editor.place_of(function.span);
  const Origin old = editor.place_of(function.name_span());
  std::string text = editor.text_of(function.span);
  const std::size_t at =
      editor.text_of({function.span.begin, function.name_span().end}).size() - old.span().size();
  if (whole.file != old.file) throw Unwritable("it falls across an #include");
  return text.replace(at, old.span().size(), name) + "\n";
}

void copy_kernel(const Workpiece& piece, Draft& draft) {
  draft.relaunch.kernel = draft.global_name(piece.function.name + "_fast");
  draft.editor.insert_below(piece.function, renamed(piece.function, draft.relaunch.kernel, draft.editor));
}

void require_plain_ids(const Workpiece& piece) {
  require_clear(piece);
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
    return user->type.bytes == 4 * user->type.lanes;
  };
  const std::string type = std::ranges::all_of(ids, is_narrowed) ? "int" : "long";
  Relaunch& relaunch = draft.relaunch;
  Texts names;
  Texts outside;
  for (std::size_t side = 0; side < relaunch.global.size(); ++side) {
    if (piece.sides()[side] > INT32_MAX / 2)
      throw Unsupported("the launch has more than 2^30 work-items along a side");
    if (relaunch.global[side] != old_side("global", relaunch.global[side].at(std::size("{global") - 1) - '0'))
      throw Unsupported("an earlier step has changed the launch's size");
    relaunch.global[side].replace(1, std::size("global") - 1, "size");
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
  if (piece.parameters().empty()) throw Unsupported("the kernel has no parameters");
  std::string parameters;
  for (const std::string& name : names) parameters += fmt::format(", {} {}", type, name);
  draft.editor.wrap(piece.parameters().back()->span, "", parameters);
  draft.editor.start_body(piece.function, fmt::format("if ({}) return;\n", fmt::join(outside, " || ")));
  relaunch.is_open = true;
  relaunch.group = group_of(piece.launch, piece.device());
}

struct CountingWhile {
  const Node* start = nullptr;
  const Node* step = nullptr;
};

std::optional<CountingWhile> as_counting(const Node& loop, const Workpiece& piece) {
  const Node& test = loop[kLoopCondition];
  if (loop.name != "while" || test.kind != Kind::binary || test[0].kind != Kind::reference ||
      loop.parent->kind != Kind::block || loop.body().kind != Kind::block || loop.body().children.empty() ||
      loop.has([](const Node& node) { return node.is(Kind::jump, "continue"); }))
    return std::nullopt;
  const Node* counter = piece.program.declaration_of(test[0]);
  const Node& step = loop.body().children.back();
  const auto is_in_body = [&](const Node* variable) { return is_within(*variable, loop); };
  if ((!step.is(Kind::unary, "++") && !step.is(Kind::assignment, "+=")) ||
      step[0].declaration != test[0].declaration || counter == nullptr ||
      std::ranges::any_of(variables_named(step, piece.kernel), is_in_body))
    return std::nullopt;
  for (const Node* earlier = &loop; earlier-- != loop.parent->children.data();) {
    const bool assigns =
        earlier->is(Kind::assignment, "=") && (*earlier)[0].declaration == test[0].declaration;
    const Node* start = counter->parent == earlier ? initialiser_of(*counter)
                        : assigns                  ? &(*earlier)[1]
                                                   : nullptr;
    const bool is_repeatable =
        start != nullptr && piece.values.is_steady(*start) &&
        (!reads_memory(*start, piece.kernel) ||
         std::none_of(earlier, &loop, [&](const Node& one) { return has_side_effects(one, piece.kernel); }));
    if (is_repeatable) return CountingWhile{start, &step};
    if (variables_written(*earlier, piece.kernel).contains(counter)) break;
  }
  return std::nullopt;
}

// for (i = 0; i != n; ++i), where a bound below the start would overflow.
bool counts_until_equal(const Node& loop, const Workpiece& piece) {
  const Node& start = loop[kLoopStart];
  const Node& test = loop[kLoopCondition];
  const Node& step = loop[kLoopStep];
  if (!test.is(Kind::binary, "!=") || !step.is(Kind::unary, "++") || start.kind != Kind::declaration ||
      start.children.size() != 1)
    return false;
  const Node& counter = start[0];
  const auto is_counter = [&](const Node& node) {
    return node.kind == Kind::reference && node.declaration == counter.name_at;
  };
  const Node* first = initialiser_of(counter);
  const bool cannot_wrap =
      first != nullptr &&
      (counter.type.name == "int" || (counter.type.name == "uint" && piece.values.of(*first) == 0));
  return cannot_wrap && is_counter(test[0]) && is_counter(step[0]) &&
         test[1].type.name == counter.type.name && !piece.values.varies_in(test[1], loop) &&
         !variables_written(loop.body(), piece.kernel).contains(&counter) &&
         jumps_out_of(loop.body()).empty();
}

}  // namespace

void unfold_macro(const Origin& use, const Workpiece& piece, Draft& draft) {
  const std::string& text = piece.outline.text_of_file(use.file);
  const std::vector<Span> tokens = tokens_in(text, use.span());
  const std::string name = tokens.front().of(text);
  const std::optional<Origin> place = piece.outline.sole_definition(name);
  if (!place) throw Unwritable("it would change " + name + ", which other defines can change too");
  const std::string& source = piece.outline.text_of_file(place->file);
  const MacroDefinition macro = *definition_in(source, place->span());
  const Texts arguments = macro.parameters ? arguments_in(text, tokens) : Texts{};
  const auto is_special = [&](Span token) {
    return token.of(source).starts_with('#') || token.of(source) == name;
  };
  const bool is_constant = !macro.parameters && std::ranges::all_of(macro.body, [&](Span token) {
    return identifiers_in(source, token).empty() || std::isdigit(source[token.begin]) != 0;
  });
  if (is_constant || macro.is_variadic || std::ranges::any_of(macro.body, is_special) ||
      arguments.size() < macro.parameters.value_or(Texts{}).size() ||
      (macro.parameters && arguments.size() > std::max<std::size_t>(macro.parameters->size(), 1)))
    throw Unwritable("it falls inside the macro " + name + ", which cannot be written out");
  std::string body;
  for (const Span token : macro.body) {
    const Texts parameters = macro.parameters.value_or(Texts{});
    const auto parameter = std::ranges::find(parameters, token.of(source));
    body += !body.empty() && std::isspace(source[token.begin - 1]) != 0 ? " " : "";
    body += parameter == parameters.end() ? token.of(source) : arguments[parameter - parameters.begin()];
  }
  // The use can lie in a function that other code shares.
  const auto at = std::ranges::find_if(piece.program.text.origins, [&](const Origin& one) {
    return one.token > 0 && one.file == use.file && one.begin == use.begin;
  });
  draft.editor.require_own_code(at - piece.program.text.origins.begin());
  draft.editor.replace_in_file(
      {use.file, use.begin, macro.parameters ? use.end : static_cast<std::uint32_t>(tokens.front().end)},
      body);
}

void copy_function(std::size_t index, const Workpiece& piece, Draft& draft) {
  const Node& function = piece.program.root[index];
  if (!piece.outline.variability().empty()) throw Unwritable(piece.outline.variability());
  const Origin own = draft.editor.place_of(function.name_span());
  const Nodes calls = piece.kernel.find([&](const Node& node) {
    const Node* callee = node.kind == Kind::call ? piece.program.declaration_of(node) : nullptr;
    return callee != nullptr &&
           draft.editor.text_of(callee->name_span()) == own.span().of(piece.outline.text_of_file(own.file));
  });
  const Node& definition = *piece.program.declaration_of(*calls.at(0));
  const std::string name = draft.global_name(draft.editor.text_of(function.name_span()) + "_fast");
  for (const Node* call : calls) draft.editor.replace(call->name_span(), name);
  draft.editor.insert_above(*calls.front()->enclosing(Kind::function),
                            renamed(definition, name, draft.editor));
}

void need_own_kernel(const Workpiece& piece) {
  if (piece.relaunch.kernel.empty()) throw Preparation{copy_kernel};
}

void need_open_launch(const Workpiece& piece) {
  require_plain_ids(piece);
  need_own_kernel(piece);
  if (!piece.relaunch.is_open) throw Preparation{open_launch};
}

void need_for_loop(const Node& loop, const Workpiece& piece) {
  if (counts_until_equal(loop, piece))
    throw Preparation{[&loop](const Workpiece& /*same*/, Draft& draft) {
      draft.editor.replace(loop[kLoopCondition].name_span(), "<");
    }};
  if (!as_counting(loop, piece)) return;
  throw Preparation{[&loop](const Workpiece& same, Draft& draft) {
    const auto [start, step] = *as_counting(loop, same);
    const Editor& editor = draft.editor;
    std::string body;
    for (const Node* statement : statements_of(loop.body()))
      body += statement == step ? "" : editor.lines_of(*statement);
    draft.editor.replace_statement(
        loop, block(fmt::format("for ({} = {}; {}; {})", loop[kLoopCondition][0].name, editor.text_of(*start),
                                editor.text_of(loop[kLoopCondition]), editor.text_of(*step)),
                    body));
  }};
}

}  // namespace clwhy::why
