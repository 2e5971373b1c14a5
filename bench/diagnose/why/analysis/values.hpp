// A kernel's integers as polynomials in its ids, arguments and loop counters. A define is a symbol too, so
// what follows from them holds for its other values.
#pragma once

#include "diagnose/why/analysis/effects.hpp"
#include "diagnose/why/analysis/polynomial.hpp"

namespace clwhy::why {

// for (counter = start; counter < bound; counter += step), and nothing else changes the three.
struct LoopRange {
  const Node* counter = nullptr;
  const Node* start = nullptr;
  const Node* bound = nullptr;
  const Node* step = nullptr;  // none for ++
  bool is_inclusive = false;
};

// What an access reaches, counted in the elements that its buffer is declared with.
struct Address {
  Location base;
  Polynomial index;

  bool operator==(const Address&) const = default;
};

class Values {
 public:
  explicit Values(const Kernel& kernel);

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  // The one value that a variable has wherever it is used. A helper's parameter has its only call's.
  [[nodiscard]] const Node* definition_of(const Node& variable) const;

  // It has such a value, or is an argument or a table that nothing changes.
  [[nodiscard]] bool is_fixed(const Node& variable) const;

  // Whether the expression gives the same value wherever its loops' counters do.
  [[nodiscard]] bool is_steady(const Node& expression) const;

  // The `b` of `v.y`, where v is `(int2)(a, b)`.
  [[nodiscard]] const Node* lane_of(const Node& swizzle) const;

  [[nodiscard]] std::optional<LoopRange> range_of(const Node& loop) const;
  [[nodiscard]] bool varies_in(const Node& expression, const Node& loop) const;
  [[nodiscard]] bool varies_in(const std::string& symbol, const Node& loop) const;

  [[nodiscard]] Polynomial of(const Node& expression) const;
  [[nodiscard]] Polynomial of_variable(const Node& variable) const;
  [[nodiscard]] std::optional<Address> address_of(const Access& access) const;

  // Whether the symbol stands for one value throughout a run of the loops that declare or count it.
  [[nodiscard]] bool is_steady(const std::string& symbol) const;

  // What a symbol was made from: a variable, a literal, a query or any other expression.
  [[nodiscard]] const Node& source_of(const std::string& symbol) const { return *symbols_.at(symbol).node; }

  // With each clamp or correction at a border left out, and each define as its present value. That is no
  // ground for safety, only for a guess at a stride.
  [[nodiscard]] Polynomial roughly(const Polynomial& value) const;

 private:
  struct Symbol {
    const Node* node = nullptr;
    std::vector<Polynomial> operands;  // of a pure operation
  };

  void find_definition(const Node& variable);
  [[nodiscard]] bool counts_loop_around(const Node& variable, const Node& use) const;
  [[nodiscard]] Polynomial named(const std::string& name, Symbol symbol) const;
  [[nodiscard]] Polynomial of_literal(const Node& literal) const;
  [[nodiscard]] Polynomial of_operation(const Node& node) const;
  [[nodiscard]] std::optional<Address> pointed_at(const Node& pointer) const;
  [[nodiscard]] std::optional<Address> placed_at(const Node& place) const;

  const Kernel& kernel_;
  Variables changed_;
  std::map<const Node*, const Node*> definitions_;
  mutable std::map<std::string, Symbol> symbols_;
  mutable std::map<const Node*, Polynomial> known_;
};

// A narrower type would wrap round.
bool holds_an_index(const Type& type);

// min, max or clamp.
bool is_clamp(const Node& node);

// "get_global_id(0)"
std::string query_symbol(const std::string& query, std::size_t dimension);

// Of dimension 0, by its own query or from those of the groups.
bool is_global_id(const Polynomial& value);
bool is_global_size(const Polynomial& value);

}  // namespace clwhy::why
