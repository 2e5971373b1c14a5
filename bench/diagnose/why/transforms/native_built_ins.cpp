// native_sin for sin, and so on. The device chooses their accuracy and their range.
#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/transforms/cheaper_built_ins.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

std::map<std::string, Nodes> with_native_forms(const Kernel& kernel) {
  std::map<std::string, Nodes> found = costly_operations(kernel);
  for (auto& named : found) {
    std::erase_if(named.second, [](const Node* node) {
      const bool divides = node->kind == Kind::binary && (*node)[0].type.name == node->type.name &&
                           (*node)[1].type.name == node->type.name;
      return !node->type.is_float() || has_exact_form(*node) ||
             !(divides || has_native_form(*node) || node->name == "pow");
    });
  }
  std::erase_if(found, [](const auto& named) { return named.second.empty(); });
  return found;
}

std::vector<Offer> offer_to_use_native_built_ins(const Workpiece& piece) {
  Offer offer{.add_up = true};
  for (const auto& [name, nodes] : with_native_forms(piece.kernel))
    offer.steps.push_back(
        {Cause::built_ins, fact::CheaperBuiltIns{{{name}}}, piece.places_of(nodes), {name}});
  return {offer};
}

void use_native_built_ins(const Step& step, const Workpiece& piece, Draft& draft) {
  require_uncalled(piece);
  require_fixed_types(piece);
  std::map<std::string, Nodes> operations = with_native_forms(piece.kernel);
  for (const std::string& name : step.targets) {
    require_safe_to_round(operations[name], piece.kernel);
    for (const Node* node : operations[name]) {
      if (node->kind == Kind::call) {
        draft.editor.replace(node->name_span(), "native_" + (name == "pow" ? "powr" : name));
        continue;
      }
      draft.editor.wrap(node->span, "native_divide(", ")");
      draft.editor.replace(node->name_span(), ",");
    }
  }
  draft.rounds = true;
}

}  // namespace

const Transform kNativeBuiltIns{.name = "native_built_ins",
                                .offers = offer_to_use_native_built_ins,
                                .apply = use_native_built_ins,
                                .is_inexact = true};

}  // namespace clwhy::why
