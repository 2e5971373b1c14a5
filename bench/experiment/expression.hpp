// The numbers of an experiment file, which can be formulas of its parameters.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mu {
class Parser;
}

namespace clwhy {

// A line of an experiment file, or with line 0 a flag.
struct Place {
  std::filesystem::path file;
  std::size_t line = 1;

  [[noreturn]] void refuse(const std::string& cause) const;

  // Without the folder, for a message that can end up in the results.
  [[nodiscard]] std::string brief() const;
};

struct Expression {
  Place place;
  std::string text;
  std::optional<double> plain;  // its value, where the file has a number and not a string
  bool is_word = false;         // a define's text for the compiler, such as float4, which has no value
};

// A formula for a side of `local` can give this name, which leaves the groups to the driver.
constexpr const char* kDriversChoice = "auto";

// A double holds every whole number up to this one.
constexpr double kLargestExact = 0x1p53;

// Whole numbers have neither a point nor an exponent.
std::string number_text(double value);

// The values of the names at one point of a sweep.
class Bindings {
 public:
  Bindings();

  void define(const std::string& name, double value);

  // A message about an unknown name offers `other_words` too.
  [[nodiscard]] double number(const Expression& expression, std::vector<std::string> other_words = {}) const;

  // Refuses anything but a whole number from 1 to 2^`most_bits`.
  [[nodiscard]] std::size_t size(const Expression& expression, const std::string& what, int most_bits) const;

  // The same, or 0.
  [[nodiscard]] std::size_t offset(const Expression& expression, const std::string& what,
                                   int most_bits) const;

  // Refuses a negative or infinite one.
  [[nodiscard]] double amount(const Expression& expression, const std::string& what) const;

 private:
  [[noreturn]] void refuse_value(const Expression& expression, const std::string& what,
                                 const std::string& rule) const;

  std::shared_ptr<mu::Parser> parser_;
};

}  // namespace clwhy
