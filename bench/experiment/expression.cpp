#include "experiment/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <cmath>
#include <cstring>

#include "support/error.hpp"
#include "support/spelling.hpp"

namespace clwhy {

void Place::refuse(const std::string& cause) const {
  if (line == 0) throw Refusal(fmt::format("{}: {}", file.string(), cause));
  throw Refusal(fmt::format("{}:{}: {}", file.string(), line, cause));
}

std::string Place::brief() const { return fmt::format("{}:{}", file.filename().string(), line); }

std::string number_text(double value) {
  const bool is_whole = value == std::floor(value) && std::abs(value) <= kLargestExact;
  return is_whole ? fmt::to_string(static_cast<std::int64_t>(value)) : fmt::to_string(value);
}

Bindings::Bindings() : parser_(std::make_shared<mu::Parser>()) {
  parser_->ClearConst();
  parser_->DefineFun(
      "floor", +[](double value) { return std::floor(value); });
  parser_->DefineFun(
      "ceil", +[](double value) { return std::ceil(value); });
  parser_->DefineOprt(
      "%", +[](double value, double step) { return std::fmod(value, step); }, mu::prMUL_DIV);
}

void Bindings::define(const std::string& name, double value) { parser_->DefineConst(name, value); }

double Bindings::number(const Expression& expression, std::vector<std::string> other_words) const {
  if (expression.plain) return *expression.plain;
  std::string cause;
  try {
    parser_->SetExpr(expression.text);
    const double value = parser_->Eval();
    if (parser_->GetNumResults() == 1 && std::isfinite(value)) return value;
    cause = std::isfinite(value) ? "it has a comma outside a function. Write 1.5 and 1000, not 1,5 and 1,000"
                                 : fmt::format("it gives {}", value);
  } catch (const mu::ParserError& error) {
    const std::string& token = error.GetToken();
    cause = error.GetMsg();
    if (error.GetCode() == mu::ecUNASSIGNABLE_TOKEN &&
        std::isalpha(static_cast<unsigned char>(token[0])) != 0) {
      for (const auto& constant : parser_->GetConst()) other_words.push_back(constant.first);
      const bool is_suffix =
          error.GetPos() > 0 && std::strchr("0123456789.", expression.text.at(error.GetPos() - 1)) != nullptr;
      cause = is_suffix ? fmt::format("a number takes no suffix such as {}, and a product needs a *", token)
                        : unknown("name", token, other_words);
    }
  }
  expression.place.refuse(fmt::format("cannot evaluate \"{}\": {}", expression.text, cause));
}

void Bindings::refuse_value(const Expression& expression, const std::string& what,
                            const std::string& rule) const {
  const std::string formula = expression.plain ? "" : expression.text + " = ";
  expression.place.refuse(
      fmt::format("{} is {}{}, and must {}", what, formula, number_text(number(expression)), rule));
}

std::size_t Bindings::size(const Expression& expression, const std::string& what, int most_bits) const {
  const double value = number(expression);
  if (value <= 0) refuse_value(expression, what, "be at least 1");
  if (value != std::floor(value)) refuse_value(expression, what, "be whole: round with ceil() or floor()");
  if (value > std::ldexp(1, most_bits))
    refuse_value(expression, what, fmt::format("be at most 2^{}", most_bits));
  return static_cast<std::size_t>(value);
}

std::size_t Bindings::offset(const Expression& expression, const std::string& what, int most_bits) const {
  return amount(expression, what) == 0 ? 0 : size(expression, what, most_bits);
}

double Bindings::amount(const Expression& expression, const std::string& what) const {
  const double value = number(expression);
  if (value < 0 || !std::isfinite(value)) refuse_value(expression, what, "be finite and not negative");
  return value;
}

}  // namespace clwhy
