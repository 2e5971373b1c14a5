// Keeps a kernel's float sums in doubles. That shows how far from the true sum the original's own order is.
#include "diagnose/why/analysis/reductions.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

void widen_sums(const Step& /*step*/, const Workpiece& piece, Draft& draft) {
  std::set<const Node*> declarations;
  for (const Node* loop : nodes_in(piece.function, is_loop)) {
    for (const Reduction& sum : reductions_of(*loop, piece.values)) {
      const Type* type = &sum.variable->type;
      while (type->form == Type::Form::array) type = &type->target();
      if (sum.rounds() && type->name == "float" && sum.variable->kind == Kind::variable)
        declarations.insert(sum.variable->parent);
    }
  }
  for (const Node* declaration : declarations) {
    const Origin start = draft.editor.place_of(declaration->span);
    draft.editor.replace_in_file(
        {start.file, start.begin, draft.editor.place_of((*declaration)[0].name_span()).begin}, "double ");
  }
  draft.editor.insert_above(piece.function, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
}

}  // namespace

const Transform kWidenSums{.name = "widen_sums", .apply = widen_sums};

}  // namespace clwhy::why
