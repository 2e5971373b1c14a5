#include "diagnose/why/transforms/body_function.hpp"

#include <algorithm>
#include <regex>

namespace clwhy::why {

BodyFunction::BodyFunction(const Workpiece& piece, Draft& draft)
    : piece_(piece), editor_(draft.editor), name_(draft.global_name(piece.function.name + "_body")) {
  const std::string& text = piece.program.text.chars;
  const Node& function = piece.function;
  if (Span{function.span.begin, function.body().span.begin}.of(text).find('#') != std::string::npos)
    throw Unwritable("its parameters depend on a define");
  for (const Node* variable :
       nodes_in(function.body(), [](const Node& node) { return node.kind == Kind::variable; })) {
    const bool is_sampler = variable->type.form == Type::Form::other;
    if (variable->type.space == AddressSpace::constant && !is_sampler)
      throw Unsupported("it declares a table in constant memory");
    if (variable->type.space != AddressSpace::local) continue;
    require_unmeasured(*variable, piece);
    locals_.push_back(variable);
    if (std::ranges::count(declarations_, variable->parent) == 0) declarations_.push_back(variable->parent);
  }
  if ((!locals_.empty() && !piece.outline.variability().empty()) ||
      is_in_unseen_code(piece, {"local", "__local", "constant", "__constant"}))
    throw Unwritable("which memory it declares may depend on a define");
}

std::string BodyFunction::call(const std::string& function,
                               const std::map<std::string, std::string>& changed) const {
  Texts arguments;
  for (const Node* parameter : piece_.parameters())
    arguments.push_back(changed.contains(parameter->name) ? changed.at(parameter->name) : parameter->name);
  for (const Node* local : locals_) arguments.push_back((local->type.is_array() ? "" : "&") + local->name);
  return with_list(function, arguments) + ";\n";
}

std::string BodyFunction::forwarded() const {
  std::string statement = call(name_);
  std::erase(statement, '&');
  return statement;
}

std::string BodyFunction::head(const std::string& function, const Variables& restricted) const {
  Texts parameters;
  for (const Node* parameter : piece_.parameters()) {
    const std::string word = restricted.contains(parameter) ? restrict_word(*parameter, piece_) : "";
    std::string text = editor_.text_of(parameter->span);
    parameters.push_back(text.insert(word.empty() ? 0 : text.rfind(parameter->name), word));
  }
  for (const Node* local : locals_) {
    const bool is_volatile = piece_.program.spelling(*local->parent).find("volatile") != std::string::npos;
    parameters.push_back(fmt::format("{}local {}{} {}{}", is_volatile ? "volatile " : "",
                                     element_text(*local, editor_), local->type.is_array() ? "" : "*",
                                     local->name, array_sizes(*local, editor_)));
  }
  return "__attribute__((always_inline))\n" + with_list("void " + function, parameters);
}

void BodyFunction::write(const std::string& between, const std::string& lines) {
  constexpr char kRemoved = '\x02';
  const std::string body =
      editor_.text_of(piece_.function.body(), [&](const Node& node) -> std::optional<std::string> {
        if (std::ranges::count(declarations_, &node) > 0) return std::string{kRemoved};
        const Node* variable = node.kind == Kind::reference ? piece_.program.declaration_of(node) : nullptr;
        if (std::ranges::count(locals_, variable) > 0 && !variable->type.is_array())
          return "(*" + node.name + ")";
        return std::nullopt;
      });
  static const std::regex removed("\n[ \t]*\x02[ \t]*(//[^\n]*)?(?=\n)|\x02");
  editor_.insert_above(piece_.function, head(name_) + " " + std::regex_replace(body, removed, "") + "\n" +
                                            (between.empty() ? "" : "\n" + between));
  std::string declared;
  for (const Node* declaration : declarations_) declared += editor_.lines_of(*declaration, {}, false);
  editor_.replace_body(piece_.function, declared + lines);
}

std::string restrict_word(const Node& parameter, const Workpiece& piece) {
  const std::string& text = piece.program.text.chars;
  const std::size_t star = text.rfind('*', parameter.name_at);
  if (!parameter.span.holds(star)) throw Unsupported(parameter.name + " is not declared with a star");
  return star + 1 == parameter.name_at && text[star - 1] != ' ' ? " restrict " : "restrict ";
}

}  // namespace clwhy::why
