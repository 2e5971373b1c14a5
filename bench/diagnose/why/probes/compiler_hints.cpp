// Things that the compiler could do if it were told more: arguments' values, restrict, and unrolling.
#include <algorithm>
#include <span>

#include "diagnose/why/probes/plan.hpp"
#include "diagnose/why/source/loops.hpp"

namespace clwhy::why {
namespace {

using Nodes = std::vector<const Node*>;

constexpr std::size_t kMostUnrolled = 512;  // copies of a body, with those of the loops inside
constexpr std::size_t kUnrollFactor = 8;
constexpr std::size_t kMostLoops = 6;

std::optional<double> number_in(const Argument& argument) {
  return std::visit(
      []<class T>(const T& value) -> std::optional<double> {
        if constexpr (std::is_same_v<T, Number>) return value.value;
        if constexpr (std::is_integral_v<T>) return static_cast<double>(value);
        return std::nullopt;
      },
      argument);
}

// The blanks before a statement that begins its line.
std::optional<std::string> indentation_of(const Node& statement, const Program& program) {
  const std::string blanks =
      Span{line_around(program.text.chars, statement.span.begin).begin, statement.span.begin}.of(
          program.text.chars);
  const bool begins_line = blanks.find_first_not_of(" \t") == std::string::npos &&
                           !program.text.origins[statement.span.begin].is_expansion;
  return begins_line ? std::optional(blanks) : std::nullopt;
}

Change compiled_in(std::size_t index, double value, const Planner& planner) {
  const Node& function = planner.kernel().function();
  const Node& parameter = function[index];
  std::string macro = function.name + "_" + parameter.name;
  std::ranges::transform(macro, macro.begin(), [](unsigned char letter) { return std::toupper(letter); });
  const std::string& text = planner.program().text.chars;
  while (!find_word(text, {0, text.size()}, macro).empty() ||
         std::ranges::count(planner.launch().defines, macro, &Define::name) > 0)
    macro += "_";
  Change change{.compiled = {{index, {macro, fmt::format("{:.0f}", value)}}}};
  const std::optional<std::string> indentation = indentation_of(function.body()[0], planner.program());
  for (const Span word : find_word(text, parameter.span, "const"))
    change.edits.replace({word.begin, word.end + 1}, "");
  const std::size_t open = function.body().span.begin;
  // Other launches of the kernel, which lack the define, keep their argument.
  change.edits.insert(
      indentation ? std::min(text.find_first_of("\r\n", open), function.body()[0].span.begin) : open + 1,
      fmt::format("\n#ifdef {0}\n{1}{2} = {0};\n#endif{3}", macro, indentation.value_or("  "), parameter.name,
                  indentation ? "" : "\n"));
  return change;
}

void plan_arguments(const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  Hypothesis hypothesis{.cause = Cause::run_time_arguments, .choice = PartChoice::some_of};
  using enum fact::RunTimeArgument::Purpose;
  for (std::size_t index = 0; index < kernel.parameter_count(); ++index) {
    const Node& parameter = kernel.function()[index];
    const std::optional<double> value = number_in(planner.launch().args[index]);
    const auto is_use = [&](const Node& node) {
      return node.kind == Kind::reference && node.declaration == parameter.name_at;
    };
    if (parameter.type.form != Type::Form::integer || !value || kernel.find(is_use).empty()) continue;
    const auto passes_it = [&](std::size_t sibling) {
      return number_in(planner.subject.launches[sibling].args[index]) == value;
    };
    if (!std::ranges::all_of(planner.siblings(), passes_it)) {
      planner.decline(Cause::run_time_arguments, fact::RunTimeArguments{{{parameter.name}}},
                      planner.places_of({&parameter}), "its value differs between launches");
      continue;
    }
    Nodes users = kernel.find([&](const Node& node) {
      const bool divides = (node.kind == Kind::binary || node.kind == Kind::assignment) &&
                           (node.name.starts_with('/') || node.name.starts_with('%'));
      return divides && kernel.depends_on(node[1], is_use);
    });
    const bool is_divisor = !users.empty();
    if (users.empty())
      users = kernel.find([&](const Node& node) {
        return node.kind == Kind::loop && kernel.depends_on(node[kLoopCondition], is_use);
      });
    const auto purpose = is_divisor ? divisor : users.empty() ? other : loop_bound;
    hypothesis.parts.push_back({fact::RunTimeArguments{{{parameter.name, purpose}}},
                                for_launches(planner.siblings(), compiled_in(index, *value, planner)),
                                planner.places_of(users.empty() ? kernel.find(is_use) : users)});
  }
  planner.propose(hypothesis);
}

// Its address is the same in every trip.
bool stays_put(const Access& access, const Planner& planner) {
  const Node* loop = access.node->enclosing(Kind::loop);
  return loop != nullptr && !access.node->has([&](const Node& node) {
    const Node* variable = node.kind == Kind::reference ? planner.program().declaration_of(node) : nullptr;
    return variable != nullptr &&
           (loop->span.holds(variable->name_at) || planner.kernel().changes(*variable, *loop));
  });
}

void plan_restrict(const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  const std::string& text = planner.program().text.chars;
  Edits edits;
  std::vector<std::string> names;
  for (const Node& parameter : std::span(kernel.function().children).first(kernel.parameter_count())) {
    const std::size_t star = text.rfind('*', parameter.name_at);
    if (parameter.type.form != Type::Form::pointer || parameter.type.target().space != AddressSpace::global ||
        !parameter.span.holds(star))
      continue;
    if (parameter.span.of(text).find("restrict") != std::string::npos) continue;
    edits.insert(parameter.name_at,
                 star + 1 == parameter.name_at && text[star - 1] != ' ' ? " restrict " : "restrict ");
    names.push_back(parameter.name);
  }
  if (names.empty()) return;
  Nodes accumulators;
  std::vector<std::string> accumulated;
  for (const Access& access : kernel.accesses()) {
    if (access.target().space() != AddressSpace::global || access.form != Access::Form::plain ||
        !stays_put(access, planner))
      continue;
    accumulators.push_back(access.node);
    if (access.stores) accumulated.push_back(access.target().name());
  }
  const Places places = planner.places_of(accumulators.empty() ? Nodes{&kernel.function()} : accumulators);
  const auto gets_one_twice = [&](std::size_t index) {
    const std::vector<Argument>& args = planner.subject.launches[index].args;
    return std::ranges::any_of(args, [&](const Argument& one) {
      return std::holds_alternative<std::string>(one) && std::ranges::count(args, one) > 1;
    });
  };
  const fact::Aliasing facts{names, accumulated};
  if (std::ranges::any_of(planner.siblings(), gets_one_twice))
    return planner.decline(Cause::aliasing, facts, places, "one buffer is passed twice");
  planner.propose({.cause = Cause::aliasing,
                   .parts = {{facts, for_launches(planner.siblings(), {.edits = edits}), places}}});
}

// The copies of its innermost body that unrolling makes, if every loop in it has known trips.
std::optional<std::size_t> unrolled_size(const Node& loop, const Kernel& kernel) {
  const std::optional<Counted> counted = as_counted(loop, kernel);
  if (!counted || !counted->trips) return std::nullopt;
  std::size_t inner = 1;
  for (const Node* other : kernel.find(
           [&](const Node& node) { return node.kind == Kind::loop && node.enclosing(Kind::loop) == &loop; }))
    inner = std::max(inner, unrolled_size(*other, kernel).value_or(kMostUnrolled + 1));
  return std::min(*counted->trips, kMostUnrolled + 1) * inner;
}

void plan_unrolling(const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  const std::string& text = planner.program().text.chars;
  std::map<SourceLine, Part> parts;  // a helper's copies share a line
  for (const Node* loop : kernel.find(Kind::loop)) {
    const bool is_whole = unrolled_size(*loop, kernel).value_or(SIZE_MAX) <= kMostUnrolled;
    const bool is_innermost = !kernel.reaches(
        loop->body(), [](const Node& node) { return node.kind == Kind::loop || is_collective(node); });
    if (!is_whole && !(is_innermost && as_counted(*loop, kernel))) continue;
    const std::string pragma = is_whole ? "unroll" : fmt::format("unroll {}", kUnrollFactor);
    const std::size_t before = text.find_last_not_of(" \t\r\n", loop->span.begin - 1);
    const Span line{line_around(text, before).begin, before + 1};
    Edits edits;
    if (line.of(text).find("unroll") == std::string::npos) {
      const std::optional<std::string> indentation = indentation_of(*loop, planner.program());
      edits.insert(loop->span.begin, indentation ? fmt::format("#pragma {}\n{}", pragma, *indentation)
                                                 : fmt::format("_Pragma(\"{}\") ", pragma));
    } else if (line.of(text).ends_with("nounroll") || line.of(text).ends_with("unroll 1")) {
      edits.replace(
          {text.find_first_not_of(" \t", text.find("pragma", line.begin) + std::string_view("pragma").size()),
           line.end},
          pragma);
    }
    const SourceLine place = planner.program().line_of(*loop);
    if (edits.empty() || (!parts.contains(place) && parts.size() == kMostLoops)) continue;
    Part& part = parts[place];
    part = {fact::RolledLoops{{{place.line, is_whole ? 0 : kUnrollFactor}}},
            *merged(part.rewrite, for_launches(planner.siblings(), {.edits = edits})),
            {place}};
  }
  Hypothesis hypothesis{.cause = Cause::loop_overhead, .choice = PartChoice::some_of};
  for (const auto& entry : parts) hypothesis.parts.push_back(entry.second);
  planner.propose(hypothesis);
}

}  // namespace

void plan_compiler_hints(const Planner& planner) {
  if (!planner.is_first_of_its_kernel()) return;
  plan_arguments(planner);
  plan_restrict(planner);
  plan_unrolling(planner);
}

}  // namespace clwhy::why
