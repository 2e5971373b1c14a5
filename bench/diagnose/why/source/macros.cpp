#include "diagnose/why/source/macros.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <span>
#include <utility>

#include "support/error.hpp"
#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

constexpr int kDeepestArguments = 200;

// Until the end, `where` counts in the text at hand and not in its files.
struct Token {
  std::string text;
  bool follows_space = false;
  TokenPath path;
  std::set<std::string> hidden;  // the macros that led to it, which it cannot expand to again

  [[nodiscard]] bool is_directive() const { return path.size() == 1 && text.starts_with('#'); }
};

using Tokens = std::vector<Token>;

Origin range(Span span) {
  return {0, static_cast<std::uint32_t>(span.begin), static_cast<std::uint32_t>(span.end)};
}

std::size_t token_end(std::string_view text, std::size_t at) {
  const auto is_digit = [&](std::size_t index) {
    return index < text.size() && std::isdigit(text[index]) != 0;
  };
  const bool is_number = is_digit(at) || (text[at] == '.' && is_digit(at + 1));
  std::size_t end = at + 1;
  const auto goes_on = [&] {
    const bool is_sign = (text[end] == '+' || text[end] == '-') &&
                         std::string_view("eEpP").find(text[end - 1]) != std::string::npos;
    return is_word_letter(text[end]) || (is_number && (text[end] == '.' || is_sign));
  };
  if (is_number || is_word_letter(text[at])) {
    while (end < text.size() && goes_on()) ++end;
    return end;
  }
  if (text[at] == '"' || text[at] == '\'') {
    while (end < text.size() && text[end] != text[at] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  for (const std::string_view sign :
       {"<<=", ">>=", "...", "##", "->", "++", "--", "<<", ">>", "<=", ">=", "==",
        "!=",  "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="}) {
    if (text.substr(at).starts_with(sign)) return at + sign.size();
  }
  return end;
}

std::string quoted(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.follows_space && !text.empty()) text += ' ';
    for (const char letter : token.text)
      text += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  }
  return '"' + text + '"';
}

class Expander {
 public:
  // The definitions of the build options follow the text.
  Expander(const Text& text, const std::vector<Define>& defines, std::size_t most_chars)
      : text_(text), chars_(text.chars), tokens_left_(4 * most_chars), most_chars_(most_chars) {
    for (const Define& define : defines) {
      const std::size_t begin = chars_.size();
      chars_ += fmt::format("#define {} {}\n", define.name, define.text);
      obey({begin, chars_.size()});
    }
  }

  ExpandedText run(const std::vector<Span>& skipped) {
    std::deque<Token> input;
    const auto add = [&](Span span) {
      if (std::ranges::none_of(skipped, [&](Span left_out) { return left_out.holds(span.begin); }))
        input.push_back(token_at(span, {{0, range(span)}}));
    };
    std::size_t done = 0;
    for (const Span directive : directives_in(text_.chars)) {
      std::ranges::for_each(tokens_in(chars_, {std::exchange(done, directive.end), directive.begin}), add);
      add(directive);
    }
    std::ranges::for_each(tokens_in(chars_, {done, text_.chars.size()}), add);
    return assembled(expand(std::move(input), 0));
  }

 private:
  [[nodiscard]] Token token_at(Span span, TokenPath path) const {
    return {span.of(chars_), span.begin > 0 && std::isspace(chars_[span.begin - 1]) != 0, std::move(path)};
  }

  void obey(Span directive) {
    if (const std::optional<MacroDefinition> macro = definition_in(chars_, directive))
      macros_[macro->name] = *macro;
    const std::vector<Span> words = identifiers_in(chars_, directive);
    if (words.size() > 1 && words[0].of(chars_) == "undef") macros_.erase(words[1].of(chars_));
  }

  Tokens expand(std::deque<Token> input, int depth) {
    if (depth > kDeepestArguments)
      throw Failure(fmt::format("its macros' arguments nest deeper than {} levels", kDeepestArguments));
    Tokens output;
    while (!input.empty()) {
      if (input.front().is_directive()) obey(input.front().path[0].where.span());
      const auto macro = macros_.find(input.front().text);
      if (macro != macros_.end() && !input.front().hidden.contains(macro->first) &&
          replace_use(macro->second, input, depth))
        continue;
      output.push_back(std::move(input.front()));
      input.pop_front();
    }
    return output;
  }

  // Returns the position of the closing parenthesis, or 0 if this is no use that can be followed.
  static std::size_t read_arguments(const MacroDefinition& macro, const std::deque<Token>& input,
                                    std::vector<Tokens>& arguments) {
    if (input.size() < 3 || input[1].text != "(") return 0;
    arguments.emplace_back();
    for (std::size_t at = 2, open = 1; at < input.size() && !input[at].is_directive(); ++at) {
      open += input[at].text == "(" ? 1 : input[at].text == ")" ? -1 : 0;
      if (open == 0) return at;
      const bool takes_rest = macro.is_variadic && arguments.size() == macro.parameters->size();
      if (open == 1 && input[at].text == "," && !takes_rest) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(input[at]);
      }
    }
    return 0;
  }

  bool replace_use(const MacroDefinition& macro, std::deque<Token>& input, int depth) {
    std::vector<Tokens> arguments;
    const std::size_t last = macro.parameters ? read_arguments(macro, input, arguments) : 0;
    if (macro.parameters && last == 0) return false;
    if (macro.parameters) arguments.resize(macro.parameters->size());
    const Token& name = input.front();
    const TokenPath& close = input[last].path;
    std::size_t level = 0;
    while (level + 1 < std::min(name.path.size(), close.size()) &&
           name.path[level + 1].context == close[level + 1].context)
      ++level;
    TokenPath use(name.path.begin(), name.path.begin() + static_cast<std::ptrdiff_t>(level) + 1);
    use.back().where.end = close[level].where.end;
    if (depth == 0) note_use(use.front().where.span());

    std::set<std::string> hidden{macro.name};
    std::ranges::set_intersection(name.hidden, input[last].hidden, std::inserter(hidden, hidden.end()));
    Tokens body = substituted(macro, arguments, use, depth);
    if (!body.empty()) body.front().follows_space = name.follows_space;
    for (Token& token : body) token.hidden.insert(hidden.begin(), hidden.end());
    if (body.size() >= tokens_left_) throw_too_large();
    tokens_left_ -= body.size() + 1;
    input.erase(input.begin(), input.begin() + static_cast<std::ptrdiff_t>(last) + 1);
    input.insert(input.begin(), body.begin(), body.end());
    return true;
  }

  Tokens substituted(const MacroDefinition& macro, const std::vector<Tokens>& arguments, const TokenPath& use,
                     int depth) {
    const std::uint32_t context = ++contexts_;
    const auto spelling = [&](std::size_t at) {
      return at < macro.body.size() ? macro.body[at].of(chars_) : "";
    };
    const auto argument_at = [&](std::size_t at) -> const Tokens* {
      if (!macro.parameters) return nullptr;
      const auto found = std::ranges::find(*macro.parameters, spelling(at));
      return found == macro.parameters->end() ? nullptr : &arguments[found - macro.parameters->begin()];
    };
    Tokens result;
    bool has_left_part = false;
    for (std::size_t at = 0; at < macro.body.size(); ++at) {
      if (spelling(at) == "##") continue;
      const bool is_pasted = at > 0 && spelling(at - 1) == "##";
      TokenPath path = use;
      path.push_back({context, range(macro.body[at]), macro.name, !macro.parameters});
      Tokens piece{token_at(macro.body[at], path)};
      if (spelling(at) == "#" && argument_at(at + 1) != nullptr) {
        piece.front().text = quoted(*argument_at(++at));
      } else if (const Tokens* given = argument_at(at)) {
        const bool follows_space = piece.front().follows_space;
        piece = is_pasted || spelling(at + 1) == "##" ? *given
                                                      : expand({given->begin(), given->end()}, depth + 1);
        adopt(piece, path, use.size() - 1);
        if (!piece.empty()) piece.front().follows_space = follows_space;
      }
      const bool joins = is_pasted && has_left_part;
      has_left_part = joins || !piece.empty();
      if (joins && result.back().text == ",") {  // GNU's ", ## __VA_ARGS__"
        if (piece.empty()) result.pop_back();
      } else if (joins && !piece.empty()) {
        result.back().text += piece.front().text;
        result.back().path = use;  // it is written nowhere
        result.back().path.push_back({++contexts_, {kBuildOptions}, macro.name, true});
        piece.erase(piece.begin());
      }
      std::ranges::move(piece, std::back_inserter(result));
    }
    return result;
  }

  // Puts an argument's tokens below the parameter that they stand for. Each use gets contexts of its own.
  void adopt(Tokens& tokens, const TokenPath& parameter, std::size_t level) {
    std::map<std::uint32_t, std::uint32_t> fresh;
    for (Token& token : tokens) {
      TokenPath path = parameter;
      for (Frame frame : std::span(token.path).subspan(std::min(level, token.path.size() - 1))) {
        frame.context = fresh.emplace(frame.context, ++contexts_).first->second;
        path.push_back(std::move(frame));
      }
      token.path = std::move(path);
    }
  }

  void note_use(Span use) {
    if (uses_.empty() || use.begin >= uses_.back().end) uses_.push_back(use);
    uses_.back().end = std::max(uses_.back().end, use.end);
  }

  [[nodiscard]] Origin in_files(Span span) const {
    if (span.begin >= text_.chars.size()) return {kBuildOptions, range(span).begin, range(span).end};
    return {text_.origins[span.begin].file, text_.origins[span.begin].begin, text_.origins[span.end - 1].end};
  }

  [[nodiscard]] ExpandedText assembled(const Tokens& tokens) const {
    ExpandedText made{.paths = {{}}};
    auto token = tokens.begin();
    std::size_t done = 0;
    for (const Span use : uses_) {
      made.text.append(text_, {std::exchange(done, use.end), use.begin});
      Origin blank = in_files(use);
      blank.is_expansion = true;
      while (token != tokens.end() && token->path[0].where.begin < use.begin) ++token;
      for (bool is_first = true; token != tokens.end() && use.holds(token->path[0].where.begin); ++token) {
        const bool would_join =
            !is_first && token_end((token - 1)->text + token->text, 0) != (token - 1)->text.size();
        if (std::exchange(is_first, false) || token->follows_space || would_join)
          made.text.append(" ", blank);
        TokenPath& path = made.paths.emplace_back(token->path);
        for (Frame& frame : path) {
          if (frame.where.file != kBuildOptions) frame.where = in_files(frame.where.span());
        }
        path[0].where = in_files(use);
        Origin own = blank;
        own.token = made.paths.size() - 1;
        made.text.append(token->text, own);
      }
      made.text.append(" ", blank);
    }
    made.text.append(text_, {done, text_.chars.size()});
    if (made.text.chars.size() > most_chars_) throw_too_large();
    return made;
  }

  [[noreturn]] void throw_too_large() const {
    throw Failure(fmt::format("with its macros expanded, it has more than {} KiB", most_chars_ / kKiB));
  }

  const Text& text_;
  std::string chars_;
  std::size_t tokens_left_;
  std::size_t most_chars_;
  std::map<std::string, MacroDefinition> macros_;
  std::uint32_t contexts_ = 0;
  std::vector<Span> uses_;  // the outermost ones
};

}  // namespace

std::vector<Span> tokens_in(std::string_view text, Span span) {
  std::vector<Span> tokens;
  text = text.substr(0, span.end);
  for (std::size_t at = span.begin; (at = text.find_first_not_of(" \t\r\n\f\v\\", at)) != std::string::npos;
       at = tokens.back().end)
    tokens.push_back({at, token_end(text, at)});
  return tokens;
}

std::optional<MacroDefinition> definition_in(std::string_view text, Span directive) {
  const std::vector<Span> tokens = tokens_in(text, directive);
  if (tokens.size() < 3 || tokens[1].of(text) != "define") return std::nullopt;
  MacroDefinition macro{tokens[2].of(text)};
  auto next = tokens.begin() + 3;
  if (next != tokens.end() && next->begin == tokens[2].end && next->of(text) == "(") {
    macro.parameters.emplace();
    for (++next; next != tokens.end() && next->of(text) != ")"; ++next) {
      macro.is_variadic = next->of(text) == "...";
      const bool is_named = macro.is_variadic && is_word_letter(text[(next - 1)->begin]);
      if (next->of(text) != "," && !is_named)
        macro.parameters->push_back(macro.is_variadic ? "__VA_ARGS__" : next->of(text));
    }
    if (next != tokens.end()) ++next;
  }
  macro.body.assign(next, tokens.end());
  return macro;
}

ExpandedText expand_macros(const Text& text, const std::vector<Span>& skipped,
                           const std::vector<Define>& defines, std::size_t most_chars) {
  return Expander(text, defines, most_chars).run(skipped);
}

}  // namespace clwhy::why
