#include "capture/program_variables.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "run/types.hpp"
#include "support/spelling.hpp"

namespace clwhy::capture {
namespace {

using Tokens = std::vector<std::string>;

// Words and single signs, without comments, quoted text and directives.
Tokens tokens_in(const std::string& source) {
  Tokens tokens;
  for (std::size_t at = 0; at < source.size();) {
    const std::string_view rest = std::string_view(source).substr(at);
    const auto skip_past = [&](std::string_view end, std::size_t from) {
      std::size_t found = source.find(end, at + from);
      while (found != std::string::npos && end.size() == 1 && source[found - 1] == '\\')
        found = source.find(end, found + 1);
      at = found == std::string::npos ? source.size() : found + end.size();
    };
    if (rest.starts_with("/*")) {
      skip_past("*/", 2);
    } else if (rest.starts_with("//") || rest[0] == '#') {
      skip_past("\n", 1);
    } else if (rest[0] == '"' || rest[0] == '\'') {
      skip_past(rest.substr(0, 1), 1);
    } else {
      const auto length =
          std::max<std::size_t>(std::ranges::find_if_not(rest, is_word_letter) - rest.begin(), 1);
      if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) tokens.emplace_back(rest.substr(0, length));
      at += length;
    }
  }
  return tokens;
}

// `head` runs from the start of a declaration to the end of its first name.
bool declares_variable(std::span<const std::string> head) {
  const auto has = [&](std::initializer_list<const char*> words) {
    return std::ranges::find_first_of(head, words) != head.end();
  };
  if (head.size() < 2 || has({"typedef", "constant", "__constant", "sampler_t"})) return false;
  if (has({"const"}) && !has({"*"})) return false;
  const auto is_type = [](const std::string& word) {
    return word.starts_with("atomic_") || built_in_lanes(word);
  };
  return has({"global", "__global"}) || is_type(head[head[0] == "static" || head[0] == "volatile" ? 1 : 0]);
}

}  // namespace

std::optional<std::string> program_variable_in(const std::string& source) {
  const Tokens tokens = tokens_in(source);
  int depth = 0;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    const bool starts_statement =
        token == tokens.begin() || token[-1] == ";" || token[-1] == "}" || token[-1] == "{";
    if (starts_statement && (depth == 0 || *token == "static")) {
      const std::array ends{"=", ";", "[", ",", "(", "{"};
      const auto end = std::find_first_of(token, tokens.end(), ends.begin(), ends.end());
      if (end != tokens.end() && *end != "(" && *end != "{" && declares_variable({token, end}))
        return end[-1];
    }
    depth += static_cast<int>(*token == "{") - static_cast<int>(*token == "}");
  }
  return std::nullopt;
}

}  // namespace clwhy::capture
