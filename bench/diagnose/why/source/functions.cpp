#include "diagnose/why/source/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "support/error.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kMostCopies = 96;

void reach(const Node& root, std::size_t function, std::set<std::size_t>& reached) {
  if (!reached.insert(function).second) return;
  for (const Node& candidate : root.children) {
    if (candidate.name_at != function) continue;
    candidate.each([&](const Node& node) {
      if (node.kind == Kind::call && node.declaration) reach(root, *node.declaration, reached);
    });
  }
}

// Its #if and #define lines stay, since they can reach beyond it.
std::string directives_of(const Node& function, const std::string& text) {
  const std::string own = function.span.of(text);
  std::string kept = "\n";
  for (const Span line : directives_in(own)) {
    if (directive_name(own, line) != "pragma" || !find_word(own, line, "OPENCL").empty())
      kept += line.of(own) + "\n";
  }
  return kept;
}

bool takes_pointers(const Node& function) {
  return std::ranges::any_of(function.children, [](const Node& child) {
    return child.kind == Kind::parameter &&
           (child.type.is_address() || child.type.form == Type::Form::record);
  });
}

}  // namespace

Text with_one_kernel(const Text& text, const Node& root, const std::string& kernel) {
  const auto found = std::ranges::find_if(
      root.children, [&](const Node& node) { return node.is(Kind::function, kernel) && node.has_body(); });
  if (found == root.children.end()) throw Failure("libclang finds no kernel " + kernel + " in it");
  std::set<std::size_t> reached;
  reach(root, found->name_at, reached);
  Edits edits;
  for (const Node& function : root.children) {
    if (function.kind != Kind::function || !function.declaration || &function == &*found) continue;
    if (!reached.contains(*function.declaration) || function.name == kernel) {
      edits.replace(function.span, directives_of(function, text.chars));
      continue;
    }
    for (const char* keyword : {"kernel", "__kernel"}) {
      for (const Span word : find_word(text.chars, {function.span.begin, function.name_at}, keyword))
        edits.replace(word, "");
    }
  }
  return text.edited(edits);
}

bool copy_shared_helpers(Text& text, const Node& root, std::size_t& copies) {
  std::map<std::size_t, std::vector<const Node*>> calls;
  root.each([&](const Node& node) {
    if (node.kind == Kind::call && node.declaration) calls[*node.declaration].push_back(&node);
  });
  // Callers come last in a file, and go first here.
  const auto shared = std::find_if(root.children.rbegin(), root.children.rend(), [&](const Node& function) {
    const std::size_t count = calls[function.name_at].size();
    return count > 1 && copies + count - 1 <= kMostCopies && takes_pointers(function);
  });
  if (shared == root.children.rend()) return false;

  std::map<std::size_t, Text> insertions;
  const auto suffix = [&](std::size_t at) {
    Text added;
    Origin origin = text.origins[at];
    if (!origin.is_expansion) origin.begin = origin.end;  // it takes up no room in the file
    added.append(fmt::format("_copy{}", copies), origin);
    return added;
  };
  for (const Node* call : std::span(calls[shared->name_at]).subspan(1)) {
    ++copies;
    insertions[call->name_span().end] = suffix(call->name_span().end - 1);
    for (const Node& function : root.children) {
      if (function.kind != Kind::function || function.declaration != shared->name_at) continue;
      Text& copy = insertions[function.span.begin];
      const Text name_end = suffix(function.name_span().end - 1);
      copy.append(text, {function.span.begin, function.name_span().end});
      copy.append(name_end, {0, name_end.chars.size()});
      copy.append(text, {function.name_span().end, function.span.end});
      copy.append(function.has_body() ? "\n" : ";\n", name_end.origins.front());
    }
  }
  Text result;
  std::size_t done = 0;
  for (const auto& [at, added] : insertions) {
    result.append(text, {std::exchange(done, at), at});
    result.append(added, {0, added.chars.size()});
  }
  result.append(text, {done, text.chars.size()});
  text = std::move(result);
  return true;
}

}  // namespace clwhy::why
