#include "diagnose/why/source/dialect.hpp"

#include <algorithm>
#include <regex>
#include <span>
#include <utility>

#include "diagnose/why/source/macros.hpp"
#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

struct TestedMacros {
  std::set<std::string> by_value;
  std::set<std::string> by_presence;
};

// By value: the names of a condition, and those in the bodies of the macros that it names.
TestedMacros tested_in(const std::string& source, const std::vector<Define>& defines) {
  std::string text = text_of({.text = source}, 0).chars;
  for (const Define& define : defines) text += fmt::format("#define {} {}\n", define.name, define.text);
  TestedMacros tested;
  std::multimap<std::string, MacroDefinition> own;
  std::vector<std::pair<std::vector<Span>, std::vector<std::string>>> conditions;  // with their parameters
  for (const Span directive : directives_in(text)) {
    const std::string kind = directive_name(text, directive);
    const std::vector<Span> tokens = tokens_in(text, directive);
    if (const std::optional<MacroDefinition> macro = definition_in(text, directive))
      own.emplace(macro->name, *macro);
    if (tokens.size() < 3) continue;
    if (kind == "ifdef" || kind == "ifndef") tested.by_presence.insert(tokens[2].of(text));
    if (kind == "if" || kind == "elif") conditions.push_back({{tokens.begin() + 2, tokens.end()}, {}});
  }
  std::set<std::string> followed;
  while (!conditions.empty()) {
    const auto [tokens, parameters] = std::move(conditions.back());
    conditions.pop_back();
    const auto spelling = [&, &all = tokens](std::size_t at) {
      return at < all.size() ? all[at].of(text) : "";
    };
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const std::string name = spelling(at);
      if (name == "defined") tested.by_presence.insert(spelling(at += spelling(at + 1) == "(" ? 2 : 1));
      if (name.starts_with("__has_")) {
        while (at < tokens.size() && spelling(at) != ")") ++at;
        continue;
      }
      if (name == "defined" || !is_word_letter(name[0]) || std::isdigit(name[0]) != 0 ||
          std::ranges::count(parameters, name) > 0 || !followed.insert(name).second)
        continue;
      for (auto [macro, end] = own.equal_range(name); macro != end; ++macro)
        conditions.emplace_back(macro->second.body,
                                macro->second.parameters.value_or(std::vector<std::string>{}));
      const bool is_compilers = name.starts_with('_') || !own.contains(name);
      if (is_compilers && spelling(at + 1) != "(") tested.by_value.insert(name);
    }
  }
  // An include guard is the source's own, and a launch's define is the same everywhere.
  std::erase_if(tested.by_presence, [&](const std::string& name) {
    const bool is_own = own.contains(name) && !name.starts_with('_') && !name.starts_with("cl");
    return name.empty() || is_own || name.starts_with("__has_") || tested.by_value.contains(name) ||
           std::ranges::count(defines, name, &Define::name) > 0;
  });
  for (const char* place : {"__LINE__", "__COUNTER__", "__FILE__"}) tested.by_value.erase(place);
  return tested;
}

// Most built-ins return the type of their first argument, or of what that points to.
std::string stand_in_for(const std::string& function) {
  std::string text = fmt::format("int __attribute__((overloadable)) {}(void);\n", function);
  for (const char* scalar :
       {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"}) {
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
      for (const char* form : {"{}", "const volatile __global {}*", "const volatile __local {}*"}) {
        const std::string type = vector_of(scalar, lanes);
        text += fmt::format("{} __attribute__((overloadable)) {}({}, ...);\n", type, function,
                            fmt::format(fmt::runtime(form), type));
      }
    }
  }
  return text;
}

}  // namespace

bool Dialect::learn_from(const std::vector<std::string>& errors, const MacroProbe& probe) {
  static const std::regex undeclared(
      R"((?:undeclared identifier|declaration of function|undeclared function|unknown builtin|unknown type name) '(\w+)')");
  std::set<std::string> unknown;
  for (const std::string& error : errors) {
    if (std::smatch found; std::regex_search(error, found, undeclared) && !macros.contains(found.str(1)) &&
                           !functions.contains(found.str(1)))
      unknown.insert(found.str(1));
  }
  if (unknown.empty()) return false;
  if (!std::exchange(needs_full_header, true)) return true;
  // A driver may spell a function as a macro too, so only names in capitals count as its constants.
  std::set<std::string> constants = unknown;
  std::erase_if(constants, [](const std::string& name) {
    return std::ranges::any_of(name, [](unsigned char letter) { return std::islower(letter) != 0; });
  });
  for (const auto& answer : constants.empty() ? decltype(probe(constants)){} : probe(constants))
    macros.insert(answer.first);
  std::ranges::set_difference(unknown, macros, std::inserter(functions, functions.end()));
  return true;
}

std::string Dialect::prelude(const std::string& source, const std::vector<Define>& defines,
                             const MacroProbe& probe) const {
  auto [by_value, by_presence] = tested_in(source, defines);
  by_value.insert(macros.begin(), macros.end());
  std::set<std::string> questions = by_value;
  for (const std::string& name : by_presence) questions.insert("defined " + name);
  const std::map<std::string, std::int64_t> answers =
      questions.empty() ? decltype(probe(questions)){} : probe(questions);
  std::string text;
  if (!functions.empty())
    text +=
        "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable\n#pragma OPENCL EXTENSION "
        "cl_khr_fp64 : enable\n";
  for (const std::string& function : functions) text += stand_in_for(function);
  for (const std::string& name : by_value) {
    text += "#undef " + name + "\n";
    const auto own = std::ranges::find(defines, name, &Define::name);
    if (own != defines.end() || answers.contains(name))
      text += fmt::format("#define {} {}\n", name,
                          own != defines.end() ? own->text : std::to_string(answers.at(name)));
  }
  for (const std::string& name : by_presence) {
    if (!macros.contains(name))
      text += fmt::format(
          fmt::runtime(answers.contains("defined " + name) ? "#ifndef {0}\n#define {0} {0}\n#endif\n"
                                                           : "#undef {0}\n"),
          name);
  }
  return text;
}

std::string with_plain_constraints(std::string text) {
  for (const char* keyword : {"asm", "__asm", "__asm__"}) {
    for (const Span word : find_word(text, {0, text.size()}, keyword)) {
      const std::vector<Span> tokens = tokens_in(text, {word.end, text.size()});
      int depth = 0;
      for (std::size_t at = 0; at + 1 < tokens.size() && text[tokens[at].begin] != ';'; ++at) {
        const char first = text[tokens[at].begin];
        depth += first == '(' ? 1 : first == ')' ? -1 : 0;
        if (first != '"' || depth != 1 || text[tokens[at + 1].begin] != '(') continue;
        std::ranges::replace_if(
            std::span(text).subspan(tokens[at].begin, tokens[at].size()),
            [](unsigned char letter) { return std::isalpha(letter) != 0; }, 'r');
      }
    }
  }
  return text;
}

}  // namespace clwhy::why
