#include "diagnose/why/transforms/preparations.hpp"

#include <algorithm>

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
  int open = 0;
  for (const Span line : directives_in(text)) {
    const std::string kind = directive_name(text, line);
    if (open == 0 && (kind.starts_with("el") || kind == "endif"))
      throw Unwritable("an #if chooses the head of " + function.name);
    open += kind.starts_with("if") ? 1 : kind == "endif" ? -1 : 0;
  }
  return text.replace(at, old.span().size(), name) + "\n";
}

void copy_kernel(const Workpiece& piece, Draft& draft) {
  draft.relaunch.kernel = draft.global_name(piece.function.name + "_fast");
  draft.editor.insert_below(piece.function, renamed(piece.function, draft.relaunch.kernel, draft.editor));
}

// The statement `pointer += offset;` of the kernel's own block, if that is a parameter's first use and only
// change.
const Node* sole_advance(const Node& parameter, const Workpiece& piece) {
  const Node* statement = references_to(parameter, piece.function).at(0)->parent;
  const bool advances = parameter.type.is_address() && statement->is(Kind::assignment, "+=") &&
                        statement->parent == &piece.function.body() &&
                        references_to(parameter, *statement).size() == 1;
  return advances && !piece.kernel.changes(parameter, piece.function, statement) ? statement : nullptr;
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

void need_distinct_names(const Workpiece& piece) {
  const Nodes variables = nodes_in(piece.function, is_declared);
  for (const Node* outer : variables) {
    const Node& scope = outer->kind == Kind::parameter ? piece.function : *outer->parent->parent;
    const auto inner = std::ranges::find_if(variables, [&](const Node* other) {
      return other->name == outer->name && other->name_at > outer->name_at && is_within(*other, scope);
    });
    if (inner == variables.end()) continue;
    require_unmeasured(**inner, piece);
    throw Preparation{[variable = *inner](const Workpiece& same, Draft& draft) {
      const std::string name = draft.local_name(variable->name);
      draft.editor.replace(variable->name_span(), name);
      for (const Node* use : references_to(*variable, same.function)) draft.editor.replace(use->span, name);
    }};
  }
}

void need_unchanged_parameters(const Workpiece& piece) {
  const Nodes parameters = piece.parameters();
  if (std::ranges::all_of(parameters, [&](const Node* one) { return piece.values.is_fixed(*one); })) return;
  throw Preparation{[](const Workpiece& same, Draft& draft) {
    std::string copies;
    for (const Node* parameter : same.parameters()) {
      if (same.values.is_fixed(*parameter)) continue;
      const std::string given = draft.local_name("first_" + parameter->name);
      const std::string copy =
          fmt::format("{} {} = {}", type_text(*parameter, draft.editor), parameter->name, given);
      if (const Node* advance = sole_advance(*parameter, same)) {
        draft.editor.replace(advance->span, copy + " + " + draft.editor.operand((*advance)[1]));
      } else {
        copies += copy + ";\n";
      }
      draft.editor.replace(parameter->name_span(), given);
    }
    if (!copies.empty())
      draft.editor.insert_before(same.function.body()[same.relaunch.arguments.empty() ? 0 : 1], copies);
  }};
}

void need_testable(const Provisos& provisos, const Workpiece& piece) {
  for (const auto& [one, other] : provisos.distinct) {
    require_uncalled(piece);
    if (!piece.values.is_fixed(*one) || !piece.values.is_fixed(*other)) need_unchanged_parameters(piece);
    if (std::ranges::any_of(Nodes{one, other}, [&](const Node* parameter) {
          return piece.function.body().has(
              [&](const Node& node) { return node.kind == Kind::variable && node.name == parameter->name; });
        }))
      need_distinct_names(piece);
  }
}

void need_no_unused_variables(const Workpiece& piece) {
  const auto is_unused = [&](const Node& variable) {
    const Span rest{variable.name_span().end, variable.parent->parent->span.end};
    return variable.kind == Kind::variable && is_pure(variable, piece.kernel) &&
           find_word(piece.program.text.chars, rest, variable.name).empty();
  };
  const Editor editor(piece.program, piece.outline);
  const Nodes unused = nodes_in(piece.function, [&](const Node& node) {
    return node.kind == Kind::declaration && node.parent->kind == Kind::block &&
           std::ranges::all_of(node.children, is_unused) && editor.is_written_out(node.span);
  });
  if (unused.empty()) return;
  throw Preparation{[unused](const Workpiece& /*same*/, Draft& draft) {
    for (const Node* declaration : unused) draft.editor.replace_statement(*declaration, "");
  }};
}

}  // namespace clwhy::why
