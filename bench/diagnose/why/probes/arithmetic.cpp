// Doubles, costly built-ins and divisions.
#include <algorithm>
#include <cmath>

#include "diagnose/why/probes/plan.hpp"
#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

using Nodes = std::vector<const Node*>;

const std::set<std::string> kWithNativeForm{"exp", "exp2", "exp10", "log",  "log2",  "log10",
                                            "sin", "cos",  "tan",   "sqrt", "rsqrt", "powr"};
const std::set<std::string> kOtherCostly{
    "pow",  "pown",   "rootn",  "cbrt",  "expm1",     "log1p", "asin",      "acos",  "atan",  "atan2",
    "sinh", "cosh",   "tanh",   "asinh", "acosh",     "atanh", "sinpi",     "cospi", "tanpi", "erf",
    "erfc", "tgamma", "lgamma", "fmod",  "remainder", "hypot", "normalize", "sincos"};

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

bool is_costly(const Node& node) {
  return is_division(node, Type::Form::real) ||
         (node.is_built_in() && (kWithNativeForm.contains(node.name) || kOtherCostly.contains(node.name)));
}

std::map<std::string, Nodes> costly_operations(const Kernel& kernel) {
  std::map<std::string, Nodes> by_name;
  for (const Node* node : kernel.find(is_costly))
    by_name[node->kind == Kind::call ? node->name : fact::kDivision].push_back(node);
  return by_name;
}

// A value that is rounded another way must not become an address either.
void require_safe_to_round(const Nodes& nodes, const Kernel& kernel) {
  const Consequences found =
      follow(kernel, {.values = {nodes.begin(), nodes.end()}, .tolerates_early_exits = true});
  if (!found.danger.empty()) throw Unsupported(found.danger);
}

void make_float(const Node& literal, const Program& program, Edits& edits) {
  const Origin& origin = program.text.origins[literal.span.begin];
  const auto spells_it = [&](const SourceFile& file) {
    return !find_word(file.text, {0, file.text.size()}, literal.name).empty();
  };
  const bool is_compilers_macro = is_word_letter(literal.name[0]) && std::isdigit(literal.name[0]) == 0;
  const bool is_experiments_define =
      origin.is_expansion && std::ranges::none_of(program.sources.files, spells_it);
  if (literal.name.starts_with("M_")) {
    edits.replace(literal.span, literal.name + "_F");
  } else if (is_compilers_macro || is_experiments_define) {
    edits.wrap(literal.span, "(float)", "");
  } else {
    edits.replace(literal.span, literal.name + "f");
  }
}

void plan_doubles(const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  const auto is_double_buffer = [](const Access& access) {
    return access.type.is_double() && access.target().is_pointee;
  };
  if (std::ranges::any_of(kernel.accesses(), is_double_buffer)) return;
  const Nodes literals =
      kernel.find([](const Node& node) { return node.kind == Kind::literal && node.type.is_double(); });
  Edits suffixes;
  for (const Node* literal : literals) make_float(*literal, planner.program(), suffixes);
  Edits types = suffixes;
  Nodes declared;
  for (const Node* node : kernel.find([&](const Node& one) {
         const bool is_own_parameter = one.kind == Kind::parameter && one.parent != &kernel.function();
         return one.kind == Kind::variable || one.kind == Kind::cast || one.kind == Kind::function ||
                is_own_parameter;
       })) {
    const Span words{node->span.begin,
                     node->kind == Kind::cast ? node->children.back().outer.begin : node->name_at};
    for (const std::string lanes : {"", "2", "3", "4", "8", "16"}) {
      for (const Span word : find_word(planner.program().text.chars, words, "double" + lanes)) {
        types.replace(word, "float" + lanes);
        declared.push_back(node);
      }
    }
  }
  const Nodes sums = kernel.find([](const Node& node) {
    return (node.kind == Kind::binary || node.kind == Kind::assignment || node.kind == Kind::call) &&
           !node.value &&
           (node.type.is_double() ||
            std::ranges::any_of(node.children, [](const Node& part) { return part.type.is_double(); }));
  });
  if (sums.empty()) return;
  const Places places = planner.places_of(sums);
  planner.or_not_tried(Cause::double_precision, fact::DoubleArithmetic{}, places, [&] {
    require_safe_to_round(sums, kernel);
    Hypothesis hypothesis{.cause = Cause::double_precision, .may_round = true};
    if (!literals.empty())
      hypothesis.parts.push_back({fact::DoubleArithmetic{literals.front()->name},
                                  for_launches(planner.siblings(), {.edits = suffixes}), places});
    if (!declared.empty())
      hypothesis.parts.push_back(
          {fact::DoubleArithmetic{}, for_launches(planner.siblings(), {.edits = types}), places});
    planner.propose(hypothesis);
  });
}

// x to a whole or half power, as products and a root.
std::optional<std::string> power_of(const std::string& x, double exponent) {
  constexpr double kLargest = 12;
  const double size = std::abs(exponent);
  if (size == 0 || size > kLargest || 2 * size != std::floor(2 * size)) return std::nullopt;
  const bool has_root = size != std::floor(size);
  if (exponent == -0.5) return "rsqrt(" + x + ")";
  if (has_root && exponent < 0)
    return fmt::format("rsqrt({})", fmt::join(std::vector(static_cast<std::size_t>(2 * size), x), " * "));
  std::vector<std::string> factors(static_cast<std::size_t>(size), x);
  if (has_root) factors.push_back("sqrt(" + x + ")");
  return fmt::format(fmt::runtime(exponent > 0 ? "({})" : "(1 / ({}))"), fmt::join(factors, " * "));
}

// Above the comment of the first function that calls pow.
void add_before_first_power(const std::string& definition, const Program& program, Edits& edits) {
  const Node& user = *std::ranges::find_if(program.root.children, [](const Node& function) {
    return function.has([](const Node& node) { return node.is_built_in() && node.name.starts_with("pow"); });
  });
  const std::string& text = program.text.chars;
  std::size_t at = user.span.begin;
  const std::size_t line_end = at == 0 ? at : text.find('\n', text.find_last_not_of(" \t\r\n", at - 1));
  const auto file_at = [&](std::size_t position) { return program.text.origins[position].file; };
  if (line_end < at && file_at(line_end) == file_at(at) && !program.text.origins[line_end].is_expansion)
    at = line_end + 1;
  edits.insert(at, at < user.span.begin ? "\n" + definition + "\n" : definition + "\n\n");
}

// Returns whether it could.
bool multiply_out(const Node& call, const Program& program, Edits& edits) {
  if (!call.name.starts_with("pow")) return false;
  const Node* given = &call[1];
  while (!given->value && given->type.is_vector() && !is_place(*given) && given->kind != Kind::call &&
         given->kind != Kind::unary && (given->children.size() == 1 || given->kind == Kind::cast))
    given = &given->children.back();  // (float4)(2.0f)
  if (!given->value || !power_of("x", *given->value)) return false;
  const double exponent = *given->value;
  if (call[0].kind == Kind::reference && call[0].type.name == call.type.name &&
      !program.text.origins[call[0].span.begin].is_expansion) {
    edits.replace(call.span, *power_of(call[0].name, exponent));
    return true;
  }
  std::string name = exponent < 0 ? "rsqrt" : "sqrt";
  if (std::abs(exponent) != 0.5) {
    name = fmt::format("pow_{}{:g}_{}", exponent < 0 ? "minus_" : "", std::abs(exponent), call.type.name);
    std::ranges::replace(name, '.', '_');
    const std::string body = *power_of("x", exponent);
    add_before_first_power(fmt::format("{0} {1}({0} x) {{ return {2}; }}", call.type.name, name,
                                       body[0] == '(' ? body.substr(1, body.size() - 2) : body),
                           program, edits);
  }
  edits.replace(call.name_span(), name);
  edits.replace({call[0].outer.end, call[1].outer.end}, "");
  return true;
}

void make_native(const Node& node, Edits& edits) {
  if (!node.type.is_float()) return;
  if (node.kind == Kind::call && (kWithNativeForm.contains(node.name) || node.name == "pow")) {
    edits.replace(node.name_span(), "native_" + (node.name == "pow" ? "powr" : node.name));
  } else if (node.kind == Kind::binary && node[0].type.name == node.type.name &&
             node[1].type.name == node.type.name) {
    edits.wrap(node.span, "native_divide(", ")");
    edits.replace({node[0].outer.end, node[1].outer.begin}, ", ");
  }
}

bool divides_by_root(const Node& node) {
  return node.is(Kind::binary, "/") && node[1].is(Kind::call, "sqrt") && node[1].is_built_in();
}

// Returns whether the node is the division or the root of a / sqrt(b).
bool multiply_by_rsqrt(const Node& node, Edits& edits) {
  if (!divides_by_root(node)) return divides_by_root(*node.parent) && &node == &(*node.parent)[1];
  const bool is_reciprocal = node[0].value == 1 && node[1].outer == node[1].span;
  edits.replace(is_reciprocal ? Span{node.span.begin, node[1].span.begin} : node.name_span(),
                is_reciprocal ? "" : "*");
  edits.replace(node[1].name_span(), "rsqrt");
  return true;
}

void plan_cheaper_built_ins(const Planner& planner) {
  Hypothesis hypothesis{.cause = Cause::built_ins, .choice = PartChoice::some_of};
  using Form = fact::CheaperForm::Form;
  for (const auto& named : costly_operations(planner.kernel())) {
    const std::string& name = named.first;
    Edits products;
    Edits natives;
    Nodes multiplied;
    Nodes others;
    Edits roots;
    Nodes rooted;
    for (const Node* node : named.second) {
      if (multiply_by_rsqrt(*node, roots)) {
        rooted.push_back(node);
        continue;
      }
      const bool is_multiplied = node->kind == Kind::call && multiply_out(*node, planner.program(), products);
      if (!is_multiplied) make_native(*node, natives);
      (is_multiplied ? multiplied : others).push_back(node);
    }
    const auto add = [&](Form form, const Edits& edits, const Nodes& nodes) {
      if (edits.empty()) return;
      const fact::CheaperBuiltIns facts{{{name, form}}};
      planner.or_not_tried(Cause::built_ins, facts, planner.places_of(nodes), [&] {
        require_safe_to_round(nodes, planner.kernel());
        hypothesis.parts.push_back(
            {facts, for_launches(planner.siblings(), {.edits = edits}), planner.places_of(nodes)});
      });
    };
    add(Form::rsqrt, roots, rooted);
    add(Form::products, products, multiplied);
    add(Form::native, natives, others);
  }
  planner.propose(hypothesis);
}

void leave_out(const Node& node, Edits& edits) {
  if (node.kind != Kind::call)
    return edits.replace({node.name_at, node.name_at + 1}, node.name[0] == '%' ? "&" : "*");
  edits.replace(node.name_span(), "");
  if (node.children.size() < 2) return;
  const bool has_output = node[1].type.is_address();
  edits.wrap(node[0].outer, "(", ")", 4);
  edits.replace({node[0].outer.end, node[1].outer.begin}, has_output ? " + (*" : " + (");
  edits.wrap(node[1].outer, "", has_output ? " = 1)" : ")", 4);
}

void plan_left_out(const Planner& planner, Cause cause,
                   const std::vector<std::pair<Facts, Nodes>>& operations) {
  Hypothesis hypothesis{.cause = cause, .evidence = Evidence::upper_bound, .choice = PartChoice::all_of};
  for (const auto& named : operations) {
    planner.or_not_tried(cause, named.first, planner.places_of(named.second), [&] {
      Change change;
      for (const Node* node : named.second) leave_out(*node, change.edits);
      hypothesis.parts.push_back(
          {named.first, planner.made_safe(change, {.values = {named.second.begin(), named.second.end()}}),
           planner.places_of(named.second)});
    });
  }
  planner.propose(hypothesis);
}

}  // namespace

// They hold for every launch of the case.
void plan_options(const Planner& planner) {
  const Subject& subject = planner.subject;
  const auto is_float_operation = [](const Node& node) {
    return node.type.form == Type::Form::real && !node.value &&
           (node.kind == Kind::binary || node.is_built_in() ||
            (node.kind == Kind::assignment && node.name != "="));
  };
  const Nodes operations = planner.kernel().find(is_float_operation);
  if (operations.empty()) return;
  const Nodes costly = planner.kernel().find(is_costly);
  Nodes repeated = operations;
  std::erase_if(repeated, [](const Node* node) { return node->enclosing(Kind::loop) == nullptr; });
  const Places hot = planner.places_of(repeated.empty() ? operations : repeated);
  const auto add = [&](Cause cause, const std::string& option, const Places& places, const Facts& facts) {
    if (planner.launch().user && planner.launch().user->options.find(option) != std::string::npos) return;
    planner.or_not_tried(cause, facts, places, [&] {
      Rewrite rewrite;
      for (std::size_t index = 0; index < subject.launches.size(); ++index) {
        if (!subject.kernels[index]) throw Unsupported(subject.launches[index].kernel + " cannot be read");
        require_safe_to_round(subject.kernels[index]->find(is_float_operation), *subject.kernels[index]);
        rewrite.changes[index].options = {option};
      }
      planner.propose({.cause = cause, .parts = {{facts, rewrite, places}}});
    });
  };
  add(Cause::denormals, "-cl-denorms-are-zero", hot, fact::Denormals{});
  std::vector<std::string> names;
  for (const auto& named : costly_operations(planner.kernel())) names.push_back(named.first);
  add(Cause::built_ins, "-cl-fast-relaxed-math", costly.empty() ? hot : planner.places_of(costly),
      fact::StrictMath{names});
}

void plan_arithmetic(const Planner& planner) {
  if (planner.is_first_of_its_kernel()) {
    plan_doubles(planner);
    plan_cheaper_built_ins(planner);
  }
  std::vector<std::pair<Facts, Nodes>> costly;
  for (const auto& [name, nodes] : costly_operations(planner.kernel()))
    costly.emplace_back(fact::CostlyOperations{{name}}, nodes);
  plan_left_out(planner, Cause::built_ins, costly);
  const Nodes divisions =
      planner.kernel().find([](const Node& node) { return is_division(node, Type::Form::integer); });
  if (divisions.empty()) return;
  const bool is_wide = std::ranges::any_of(
      divisions, [](const Node* node) { return node->type.name.find("long") != std::string::npos; });
  plan_left_out(planner, Cause::integer_division, {{fact::IntegerDivision{is_wide}, divisions}});
}

}  // namespace clwhy::why
