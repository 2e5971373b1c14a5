// Makes every double of a kernel a float. Whoever wrote them may have needed their digits or their range.
#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/float_literals.hpp"

namespace clwhy::why {
namespace {

// Each `double` and `doublen` in a declaration or a cast. The kernel's own parameters are the host's too.
std::vector<Span> double_words(const Workpiece& piece) {
  std::vector<Span> found;
  for (const Node* node : piece.kernel.find([&](const Node& one) {
         return one.kind == Kind::variable || one.kind == Kind::cast || one.kind == Kind::function ||
                (one.kind == Kind::parameter && one.parent != &piece.function);
       })) {
    const Span words{node->span.begin,
                     node->kind == Kind::cast ? node->children.back().outer.begin : node->name_at};
    for (const std::string lanes : {"", "2", "3", "4", "8", "16"})
      std::ranges::copy(find_word(piece.program.text.chars, words, "double" + lanes),
                        std::back_inserter(found));
  }
  return found;
}

std::vector<Offer> offer_to_narrow_variables(const Workpiece& piece) {
  const Nodes operations = double_operations(piece.kernel);
  const bool literals_suffice =
      double_words(piece).empty() && narrowable_literals(piece.kernel) == double_literals(piece.kernel);
  if (operations.empty() || literals_suffice) return {};
  return {{{{Cause::double_precision, fact::DoubleArithmetic{}, piece.places_of(operations)}}}};
}

void narrow_variables(const Step& /*step*/, const Workpiece& piece, Draft& draft) {
  require_safe_to_round(double_operations(piece.kernel), piece.kernel);
  require_uncalled(piece);
  for (const Node* literal : double_literals(piece.kernel)) make_float(*literal, piece, draft.editor);
  for (const Span word : double_words(piece))
    draft.editor.replace(word, "float" + word.of(piece.program.text.chars).substr(std::size("double") - 1));
  draft.rounds = true;
}

}  // namespace

const Transform kFloatVariables{.name = "float_variables",
                                .offers = offer_to_narrow_variables,
                                .apply = narrow_variables,
                                .is_inexact = true};

}  // namespace clwhy::why
