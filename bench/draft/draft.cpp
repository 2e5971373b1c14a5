#include "draft/draft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "experiment/read_parts.hpp"
#include "output/layout.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kShortOptions = 100;
constexpr std::size_t kWidestArgument = 24;

std::string behind_hashes(const std::string& text) {
  std::string all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) all += line.empty() ? "#\n" : "# " + line + "\n";
  return all;
}

std::string comment_text(const std::string& comment) {
  return comment.empty() ? "" : behind_hashes(wrapped(comment, 0));
}

std::string lines_of(const Keys& keys) {
  std::string text;
  for (const auto& [key, value] : keys) text += fmt::format("{} = {}\n", key, value);
  return text;
}

std::string table_text(const char* head, const Keys& keys) {
  return keys.empty() ? "" : fmt::format("\n{}\n{}", head, lines_of(keys));
}

std::string as_word(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text.substr(0, kLongestName);
}

// A list of lines where it is long, which the reader joins with blanks.
std::string options_text(const std::string& options) {
  if (options.size() <= kShortOptions) return string_text(options);
  const std::size_t width = std::max(kShortOptions, 2 * options.size() / kMostArguments);
  std::string text = "[\n";
  for (std::size_t at = 0; at < options.size();) {
    const std::size_t end = std::min(options.find(" -", at + width - kShortOptions / 4), options.size());
    text += "  " + string_text(options.substr(at, end - at)) + ",\n";
    at = end + 1;
  }
  return text + "]";
}

std::string buffer_text(const DraftBuffer& buffer) {
  return fmt::format("\n{}[buffers.{}]\n{}", comment_text(buffer.comment), buffer.name,
                     lines_of(buffer.keys));
}

std::string variant_text(const DraftVariant& variant) {
  std::string text = "\n" + comment_text(variant.comment) + "[[variant]]\n";
  if (!variant.name.empty()) text += "name = " + string_text(variant.name) + "\n";
  text += "kernel = " + string_text(variant.kernel) + "\nargs = [\n";
  std::size_t width = 0;
  for (const DraftArgument& argument : variant.args)
    width = std::max(width, std::min(argument.value.size() + 1, kWidestArgument));
  for (const DraftArgument& argument : variant.args)
    text += fmt::format("  {:{}}  # {}\n", argument.value + ",", width, argument.comment);
  return text + "]\n" + lines_of(variant.keys);
}

}  // namespace

// TOML reads JSON's strings.
std::string string_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string float_text(double value) {
  const std::string digits = fmt::to_string(value);
  return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

std::string list_text(const std::vector<std::string>& values) {
  return fmt::format("[{}]", fmt::join(values, ", "));
}

std::string unused_name(std::string wanted, const Draft& draft) {
  wanted = as_word(wanted.empty() ? "buffer" : wanted).substr(0, kLongestName - 4);
  std::string name = wanted;
  const auto is_taken = [&] {
    const auto is_it = [&](const auto& key) { return key.first == name; };
    return std::ranges::any_of(draft.params, is_it) || std::ranges::any_of(draft.defines, is_it) ||
           std::ranges::count(draft.buffers, name, &DraftBuffer::name) > 0;
  };
  for (int number = 2; is_taken(); ++number) name = fmt::format("{}_{}", wanted, number);
  return name;
}

std::string toml_text(const Draft& draft) {
  std::string text = comment_text(draft.comment) + lines_of({{"name", string_text(as_word(draft.name))},
                                                             {"source", string_text(draft.source)}});
  if (!draft.options.empty()) text += "options = " + options_text(draft.options) + "\n";
  if (!draft.captured_on.empty()) text += "captured_on = " + string_text(draft.captured_on) + "\n";
  text += table_text("[params]  # for expressions; a list is swept", draft.params) +
          table_text("[defines]  # the same, and also passed to the compiler", draft.defines) +
          table_text("[check]  # smaller values, for --check; uneven ones show more faults", draft.check);
  if (draft.buffers.empty()) text += "\n[buffers]\n";
  for (const DraftBuffer& buffer : draft.buffers) text += buffer_text(buffer);
  for (const DraftVariant& variant : draft.variants) text += variant_text(variant);
  return text;
}

std::string commented_out(const std::vector<DraftBuffer>& buffers, const DraftVariant& variant) {
  std::string text;
  for (const DraftBuffer& buffer : buffers) text += buffer_text(buffer);
  return "\n" + behind_hashes((text + variant_text(variant)).substr(1));
}

}  // namespace clwhy
