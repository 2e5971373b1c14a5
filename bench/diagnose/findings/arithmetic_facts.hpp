// What can be said about a kernel's arithmetic and loops. An operation is a built-in's name, or kDivision.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clwhy::fact {

constexpr const char* kDivision = "/";

struct DoubleArithmetic {
  std::optional<std::string> literal;  // an example, if only the literals need to change
  double per_item = 0;
  bool operator==(const DoubleArithmetic&) const = default;
};

struct CheaperForm {
  enum class Form { rsqrt, products, native };
  std::string operation;
  Form form = Form::native;
  bool operator==(const CheaperForm&) const = default;
};

struct CheaperBuiltIns {
  std::vector<CheaperForm> items;
  bool operator==(const CheaperBuiltIns&) const = default;
};

// With no cheaper form to offer.
struct CostlyOperations {
  std::vector<std::string> items;
  double per_item = 0;
  bool operator==(const CostlyOperations&) const = default;
};

// Those that take a few instructions.
struct PlainBuiltIns {
  std::vector<std::string> items;
  bool operator==(const PlainBuiltIns&) const = default;
};

struct FloatDivision {
  double per_item = 0;
  bool operator==(const FloatDivision&) const = default;
};

struct IntegerDivision {
  bool is_wide = false;
  bool operator==(const IntegerDivision&) const = default;
};

struct Denormals {
  bool operator==(const Denormals&) const = default;
};

struct StrictMath {
  std::vector<std::string> operations;
  bool operator==(const StrictMath&) const = default;
};

struct RunTimeArgument {
  enum class Purpose { other, divisor, loop_bound };
  std::string name;
  Purpose purpose = Purpose::other;
  bool operator==(const RunTimeArgument&) const = default;
};

struct RunTimeArguments {
  std::vector<RunTimeArgument> items;
  bool operator==(const RunTimeArguments&) const = default;
};

struct RolledLoop {
  std::size_t line = 0;
  std::size_t factor = 0;  // to unroll it by; 0 is wholly
  bool operator==(const RolledLoop&) const = default;
};

struct RolledLoops {
  std::vector<RolledLoop> items;
  bool operator==(const RolledLoops&) const = default;
};

}  // namespace clwhy::fact
