// Asks the compiler to unroll loops: wholly where it knows how often they run, and else by a factor.
#include "diagnose/why/transforms/unroll.hpp"

#include <algorithm>
#include <cmath>

#include "diagnose/why/analysis/loops.hpp"
#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/usual_values.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kMostUnrolled = 512;  // copies of a body, with those of the loops inside
constexpr double kMostInABlock = 1024;
constexpr std::size_t kUnrollFactor = 8;
constexpr std::size_t kMostLoops = 6;

// The copies of its innermost body that unrolling makes, if every loop in it has a known length.
std::optional<std::size_t> unrolled_size(const Node& loop, const Kernel& kernel) {
  const std::optional<Counted> counted = as_counted(loop, kernel);
  if (!counted || !counted->trips) return std::nullopt;
  std::size_t inner = 1;
  for (const Node* other :
       nodes_in(loop, [&](const Node& node) { return is_loop(node) && node.enclosing(Kind::loop) == &loop; }))
    inner = std::max(inner, unrolled_size(*other, kernel).value_or(kMostUnrolled + 1));
  return std::min(*counted->trips, kMostUnrolled + 1) * inner;
}

// Without the blanks after it. It is empty if the loop has none.
Span pragma_of(const Node& loop, const Program& program) {
  return {loop.outer.begin, loop.outer == loop.span
                                ? loop.span.begin
                                : program.text.chars.find_last_not_of(" \t\r\n", loop.span.begin - 1) + 1};
}

// The factor to unroll it by, where 0 is wholly.
std::optional<std::size_t> factor_for(const Node& loop, const Workpiece& piece) {
  const std::string pragma = pragma_of(loop, piece.program).of(piece.program.text.chars);
  const bool is_forbidden =
      pragma.starts_with('#') && (pragma.ends_with("nounroll") || pragma.ends_with("unroll 1"));
  if (!pragma.empty() && !is_forbidden) return std::nullopt;
  if (unrolled_size(loop, piece.kernel).value_or(SIZE_MAX) <= kMostUnrolled) return 0;
  const bool is_innermost = !piece.kernel.reaches(loop.body(), [&](const Node& node) {
    return (is_loop(node) && node.outer == node.span) || is_collective(node);
  });
  return is_innermost && as_counted(loop, piece.kernel) ? std::optional(kUnrollFactor) : std::nullopt;
}

std::vector<Offer> offer_to_unroll(const Workpiece& piece) {
  Offer offer{.add_up = true};
  // A block of outputs has its own copies of each long built-in, and more would take a compiler minutes.
  const bool is_large = piece.has_taken(kStage) || (!piece.candidate.parallel_counters.empty() &&
                                                    !costly_operations(piece.kernel).empty());
  const Nodes loops = is_large ? Nodes{} : piece.loops();
  for (std::size_t index = 0; index < loops.size() && offer.steps.size() < kMostLoops; ++index) {
    const std::optional<std::size_t> factor = factor_for(*loops[index], piece);
    if (!factor) continue;
    const Places places = piece.places_of({loops[index]});
    offer.steps.push_back({Cause::loop_overhead,
                           fact::RolledLoops{{{places.begin()->line, *factor}}},
                           places,
                           {std::to_string(index)}});
  }
  return {offer};
}

void add_pragma(const Node& loop, std::size_t factor, const Workpiece& piece, Editor& editor) {
  const std::string pragma = factor == 0 ? "unroll" : fmt::format("unroll {}", factor);
  const Span extent = extent_of(loop, piece.program);
  if (loop.outer != loop.span) return editor.replace(pragma_of(loop, piece.program), "#pragma " + pragma);
  if (piece.program.text.origins[extent.begin].token == 0)
    return editor.insert_before(loop, "#pragma " + pragma + "\n");
  editor.wrap({extent.begin, extent.begin + loop.name.size()}, "_Pragma(\"" + pragma + "\") ", "");
}

void unroll(const Step& step, const Workpiece& piece, Draft& draft) {
  const Nodes loops = piece.loops();
  const std::vector<Origin>& origins = piece.program.text.origins;
  for (const std::string& target : step.targets) {
    const std::size_t index = std::stoul(target);
    const std::optional<std::size_t> factor =
        index < loops.size() ? factor_for(*loops[index], piece) : std::nullopt;
    if (!factor) throw Unsupported("the loop is no longer there");
    for (const Node* copy : piece.kernel.find(is_loop)) {
      if (origins[copy->span.begin] == origins[loops[index]->span.begin])
        add_pragma(*copy, *factor, piece, draft.editor);
    }
  }
}

double usual_size(const Node& loop, const Workpiece& piece) {
  double inner = 1;
  for (const Node* other :
       nodes_in(loop, [&](const Node& node) { return is_loop(node) && node.enclosing(Kind::loop) == &loop; }))
    inner = std::max(inner, usual_size(*other, piece));
  return std::max(usual_iterations(loop, piece).value_or(HUGE_VAL), 1.0) * inner;
}

}  // namespace

void need_short_loops_unrolled(const Workpiece& piece) {
  if (piece.has_taken(kStage) || !costly_operations(piece.kernel).empty()) return;
  const auto is_over_outputs = [&](const Node& loop) { return piece.counts_outputs(loop); };
  const Nodes loops = nodes_in(piece.function, [&](const Node& loop) {
    return is_loop(loop) && loop.has(is_over_outputs) && !is_over_outputs(loop) &&
           !pragma_of(loop, piece.program).of(piece.program.text.chars).ends_with("unroll") &&
           !loop[kLoopCondition].children.empty() && !loop[kLoopCondition].children.back().value &&
           usual_size(loop, piece) <= kMostInABlock;
  });
  if (loops.empty()) return;
  throw Preparation{[loops](const Workpiece& same, Draft& draft) {
    for (const Node* loop : loops) add_pragma(*loop, 0, same, draft.editor);
  }};
}

const Transform kUnroll{"unroll", offer_to_unroll, unroll};

}  // namespace clwhy::why
