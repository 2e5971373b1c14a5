#include "capture/formula.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "support/spelling.hpp"

namespace clwhy::capture {
namespace {

struct BinaryOperator {
  std::string_view sign;
  int precedence;
  double (*apply)(double, double);
};

constexpr int kPowerPrecedence = 6;

// A sign comes ahead of any that it starts with.
constexpr std::array<BinaryOperator, 14> kOperators{{
    {"||", 1, [](double a, double b) -> double { return a != 0 || b != 0; }},
    {"&&", 2, [](double a, double b) -> double { return a != 0 && b != 0; }},
    {"==", 3, [](double a, double b) -> double { return a == b; }},
    {"!=", 3, [](double a, double b) -> double { return a != b; }},
    {"<=", 3, [](double a, double b) -> double { return a <= b; }},
    {">=", 3, [](double a, double b) -> double { return a >= b; }},
    {"<", 3, [](double a, double b) -> double { return a < b; }},
    {">", 3, [](double a, double b) -> double { return a > b; }},
    {"+", 4, [](double a, double b) { return a + b; }},
    {"-", 4, [](double a, double b) { return a - b; }},
    {"*", 5, [](double a, double b) { return a * b; }},
    {"/", 5, [](double a, double b) { return a / b; }},
    {"%", 5, [](double a, double b) { return std::fmod(a, b); }},
    {"^", kPowerPrecedence, [](double a, double b) { return std::pow(a, b); }},
}};

double called(std::string_view function, const std::vector<double>& arguments) {
  const double first = arguments.front();
  if (function == "min") return std::ranges::min(arguments);
  if (function == "max") return std::ranges::max(arguments);
  if (function == "ceil") return std::ceil(first);
  if (function == "floor") return std::floor(first);
  if (function == "rint") return std::floor(first + 0.5);
  if (function == "abs") return std::abs(first);
  if (function == "sqrt") return std::sqrt(first);
  if (function == "log2") return std::log(first) / std::log(2.0);
  throw std::runtime_error("it has no function " + std::string(function) +
                           ", only min, max, ceil, floor, rint, abs, sqrt and log2");
}

class FormulaReader {
 public:
  FormulaReader(std::string_view text, const FormulaNames& names) : rest_(text), names_(names) {}

  double whole() {
    const double value = choice();
    if (!rest_.empty()) fail();
    return value;
  }

 private:
  [[noreturn]] void fail() const {
    throw std::runtime_error("it cannot read \"" + std::string(rest_) + "\"");
  }

  bool takes(std::string_view sign) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  void expect(std::string_view sign) {
    if (!takes(sign)) fail();
  }

  double choice() {
    const double condition = operation(1);
    if (!takes("?")) return condition;
    const double if_true = choice();
    expect(":");
    const double if_false = choice();
    return condition != 0 ? if_true : if_false;
  }

  double operation(int least_precedence) {
    for (double value = operand();;) {
      const auto* found = std::ranges::find_if(
          kOperators, [&](const auto& one) { return one.precedence >= least_precedence && takes(one.sign); });
      if (found == kOperators.end()) return value;
      value = found->apply(value, operation(std::min(found->precedence + 1, kPowerPrecedence)));
    }
  }

  double operand() {
    if (takes("-")) return -operation(kPowerPrecedence);
    if (takes("+")) return operation(kPowerPrecedence);
    if (takes("(")) {
      const double value = choice();
      expect(")");
      return value;
    }
    if (!rest_.empty() && (std::isalpha(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '_'))
      return named();
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) fail();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  double named() {
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, is_word_letter));
    rest_.remove_prefix(name.size());
    if (takes("(")) {
      std::vector arguments{choice()};
      while (takes(",")) arguments.push_back(choice());
      expect(")");
      return called(name, arguments);
    }
    const auto found = names_.find(name);
    if (found == names_.end()) throw std::runtime_error("it has no value for " + std::string(name));
    return found->second;
  }

  std::string_view rest_;
  const FormulaNames& names_;
};

}  // namespace

double evaluated(const std::string& formula, const FormulaNames& names) {
  return FormulaReader(formula, names).whole();
}

}  // namespace clwhy::capture
