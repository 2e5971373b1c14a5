#include "diagnose/why/transforms/code.hpp"

#include <algorithm>
#include <regex>
#include <sstream>
#include <utility>

namespace clwhy::why {
namespace {

constexpr std::size_t kLineWidth = 100;

// The words before a declaration's first name or star.
Texts specifiers_of(const Node& variable, const Editor& editor) {
  const Node& first = variable.kind == Kind::variable ? (*variable.parent)[0] : variable;
  const std::string text =
      text_of({.text = editor.text_of({first.span.begin, first.name_span().end})}, 0).chars;
  const std::vector<Span> tokens = tokens_in(text, {0, text.size()});
  Texts words;
  for (const Span token : std::span(tokens).first(tokens.size() - 1)) {
    if (token.of(text) == "*") break;
    if (token.of(text) == "(") throw Unsupported("the type of " + variable.name + " cannot be written out");
    words.push_back(token.of(text));
  }
  return words;
}

}  // namespace

std::string comment(const std::string& sentences) {
  std::istringstream words(sentences);
  std::string lines;
  std::string line = "//";
  for (std::string word; words >> word; line += " " + word) {
    if (line.size() + word.size() >= kLineWidth) lines += std::exchange(line, "//") + "\n";
  }
  return lines + line + "\n";
}

std::string block(const std::string& head, const std::string& lines) {
  return head + (head.empty() ? "{\n" : " {\n") + indented(lines) + "}\n";
}

std::string under(const std::string& head, const std::string& lines) {
  if (head.empty()) return lines;
  static const std::regex declaration(R"(^\w+[ *]+\w)");
  const bool is_one_statement = std::ranges::count(lines, '\n') == 1 && std::ranges::count(lines, ';') == 1 &&
                                !std::regex_search(lines, declaration);
  const std::size_t width = head.size() - head.rfind('\n') + lines.size();
  return is_one_statement && width < kLineWidth ? head + " " + lines : block(head, lines);
}

std::string only_if(const Texts& conditions, const std::string& lines) {
  return under(conditions.empty() ? "" : fmt::format("if ({})", fmt::join(conditions, " && ")), lines);
}

std::string if_else(const Texts& conditions, const std::string& lines, const std::string& otherwise) {
  return fmt::format("if ({}) {{\n{}}} else {{\n{}}}\n", fmt::join(conditions, " && "), indented(lines),
                     indented(otherwise));
}

std::string wrapped(const Texts& items, const std::string& joint, std::string text) {
  for (const std::string& item : items) {
    const bool is_first = &item == items.data();
    const bool fits = text.size() - text.rfind('\n') + item.size() < kLineWidth;
    if (!is_first) text.append(joint).append(fits ? " " : std::string{'\n', kIndent, kIndent});
    text += item;
  }
  return text;
}

std::string with_list(const std::string& head, const Texts& items) {
  return wrapped(items, ",", head + "(") + ")";
}

std::string unrolled_loop(const std::string& counter, const std::string& count) {
  return fmt::format("#pragma unroll\nfor (int {0} = 0; {0} < {1}; ++{0})", counter, count);
}

std::string subscripts(Dimensions along, const std::array<std::string, 3>& texts) {
  std::string text;
  for (const std::size_t side : {2, 1, 0}) text += along[side] ? "[" + texts.at(side) + "]" : "";
  return text;
}

std::string upper_case(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return name;
}

std::string element_text(const Node& variable, const Editor& editor) {
  static const std::set<std::string> qualifiers{"const",   "volatile", "global",     "__global", "local",
                                                "__local", "constant", "__constant", "private",  "__private"};
  Texts words = specifiers_of(variable, editor);
  std::erase_if(words, [](const std::string& word) { return qualifiers.contains(word); });
  return fmt::to_string(fmt::join(words, " "));
}

std::string type_text(const Node& variable, const Editor& editor) {
  if (variable.type.form != Type::Form::pointer) return element_text(variable, editor);
  if (variable.type.target().is_address())
    throw Unsupported("the type of " + variable.name + " cannot be written out");
  return fmt::format("{}*", fmt::join(specifiers_of(variable, editor), " "));
}

std::string array_sizes(const Node& variable, const Editor& editor) {
  Nodes sizes = nodes_in(variable, [&](const Node& size) {
    return size.parent == &variable && size.span.begin > variable.name_at &&
           &size != initialiser_of(variable);
  });
  std::ranges::sort(sizes, {}, [](const Node* size) { return size->span.begin; });
  std::string text;
  for (const Node* size : sizes) text += "[" + editor.text_of(size->outer) + "]";
  return text;
}

std::string provisos_text(const Provisos& provisos) {
  Texts tests;
  for (const Node* pitch : provisos.non_zero) tests.push_back(pitch->name + " != 0");
  for (const auto& [one, other] : provisos.distinct) {
    const bool are_alike = one->type.target().name == other->type.target().name;
    tests.push_back(
        fmt::format("{}{} != {}", are_alike ? "" : "(global const void*)", one->name, other->name));
  }
  return fmt::to_string(fmt::join(tests, " && "));
}

std::set<const Node*> branches_of(const Workpiece& piece) {
  const Nodes branches =
      nodes_in(piece.function, [](const Node& node) { return node.kind == Kind::if_statement; });
  return {branches.begin(), branches.end()};
}

bool is_on_general_path(const Node& statement) {
  return std::ranges::any_of(conditions_at(statement), [](const Condition& condition) {
    return !condition.holds && condition.test->has([](const Node& node) {
      return node.is(Kind::binary, "!=") && node[0].type.is_address();
    });
  });
}

Nodes parts_without(const Nodes& nodes, const std::function<bool(const Node&)>& test) {
  Nodes parts;
  for (const Node* node : nodes) {
    if (test(*node)) continue;
    Nodes inner;
    for (const Node& child : node->children) inner.push_back(&child);
    std::ranges::copy(node->has(test) ? parts_without(inner, test) : Nodes{node}, std::back_inserter(parts));
  }
  return parts;
}

std::string condition_text(const Condition& condition, const Editor& editor, const Substitution& substitute) {
  static const std::map<std::string, std::string> opposites{{"<", ">="}, {"<=", ">"},  {">", "<="},
                                                            {">=", "<"}, {"==", "!="}, {"!=", "=="}};
  const Node& test = *condition.test;
  const bool compares = test.kind == Kind::binary && opposites.contains(test.name);
  if (condition.holds) return compares ? editor.text_of(test, substitute) : editor.operand(test, substitute);
  const auto is_plain_integer = [](const Node& side) {
    return side.type.form == Type::Form::integer && side.outer == side.span;
  };
  if (!compares || !std::ranges::all_of(test.children, is_plain_integer))
    return "!" + editor.operand(test, substitute);
  return fmt::format("{} {} {}", editor.text_of(test[0], substitute), opposites.at(test.name),
                     editor.text_of(test[1], substitute));
}

std::string head_of(const Node& loop, const Editor& editor, const Substitution& substitute) {
  constexpr char kBody = '\x02';
  const std::string lines = editor.lines_of(
      loop,
      [&](const Node& node) -> std::optional<std::string> {
        if (&node == &loop.body()) return std::string{kBody};
        return substitute ? substitute(node) : std::nullopt;
      },
      false);
  std::string head = text_of({.text = lines.substr(0, lines.find(kBody))}, 0).chars;
  return head.erase(head.find_last_not_of(" \t\n") + 1);
}

std::string later_start(const LoopRange& range, const std::string& iterations, const Workpiece& piece,
                        const Editor& editor, const Substitution& substitute) {
  const std::string first =
      piece.values.of(*range.start) == 0 ? "" : editor.operand(*range.start, substitute) + " + ";
  return first + iterations + times_step(range, editor, substitute);
}

std::string times_step(const LoopRange& range, const Editor& editor, const Substitution& substitute) {
  return range.step == nullptr ? "" : " * " + editor.operand(*range.step, substitute);
}

Texts runs_at_all(const Node& loop, const Workpiece& piece, const Editor& editor,
                  const Substitution& substitute) {
  const LoopRange range = *piece.values.range_of(loop);
  const Polynomial start = piece.values.of(*range.start);
  const auto is_id = [](const std::string& symbol) { return symbol.starts_with("get_"); };
  const bool is_small = std::ranges::all_of(start.terms(), [&](const auto& term) {
    return term.second >= 0 && term.second < 1 << 20 && std::ranges::all_of(term.first, is_id);
  });
  if (is_small) return {};
  const bool has_its_type = range.start->type.name == range.counter->type.name;
  return {fmt::format("{}{} {} {}", has_its_type ? "" : "(" + type_text(*range.counter, editor) + ")",
                      editor.operand(*range.start, substitute), loop[kLoopCondition].name,
                      editor.operand(*range.bound, substitute))};
}

std::string body_lines(const Node& body, const Editor& editor, const Substitution& substitute) {
  std::string lines;
  for (const Node* statement : statements_of(body)) lines += editor.lines_of(*statement, substitute);
  return lines;
}

Substitution replacing(std::map<const Node*, std::string> texts) {
  return [texts = std::move(texts)](const Node& node) {
    return texts.contains(&node) ? std::optional(texts.at(&node)) : std::nullopt;
  };
}

Substitution renaming(std::map<const Node*, std::string> texts, const Program& program) {
  return [texts = std::move(texts), &program](const Node& node) {
    const Node* variable = node.kind == Kind::reference ? program.declaration_of(node) : nullptr;
    return texts.contains(variable) ? std::optional(texts.at(variable)) : std::nullopt;
  };
}

Nodes variables_behind(const Nodes& nodes, const Values& values,
                       const std::function<bool(const Node&)>& test) {
  Nodes found;
  for (Nodes unread = nodes; !unread.empty();) {
    const Variables named = variables_named(*unread.back(), values.kernel());
    unread.pop_back();
    for (const Node* variable : named) {
      if (values.definition_of(*variable) == nullptr || std::ranges::count(found, variable) > 0 ||
          !test(*variable))
        continue;
      found.push_back(variable);
      unread.push_back(values.definition_of(*variable));
    }
  }
  std::ranges::sort(found, {},
                    [&](const Node* variable) { return values.definition_of(*variable)->span.begin; });
  return found;
}

std::string restated(const Nodes& variables, const Values& values, const Editor& editor,
                     const Substitution& substitute) {
  std::string lines;
  for (const Node* variable : variables) {
    lines += fmt::format("{}{} {} = {};\n", variable->type.is_address() ? "" : "const ",
                         type_text(*variable, editor), variable->name,
                         editor.text_of(*values.definition_of(*variable), substitute));
  }
  return lines;
}

bool has_define(const Node& node, const Program& program) {
  const std::span origins = std::span(program.text.origins).subspan(node.span.begin, node.span.size());
  return std::ranges::any_of(origins, [&](const Origin& origin) {
    return std::ranges::any_of(program.paths[origin.token], &Frame::is_constant);
  });
}

bool is_zero(const Node& node, const Program& program) {
  if ((node.kind == Kind::other || node.kind == Kind::cast) && !node.children.empty())
    return std::ranges::all_of(node.children, [&](const Node& part) { return is_zero(part, program); });
  return node.kind == Kind::literal && node.value == 0 && !has_define(node, program);
}

bool is_alike_in_every_build(const Node& node, const Workpiece& piece) {
  return !piece.kernel.depends_on(node, [&](const Node& part) {
    const Node* variable = piece.program.declaration_of(part);
    const bool is_out_of_sight = part.kind == Kind::unevaluated ||
                                 (part.kind == Kind::reference &&
                                  (variable == nullptr || variable->enclosing(Kind::function) == nullptr));
    const TokenPath& path = piece.program.paths[piece.program.text.origins[part.span.begin].token];
    return is_out_of_sight || std::ranges::any_of(path, [&](const Frame& frame) {
             return !frame.macro.empty() && !piece.outline.sole_definition(frame.macro);
           });
  });
}

void require_unmeasured(const Node& variable, const Workpiece& piece) {
  const auto measures_it = [&](const Node& node) {
    return node.kind == Kind::unevaluated &&
           !find_word(piece.program.text.chars, node.span, variable.name).empty();
  };
  if (piece.function.has(measures_it)) throw Unsupported("it takes the size of " + variable.name);
}

void require_clear(const Workpiece& piece) {
  if (!piece.kernel.obscurity().empty()) throw Unsupported(piece.kernel.obscurity());
  if (!piece.outline.variability().empty()) throw Unwritable(piece.outline.variability());
  const std::string body = piece.program.spelling(piece.function);
  for (const Span line : directives_in(body)) {
    if (directive_name(body, line) != "pragma" || line.of(body).find("unroll") == std::string::npos)
      throw Unwritable("the kernel has a #" + directive_name(body, line) + " in it");
  }
}

void require_uncalled(const Workpiece& piece) {
  if (piece.outline.is_shared(piece.function.name))
    throw Unwritable("other code calls the kernel as a function");
}

void require_fixed_types(const Workpiece& piece) {
  if (piece.outline.has_variable_types()) throw Unwritable("its types depend on a define");
}

bool is_in_unseen_code(const Workpiece& piece, std::initializer_list<const char*> starts) {
  return std::ranges::any_of(piece.outline.unseen(), [&](const Origin& place) {
    const std::string& text = piece.outline.text_of_file(place.file);
    return std::ranges::any_of(identifiers_in(text, place.span()), [&](Span word) {
      return std::ranges::any_of(starts, [&](const char* start) { return word.of(text).starts_with(start); });
    });
  });
}

}  // namespace clwhy::why
