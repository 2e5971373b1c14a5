// A literal such as 0.5 is a double, and takes its expression with it. This makes it a float, where nothing
// else in the expression is a double and the result becomes a float anyway.
#include "diagnose/why/transforms/float_literals.hpp"

#include <algorithm>
#include <cmath>

#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

// A constant beyond this, or beyond its reciprocal, is there to bring a product back into range.
constexpr double kOrdinary = 0x1p20;

bool is_wide_integer(const Node& node) {
  return node.type.form == Type::Form::integer && node.type.bytes > 2 && !node.value;
}

// A double expression, as far as a float could not follow it.
class Reach {
 public:
  explicit Reach(const Node& expression) {
    const bool multiplies = factors_of(expression) > 1;
    keeps_range_ &= !(multiplies && has_extreme_constant_);
  }

  [[nodiscard]] bool keeps_range() const { return keeps_range_; }

 private:
  // The floats that are multiplied in it. A product of two can leave a float's range and come back.
  std::size_t factors_of(const Node& node) {
    if (node.value) {
      const double size = std::abs(*node.value);
      keeps_range_ &= (size == 0 || std::isnormal(static_cast<float>(size))) && !node.has(is_double_name);
      has_extreme_constant_ |= size != 0 && (size > kOrdinary || size < 1 / kOrdinary);
      return 0;
    }
    if (!node.type.is_double()) return node.type.form == Type::Form::real ? 1 : 0;
    const bool is_call = node.is_built_in() && std::ranges::none_of(node.children, [](const Node& part) {
                           return part.type.is_address();
                         });
    keeps_range_ &=
        is_call || node.kind == Kind::binary || node.kind == Kind::conditional || node.is(Kind::unary, "-");
    std::vector<std::size_t> parts;
    parts.reserve(node.children.size());
    for (const Node& part : node.children) parts.push_back(factors_of(part));
    const std::size_t most = parts.empty() ? 0 : std::ranges::max(parts);
    if (node.is(Kind::binary, "+") || node.is(Kind::binary, "-")) {
      const auto drowns_digits = [](const Node& part) {
        return is_wide_integer(part) || std::abs(part.value.value_or(0)) > kOrdinary;
      };
      keeps_range_ &= std::ranges::none_of(node.children, drowns_digits);
    }
    if (!is_call && !node.is(Kind::binary, "*") && !node.is(Kind::binary, "/")) return most;
    const bool shrinks = node.is(Kind::binary, "/") ? parts[1] > 1 || (parts[0] > 1 && parts[1] > 0)
                                                    : is_call && !node.name.starts_with("exp") && most > 1;
    const bool is_stepped =
        is_call &&
        std::set<std::string>{"floor", "ceil", "round", "rint", "trunc", "fmod", "step"}.contains(node.name);
    keeps_range_ &=
        !shrinks && !is_stepped && !node.name.starts_with("convert_") && !node.name.starts_with("as_");
    if (is_call) return node.name.starts_with("exp") || node.name.starts_with("pow") ? 2 : 1;
    return parts[0] + parts[1];
  }

  static bool is_double_name(const Node& node) {
    return node.type.is_double() && (node.kind == Kind::reference || node.kind == Kind::cast);
  }

  bool keeps_range_ = true;
  bool has_extreme_constant_ = false;
};

bool ends_as_float(const Node& expression, const Kernel& kernel) {
  const Node& user = *expression.parent;
  const Node* callee = user.kind == Kind::call ? kernel.program().declaration_of(user) : nullptr;
  if (callee != nullptr) return (*callee)[&expression - user.children.data()].type.is_float();
  if (is_return(user)) {
    const Nodes calls = kernel.find([&](const Node& node) {
      return node.kind == Kind::call && node.declaration == user.enclosing(Kind::function)->name_at;
    });
    return std::ranges::all_of(calls, [](const Node* call) { return call->type.is_float(); });
  }
  if (user.kind != Kind::binary) return user.type.is_float();
  // A comparison comes out the same if the constant is a float's value already.
  const Node& other = user[&expression == &user[0] ? 1 : 0];
  return other.type.is_float() && expression.value &&
         static_cast<float>(*expression.value) == *expression.value;
}

std::vector<Offer> offer_to_narrow_literals(const Workpiece& piece) {
  const Nodes literals = narrowable_literals(piece.kernel);
  const Nodes operations = double_operations(piece.kernel);
  if (literals.empty() || operations.empty()) return {};
  return {{{{Cause::double_precision, fact::DoubleArithmetic{literals.front()->name},
             piece.places_of(operations)}}}};
}

void narrow_literals(const Step& /*step*/, const Workpiece& piece, Draft& draft) {
  require_safe_to_round(double_operations(piece.kernel), piece.kernel);
  require_uncalled(piece);
  require_fixed_types(piece);
  if (is_in_unseen_code(piece, {"double"})) throw Unwritable("other defines give it double variables");
  for (const Node* literal : narrowable_literals(piece.kernel)) make_float(*literal, piece, draft.editor);
  draft.rounds = true;
}

}  // namespace

Nodes double_operations(const Kernel& kernel) {
  const auto is_double_buffer = [](const Access& access) {
    return access.type.is_double() && access.target().is_pointee;
  };
  if (std::ranges::any_of(kernel.accesses(), is_double_buffer)) return {};
  return kernel.find([](const Node& node) {
    const auto is_double = [](const Node& one) { return one.type.is_double(); };
    return (node.kind == Kind::binary || node.kind == Kind::assignment || node.kind == Kind::call) &&
           !node.value && (is_double(node) || std::ranges::any_of(node.children, is_double));
  });
}

Nodes double_literals(const Kernel& kernel) {
  return kernel.find([](const Node& node) { return node.kind == Kind::literal && node.type.is_double(); });
}

Nodes narrowable_literals(const Kernel& kernel) {
  Nodes literals = double_literals(kernel);
  std::erase_if(literals, [&](const Node* literal) {
    const Node* whole = literal;
    while (whole->parent->type.is_double() && whole->parent->kind != Kind::variable) whole = whole->parent;
    const bool is_folded = whole->value && whole->parent->kind != Kind::binary &&
                           (whole->parent->kind != Kind::assignment || whole->parent->name == "=");
    return is_folded || !ends_as_float(*whole, kernel) || !Reach(*whole).keeps_range();
  });
  return literals;
}

void make_float(const Node& literal, const Workpiece& piece, Editor& editor) {
  if (literal.name.starts_with("M_")) return editor.replace(literal.span, literal.name + "_F");
  if (!has_define(literal, piece.program) && std::isalpha(literal.name[0]) == 0)
    return editor.replace(literal.span, literal.name + "f");
  // A define keeps its name, so the cast goes before that.
  for (const Node* constant = &literal; constant->value; constant = constant->parent) {
    for (const Span span : {constant->span, constant->outer}) {
      if (editor.is_written_out(span)) return editor.wrap(span, "(float)", "");
    }
  }
  editor.wrap(literal.span, "(float)", "");
}

const Transform kFloatLiterals{"float_literals", offer_to_narrow_literals, narrow_literals};

}  // namespace clwhy::why
