#include "diagnose/why/transforms/grid_stride.hpp"

#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/plain_loops.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

void give_each_iteration_a_work_item(const Formula& iterations, const Workpiece& piece, Draft& draft) {
  const Node& loop = *grid_stride_loop(piece.kernel, piece.values);
  const Node& counter = *piece.values.range_of(loop)->counter;
  const std::string name = is_within(counter, loop) ? counter.name : draft.local_name("own_" + counter.name);
  const Substitution renamed = renaming({{&counter, name}}, piece.program);
  Editor& editor = draft.editor;
  editor.replace_statement(
      loop, fmt::format("const {} {} = get_global_id(0);\n", type_text(counter, editor), name) +
                block("if (" + editor.text_of(loop[kLoopCondition], renamed) + ")",
                      body_lines(loop.body(), editor, renamed)));
  draft.relaunch.global[0] = fmt::format("max({}, 1)", iterations);
  draft.relaunch.group.clear();
}

}  // namespace

const Node* grid_stride_loop(const Kernel& kernel, const Values& values) {
  for (const Node* loop : nodes_in(kernel.function(), is_loop)) {
    const std::optional<LoopRange> range = values.range_of(*loop);
    if (range && range->step != nullptr && is_global_id(values.of(*range->start)) &&
        is_global_size(values.of(*range->step)))
      return loop;
  }
  return nullptr;
}

void require_any_launch_size(const Workpiece& piece) {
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
    throw Unsupported("for some arguments, its iterations may depend on each other");
}

void need_no_grid_stride(const Workpiece& piece) {
  if (piece.relaunch.is_open || piece.launch.global.size() > 1 || global_sizes(piece.kernel).empty() ||
      !piece.outline.variability().empty() || !dependence_on_groups(piece.kernel).empty())
    return;
  need_own_kernel(piece);
  need_plain_loops(piece);
  try {
    require_any_launch_size(piece);
  } catch (const Unsupported&) {
    return;  // each work-item keeps its iterations
  }
  const Node& loop = *grid_stride_loop(piece.kernel, piece.values);
  const LoopRange range = *piece.values.range_of(loop);
  const std::optional<Formula> iterations =
      piece.formula_of(piece.values.of(*range.bound) + (range.is_inclusive ? 1 : 0));
  if (iterations && jumps_out_of(loop.body()).empty())
    throw Preparation{std::bind_front(give_each_iteration_a_work_item, *iterations)};
}

}  // namespace clwhy::why
