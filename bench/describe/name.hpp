#pragma once

#include "describe/axis.hpp"

namespace clwhy {

// A case's identity as fields. It is also the string "Fixture/variant/key:value/...", because fixtures may
// write and read a name as text.
class Name : public std::string {
 public:
  Name() = default;
  Name(std::string variant, std::vector<Param> params);

  // From "variant/key:value/...". Such params have no unit.
  Name(const std::string& text);
  Name(const char* text) : Name(std::string(text)) {}
  Name& operator+=(const std::string& text);

  [[nodiscard]] const std::string& fixture() const { return fixture_; }
  [[nodiscard]] const std::string& variant() const { return variant_; }
  [[nodiscard]] const std::vector<Param>& params() const { return params_; }

  [[nodiscard]] Name with(Param param) const;
  [[nodiscard]] Name as(std::string variant) const { return {std::move(variant), params_}; }

  // The full name, which the suite gives.
  [[nodiscard]] Name in(const std::string& fixture, bool is_comparison = false) const;

 private:
  [[nodiscard]] std::string joined() const;

  std::string fixture_;
  std::string variant_;
  std::vector<Param> params_;
};

}  // namespace clwhy
