// Integer expressions in a form that can be compared, and what follows from inequalities between them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace clwhy::why {

class Polynomial {
 public:
  using Monomial = std::multiset<std::string>;

  Polynomial(std::int64_t number = 0);
  static Polynomial symbol(const std::string& name);

  // They throw Unsupported if a coefficient overflows.
  friend Polynomial operator+(Polynomial one, const Polynomial& other);
  friend Polynomial operator*(const Polynomial& one, const Polynomial& other);
  friend Polynomial operator-(const Polynomial& one, const Polynomial& other) { return one + other * -1; }
  auto operator<=>(const Polynomial&) const = default;

  [[nodiscard]] const std::map<Monomial, std::int64_t>& terms() const { return terms_; }
  [[nodiscard]] std::optional<std::int64_t> number() const;
  [[nodiscard]] std::set<std::string> symbols() const;
  [[nodiscard]] std::string text() const;

  // It equals factor_of(name) * name + without(name).
  [[nodiscard]] Polynomial factor_of(const std::string& name) const;
  [[nodiscard]] Polynomial without(const std::string& name) const;

  [[nodiscard]] Polynomial substituted(const std::function<Polynomial(const std::string&)>& value_of) const;

 private:
  void add(const Monomial& monomial, std::int64_t coefficient);

  std::map<Monomial, std::int64_t> terms_;  // none is 0
};

// Each is at least 0.
using Inequalities = std::vector<Polynomial>;

// These three err towards false.
bool is_contradictory(Inequalities known);
bool implies(Inequalities known, const Polynomial& not_negative);

// It splits `row * pitch + column` into subscripts wherever the column is known to lie within the pitch.
bool is_never_zero(const Polynomial& value, const Inequalities& known);

}  // namespace clwhy::why
