// Expands macros, and remembers where each token of an expansion was written. libclang tells neither, and
// a patch needs both to change the user's own text.
#pragma once

#include "describe/launch.hpp"
#include "diagnose/why/source/text.hpp"

namespace clwhy::why {

// The file of what a -D option holds.
constexpr std::uint32_t kBuildOptions = UINT32_MAX;

// One level of a token's way from the text that uses a macro down to its own spelling.
struct Frame {
  std::uint32_t context = 0;  // one use of a macro's body or of an argument; 0 outside all macros
  Origin where;
  std::string macro;         // whose definition holds `where`, if any
  bool is_constant = false;  // that macro has no parameters

  bool operator==(const Frame&) const = default;
};

using TokenPath = std::vector<Frame>;

struct ExpandedText {
  Text text;                     // its directives are kept
  std::vector<TokenPath> paths;  // by Origin::token; the first is empty
};

// `skipped` is what #if leaves out. Throws a Failure past `most_chars`.
ExpandedText expand_macros(const Text& text, const std::vector<Span>& skipped,
                           const std::vector<Define>& defines, std::size_t most_chars);

// The tokens of C in `span`, in text without comments.
std::vector<Span> tokens_in(std::string_view text, Span span);

// A #define line, taken apart.
struct MacroDefinition {
  std::string name;
  std::optional<std::vector<std::string>> parameters;
  bool is_variadic = false;
  std::vector<Span> body;
};

std::optional<MacroDefinition> definition_in(std::string_view text, Span directive);

}  // namespace clwhy::why
