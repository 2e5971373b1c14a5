#include "diagnose/why/patch/source_edits.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace clwhy::why {
namespace {

constexpr const char* kBlanks = " \t\r\n";

struct Position {
  std::uint32_t file = 0;
  std::size_t at = 0;
};

class Mapper {
 public:
  Mapper(const Program& program, FileEdits& files) : program_(program), text_(program.text), files_(files) {}

  // The use of a macro in which the edit begins or ends, other than at its edge.
  [[nodiscard]] std::optional<Span> expansion_cut_by(const Edit& edit) const {
    for (const std::size_t at : {edit.span.begin, edit.span.end}) {
      if (!position_of(at, true)) return run_around(at);
    }
    return std::nullopt;
  }

  // That in which all of a replacement lies.
  [[nodiscard]] std::optional<Span> expansion_around(const Edit& edit) const {
    const Span run = run_around(edit.span.begin);
    const bool is_inside =
        edit.span.size() > 0 && text_.origins[run.begin].is_expansion && edit.span.end <= run.end;
    return is_inside ? std::optional(run) : std::nullopt;
  }

  void carry(const Edit& edit) {
    const bool is_insertion = edit.span.size() == 0;
    const std::optional<Position> begin = position_of(edit.span.begin, !is_insertion || edit.order >= 0);
    const std::optional<Position> end = is_insertion ? begin : position_of(edit.span.end, false);
    if (!begin || !end || begin->file != end->file || end->at < begin->at)
      throw Unsupported("it falls across a macro's use or an #include");
    edits_of(begin->file).add({{begin->at, end->at}, edit.text, edit.order});
  }

  // Returns whether it could: each edit must change all of one token's occurrences alike.
  bool edit_tokens(Span run, const std::vector<Edit>& edits) {
    std::vector<std::pair<std::uint32_t, Edit>> found;
    for (const Edit& edit : edits) {
      const std::string token = edit.span.of(text_.chars);
      const auto is_alike = [&](const Edit& other) {
        return other.text == edit.text && other.span.of(text_.chars) == token;
      };
      if (token.empty() ||
          std::ranges::count_if(edits, is_alike) != std::ssize(find_word(text_.chars, run, token)))
        return false;
      const std::size_t before = found.size();
      for (const auto& [file, span] : spellings_of(text_.origins[run.begin])) {
        const bool is_definition = span != text_.origins[run.begin].span();
        if (is_definition && !find_word(plain_text(file), span, token).empty() &&
            serves_others(macro_defined_at(file, span.begin)))
          return false;
        for (const Span word : find_word(plain_text(file), span, token))
          found.push_back({file, {word, edit.text, edit.order}});
      }
      if (found.size() == before) return false;
    }
    for (const auto& [file, edit] : found) edits_of(file).add(edit);
    return true;
  }

  void write_out(Span run, const std::vector<Edit>& edits) {
    Edits within;
    for (Edit edit : edits) {
      if (edit.span.begin < run.begin || edit.span.end > run.end)
        throw Unsupported("it falls across a macro's use");
      edit.span = {edit.span.begin - run.begin, edit.span.end - run.begin};
      within.add(edit);
    }
    std::string written = within.applied_to(run.of(text_.chars));
    written.erase(written.find_last_not_of(kBlanks) + 1).erase(0, written.find_first_not_of(kBlanks));
    edits_of(text_.origins[run.begin].file).replace(text_.origins[run.begin].span(), written);
  }

  // Whether code that is no part of this kernel uses the macro or function, even through other macros.
  bool serves_others(const std::string& name, std::set<std::string> seen = {}) {
    if (name.empty() || !seen.insert(name).second) return false;
    for (std::uint32_t file = 0; file < program_.sources.files.size(); ++file) {
      const std::string& text = plain_text(file);
      const std::vector<Span> directives = directives_in(text);
      for (const Span use : find_word(text, {0, text.size()}, name)) {
        const bool is_in_directive =
            std::ranges::any_of(directives, [&](Span line) { return line.holds(use.begin); });
        if (is_in_directive ? serves_others(macro_defined_at(file, use.begin), seen)
                            : !is_kept(file, use.begin))
          return true;
      }
    }
    return false;
  }

 private:
  [[nodiscard]] bool is_kept(std::uint32_t file, std::size_t at) const {
    for (std::size_t index = 0; index < text_.chars.size(); ++index) {
      const Origin& origin = text_.origins[index];
      if (origin.file == file && origin.span().holds(at) &&
          std::isspace(static_cast<unsigned char>(text_.chars[index])) == 0)
        return true;
    }
    return false;
  }

  std::string macro_defined_at(std::uint32_t file, std::size_t at) {
    const std::string& text = plain_text(file);
    for (const Span directive : directives_in(text)) {
      const std::vector<Span> words =
          directive.holds(at) ? identifiers_in(text, directive) : std::vector<Span>{};
      if (words.size() > 1 && words[0].of(text) == "define") return words[1].of(text);
    }
    return "";
  }

  Edits& edits_of(std::uint32_t file) { return files_[program_.sources.files.at(file).path]; }

  const std::string& plain_text(std::uint32_t file) {
    if (!plain_.contains(file)) plain_[file] = text_of(program_.sources.files.at(file), file).chars;
    return plain_.at(file);
  }

  [[nodiscard]] Span run_around(std::size_t at) const {
    Span run{at, at};
    while (run.begin > 0 && text_.origins[run.begin - 1] == text_.origins[at]) --run.begin;
    while (run.end < text_.origins.size() && text_.origins[run.end] == text_.origins[at]) ++run.end;
    return run;
  }

  // Of the point before the character `at`. Between two files or uses, `looks_ahead` chooses the later.
  [[nodiscard]] std::optional<Position> position_of(std::size_t at, bool looks_ahead) const {
    const Origin& next = text_.origins.at(at);
    const Span run = run_around(at);
    if (run.begin == at && !looks_ahead && at > 0)
      return Position{text_.origins[at - 1].file, text_.origins[at - 1].end};
    if (text_.chars.find_first_not_of(kBlanks, run.begin) >= at) return Position{next.file, next.begin};
    if (text_.chars.find_first_not_of(kBlanks, at) >= run.end) return Position{next.file, next.end};
    return std::nullopt;
  }

  // The use itself, and the definitions of the macros that it leads to.
  std::vector<std::pair<std::uint32_t, Span>> spellings_of(const Origin& use) {
    std::vector<std::pair<std::uint32_t, Span>> found{{use.file, use.span()}};
    std::set<std::string> names;
    for (std::size_t next = 0; next < found.size(); ++next) {
      const std::string& text = plain_text(found[next].first);
      for (const Span name : identifiers_in(text, found[next].second)) {
        if (names.insert(name.of(text)).second) add_definitions(name.of(text), found);
      }
    }
    return found;
  }

  void add_definitions(const std::string& name, std::vector<std::pair<std::uint32_t, Span>>& found) {
    for (std::uint32_t file = 0; file < program_.sources.files.size(); ++file) {
      const std::string& text = plain_text(file);
      for (const Span directive : directives_in(text)) {
        const std::vector<Span> words = identifiers_in(text, directive);
        if (words.size() > 1 && words[0].of(text) == "define" && words[1].of(text) == name)
          found.push_back({file, {words[1].end, directive.end}});
      }
    }
  }

  const Program& program_;
  const Text& text_;
  FileEdits& files_;
  std::map<std::uint32_t, std::string> plain_;  // without comments
};

}  // namespace

void require_own_code(const Program& program, const Edits& edits) {
  std::vector<Edit> in_helpers = edits.sorted();
  std::erase_if(in_helpers, [&](const Edit& edit) { return program.kernel->span.holds(edit.span.begin); });
  if (in_helpers.empty()) return;
  FileEdits unused;
  Mapper mapper(program, unused);
  const auto is_in_header = [&](const Edit& edit) { return program.text.origins[edit.span.begin].file != 0; };
  const auto is_shared = [&](const Node& function) {
    return function.kind == Kind::function && &function != program.kernel &&
           mapper.serves_others(function.name);
  };
  if (std::ranges::any_of(in_helpers, is_in_header) || std::ranges::any_of(program.root.children, is_shared))
    throw Unsupported("it changes a helper function that other kernels may use");
}

void add_source_edits(const Program& program, const Edits& edits, InMacros in_macros, FileEdits& files) {
  Mapper mapper(program, files);
  std::map<std::size_t, std::pair<Span, std::vector<Edit>>> by_use;
  for (const Edit& edit : edits.sorted()) {
    std::optional<Span> run = mapper.expansion_cut_by(edit);
    if (!run) run = mapper.expansion_around(edit);
    if (run) {
      by_use[run->begin].first = *run;
      by_use[run->begin].second.push_back(edit);
    } else {
      mapper.carry(edit);
    }
  }
  for (const auto& use : by_use) {
    const auto& [run, inside] = use.second;
    if (in_macros == InMacros::write_out || !mapper.edit_tokens(run, inside)) mapper.write_out(run, inside);
  }
}

}  // namespace clwhy::why
