#include "diagnose/why/transforms/branches.hpp"

#include <algorithm>
#include <regex>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

struct Branch {
  std::string test;  // empty for #else
  Span directive;    // in whole lines, as the two below
  Span code;
  bool is_active = false;
};

struct Choice {
  std::vector<Branch> branches;
  Span end;
  bool is_reached = false;
};

std::string test_of(const std::string& kind, const std::string& line) {
  static const std::regex joints(R"((\s|\\\r?\n)+)");
  std::string rest = std::regex_replace(line.substr(line.find(kind) + kind.size()), joints, " ");
  rest.erase(rest.find_last_not_of(' ') + 1).erase(0, rest.find_first_not_of(' '));
  if (kind == "else") return "";
  if (kind.ends_with("def")) return fmt::format("{}defined({})", kind.ends_with("ndef") ? "!" : "", rest);
  return "(" + rest + ")";
}

std::vector<Choice> choices_in(const Origin& kernel, const Workpiece& piece) {
  const std::string& text = piece.outline.text_of_file(kernel.file);
  std::vector<Choice> open;
  std::vector<Choice> closed;
  for (const Span directive : directives_in(text)) {
    const std::string kind = directive_name(text, directive);
    if (!kernel.span().holds(directive.begin) || kind == "pragma") continue;
    const bool opens = kind.starts_with("if");
    if (!opens && (open.empty() || (!kind.starts_with("el") && kind != "endif")))
      throw Unwritable("the kernel has a #" + kind + " in it");
    const Span lines{line_around(text, directive.begin).begin, line_around(text, directive.end - 1).end};
    if (opens) open.push_back({.is_reached = open.empty() || open.back().branches.back().is_active});
    if (!opens) open.back().branches.back().code.end = lines.begin;
    if (kind == "endif") {
      closed.emplace_back(open.back()).end = lines;
      open.pop_back();
      continue;
    }
    const bool is_skipped = std::ranges::any_of(piece.program.skipped, [&](const Origin& skipped) {
      return skipped.file == kernel.file && skipped.begin < lines.end && lines.end < skipped.end;
    });
    open.back().branches.push_back({test_of(kind, directive.of(text)), lines, {lines.end}, !is_skipped});
  }
  if (!open.empty()) throw Unwritable("an #if begins in the kernel and ends outside it");
  return closed;
}

// One call must suit the parameters of every branch.
void require_the_same_names(const Choice& choice, const std::string& text) {
  static const std::regex last_word(R"((\w+)\s*,)");
  std::set<Texts> lists;
  for (const Branch& branch : choice.branches) {
    const std::string code = branch.code.of(text);
    lists.emplace(std::sregex_token_iterator(code.begin(), code.end(), last_word, 1),
                  std::sregex_token_iterator());
  }
  if (choice.branches.back().test.empty() ? lists.size() > 1 : lists != std::set{Texts{}})
    throw Unwritable("its parameters depend on a define");
}

std::string for_other_defines(const Workpiece& piece, Draft& draft) {
  const Editor& editor = draft.editor;
  const std::string item = draft.global_name("item");
  const std::string one_item = draft.global_name(piece.function.name + "_item");
  Texts arguments;
  for (const Node* parameter : piece.parameters()) arguments.push_back(parameter->name);
  Texts ids;
  Texts sizes;
  std::string more_parameters;
  std::string rest = item;
  for (const AddedArgument& size : piece.relaunch.arguments) {
    ids.push_back(draft.global_name(fmt::format("id_{}", "xyz"[ids.size()])));
    sizes.push_back(size.name);
    more_parameters += ", size_t " + ids.back();
    arguments.push_back(rest + " % " + size.name);
    rest += " / " + size.name;
  }
  const std::string body = editor.text_of(piece.function.body(), [&](const Node& node) {
    return is_query(node) ? std::optional(ids.at(static_cast<std::size_t>(*node[0].value))) : std::nullopt;
  });
  std::string list = editor.text_of({piece.function.name_span().end, piece.parameters().back()->span.end});
  const std::string loop =
      fmt::format(
          "size_t {0} = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + "
          "get_global_id(0);\n",
          item) +
      block(fmt::format("while ({} < (size_t){})", item, fmt::join(sizes, " * ")),
            with_list(one_item, arguments) + ";\n" + item +
                " += get_global_size(0) * get_global_size(1) * get_global_size(2);\n");
  return comment("Under other defines, the new launch runs the old work-items in turn.") +
         fmt::format("void {}{}{}) {}\n\n", one_item, list, more_parameters, body) +
         block("kernel void " + piece.function.name + list + ")", loop);
}

void keep_one_branch(const Workpiece& piece, Draft& draft) {
  Editor& editor = draft.editor;
  const Origin kernel = editor.place_of(piece.function.span);
  const std::size_t body = editor.place_of(piece.function.body().span).begin;
  const std::size_t parameters_end = editor.place_of(piece.parameters().back()->span).end;
  const auto remove = [&](Span span) {
    if (span.size() > 0)
      editor.replace_in_file(
          {kernel.file, static_cast<std::uint32_t>(span.begin), static_cast<std::uint32_t>(span.end)}, "");
  };
  Texts tests;
  for (const Choice& choice : choices_in(kernel, piece)) {
    const std::size_t begin = choice.branches.front().directive.begin;
    if (begin < body) {
      if (begin < editor.place_of(piece.function.name_span()).end || choice.end.end > parameters_end)
        throw Unwritable("its parameters depend on a define");
      require_the_same_names(choice, piece.outline.text_of_file(kernel.file));
    }
    if (!choice.is_reached) continue;
    bool is_decided = false;
    for (const Branch& branch : choice.branches) {
      const std::string& own = branch.test;
      const std::string test = branch.is_active ? own : own.starts_with('!') ? own.substr(1) : "!" + own;
      if (!is_decided && !own.empty() && std::ranges::count(tests, test) == 0) tests.push_back(test);
      is_decided |= branch.is_active;
      remove({branch.directive.begin, branch.is_active ? branch.directive.end : branch.code.end});
    }
    remove(choice.end);
  }
  editor.insert_above(piece.function, fmt::format("#if {}\n", fmt::join(tests, " && ")));
  editor.insert_below(piece.function, "#else\n\n" + for_other_defines(piece, draft) + "\n#endif\n");
}

}  // namespace

void need_one_branch(const Workpiece& piece) {
  const std::string text = piece.program.spelling(piece.function);
  const auto is_if = [&](Span line) { return directive_name(text, line).starts_with("if"); };
  if (std::ranges::none_of(directives_in(text), is_if)) return;
  const auto asks_more = [](const Node& node) { return is_query(node) && node.name != "get_global_id"; };
  const auto needs_a_kernel = [](const Node& node) {
    return node.kind == Kind::variable && node.type.space != AddressSpace::in_private;
  };
  if (!piece.kernel.find(asks_more).empty() || piece.function.has(needs_a_kernel) ||
      piece.relaunch.arguments.size() != piece.launch.global.size() ||
      is_in_unseen_code(piece, {"get_global", "get_local", "get_group", "get_num", "get_sub", "get_enqueued",
                                "get_work", "barrier", "local", "__local", "constant", "__constant",
                                "sub_group", "work_group", "async_", "asm", "__asm", "atom", "volatile"}))
    throw Unwritable("it has an #if in it, and what other defines would compile may depend on the launch");
  throw Preparation{keep_one_branch};
}

}  // namespace clwhy::why
