#include "diagnose/why/source/outline.hpp"

#include <algorithm>
#include <regex>
#include <utility>

#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

bool is_name(const std::string& token) { return is_word_letter(token[0]) && std::isdigit(token[0]) == 0; }

bool is_type_name(const std::string& word) {
  static const std::regex type("(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?|unsigned|size_t");
  return std::regex_match(word, type);
}

// "#ifndef X", followed by an empty "#define X".
bool is_include_guard(const std::string& text, const std::vector<Span>& directives, std::size_t index) {
  if (index + 1 == directives.size()) return false;
  const std::optional<MacroDefinition> next = definition_in(text, directives[index + 1]);
  return next && next->body.empty() && !find_word(text, directives[index], next->name).empty();
}

}  // namespace

Outline::Outline(const Program& program, bool is_a_steps_kernel) {
  for (std::uint32_t file = 0; file < program.sources.files.size(); ++file) {
    texts_.push_back(text_of(program.sources.files[file], file).chars);
    read_file(file);
  }
  for (const Define& define : program.defines) {
    const std::string line = fmt::format("#define {} {}", define.name, define.text);
    if (const auto macro = definition_in(line, {0, line.size()}))
      add_macro(*macro, line, {kBuildOptions}, true);
  }
  const Origin& name = program.text.origins[program.kernel->name_at];
  std::erase_if(entries_, [&](const Entry& entry) {
    return is_a_steps_kernel && entry.name == program.kernel->name && !entry.where.span().holds(name.begin);
  });
  std::set<std::string> compiled;  // a name that a macro pastes together is in no text
  for (const Node& function : program.root.children) {
    if (function.kind == Kind::function) compiled.insert(function.name);
  }
  const std::set<std::string> own = reached_from(compiled);
  std::set<std::string> others;
  std::set<std::string> unseen_names;
  for (const Entry& entry : entries_) {
    words_.insert(entry.name);
    words_.insert(entry.words.begin(), entry.words.end());
    if (own.contains(entry.name)) judge(entry, program, unseen_names);
    if (!entry.is_macro && !own.contains(entry.name)) others.insert(entry.words.begin(), entry.words.end());
    const bool is_called_kernel = entry.is_function && entry.name != program.kernel->name &&
                                  (entry.words.contains("kernel") || entry.words.contains("__kernel"));
    if (is_called_kernel) others.insert(entry.name);
  }
  used_elsewhere_ = reached_from(others);
  unseen_names = reached_from(unseen_names);
  for (const Entry& entry : entries_) {
    if (unseen_names.contains(entry.name) && entry.where.file != kBuildOptions && !is_inert(entry))
      unseen_.push_back(entry.where);
  }
}

void Outline::add_macro(const MacroDefinition& macro, std::string_view text, Origin where,
                        bool is_conditional) {
  Entry entry{.name = macro.name, .where = where, .is_macro = true, .is_conditional = is_conditional};
  std::string previous = "(";
  for (const Span span : macro.body) {
    const std::string token = span.of(text);
    const bool is_parameter = macro.parameters && std::ranges::count(*macro.parameters, token) > 0;
    if (is_name(token) && !is_parameter && previous != ".") entry.words.insert(token);
    const bool assigns =
        token.ends_with('=') && !std::set<std::string>{"==", "!=", "<=", ">="}.contains(token);
    const bool is_unary = !is_word_letter(previous.back()) && previous != ")" && previous.back() != '.';
    entry.has_effects |= assigns || ((token == "*" || token == "&") && is_unary) ||
                         std::set<std::string>{"[", "->", "++", "--", ";", "{"}.contains(token);
    previous = token;
  }
  entries_.push_back(std::move(entry));
}

void Outline::read_file(std::uint32_t file) {
  const std::string& text = texts_[file];
  const std::vector<Span> directives = directives_in(text);
  const auto origin_of = [&](std::size_t begin, std::size_t end) {
    return Origin{file, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  };
  std::vector<bool> open;  // for each #if around this point, whether it is more than an include guard
  const auto is_conditional = [&] { return std::ranges::count(open, true) > 0; };
  std::optional<Entry> entry;
  int braces = 0;
  int brackets = 0;
  std::string last_name;
  std::vector<std::pair<int, int>> depths;  // at each open #if, since every branch can have a function's head
  const auto take = [&](Span span) {
    const std::string token = span.of(text);
    // The braces of `extern "C"` enclose whole functions.
    if (token == "{" && entry && entry->words == std::set<std::string>{"extern"}) return entry.reset();
    if (token == "}" && !entry) return;
    if (!entry) entry = {.where = origin_of(span.begin, span.end), .is_conditional = is_conditional()};
    entry->where.end = span.end;
    const bool is_outermost = braces <= 0 && brackets <= 0;
    const bool ends_name = token == "=" || token == ";" || (token == "(" && last_name != "__attribute__");
    if (is_outermost && entry->name.empty() && ends_name)
      std::tie(entry->name, entry->is_function) = std::pair(last_name, token == "(");
    if (is_name(token)) entry->words.insert(token);
    if (is_name(token) && is_outermost) last_name = token;
    braces += token == "{" ? 1 : token == "}" ? -1 : 0;
    brackets += token == "(" || token == "[" ? 1 : token == ")" || token == "]" ? -1 : 0;
    if (braces > 0 || (token != ";" && !(token == "}" && entry->is_function))) return;
    entry->words.erase(entry->name);
    entries_.push_back(*std::exchange(entry, std::nullopt));
    braces = brackets = 0;
  };
  std::size_t done = 0;
  for (std::size_t index = 0; index < directives.size(); ++index) {
    const Span line = directives[index];
    std::ranges::for_each(tokens_in(text, {std::exchange(done, line.end), line.begin}), take);
    const std::string kind = directive_name(text, line);
    if (kind.starts_with("if")) open.push_back(entry || !is_include_guard(text, directives, index));
    if (kind.starts_with("if")) depths.emplace_back(braces, brackets);
    if (kind.starts_with("el") && !depths.empty()) std::tie(braces, brackets) = depths.back();
    if (kind == "endif" && !open.empty()) open.pop_back();
    depths.resize(open.size());
    if (entry && (kind.starts_with("if") || kind.starts_with("el"))) entry->has_conditions = true;
    if (const auto macro = definition_in(text, line))
      add_macro(*macro, text, origin_of(line.begin, line.end), is_conditional());
    if (kind == "include" && is_conditional()) variability_ = "which headers it includes depends on an #if";
  }
  std::ranges::for_each(tokens_in(text, {done, text.size()}), take);
  if (entry) entries_.push_back(*entry);
}

std::set<std::string> Outline::reached_from(std::set<std::string> names) const {
  for (std::size_t before = 0; std::exchange(before, names.size()) != names.size();) {
    for (const Entry& entry : entries_) {
      if (names.contains(entry.name)) names.insert(entry.words.begin(), entry.words.end());
    }
  }
  return names;
}

// A type, a constant, a table, or a macro that only computes with its arguments.
bool Outline::is_inert(const Entry& entry) const {
  static const std::regex pure(
      "(native_|half_)?(sin|cos|tan|exp|exp2|log|log2|r?sqrt|powr?|divide|recip)|f?(min|max|abs)|fma|mad|"
      "(mul|mad)24|clamp|floor|ceil|(convert|as)_\\w+|sizeof|restrict|__restrict|inline|static|const|"
      "[A-Z][A-Z0-9_]*");
  if (!entry.is_macro) return !entry.is_function;
  const std::set<std::string> reached = reached_from({entry.name});
  return std::ranges::all_of(reached, [&](const std::string& word) {
    bool is_defined = false;
    for (const Entry& other : entries_) {
      if (other.name != word) continue;
      if (other.has_effects || other.is_function) return false;
      is_defined = true;
    }
    return is_defined || word == "typedef" || is_type_name(word) || std::regex_match(word, pure);
  });
}

void Outline::judge(const Entry& entry, const Program& program, std::set<std::string>& unseen_names) {
  const bool is_type = entry.words.contains("typedef") || (entry.is_macro && !entry.words.empty());
  const bool has_rivals =
      entry.where.file == kBuildOptions || std::ranges::count(entries_, entry.name, &Entry::name) > 1;
  if (is_type && ((entry.is_conditional && (has_rivals || entry.is_macro)) || entry.has_conditions))
    has_variable_types_ |= std::ranges::any_of(reached_from(entry.words), is_type_name);
  if (is_inert(entry)) return;
  if (entry.has_conditions) variability_ = entry.name + " has an #if in it";
  if (entry.is_conditional && (has_rivals || entry.is_macro))
    variability_ = "what " + entry.name + " does depends on a define";
  for (const Origin& skipped : program.skipped) {
    const Origin part{skipped.file, std::max(skipped.begin, entry.where.begin),
                      std::min(skipped.end, entry.where.end)};
    if (skipped.file != entry.where.file || part.begin >= part.end) continue;
    unseen_.push_back(part);
    for (const Span name : identifiers_in(texts_[part.file], part.span())) {
      if (name.of(texts_[part.file]) != entry.name) unseen_names.insert(name.of(texts_[part.file]));
    }
  }
}

std::optional<Origin> Outline::sole_definition(const std::string& macro) const {
  const auto found = std::ranges::find(entries_, macro, &Entry::name);
  const bool is_sole =
      std::ranges::count(entries_, macro, &Entry::name) == 1 && found->is_macro && !found->is_conditional;
  return is_sole ? std::optional(found->where) : std::nullopt;
}

}  // namespace clwhy::why
