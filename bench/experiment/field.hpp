// A value of a TOML file that knows its line, and refuses to be read as what it is not.
#pragma once

#include <toml++/toml.h>

#include "experiment/expression.hpp"

namespace clwhy {

// `text`, if there is one, takes the place of the file's.
toml::table parse_toml(const std::filesystem::path& path, const std::optional<std::string>& text);

class Field {
 public:
  Field(const toml::node& node, std::string key, const std::filesystem::path& file);
  Field(const toml::node& node, std::string key, Place place);  // with line 0, of a value that is in no file

  [[nodiscard]] const toml::node& node() const { return *node_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const Place& place() const { return place_; }
  [[noreturn]] void refuse(const std::string& cause) const { place_.refuse(cause); }

  // As a table.
  void allow(const std::vector<std::string>& keys) const;
  [[nodiscard]] std::vector<Field> members() const;  // in the file's order
  [[nodiscard]] std::optional<Field> find(const std::string& key) const;
  [[nodiscard]] Field at(const std::string& key) const;

  // A lone value counts as a list of one.
  [[nodiscard]] std::vector<Field> items(std::size_t least, std::size_t most) const;
  [[nodiscard]] std::vector<Expression> expressions(std::size_t least, std::size_t most) const;

  [[nodiscard]] Expression expression() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;

  // An existing file, named from the folder of the TOML file.
  [[nodiscard]] std::filesystem::path path() const;

 private:
  [[nodiscard]] Field part(const toml::node& node, std::string key) const;
  [[nodiscard]] const toml::table& table() const;

  const toml::node* node_;
  std::string key_;
  Place place_;
};

}  // namespace clwhy
