// Tells the compiler that a kernel's stores do not reach what it loads. Where one buffer could validly be
// passed twice, a comparison of the pointers chooses between that promise and the kernel as it was.
#include <algorithm>

#include "diagnose/why/transforms/body_function.hpp"

namespace clwhy::why {
namespace {

Variables plain_pointers(const Workpiece& piece) {
  Variables pointers;
  for (const Node* parameter : piece.parameters()) {
    if (parameter->type.form == Type::Form::pointer &&
        parameter->type.target().space == AddressSpace::global &&
        piece.program.spelling(*parameter).find("restrict") == std::string::npos)
      pointers.insert(parameter);
  }
  return pointers;
}

std::vector<Offer> offer_to_restrict_pointers(const Workpiece& piece) {
  fact::Aliasing facts;
  for (const Node* pointer : plain_pointers(piece)) facts.pointers.push_back(pointer->name);
  if (facts.pointers.size() < 2 || piece.has_taken(kRestrictPointers)) return {};
  Nodes repeated;  // in every iteration, at one address
  for (const Access& access : piece.kernel.accesses()) {
    const Node* loop = access.node->enclosing(Kind::loop);
    const auto moves = [&](const Node& part) { return piece.values.varies_in(part, *loop); };
    if (access.target().space() == AddressSpace::global && access.form == Access::Form::plain &&
        loop != nullptr && std::ranges::none_of(access.node->children, moves))
      repeated.push_back(access.node);
  }
  return {
      {{{Cause::aliasing, facts, piece.places_of(repeated.empty() ? Nodes{&piece.function} : repeated)}}}};
}

void restrict_pointers(const Step& /*step*/, const Workpiece& piece, Draft& draft) {
  require_uncalled(piece);
  if (!piece.kernel.obscurity().empty()) throw Unsupported(piece.kernel.obscurity());
  const Variables pointers = plain_pointers(piece);
  PointerPairs pairs;
  for (const Access& store : piece.kernel.accesses()) {
    for (const Access& other : piece.kernel.accesses()) {
      if (store.stores) pairs.merge(pointers_that_may_overlap(store, other, piece.values, piece.sides()));
    }
  }
  // Other defines may write to any of them.
  for (const Node* one : piece.outline.variability().empty() ? Variables{} : pointers) {
    for (auto other = pointers.upper_bound(one); other != pointers.end(); ++other) pairs.emplace(one, *other);
  }
  if (pairs.empty()) {
    for (const Node* pointer : pointers)
      draft.editor.wrap(pointer->name_span(), restrict_word(*pointer, piece), "");
    return;
  }
  BodyFunction body(piece, draft);
  const std::string distinct = draft.global_name(piece.function.name + "_distinct");
  body.write(comment("The same for buffers that do not overlap.") +
                 block(body.head(distinct, pointers), body.forwarded()),
             if_else({provisos_text({pairs})}, body.call(distinct), body.call(body.name())));
}

}  // namespace

const Transform kRestrictPointers{"restrict_pointers", offer_to_restrict_pointers, restrict_pointers};

}  // namespace clwhy::why
