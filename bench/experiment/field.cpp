#include "experiment/field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/spelling.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLargestFileKiB = 64;
constexpr std::size_t kLongestExpression = 1000;

}  // namespace

toml::table parse_toml(const std::filesystem::path& path, const std::optional<std::string>& text) {
  try {
    return toml::parse(text ? *text : read_text(path, kLargestFileKiB));
  } catch (const toml::parse_error& error) {
    if (path.extension() == ".cl")
      Place{path}.refuse("this is a kernel file, and --experiment takes a .toml. --init drafts one from it");
    const std::string cause(error.description());
    const bool is_bare = cause.find("could not determine value type") != std::string::npos;
    Place{path, error.source().begin.line}.refuse(cause +
                                                  (is_bare ? ". Names and formulas go in quotes" : ""));
  }
}

Field::Field(const toml::node& node, std::string key, const std::filesystem::path& file)
    : node_(&node), key_(std::move(key)), place_{file, std::max<std::size_t>(node.source().begin.line, 1)} {}

Field::Field(const toml::node& node, std::string key, Place place)
    : node_(&node), key_(std::move(key)), place_(std::move(place)) {}

Field Field::part(const toml::node& node, std::string key) const {
  return place_.line == 0 ? Field(node, std::move(key), place_) : Field(node, std::move(key), place_.file);
}

const toml::table& Field::table() const {
  if (!node_->is_table()) refuse(key_ + " must be a table");
  return *node_->as_table();
}

std::vector<Field> Field::members() const {
  std::vector<Field> members;
  for (const auto& [key, value] : table()) members.push_back(part(value, std::string(key.str())));
  std::ranges::sort(members, {}, [](const Field& member) {
    return std::pair(member.place().line, member.node().source().begin.column);
  });
  return members;
}

void Field::allow(const std::vector<std::string>& keys) const {
  for (const Field& member : members()) {
    if (std::ranges::count(keys, member.key()) > 0) continue;
    member.refuse(fmt::format("in {}, {}", key_, unknown("key", member.key(), keys)));
  }
}

std::optional<Field> Field::find(const std::string& key) const {
  const toml::node* member = table().get(key);
  return member == nullptr ? std::nullopt : std::optional(part(*member, key));
}

Field Field::at(const std::string& key) const {
  const std::optional<Field> member = find(key);
  if (!member) refuse(fmt::format("{} needs the key \"{}\"", key_, key));
  return *member;
}

std::vector<Field> Field::items(std::size_t least, std::size_t most) const {
  std::vector<Field> items;
  if (const toml::array* array = node_->as_array()) {
    for (const toml::node& item : *array) items.push_back(part(item, key_));
  } else {
    items.push_back(*this);
  }
  if (items.size() < least || items.size() > most) {
    refuse(fmt::format("{} has {} entries, and must have {}{}", key_, items.size(), least,
                       least == most ? "" : fmt::format(" to {}", most)));
  }
  return items;
}

std::vector<Expression> Field::expressions(std::size_t least, std::size_t most) const {
  std::vector<Expression> expressions;
  for (const Field& item : items(least, most)) expressions.push_back(item.expression());
  return expressions;
}

Expression Field::expression() const {
  if (const auto* whole = node_->as_integer()) {
    const auto most = static_cast<std::int64_t>(kLargestExact);
    if (**whole > most || **whole < -most)
      refuse(fmt::format("{} is {}, and must be at most 2^53", key_, **whole));
    return {place_, fmt::to_string(**whole), static_cast<double>(**whole)};
  }
  if (const auto* real = node_->as_floating_point()) {
    const std::string digits = fmt::to_string(**real);
    const bool looks_whole = digits.find_first_not_of("-0123456789") == std::string::npos;
    return {place_, looks_whole ? digits + ".0" : digits, **real};  // as a define, 2.0 is not 2
  }
  if (const auto* truth = node_->as_boolean()) return {place_, **truth ? "1" : "0", **truth ? 1 : 0};
  if (!node_->is_string()) refuse(key_ + " must be a number, or an expression in quotes");
  if (text().size() > kLongestExpression) {
    refuse(fmt::format("an expression may have up to {} characters", kLongestExpression));
  }
  return {place_, text()};
}

std::string Field::text() const {
  if (!node_->is_string()) refuse(key_ + " must be text in quotes");
  const std::string& text = **node_->as_string();
  const char* const blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

bool Field::flag() const {
  if (!node_->is_boolean()) refuse(key_ + " must be true or false, without quotes");
  return **node_->as_boolean();
}

std::filesystem::path Field::path() const {
  std::string name = text();
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter < ' ' || letter == '"'; })) {
    refuse(key_ + " holds a quote or a control character. Write paths with /, or in single quotes");
  }
  std::ranges::replace(name, '\\', '/');
  const std::filesystem::path path = place_.file.parent_path() / name;
  std::error_code unreachable;
  if (!std::filesystem::is_regular_file(path, unreachable)) refuse("there is no file " + path.string());
  return std::filesystem::absolute(path);
}

}  // namespace clwhy
