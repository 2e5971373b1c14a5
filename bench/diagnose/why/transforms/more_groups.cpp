// A loop that strides by the launch's size shares its iterations among however many work-items there are.
// This launches more of them, where the kernel does nothing else and the iterations are independent.
#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

const Node* grid_stride_loop(const Kernel& kernel, const Values& values) {
  const Polynomial id = Polynomial::symbol(query_symbol("get_global_id", 0));
  const Polynomial size = Polynomial::symbol(query_symbol("get_global_size", 0));
  for (const Node* loop : nodes_in(kernel.function(), is_loop)) {
    const std::optional<LoopRange> range = values.range_of(*loop);
    if (range && range->step != nullptr && values.of(*range->start) == id && values.of(*range->step) == size)
      return loop;
  }
  return nullptr;
}

std::vector<Offer> offer_to_launch_more_groups(const Workpiece& piece) {
  const Focus& original = piece.original;
  const Node* loop = grid_stride_loop(original.kernel(), Values(original.kernel()));
  if (loop == nullptr || !original.unit.trace || piece.launch.global.size() > 1 ||
      piece.relaunch != unchanged_launch(1))
    return {};
  const std::size_t items = piece.sides()[0];
  const std::size_t group = original.group_items();
  const auto iterations =
      static_cast<std::size_t>(std::max(original.unit.trace->loops.at(loop).mean_tests - 1, 1.0));
  const std::size_t units = piece.device().compute_units;
  Offer offer;
  for (const std::size_t factor :
       std::set{std::min(ceil_div(units * kItemsOnAUnit, items), iterations), iterations}) {
    const fact::TooFewGroups facts{
        original.launch().kernel, items / group, group, units, std::nullopt, items * factor};
    if (factor > 1)
      offer.steps.push_back({Cause::underfilled, facts, original.places_of({loop}), {}, {factor}});
  }
  return {offer};
}

void launch_more_groups(const Step& step, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  const Node* loop = grid_stride_loop(piece.kernel, piece.values);
  if (loop == nullptr || loop->parent != &piece.function.body())
    throw Unsupported("its loop does not always run");
  const auto asks = [](const Node& node) {
    return node.is_built_in() && node.name.starts_with("get_") && !node.name.starts_with("get_image");
  };
  for (const Node* statement : statements_of(piece.function.body())) {
    const Node& rest = statement == loop ? loop->body() : *statement;
    const bool only_names = statement->kind == Kind::declaration && !has_side_effects(rest, piece.kernel);
    const bool sees_launch =
        piece.kernel.reaches(rest, asks) ||
        std::ranges::any_of(variables_named(rest, piece.kernel), [&](const Node* variable) {
          const Node* first = initialiser_of(*variable);
          return variable != piece.values.range_of(*loop)->counter && !is_within(*variable, rest) &&
                 first != nullptr && piece.kernel.depends_on(*first, asks);
        });
    if (statement == loop ? sees_launch || piece.kernel.depends_on(*piece.values.range_of(*loop)->bound, asks)
                          : !only_names || reads_memory(rest, piece.kernel))
      throw Unsupported("what it does depends on the size of the launch");
  }
  if (!require_independent({loop}, piece.values, piece.sides()).empty())
    throw Unsupported("with one buffer passed twice, its iterations may depend on each other");
  draft.relaunch.global[0] = fmt::format("{{size0}} * {}", step.settings[0]);
}

}  // namespace

const Transform kMoreGroups{.name = "more_groups",
                            .offers = offer_to_launch_more_groups,
                            .apply = launch_more_groups,
                            .restructures = true};

}  // namespace clwhy::why
