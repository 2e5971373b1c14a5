#include "diagnose/why/source/edit.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

// At one position: what closes, the inner first; plain insertions; what opens, the outer first; a
// replacement.
constexpr std::int64_t kFar = std::int64_t{1} << 40;
constexpr std::int64_t kLayers = 8;

}  // namespace

void Edits::insert(std::size_t at, std::string text) { add({{at, at}, std::move(text)}); }

void Edits::replace(Span span, std::string text) { add({span, std::move(text), 2 * kFar}); }

void Edits::wrap(Span span, std::string before, std::string after, int layer) {
  const std::int64_t width = static_cast<std::int64_t>(span.size()) * kLayers + layer;
  if (!before.empty()) add({{span.begin, span.begin}, std::move(before), kFar - width});
  if (!after.empty()) add({{span.end, span.end}, std::move(after), width - kFar});
}

void Edits::add(const Edit& edit) {
  if (std::ranges::count(edits_, edit) == 0) edits_.push_back(edit);
}

void Edits::add(const Edits& more) {
  for (const Edit& edit : more.edits_) add(edit);
}

std::vector<Edit> Edits::sorted() const {
  std::vector<Edit> all = edits_;
  std::ranges::stable_sort(all, {}, [](const Edit& edit) { return std::pair(edit.span.begin, edit.order); });
  const auto overlap = [](const Edit& one, const Edit& next) { return next.span.begin < one.span.end; };
  if (std::ranges::adjacent_find(all, overlap) != all.end()) throw Unsupported("two of its edits overlap");
  return all;
}

std::string Edits::applied_to(std::string_view text) const {
  std::string result;
  std::size_t done = 0;
  for (const Edit& edit : sorted()) {
    result += Span{done, edit.span.begin}.of(text) + edit.text;
    done = edit.span.end;
  }
  return result + Span{done, text.size()}.of(text);
}

std::vector<Span> find_word(std::string_view text, Span span, std::string_view word) {
  std::vector<Span> found;
  text = text.substr(0, span.end);
  for (std::size_t at = span.begin; (at = text.find(word, at)) != std::string::npos; ++at) {
    const std::size_t end = at + word.size();
    const bool is_joined = at > 0 && (is_word_letter(text[at - 1]) || text[at - 1] == '.');
    if (!is_joined && (end == text.size() || !is_word_letter(text[end]))) found.push_back({at, end});
  }
  return found;
}

Span line_around(std::string_view text, std::size_t at) {
  const std::size_t begin = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  return {begin, std::min(text.find('\n', at), text.size() - 1) + 1};
}

}  // namespace clwhy::why
