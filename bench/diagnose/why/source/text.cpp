#include "diagnose/why/source/text.hpp"

#include <algorithm>

#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

// The line break that ends the line of `at`, and is not escaped.
std::size_t logical_end(std::string_view text, std::size_t at) {
  for (; (at = text.find('\n', at)) != std::string::npos; ++at) {
    const std::size_t last = text.find_last_not_of('\r', at - 1);
    if (at == 0 || last == std::string::npos || text[last] != '\\') return at;
  }
  return text.size();
}

void blank_comments(std::string& text) {
  for (std::size_t at = 0; (at = text.find_first_of("/\"'", at)) != std::string::npos;) {
    std::size_t end = at + 1;
    if (text[at] != '/') {
      while (end < text.size() && text[end] != text[at] && text[end] != '\n')
        end += text[end] == '\\' ? 2 : 1;
      ++end;
    } else if (text[end] == '/' || text[end] == '*') {
      end = text[end] == '/' ? logical_end(text, at) : std::min(text.find("*/", at + 2), text.size() - 2) + 2;
      text.replace(at, end - at, end - at, ' ');
    }
    at = end;
  }
}

}  // namespace

void Text::append(const Text& other, Span span) {
  chars += span.of(other.chars);
  origins.insert(origins.end(), other.origins.begin() + span.begin, other.origins.begin() + span.end);
}

void Text::append(std::string_view added, Origin origin) {
  chars += added;
  origins.resize(chars.size(), origin);
}

Text Text::edited(const Edits& edits) const {
  Text result;
  std::size_t done = 0;
  for (const Edit& edit : edits.sorted()) {
    result.append(*this, {done, edit.span.begin});
    Origin origin = origins.at(edit.span.begin);
    if (edit.span.size() > 0) origin.end = origins[edit.span.end - 1].end;
    origin.is_expansion = true;
    origin.token = 0;
    result.append(edit.text, origin);
    done = edit.span.end;
  }
  result.append(*this, {done, chars.size()});
  return result;
}

Text text_of(const SourceFile& file, std::size_t index) {
  Text text{file.text + "\n"};
  if (text.chars.starts_with("\xEF\xBB\xBF")) text.chars.replace(0, 3, 3, ' ');
  blank_comments(text.chars);
  for (std::uint32_t at = 0; at < text.chars.size(); ++at)
    text.origins.push_back({static_cast<std::uint32_t>(index), at, at + 1});
  return text;
}

std::vector<Span> directives_in(std::string_view text) {
  std::vector<Span> directives;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n\f", at)) != std::string::npos;) {
    const std::size_t end = logical_end(text, at);
    if (text[at] == '#') directives.push_back({at, end});
    at = end;
  }
  return directives;
}

std::string directive_name(std::string_view text, Span span) {
  const std::vector<Span> words = identifiers_in(text, span);
  return words.empty() ? "" : words.front().of(text);
}

std::vector<Span> identifiers_in(std::string_view text, Span span) {
  std::vector<Span> names;
  for (std::size_t at = span.begin; at < span.end; ++at) {
    const std::size_t begin = at;
    while (at < span.end && is_word_letter(text[at])) ++at;
    if (at > begin && (text[begin] < '0' || text[begin] > '9')) names.push_back({begin, at});
  }
  return names;
}

}  // namespace clwhy::why
