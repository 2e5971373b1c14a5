// Constant memory can serve one address at a time. This moves an argument to global memory, which the host
// passes in the same way.
#include <algorithm>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

std::vector<Offer> offer_to_move_to_global(const Workpiece& piece) {
  const Focus& original = piece.original;
  std::map<Location, Accesses> tables;
  for (const Access& access : original.kernel().accesses()) {
    if (access.target().space() == AddressSpace::constant && access.target().is_pointee)
      tables[access.target()].push_back(&access);
  }
  std::vector<Offer> found;
  for (const auto& [table, accesses] : tables) {
    fact::ConstantTable facts{table.name()};
    for (const Access* access : accesses)
      facts.addresses = std::max(facts.addresses, original.on_cpu() ? 1 : addresses_read(*access, original));
    found.push_back(
        {{{Cause::constant_memory, facts, original.places_of(nodes_of(accesses)), {table.name()}}}});
  }
  return found;
}

// The parameter, and every pointer and cast that leads to the same buffer.
void move_to_global(const Step& step, const Workpiece& piece, Draft& draft) {
  require_uncalled(piece);
  if (is_in_unseen_code(piece, {"constant", "__constant", step.targets.front().c_str()}))
    throw Unwritable("code that other defines would compile may use it as constant memory");
  const Nodes parameters = piece.parameters();
  const Node& table = **std::ranges::find(parameters, step.targets.front(), &Node::name);
  const std::string& text = piece.program.text.chars;
  const auto change = [&](Span words) {
    const bool is_const =
        !find_word(text, {words.begin, std::min(text.find('*', words.begin), words.end)}, "const").empty();
    for (const std::string prefix : {"", "__"}) {
      for (const Span word : find_word(text, words, prefix + "constant"))
        draft.editor.replace(word, prefix + (is_const ? "global" : "global const"));
    }
  };
  change(table.span);
  for (const Node* node : piece.kernel.find([&](const Node& one) {
         return one.type.is_address() && piece.kernel.targets(one).contains({&table, true});
       })) {
    const Node* declared = node->kind == Kind::reference ? piece.program.declaration_of(*node) : nullptr;
    if (declared != nullptr) change({declared->span.begin, declared->name_at});
    if (node->kind == Kind::cast) change({node->span.begin, node->children.back().outer.begin});
  }
}

}  // namespace

const Transform kGlobalTable{"global_table", offer_to_move_to_global, move_to_global};

}  // namespace clwhy::why
