// Products for a power with a constant exponent, and rsqrt for a division by sqrt. Each overflows only where
// the original does, and gives the same zeros, infinities and NaNs.
#include "diagnose/why/transforms/cheaper_built_ins.hpp"

#include <algorithm>
#include <cmath>

#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

using Form = fact::CheaperForm::Form;

// Each factor adds its rounding error.
constexpr std::size_t kMostFactors = 12;
constexpr double kLongestInline = 4;

std::size_t factors_for(double exponent) {
  const bool has_root = exponent != std::floor(exponent);
  return static_cast<std::size_t>(std::abs(has_root && exponent < 0 ? 2 * exponent : exponent));
}

std::optional<double> exponent_of(const Node& call) {
  if (!call.is_built_in() || (call.name != "pow" && call.name != "pown" && call.name != "powr"))
    return std::nullopt;
  const Node* given = &call[1];
  while (!given->value && given->type.is_vector() &&
         (given->kind == Kind::other || given->kind == Kind::cast) && given->children.size() == 1)
    given = &given->children.back();  // (float4)(2.0f)
  const double exponent = given->value.value_or(0);
  const bool is_short =
      exponent != 0 && std::abs(exponent) <= kMostFactors && factors_for(exponent) <= kMostFactors;
  return is_short && 2 * exponent == std::floor(2 * exponent) ? given->value : std::nullopt;
}

bool divides_by_root(const Node& node) {
  return node.is(Kind::binary, "/") && node[1].is(Kind::call, "sqrt") && node[1].is_built_in();
}

// A negative power multiplies reciprocals, since the reciprocal of a product is 0 once that overflows.
std::string power_lines(const Node& call, double exponent, const std::string& x, const std::string& factor) {
  const bool has_root = exponent != std::floor(exponent);
  std::string lines;
  if (call.name == "powr") {
    lines = fmt::format("{0} = {0} < 0 ? NAN : {0} + 0;  // powr takes no negative base\n", x);
  } else if (has_root) {
    lines =
        fmt::format("{0} = {0} == -INFINITY ? INFINITY : {0} + 0;  // as pow takes -infinity and -0\n", x);
  }
  Texts factors(factors_for(exponent), exponent < 0 ? factor : x);
  if (exponent < 0)
    lines += fmt::format("const {} {} = {};\n", call.type.name, factor,
                         has_root ? "rsqrt(" + x + ")" : "1 / " + x);
  if (exponent > 0 && has_root) factors.push_back("sqrt(" + x + ")");
  return lines + fmt::format("return {};\n", fmt::join(factors, " * "));
}

class PowerWriter {
 public:
  PowerWriter(const Workpiece& piece, Draft& draft) : piece_(piece), draft_(draft), editor_(draft.editor) {}

  void multiply_out(const Node& call) {
    const double exponent = *exponent_of(call);
    const bool is_named = has_define(call[1], piece_.program) ||
                          call[1].has([](const Node& node) { return node.kind == Kind::reference; });
    const bool is_simple = call[0].kind == Kind::reference && call[0].type.name == call.type.name &&
                           !is_named && call.name != "powr" && exponent == std::floor(exponent) &&
                           exponent > 0 && exponent <= kLongestInline && editor_.is_written_out(call.span) &&
                           editor_.is_written_out(call.name_span()) && !has_define(call, piece_.program);
    if (is_simple)
      return editor_.replace(
          call.span,
          fmt::format("({})", fmt::join(Texts(factors_for(exponent), editor_.text_of(call[0])), " * ")));
    require_fixed_types(piece_);
    editor_.replace(call.name_span(), helper_for(call, exponent, is_named));
    if (!is_named)
      editor_.replace({piece_.program.text.chars.rfind(',', call[1].outer.begin), call.span.end - 1}, "");
  }

 private:
  // One whose exponent has a name takes it as an argument, and the compiler drops the test.
  std::string helper_for(const Node& call, double exponent, bool is_named) {
    std::string wanted =
        fmt::format("{}_{}{:g}{}", call.name, exponent < 0 ? "minus_" : "", std::abs(exponent),
                    call.type.name == "float" ? "" : "_" + call.type.name);
    std::ranges::replace(wanted, '.', '_');
    std::string& name = helpers_[{wanted, is_named}];
    if (!name.empty()) return name;
    name = draft_.global_name(wanted);
    const std::string lanes = call.type.is_vector() ? std::to_string(call.type.lanes) : "";
    const std::string exponent_type = call.name == "pown" ? "int" + lanes : call.type.name;
    const std::string differs =
        fmt::format("{} != {:g}{}", y_, exponent, exponent == std::floor(exponent) ? "" : "f");
    const std::string fallback = only_if({lanes.empty() ? differs : "any(" + differs + ")"},
                                         fmt::format("return {}({}, {});\n", call.name, x_, y_));
    const std::string head = fmt::format("{0} {1}({0} {2}{3})", call.type.name, name, x_,
                                         is_named ? fmt::format(", {} {}", exponent_type, y_) : "");
    editor_.insert_above(*call.enclosing(Kind::function),
                         block(head, (is_named ? fallback : "") + power_lines(call, exponent, x_, factor_)));
    return name;
  }

  const Workpiece& piece_;
  Draft& draft_;
  Editor& editor_;
  std::string x_ = draft_.local_name("base");
  std::string y_ = draft_.local_name("exponent");
  std::string factor_ = draft_.local_name("inverse");
  std::map<std::pair<std::string, bool>, std::string> helpers_;
};

void multiply_by_rsqrt(const Node& division, Editor& editor) {
  editor.replace(division.name_span(), "*");
  editor.replace(division[1].name_span(), "rsqrt");
}

// By the operation's name.
std::map<std::string, Nodes> cheap_operations(const Kernel& kernel) {
  std::map<std::string, Nodes> found;
  for (const Node* node :
       kernel.find([](const Node& one) { return !one.value && (exponent_of(one) || divides_by_root(one)); }))
    found[node->kind == Kind::call ? node->name : fact::kDivision].push_back(node);
  return found;
}

std::vector<Offer> offer_to_use_cheaper_built_ins(const Workpiece& piece) {
  Offer offer{.add_up = true};
  for (const auto& [name, nodes] : cheap_operations(piece.kernel)) {
    const fact::CheaperBuiltIns facts{{{name, name == fact::kDivision ? Form::rsqrt : Form::products}}};
    offer.steps.push_back({Cause::built_ins, facts, piece.places_of(nodes), {name}});
  }
  return {offer};
}

void use_cheaper_built_ins(const Step& step, const Workpiece& piece, Draft& draft) {
  require_uncalled(piece);
  PowerWriter powers(piece, draft);
  std::map<std::string, Nodes> operations = cheap_operations(piece.kernel);
  for (const std::string& name : step.targets) {
    require_safe_to_round(operations[name], piece.kernel);
    for (const Node* node : operations[name]) {
      if (node->kind == Kind::call) powers.multiply_out(*node);
      if (node->kind != Kind::call) multiply_by_rsqrt(*node, draft.editor);
    }
  }
  draft.rounds = true;
}

}  // namespace

bool has_exact_form(const Node& operation) {
  return exponent_of(operation) || divides_by_root(operation) ||
         (divides_by_root(*operation.parent) && &operation == &(*operation.parent)[1]);
}

const Transform kCheaperBuiltIns{"cheaper_built_ins", offer_to_use_cheaper_built_ins, use_cheaper_built_ins};

}  // namespace clwhy::why
