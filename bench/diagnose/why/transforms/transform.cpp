#include "diagnose/why/transforms/transform.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace clwhy::why {
namespace {

// Each without its spaces.
std::vector<std::string> bare_lines(const SourceFile& file) {
  std::vector<std::string> lines;
  std::istringstream text(file.text);
  for (std::string line; std::getline(text, line); lines.push_back(line))
    std::erase_if(line, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return lines;
}

std::string unused(const std::string& wanted, const std::function<bool(const std::string&)>& is_taken) {
  std::string name = wanted;
  for (int number = 2; is_taken(name); ++number)
    name = fmt::format("{}{}{}", wanted, std::isdigit(wanted.back()) != 0 ? "_" : "", number);
  return name;
}

}  // namespace

Workpiece::Workpiece(const Focus& original_unit, const Candidate& so_far, Launch present_launch,
                     Relaunch present_relaunch, std::shared_ptr<const Kernel> parsed)
    : original(original_unit),
      candidate(so_far),
      launch(std::move(present_launch)),
      relaunch(std::move(present_relaunch)),
      owner(std::move(parsed)),
      kernel(*owner),
      program(kernel.program()),
      function(kernel.function()),
      values(kernel),
      outline(program, !relaunch.kernel.empty()) {}

Nodes Workpiece::parameters() const {
  return nodes_in(function,
                  [&](const Node& node) { return node.kind == Kind::parameter && node.parent == &function; });
}

bool Workpiece::has_taken(const Transform& transform) const {
  return std::ranges::any_of(candidate.steps, [&](const Step& step) {
    return step.transform == &transform && &original.subject.units[step.unit] == &original.unit;
  });
}

bool Workpiece::counts_outputs(const Node& loop) const {
  return is_loop(loop) && !loop[kLoopCondition].children.empty() &&
         candidate.parallel_counters.contains(loop[kLoopCondition][0].name);
}

// A line that an earlier step has changed counts as the original's line that is most like it, or else as the
// kernel's first.
Places Workpiece::places_of(const Nodes& nodes) const {
  const std::vector<SourceFile>& own_files = original.program().sources.files;
  const SourceLine start = original.program().line_of(original.kernel().function());
  Places places;
  for (const Node* node : nodes) {
    const SourceLine now = program.line_of(*node);
    const SourceFile& file = *std::ranges::find(program.sources.files, now.file, &SourceFile::name);
    const auto own = std::ranges::find(own_files, file.name, &SourceFile::name);
    if (own != own_files.end() && own->text == file.text) {
      places.insert(now);
    } else if (own != own_files.end()) {
      const std::vector<std::string> lines = bare_lines(*own);
      const auto first =
          lines.begin() + static_cast<std::ptrdiff_t>(file.name == start.file ? start.line - 1 : 0);
      const std::string line = bare_lines(file).at(now.line - 1);
      const auto shared = [&](const std::string& old) {
        const auto head = std::ranges::mismatch(old, line).in1 - old.begin();
        const auto tail =
            std::mismatch(old.rbegin(), old.rend(), line.rbegin(), line.rend()).first - old.rbegin();
        return head + tail;
      };
      const auto found = std::ranges::max_element(first, lines.end(), {}, shared);
      if (found != lines.end() && 2 * shared(*found) > std::ssize(line))
        places.insert({file.name, static_cast<std::size_t>(found - lines.begin()) + 1});
    }
  }
  return places.empty() ? Places{start} : places;
}

std::optional<Formula> Workpiece::formula_of(const Polynomial& value) const {
  std::vector<std::string> terms;
  for (const auto& [monomial, coefficient] : value.terms()) {
    std::vector<std::string> factors(coefficient == 1 && !monomial.empty() ? 0 : 1,
                                     std::to_string(coefficient));
    for (const std::string& symbol : monomial) {
      if (symbol.starts_with("get_")) return std::nullopt;
      const Node& source = values.source_of(symbol);
      if (source.parent != &function || !values.is_fixed(source)) return std::nullopt;
      const std::size_t position = position_of(source);
      if (position >= original.launch().args.size() || !number_in(launch.args[position])) return std::nullopt;
      factors.push_back(old_side("arg", position));
    }
    terms.insert(terms.begin(), fmt::to_string(fmt::join(factors, " * ")));
  }
  return terms.empty() ? "0" : fmt::to_string(fmt::join(terms, " + "));
}

Nodes Workpiece::loops() const {
  Nodes found;
  std::ignore = kernel.reaches(function.body(), [&](const Node& node) {
    const auto is_its_copy = [&](const Node* other) {
      return program.text.origins[other->span.begin] == program.text.origins[node.span.begin];
    };
    if (is_loop(node) && std::ranges::none_of(found, is_its_copy)) found.push_back(&node);
    return false;
  });
  return found;
}

std::string Draft::local_name(const std::string& wanted) {
  const std::string& text = piece_.program.text.chars;
  return *names_
              .insert(unused(wanted,
                             [&](const std::string& name) {
                               return names_.contains(name) ||
                                      !find_word(text, {0, text.size()}, name).empty() ||
                                      std::ranges::count(piece_.program.defines, name, &Define::name) > 0;
                             }))
              .first;
}

std::string Draft::global_name(const std::string& wanted) {
  return *names_
              .insert(unused(wanted,
                             [&](const std::string& name) {
                               return names_.contains(name) || piece_.outline.mentions(name);
                             }))
              .first;
}

std::string Draft::shared_name(const std::string& wanted) {
  return shared_names_.contains(wanted) ? shared_names_.at(wanted)
                                        : shared_names_[wanted] = local_name(wanted);
}

// Those that only touch expressions come first, and those that hide the body in a function last.
std::span<const Transform* const> all_transforms() {
  static constexpr std::array kInOrder{
      &kFloatLiterals, &kCheaperBuiltIns, &kFloatVariables,  &kNativeBuiltIns, &kMathOptions,
      &kGlobalTable,   &kAccumulate,      &kCarry,           &kPadRows,        &kShrinkArray,
      &kTreeSum,       &kShareLoop,       &kMoreGroups,      &kPrivatise,      &kSpread,
      &kUnflatten,     &kSwapDimensions,  &kSplit,           &kCoarsen,        &kMergeGroups,
      &kInterchange,   &kStage,           &kLoadAhead,       &kRegroup,        &kRoundUp,
      &kUnroll,        &kSpecialise,      &kRestrictPointers};
  return kInOrder;
}

}  // namespace clwhy::why
