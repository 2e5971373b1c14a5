// Build options that flush denormals or relax the rules of floating point. They reach every kernel of a file.
#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {
namespace {

bool is_float_operation(const Node& node) {
  return node.type.form == Type::Form::real && !node.value &&
         (node.kind == Kind::binary || node.is_built_in() ||
          (node.kind == Kind::assignment && node.name != "="));
}

std::vector<Offer> offer_to_add_math_option(const Workpiece& piece) {
  const Focus& original = piece.original;
  const Nodes operations = original.kernel().find(is_float_operation);
  if (operations.empty() || &original.unit != original.subject.units.data()) return {};
  Nodes repeated = operations;
  std::erase_if(repeated, [](const Node* node) { return node->enclosing(Kind::loop) == nullptr; });
  const Places hot = original.places_of(repeated.empty() ? operations : repeated);
  fact::StrictMath strict;
  Places costly;
  for (const auto& [name, nodes] : costly_operations(original.kernel())) {
    strict.operations.push_back(name);
    costly.merge(original.places_of(nodes));
  }
  std::vector<Offer> found{
      {{{Cause::denormals, fact::Denormals{}, hot, {"-cl-denorms-are-zero"}}}},
      {{{Cause::built_ins, strict, costly.empty() ? hot : costly, {"-cl-fast-relaxed-math"}}}}};
  std::erase_if(found, [&](const Offer& offer) {
    const std::string& option = offer.steps.front().targets.front();
    return piece.launch.has_option(option) || piece.candidate.options.contains(option);
  });
  return found;
}

void add_math_option(const Step& step, const Workpiece& piece, Draft& draft) {
  const Subject& subject = piece.original.subject;
  for (std::size_t index = 0; index < subject.launches.size(); ++index) {
    const std::shared_ptr<const Kernel>& kernel = subject.kernels[index];
    if (!kernel) throw Unsupported(subject.launches[index].kernel + " cannot be read");
    if (index == 0 || kernel != subject.kernels[index - 1])
      require_safe_to_round(kernel->find(is_float_operation), *kernel);
  }
  draft.options.insert(step.targets.front());
  draft.rounds = true;
}

}  // namespace

const Transform kMathOptions{
    .name = "math_options", .offers = offer_to_add_math_option, .apply = add_math_option, .is_inexact = true};

}  // namespace clwhy::why
