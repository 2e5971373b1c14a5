#pragma once

#include "describe/axis.hpp"

namespace clwhy {

// A case's identity, which is spelled "Fixture/variant/key:value/...".
class Name {
 public:
  Name() = default;

  // Throws if the variant holds a / or a :, which separate a name's parts.
  Name(std::string variant, std::vector<Param> params = {});
  Name(const char* variant) : Name(std::string(variant)) {}

  [[nodiscard]] const std::string& fixture() const { return fixture_; }
  [[nodiscard]] const std::string& variant() const { return variant_; }
  [[nodiscard]] const std::vector<Param>& params() const { return params_; }
  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] Name with(Param param) const;
  [[nodiscard]] Name as(std::string variant) const { return {std::move(variant), params_}; }

  // The full name, which the suite gives.
  [[nodiscard]] Name in(const std::string& fixture, bool is_comparison = false) const;

  bool operator==(const Name& other) const { return text_ == other.text_; }

 private:
  void spell();

  std::string fixture_;
  bool is_comparison_ = false;
  std::string variant_;
  std::vector<Param> params_;
  std::string text_;
};

}  // namespace clwhy
