#include "diagnose/findings/wording_parts.hpp"

namespace clwhy::fact {
namespace {

using Form = CheaperForm::Form;
using Purpose = RunTimeArgument::Purpose;

std::string operation_text(const std::string& operation) {
  return operation == kDivision ? "the division" : operation;
}

std::string costly_text(const CheaperForm& item) {
  if (item.form == Form::rsqrt) return "the division by sqrt";
  return operation_text(item.operation) + (item.form == Form::products ? " with a constant exponent" : "");
}

std::string cheaper_text(const CheaperForm& item) {
  if (item.form == Form::rsqrt) return "a multiplication by rsqrt";
  if (item.form == Form::products) return "plain products or roots";
  if (item.operation == "pow") return "native_powr (for bases above 0)";
  return "native_" + (item.operation == kDivision ? "divide" : item.operation);
}

std::string pragma_text(const RolledLoop& loop) {
  return fmt::format("#pragma unroll{} at line {}", loop.factor > 0 ? fmt::format(" {}", loop.factor) : "",
                     loop.line);
}

}  // namespace

Words words(const DoubleArithmetic& fact) {
  const std::string subject = "the double-precision arithmetic";
  if (!fact.literal)
    return {.title = "double-precision arithmetic",
            .advice = "Use float for its variables and literals.",
            .subject = subject,
            .step = "float in place of double",
            .gives_up = "In float it keeps 7 digits in place of 16, and overflows above 3e38."};
  return {"double literals in float arithmetic",
          fmt::format("A literal such as {} is a double, and takes the expression with it. End each with f.",
                      *fact.literal),
          subject, "", "float literals"};
}

Words words(const CheaperBuiltIns& fact) {
  const bool has_native = std::ranges::count(fact.items, Form::native, &CheaperForm::form) > 0;
  const auto operation = [](const CheaperForm& item) { return operation_text(item.operation); };
  return {
      .title = "costly built-ins: " + listed(fact.items, costly_text),
      .advice = "Use " + listed(fact.items, cheaper_text) + ".",
      .subject = has_native ? "native_ forms" : "cheaper built-ins",
      .attempt = "a cheaper form of " + listed(fact.items, operation),
      .step = listed(fact.items, cheaper_text),
      .gives_up = has_native ? "The device chooses the accuracy and the range of native_ functions." : ""};
}

Words words(const CostlyOperations& fact) {
  const std::string names = listed(fact.items, operation_text);
  const bool is_cheapest =
      std::ranges::all_of(fact.items, [](const std::string& name) { return name.starts_with("native_"); });
  return {"costly built-ins: " + names,
          is_cheapest
              ? "Compute it less often, by a recurrence or from a table."
              : "Compute it less often, by a recurrence or from a table, or use a cheaper approximation.",
          names, "leaving out " + names};
}

Words words(const PlainBuiltIns& fact) { return {.subject = listed(fact.items)}; }

Words words(const IntegerDivision& fact) {
  const std::string name =
      fmt::format("{}integer division by a run-time value", fact.is_wide ? "64-bit " : "");
  return {
      name,
      fmt::format("{} by a precomputed reciprocal, shift and mask for a power of two, or take coordinates "
                  "from a 2-D or 3-D launch.",
                  fact.is_wide ? "Keep it to 32 bits, multiply" : "Multiply"),
      name, "leaving out " + name};
}

Words words(const Denormals& /*fact*/) {
  return {.title = "the handling of denormals",
          .advice = "Build with -cl-denorms-are-zero.",
          .attempt = "-cl-denorms-are-zero",
          .step = "denormals flushed to zero",
          .gives_up = "Values below 1e-38 become 0, in every kernel of the program."};
}

Words words(const StrictMath& fact) {
  return {.title = "strict floating-point rules" +
                   (fact.operations.empty() ? "" : " for " + listed(fact.operations, operation_text)),
          .advice = "Build with -cl-fast-relaxed-math.",
          .attempt = "-cl-fast-relaxed-math",
          .step = "relaxed math",
          .gives_up =
              "Every kernel of the program then assumes that there are no NaNs or infinities, reorders sums, "
              "and has less exact built-ins."};
}

Words words(const RunTimeArguments& fact) {
  std::vector<std::string> gains;
  for (const RunTimeArgument& item : fact.items) {
    if (item.purpose == Purpose::divisor)
      gains.emplace_back("an integer division by it becomes a multiplication or a shift");
    if (item.purpose == Purpose::loop_bound) gains.emplace_back("a loop that it bounds can be unrolled");
  }
  const auto with_purpose = [](const RunTimeArgument& item) {
    return (item.purpose == Purpose::divisor ? "the divisor " : "") + item.name;
  };
  const std::string names = listed(fact.items, &RunTimeArgument::name);
  return {listed(fact.items, with_purpose) + ", known only at run time",
          fmt::format("Specialise the kernel for the value, behind a test that keeps other values working{}.",
                      gains.empty() ? "" : ": " + listed(gains)),
          "passing " + names + " at run time", "specialising for " + names,
          "a copy specialised for " + names};
}

Words words(const RolledLoops& fact) {
  return {fact.items.size() > 1 ? "loops that are not unrolled" : "a loop that is not unrolled",
          "Write " + listed(fact.items, pragma_text) + ".", "leaving loops rolled", "", "unrolled loops"};
}

}  // namespace clwhy::fact
