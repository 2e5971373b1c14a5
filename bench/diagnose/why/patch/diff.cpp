#include "diagnose/why/patch/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace clwhy::why {
namespace {

constexpr std::size_t kContext = 3;

using Lines = std::vector<std::string>;

// Whole lines that take the place of the old ones in `old`.
struct Block {
  Span old;
  Lines lines;
};

Lines lines_of(std::string_view text) {
  Lines lines;
  for (std::size_t at = 0; at < text.size(); at += lines.back().size())
    lines.push_back(line_around(text, at).of(text));
  return lines;
}

Block block_of(std::string_view text, Span bytes, const std::vector<Edit>& edits) {
  const bool has_returns = text.find("\r\n") != std::string::npos;
  Edits within;
  for (Edit edit : edits) {
    edit.span = {edit.span.begin - bytes.begin, edit.span.end - bytes.begin};
    if (has_returns) edit.text = std::regex_replace(edit.text, std::regex("\r?\n"), "\r\n");
    within.add(edit);
  }
  Lines before = lines_of(bytes.of(text));
  Lines after = lines_of(within.applied_to(bytes.of(text)));
  for (; !before.empty() && !after.empty() && before.back() == after.back(); after.pop_back())
    before.pop_back();
  const auto [kept, first_new] = std::ranges::mismatch(before, after);
  const std::size_t first = std::count(text.begin(), text.begin() + bytes.begin, '\n');
  return {{first + (kept - before.begin()), first + before.size()}, {first_new, after.end()}};
}

std::vector<Block> blocks_of(std::string_view text, const Edits& edits) {
  std::vector<std::pair<Span, std::vector<Edit>>> groups;
  for (const Edit& edit : edits.sorted()) {
    const Span lines{line_around(text, edit.span.begin).begin, line_around(text, edit.span.end).end};
    if (groups.empty() || (lines.begin >= groups.back().first.end && lines.size() > 0))
      groups.push_back({lines, {}});
    groups.back().first.end = lines.end;
    groups.back().second.push_back(edit);
  }
  std::vector<Block> blocks;
  for (const auto& [bytes, own] : groups) {
    const Block block = block_of(text, bytes, own);
    if (block.old.size() == 0 && block.lines.empty()) continue;
    if (blocks.empty() || blocks.back().old.end != block.old.begin)
      blocks.push_back({{block.old.begin, block.old.begin}});
    blocks.back().old.end = block.old.end;
    std::ranges::copy(block.lines, std::back_inserter(blocks.back().lines));
  }
  return blocks;
}

std::string marked(char mark, const std::string& line) {
  return mark + line + (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

}  // namespace

std::string unified_diff(const std::string& name, std::string_view text, const Edits& edits) {
  const Lines old = lines_of(text);
  const std::vector<Block> blocks = blocks_of(text, edits);
  if (blocks.empty()) return "";
  // A tab ends a name that has spaces.
  std::string diff =
      fmt::format("--- a/{0}{1}\n+++ b/{0}{1}\n", name, name.find(' ') == std::string::npos ? "" : "\t");
  std::size_t added = 0;
  std::size_t removed = 0;
  for (auto block = blocks.begin(); block != blocks.end();) {
    const std::size_t first = block->old.begin - std::min(block->old.begin, kContext);
    const std::size_t new_first = first + added - removed;
    std::size_t at = first;
    std::string body;
    do {
      for (; at < block->old.begin; ++at) body += marked(' ', old[at]);
      for (; at < block->old.end; ++at, ++removed) body += marked('-', old[at]);
      for (const std::string& line : block->lines) body += marked('+', line);
      added += block->lines.size();
    } while (++block != blocks.end() && block->old.begin <= at + 2 * kContext);
    for (const std::size_t end = std::min(at + kContext, old.size()); at < end; ++at)
      body += marked(' ', old[at]);
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", first + 1, at - first, new_first + 1,
                        at + added - removed - new_first, body);
  }
  return diff;
}

}  // namespace clwhy::why
