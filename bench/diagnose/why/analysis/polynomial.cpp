#include "diagnose/why/analysis/polynomial.hpp"

#include <algorithm>
#include <numeric>

#include "support/error.hpp"

namespace clwhy::why {
namespace {

using Monomial = Polynomial::Monomial;

constexpr std::size_t kMostInequalities = 400;
constexpr std::size_t kMostTerms = 400;

Polynomial product_of(const Monomial& monomial) {
  Polynomial product = 1;
  for (const std::string& name : monomial) product = product * Polynomial::symbol(name);
  return product;
}

// Among integers, 2x - 1 >= 0 means x - 1 >= 0.
Polynomial tightened(const Polynomial& inequality) {
  std::int64_t divisor = 0;
  for (const auto& [monomial, coefficient] : inequality.terms())
    divisor = monomial.empty() ? divisor : std::gcd(divisor, coefficient);
  if (divisor <= 1) return inequality;
  Polynomial result;
  for (const auto& [monomial, coefficient] : inequality.terms())
    result = result + product_of(monomial) * (coefficient / divisor - (coefficient % divisor < 0 ? 1 : 0));
  return result;
}

std::int64_t coefficient_in(const Polynomial& polynomial, const Monomial& monomial) {
  const auto found = polynomial.terms().find(monomial);
  return found == polynomial.terms().end() ? 0 : found->second;
}

// The one whose elimination makes the fewest new inequalities.
std::optional<Monomial> cheapest_unknown(const std::set<Polynomial>& system) {
  std::map<Monomial, std::pair<std::size_t, std::size_t>> bounds;
  for (const Polynomial& inequality : system) {
    for (const auto& [monomial, coefficient] : inequality.terms()) {
      if (!monomial.empty()) ++(coefficient > 0 ? bounds[monomial].first : bounds[monomial].second);
    }
  }
  const auto least = std::ranges::min_element(
      bounds, {}, [](const auto& one) { return one.second.first * one.second.second; });
  return least == bounds.end() ? std::nullopt : std::optional(least->first);
}

void add_subscripts(const Polynomial& zero, const Inequalities& known, Inequalities& found) {
  found.insert(found.end(), {zero, zero * -1});
  for (const std::string& name : zero.symbols()) {
    const Polynomial pitch = Polynomial::symbol(name);
    const Polynomial row = zero.factor_of(name);
    const Polynomial column = zero.without(name);
    if (row.number() || !implies(known, pitch - column - 1) || !implies(known, pitch + column - 1)) continue;
    add_subscripts(row, known, found);
    return add_subscripts(column, known, found);
  }
}

}  // namespace

Polynomial::Polynomial(std::int64_t number) { add({}, number); }

Polynomial Polynomial::symbol(const std::string& name) {
  Polynomial made;
  made.add({name}, 1);
  return made;
}

void Polynomial::add(const Monomial& monomial, std::int64_t coefficient) {
  std::int64_t& sum = terms_[monomial];
  if (__builtin_add_overflow(sum, coefficient, &sum) || terms_.size() > kMostTerms)
    throw Unsupported("an index is too large or too long to analyse");
  if (sum == 0) terms_.erase(monomial);
}

Polynomial operator+(Polynomial one, const Polynomial& other) {
  for (const auto& [monomial, coefficient] : other.terms_) one.add(monomial, coefficient);
  return one;
}

Polynomial operator*(const Polynomial& one, const Polynomial& other) {
  Polynomial product;
  for (const auto& [left, left_coefficient] : one.terms_) {
    for (const auto& [right, right_coefficient] : other.terms_) {
      Monomial both = left;
      both.insert(right.begin(), right.end());
      std::int64_t coefficient = 0;
      if (__builtin_mul_overflow(left_coefficient, right_coefficient, &coefficient))
        throw Unsupported("an index is too large or too long to analyse");
      product.add(both, coefficient);
    }
  }
  return product;
}

std::optional<std::int64_t> Polynomial::number() const {
  return symbols().empty() ? std::optional(coefficient_in(*this, {})) : std::nullopt;
}

std::set<std::string> Polynomial::symbols() const {
  std::set<std::string> names;
  for (const auto& term : terms_) names.insert(term.first.begin(), term.first.end());
  return names;
}

std::string Polynomial::text() const {
  std::string text;
  for (const auto& [monomial, coefficient] : terms_) {
    text += (text.empty() ? "" : " + ") + std::to_string(coefficient);
    for (const std::string& name : monomial) text += " " + name;
  }
  return text;
}

Polynomial Polynomial::factor_of(const std::string& name) const {
  Polynomial factor;
  for (const auto& term : terms_) {
    Monomial rest = term.first;
    if (!rest.contains(name)) continue;
    rest.erase(rest.find(name));
    factor.add(rest, term.second);
  }
  return factor;
}

Polynomial Polynomial::without(const std::string& name) const {
  Polynomial rest = *this;
  std::erase_if(rest.terms_, [&](const auto& term) { return term.first.contains(name); });
  return rest;
}

Polynomial Polynomial::substituted(const std::function<Polynomial(const std::string&)>& value_of) const {
  Polynomial sum;
  for (const auto& [monomial, coefficient] : terms_) {
    Polynomial term = coefficient;
    for (const std::string& name : monomial) term = term * value_of(name);
    sum = sum + term;
  }
  return sum;
}

// Fourier-Motzkin elimination, with each product of symbols as an unknown of its own.
bool is_contradictory(Inequalities known) {
  std::ranges::transform(known, known.begin(), tightened);
  std::set<Polynomial> system(known.begin(), known.end());
  while (system.size() <= kMostInequalities) {
    if (std::ranges::any_of(system, [](const Polynomial& one) { return one.number().value_or(0) < 0; }))
      return true;
    const std::optional<Monomial> unknown = cheapest_unknown(system);
    if (!unknown) break;
    std::set<Polynomial> rest;
    for (const Polynomial& lower : system) {
      const std::int64_t up = coefficient_in(lower, *unknown);
      if (up == 0) rest.insert(lower);
      for (const Polynomial& upper : system) {
        const std::int64_t down = -coefficient_in(upper, *unknown);
        if (up > 0 && down > 0) rest.insert(tightened(lower * down + upper * up));
      }
    }
    system = std::move(rest);
  }
  return false;
}

bool implies(Inequalities known, const Polynomial& not_negative) {
  known.push_back(-1 - not_negative);
  return is_contradictory(std::move(known));
}

bool is_never_zero(const Polynomial& value, const Inequalities& known) {
  Inequalities all = known;
  add_subscripts(value, known, all);
  return is_contradictory(all);
}

}  // namespace clwhy::why
