#include "diagnose/why/analysis/operations.hpp"

#include <cmath>

#include "diagnose/findings/arithmetic_facts.hpp"
#include "diagnose/why/analysis/flow.hpp"

namespace clwhy::why {
namespace {

const std::set<std::string> kWithNativeForm{"exp", "exp2", "exp10", "log",  "log2",  "log10",
                                            "sin", "cos",  "tan",   "sqrt", "rsqrt", "powr"};
const std::set<std::string> kOtherCostly{
    "pow",  "pown",   "rootn",  "cbrt",  "expm1",     "log1p", "asin",      "acos",  "atan",  "atan2",
    "sinh", "cosh",   "tanh",   "asinh", "acosh",     "atanh", "sinpi",     "cospi", "tanpi", "erf",
    "erfc", "tgamma", "lgamma", "fmod",  "remainder", "hypot", "normalize", "sincos"};

bool is_costly(const Node& node) {
  return is_division(node, Type::Form::real) ||
         (node.is_built_in() && (kWithNativeForm.contains(node.name) || kOtherCostly.contains(node.name)));
}

}  // namespace

bool is_division(const Node& node, Type::Form form) {
  const bool divides = node.kind == Kind::binary
                           ? node.name == "/" || node.name == "%"
                           : node.is(Kind::assignment, "/=") || node.is(Kind::assignment, "%=");
  if (!divides || node.type.form != form || node.value) return false;
  // Compilers multiply for any constant integer divisor, but for a float only if it is a power of two.
  int exponent = 0;
  return !node[1].value ||
         (form == Type::Form::real && std::abs(std::frexp(*node[1].value, &exponent)) != 0.5);
}

bool has_native_form(const Node& node) { return node.is_built_in() && kWithNativeForm.contains(node.name); }

std::map<std::string, Nodes> costly_operations(const Kernel& kernel) {
  std::map<std::string, Nodes> by_name;
  for (const Node* node : kernel.find(is_costly))
    by_name[node->kind == Kind::call ? node->name : fact::kDivision].push_back(node);
  return by_name;
}

void require_safe_to_round(const Nodes& nodes, const Kernel& kernel) {
  const Consequences found =
      follow(kernel, {.values = {nodes.begin(), nodes.end()}, .tolerates_early_exits = true});
  if (!found.danger.empty()) throw Unsupported(found.danger);
}

}  // namespace clwhy::why
