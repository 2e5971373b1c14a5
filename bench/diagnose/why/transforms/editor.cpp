#include "diagnose/why/transforms/editor.hpp"

#include <algorithm>
#include <sstream>

#include "diagnose/why/transforms/candidate.hpp"

namespace clwhy::why {
namespace {

constexpr const char* kBlanks = " \t\r\n";

Origin between(std::uint32_t file, std::size_t begin, std::size_t end) {
  return {file, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

bool share_frames(const TokenPath& one, const TokenPath& other, std::size_t level) {
  return other.size() > level &&
         std::equal(one.begin(), one.begin() + static_cast<std::ptrdiff_t>(level) + 1, other.begin());
}

bool needs_semicolon(const Node& statement) {
  if (statement.kind == Kind::block || statement.kind == Kind::declaration ||
      statement.kind == Kind::function)
    return false;
  const bool ends_in_statement = statement.kind == Kind::if_statement ||
                                 statement.kind == Kind::switch_statement ||
                                 (statement.kind == Kind::loop && statement.name != "do");
  return !ends_in_statement || needs_semicolon(statement.children.back());
}

std::string dedented(const std::string& text, const std::string& indentation) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);)
    result += line.substr(line.starts_with(indentation) && !result.empty() ? indentation.size() : 0) + "\n";
  return result;
}

std::string trimmed(std::string text) {
  return text.erase(text.find_last_not_of(kBlanks) + 1).erase(0, text.find_first_not_of(kBlanks));
}

}  // namespace

std::string indented(const std::string& lines, const std::string& by) {
  std::istringstream text(lines);
  std::string result;
  for (std::string line; std::getline(text, line);) result += (line.empty() ? "" : by) + line + "\n";
  return result;
}

Span extent_of(const Node& statement, const Program& program) {
  const std::string& text = program.text.chars;
  const std::size_t next = text.find_first_not_of(kBlanks, statement.outer.end);
  const bool takes_it = needs_semicolon(statement) && text[statement.outer.end - 1] != ';' &&
                        next < text.size() && text[next] == ';';
  return {statement.outer.begin, takes_it ? next + 1 : statement.outer.end};
}

TokenPath Editor::path_at(std::size_t at) const {
  const Origin& origin = program_.text.origins.at(at);
  return origin.token > 0 ? program_.paths[origin.token]
                          : TokenPath{{0, between(origin.file, origin.begin, origin.end)}};
}

// The outermost level at which the span is a stretch of text. One outside all definitions comes first.
std::optional<Frame> Editor::find(Span span) const {
  const std::string& text = program_.text.chars;
  const std::size_t first = text.find_first_not_of(kBlanks, span.begin);
  const std::size_t last = text.find_last_not_of(kBlanks, span.end - 1);
  const auto beside = [&](std::size_t at) { return at < text.size() ? path_at(at) : TokenPath{}; };
  const TokenPath before = beside(first == 0 ? std::string::npos : text.find_last_not_of(kBlanks, first - 1));
  const TokenPath after = beside(text.find_first_not_of(kBlanks, last + 1));
  const TokenPath begin = path_at(first);
  const TokenPath end = path_at(last);
  std::optional<Frame> found;
  for (std::size_t level = 0; level < std::min(begin.size(), end.size()); ++level) {
    Frame frame = begin[level];
    const bool is_cut = (begin.size() > 1 && share_frames(begin, before, level)) ||
                        (end.size() > 1 && share_frames(end, after, level));
    if (is_cut || frame.context != end[level].context || frame.where.file != end[level].where.file ||
        frame.where.begin > end[level].where.begin || frame.where.file == kBuildOptions)
      continue;
    frame.where.end = end[level].where.end;
    if (frame.macro.empty()) return frame;
    if (!found) found = frame;
  }
  return found;
}

bool Editor::is_written_out(Span span) const {
  const std::optional<Frame> frame = find(span);
  return frame && frame->macro.empty();
}

Frame Editor::locate(Span span, bool may_be_in_definition) const {
  const std::optional<Frame> frame = find(span);
  const auto is_own_macro = [&] {
    return !outline_.is_shared(frame->macro) &&
           frame->where.file == program_.text.origins[program_.kernel->name_at].file;
  };
  if (frame && (frame->macro.empty() || (may_be_in_definition && is_own_macro()))) return *frame;
  for (const std::size_t at : {span.begin, span.end - 1}) {
    const Origin& origin = program_.text.origins[at];
    const auto is_same_use = [&](std::size_t other) {
      return program_.text.origins[other].token > 0 && path_at(other)[0] == path_at(at)[0];
    };
    const std::string& text = program_.text.chars;
    const std::size_t outside =
        at == span.begin ? text.find_last_not_of(kBlanks, at - 1) : text.find_first_not_of(kBlanks, at + 1);
    if (origin.token > 0 && outside < text.size() && is_same_use(outside)) throw InsideMacro{origin};
  }
  throw Unwritable("it falls across a macro's use or an #include");
}

Origin Editor::place_of(Span span) const { return locate(span, false).where; }

std::string Editor::text_of(Span span) const {
  const Origin place = place_of(span);
  std::string text = place.span().of(raw(place.file));
  std::erase(text, '\r');
  return text;
}

std::string Editor::rewritten(const Origin& place, const Node& node, const Substitution& substitute) const {
  Edits edits;
  std::vector<Request> requests;
  const std::function<void(const Node&)> visit = [&](const Node& part) {
    const std::optional<std::string> text = substitute(part);
    if (!text) return std::ranges::for_each(part.children, visit), void();
    const Frame frame = locate(part.span, false);
    if (frame.where.file != place.file || frame.where.begin < place.begin || frame.where.end > place.end)
      throw Unwritable("it falls across a macro's use or an #include");
    edits.replace({frame.where.begin - place.begin, frame.where.end - place.begin}, *text);
    if (frame.context != 0) requests.push_back({frame, part.span});
  };
  if (substitute) visit(node);
  if (node.parent != nullptr && locate(node.outer, false).context == 0) require_every_copy(requests);
  std::string text = edits.applied_to(place.span().of(raw(place.file)));
  std::erase(text, '\r');
  return text;
}

std::string Editor::text_of(const Node& node, const Substitution& substitute) const {
  if (const std::optional<std::string> whole = substitute ? substitute(node) : std::nullopt) return *whole;
  return rewritten(place_of(is_written_out(node.span) ? node.span : node.outer), node, substitute);
}

std::string Editor::operand(const Node& node, const Substitution& substitute) const {
  const std::string text = text_of(node, substitute);
  const bool is_tight = node.kind == Kind::reference || node.kind == Kind::literal ||
                        node.kind == Kind::call || node.kind == Kind::subscript ||
                        node.kind == Kind::member || node.kind == Kind::swizzle;
  return is_tight && (!substitute || !substitute(node)) ? text : "(" + text + ")";
}

std::string Editor::indentation_at(const Origin& place) const {
  const std::string& text = raw(place.file);
  const std::size_t line = line_around(text, place.begin).begin;
  return Span{line, std::min(text.find_first_not_of(" \t", line), text.size())}.of(text);
}

// The start of the first line that holds nothing but comments, among those just above.
std::size_t Editor::start_of_comments(const Origin& place) const {
  const std::string& plain = outline_.text_of_file(place.file);
  const std::size_t code =
      place.begin == 0 ? std::string::npos : plain.find_last_not_of(kBlanks, place.begin - 1);
  const std::size_t bom = raw(place.file).starts_with("\xEF\xBB\xBF") ? 3 : 0;
  const std::size_t line_end = code == std::string::npos ? 0 : plain.find('\n', code);
  return std::min<std::size_t>(code == std::string::npos ? bom : line_end + 1, place.begin);
}

std::string Editor::comments_above(const Node& statement) const {
  const Origin place = place_of({statement.outer.begin, extent_of(statement, program_).end});
  std::string gap = Span{start_of_comments(place), place.begin}.of(raw(place.file));
  std::erase(gap, '\r');
  if (statement.parent->kind != Kind::block || trimmed(gap).empty()) return "";
  return dedented(trimmed(gap), indentation_at(place));
}

std::string Editor::lines_of(const Node& statement, const Substitution& substitute,
                             bool with_comments) const {
  const Origin place = place_of(extent_of(statement, program_));
  const bool has_pragma = statement.kind == Kind::loop && statement.outer != statement.span;
  const std::string indentation = indentation_at(
      has_pragma ? place_of({statement.span.begin, extent_of(statement, program_).end}) : place);
  std::string text = rewritten(place, statement, substitute);
  if (!with_comments) return dedented(text, indentation);
  const std::string& plain = outline_.text_of_file(place.file);
  const std::size_t next = std::min(plain.find_first_not_of(" \t\r", place.end), raw(place.file).size());
  const std::string remark = trimmed(Span{place.end, next}.of(raw(place.file)));
  if (plain[next] == '\n' && !remark.empty()) text += "  " + remark;
  return comments_above(statement) + dedented(text, indentation);
}

void Editor::require_own_code(std::size_t at) const {
  for (const Node& function : program_.root.children) {
    if (&function == program_.kernel || !function.span.holds(at) || function.kind != Kind::function) continue;
    const bool is_elsewhere =
        program_.text.origins[function.name_at].file != program_.text.origins[program_.kernel->name_at].file;
    if (is_elsewhere || outline_.is_shared(text_of(function.name_span())))
      throw InsideSharedFunction{&function};
  }
}

Origin Editor::request(Span span) {
  require_own_code(span.begin);
  requests_.push_back({locate(span, true), span});
  return requests_.back().frame.where;
}

// A macro's argument or body, and a helper, can stand in several places, and a change reaches them all.
void Editor::require_every_copy(const std::vector<Request>& requests) const {
  if (requests.empty()) return;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::set<std::size_t>> asked;
  for (const auto& [frame, span] : requests)
    asked[{frame.where.file, frame.where.begin}].insert(
        program_.text.chars.find_first_not_of(kBlanks, span.begin));
  const std::vector<Span> directives = directives_in(program_.text.chars);
  TokenPath previous;
  for (const Span token : tokens_in(program_.text.chars, {0, program_.text.chars.size()})) {
    const TokenPath path = path_at(token.begin);
    for (std::size_t level = 0; level < path.size(); ++level) {
      const auto copies = asked.find({path[level].where.file, path[level].where.begin});
      if (copies == asked.end() || share_frames(path, previous, level) ||
          copies->second.contains(token.begin) ||
          std::ranges::any_of(directives, [&](Span line) { return line.holds(token.begin); }) ||
          (path.size() == 1 && program_.text.origins[token.begin].is_expansion))
        continue;
      if (path.size() > 1) throw InsideMacro{program_.text.origins[*copies->second.begin()]};
      throw Unwritable("it suits only some of the calls of a helper function");
    }
    previous = path;
  }
}

void Editor::replace_in_file(const Origin& place, const std::string& text) {
  if (place.begin == place.end) return edits_[place.file].insert(place.begin, laid_out(text, place.file));
  edits_[place.file].replace(place.span(), laid_out(text, place.file));
}

void Editor::replace(Span span, const std::string& text) {
  const Origin place = request(span);
  // A macro's name would go with it, and with the name whatever else the macro can be.
  for (const std::size_t at : {span.begin, span.end - 1}) {
    bool is_below = false;
    for (const Frame& frame : path_at(at)) {
      if (is_below && !frame.macro.empty() && !outline_.sole_definition(frame.macro))
        throw Unwritable("it would replace " + frame.macro + ", which other defines can change");
      is_below |= frame.context == requests_.back().frame.context;
    }
  }
  replace_in_file(place, text);
}

void Editor::wrap(Span span, const std::string& before, const std::string& after) {
  const Origin place = request(span);
  edits_[place.file].wrap(place.span(), laid_out(before, place.file), laid_out(after, place.file));
}

void Editor::replace_statement(const Node& statement, const std::string& lines) {
  const Span extent = extent_of(statement, program_);
  Origin place = place_of(extent);
  std::ignore = request(extent);
  const bool has_pragma = statement.kind == Kind::loop && statement.outer != statement.span;
  const std::string indentation =
      indentation_at(has_pragma ? place_of({statement.span.begin, extent.end}) : place);
  const std::size_t line = line_around(raw(place.file), place.begin).begin;
  const bool begins_line = line + indentation_at(place).size() == place.begin;
  const bool is_in_block = statement.parent->kind == Kind::block;
  std::string text = indented(is_in_block ? lines : "{\n" + indented(lines) + "}\n", indentation);
  if (begins_line) place.begin = line;
  if (!begins_line) text = lines.starts_with('#') && is_in_block ? "\n" + text : trimmed(text) + "\n";
  const std::size_t next = raw(place.file).find_first_not_of(" \t\r", place.end);
  if (text.empty() && begins_line && raw(place.file)[next] == '\n') place.end = next + 1;
  replace_in_file(place, text.substr(0, text.size() - 1));
}

void Editor::insert_before(const Node& statement, const std::string& lines) {
  const Span extent = extent_of(statement, program_);
  const Origin place = place_of(extent);
  const std::string indentation = indentation_at(place);
  const bool begins_line =
      line_around(raw(place.file), place.begin).begin + indentation.size() == place.begin;
  const std::string text = indented(lines, indentation);
  wrap(extent, (begins_line ? text.substr(indentation.size()) : "\n" + text) + indentation, "");
}

void Editor::replace_body(const Node& function, const std::string& lines) {
  std::ignore = place_of(function.body().span);
  replace(function.body().span, "{\n" + indented(lines) + "}");
}

void Editor::start_body(const Node& function, const std::string& lines) {
  const Span brace{function.body().span.begin, function.body().span.begin + 1};
  const Origin place = place_of(brace);
  const std::string& plain = outline_.text_of_file(place.file);
  const std::size_t next = plain.find_first_not_of(" \t\r", place.end);
  if (plain[next] != '\n')
    return replace_in_file(between(place.file, place.end, next), "\n" + indented(lines) + kIndent);
  replace_in_file(between(place.file, next + 1, next + 1), indented(lines));
}

void Editor::insert_above(const Node& function, const std::string& lines) {
  const Origin place = place_of(function.span);
  const std::string& text = raw(place.file);
  std::size_t at = start_of_comments(place);
  // A comment that an empty line sets apart is not the function's.
  for (std::size_t line = at; line < place.begin; line = line_around(text, line).end) {
    const Span own = line_around(text, line);
    if (trimmed(own.of(text)).empty() && outline_.text_of_file(place.file)[own.end - 1] == '\n') at = own.end;
  }
  const bool follows_a_gap = at < 4 || trimmed(line_around(text, at - 1).of(text)).empty();
  replace_in_file(between(place.file, at, at), (follows_a_gap ? "" : "\n") + lines + "\n");
}

void Editor::insert_below(const Node& function, const std::string& lines) {
  const Origin place = place_of(function.span);
  const std::string& plain = outline_.text_of_file(place.file);
  std::size_t at = plain.find_first_not_of(" \t\r", place.end);
  if (plain[at] != '\n' || at > raw(place.file).size()) at = place.end;
  if (at > 0 && raw(place.file)[at - 1] == '\r') --at;
  replace_in_file(between(place.file, at, at), "\n\n" + lines.substr(0, lines.size() - 1));
}

std::string Editor::laid_out(const std::string& text, std::uint32_t file) const {
  const Node& body = program_.kernel->body();
  const Origin& first = program_.text.origins[body.children.empty() ? body.span.begin : body[0].span.begin];
  const std::string own = indentation_at(first);
  const std::string level = own.empty() ? "  " : own.find('\t') != std::string::npos ? "\t" : own;
  const bool has_returns = raw(file).find("\r\n") != std::string::npos;
  std::string result;
  for (const char letter : text)
    result += letter == kIndent ? level : letter == '\n' && has_returns ? "\r\n" : std::string{letter};
  return result;
}

FileTexts Editor::finish(FileTexts files) const {
  require_every_copy(requests_);
  for (const auto& [file, edits] : edits_)
    files[program_.sources.files.at(file).path] = edits.applied_to(raw(file));
  return files;
}

}  // namespace clwhy::why
