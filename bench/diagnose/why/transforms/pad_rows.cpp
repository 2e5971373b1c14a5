// Lengthens the rows of a local array, so that a column falls into different banks or cache sets. The rows
// of a flat array are made by a function that moves each index, which is right whatever the index is.
#include <algorithm>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

const Type& row_of(const Type& array) { return array.target().is_array() ? row_of(array.target()) : array; }

// The size that is written last.
const Node& innermost_size(const Node& array) {
  const auto last =
      std::ranges::max_element(array.children, {}, [](const Node& size) { return size.span.begin; });
  if (last == array.children.end() || !last->value)
    throw Unsupported("the length of its rows is part of a type's name");
  return *last;
}

// The largest constant factor in an index, such as the P of row * P + column.
std::size_t pitch_in(const Accesses& accesses, const Gauge& gauge) {
  double pitch = 0;
  for (const Access* access : accesses) {
    for (const Node* product :
         nodes_in(*access->node, [](const Node& node) { return node.is(Kind::binary, "*"); }))
      pitch = std::max({pitch, (*product)[0].value.value_or(0), (*product)[1].value.value_or(0)});
  }
  return std::max<std::size_t>(static_cast<std::size_t>(pitch), std::max(gauge.banks, Gauge().banks));
}

// Passes through the banks, as they are and at the least.
RequestCost passes_with(std::size_t pad, std::size_t pitch, const Accesses& accesses, const Focus& focus) {
  const std::size_t element = row_of(accesses.front()->target().declaration->type).target().bytes;
  RequestCost passes;
  for (const Access* access : accesses) {
    const AccessTrace& trace = focus.trace_of(*access);
    std::vector<Request> requests = trace.requests;
    for (Request& request : requests) {
      for (std::uint32_t& at : request) at += at / (pitch * element) * pad * element;
    }
    passes.actual +=
        trace.per_item * cost_of(requests, access->bytes, AddressSpace::local, focus.gauge()).actual;
    passes.ideal += trace.per_item * conflicts_of(*access, focus).ideal;
  }
  return passes;
}

std::vector<Offer> offer_to_pad_rows(const Workpiece& piece) {
  const Focus& original = piece.original;
  std::map<Location, Accesses> arrays;
  for (const Access& access : original.kernel().accesses()) {
    const Location& memory = access.target();
    if (original.unit.trace && access.can_move() && access.form != Access::Form::atomic &&
        memory.space() == AddressSpace::local && !memory.is_pointee && memory.declaration->type.is_array())
      arrays[memory].push_back(&access);
  }
  std::vector<Offer> found;
  for (const auto& [memory, accesses] : arrays) {
    const auto [slow, conflict] = conflicting(accesses, original);
    const Type& type = memory.declaration->type;
    const std::size_t pitch =
        type.target().is_array() ? row_of(type).lanes : pitch_in(accesses, original.gauge());
    std::map<double, std::size_t> pads;  // the smallest for each number of passes
    for (const std::size_t pad : {1, 2, 3, 4, 5, 8, 16})
      pads.emplace(slow.empty() ? 0 : passes_with(pad, pitch, accesses, original).actual, pad);
    const auto [passes, pad] = *pads.begin();
    const RequestCost before = passes_with(0, pitch, accesses, original);
    if (slow.empty() || passes > 0.9 * before.actual) continue;
    const fact::PaddedRows facts{memory.name(), original.has_banks() ? std::optional(conflict) : std::nullopt,
                                 pitch, pitch + pad, passes / before.ideal};
    found.push_back({{{original.has_banks() ? Cause::bank_conflicts : Cause::local_pitch,
                       facts,
                       original.places_of(nodes_of(slow)),
                       {memory.name()},
                       {pitch, pad}}}});
  }
  return found;
}

// The array, and the parameters of helpers that are given it whole. Every other use names one element.
void add_names(const Node& array, const Workpiece& piece, Nodes& names) {
  names.push_back(&array);
  const Node& function = *array.enclosing(Kind::function);
  const auto measures_it = [&](const Node& node) {
    return node.kind == Kind::unevaluated &&
           !find_word(piece.program.text.chars, node.span, array.name).empty();
  };
  if (function.has(measures_it)) throw Unsupported("the kernel takes its size with sizeof");
  if (is_in_unseen_code(piece, {array.name.c_str()}))
    throw Unwritable("code that other defines would compile uses it too");
  for (const Node* use : references_to(array, function)) {
    const Node* callee =
        use->parent->kind == Kind::call ? piece.program.declaration_of(*use->parent) : nullptr;
    if (callee != nullptr && array.type.target().is_array()) {
      const Node& parameter = (*callee)[use - use->parent->children.data()];
      if (!parameter.type.is_address() || parameter.type.target().bytes != array.type.target().bytes)
        throw Unsupported("a function takes it as another type");
      add_names(parameter, piece, names);
      continue;
    }
    while (use->type.is_address() && use->parent->kind == Kind::subscript && &(*use->parent)[0] == use)
      use = use->parent;
    const Node* whole = use;
    while (whole->parent->kind == Kind::member || whole->parent->kind == Kind::swizzle) whole = whole->parent;
    if (use->type.is_address() || (whole->parent->is(Kind::unary, "&") && !is_atomic(*whole->parent->parent)))
      throw Unsupported("its address is taken, and a pointer may walk from one row into the next");
    const bool is_first_row =
        (*use)[0].kind == Kind::subscript && (*use)[0][1].value == 0 && !(*use)[1].value;
    const auto columns = static_cast<std::int64_t>((*use)[0].type.lanes);
    if (is_first_row && !implies(known_at(*use, piece.values), columns - 1 - piece.values.of((*use)[1])))
      throw Unsupported("an index may run from its first row into the others");
  }
}

void lengthen(const Node& size, std::size_t pad, const Workpiece& piece, Editor& editor) {
  if (size.kind == Kind::literal && !has_define(size, piece.program))
    return editor.replace(size.span, fmt::format("{:.0f}", *size.value + static_cast<double>(pad)));
  const bool binds_looser = size.outer == size.span && size.kind != Kind::literal &&
                            !size.is(Kind::binary, "+") && !size.is(Kind::binary, "*");
  editor.wrap(size.outer, binds_looser ? "(" : "", fmt::format("{} + {}", binds_looser ? ")" : "", pad));
}

void pad_rows(const Step& step, const Workpiece& piece, Draft& draft) {
  const Nodes arrays = nodes_in(piece.function, [&](const Node& node) {
    return node.is(Kind::variable, step.targets.front()) && node.type.space == AddressSpace::local;
  });
  if (arrays.size() != 1) throw Unsupported("the kernel does not declare it");
  const Node& array = *arrays.front();
  Nodes names;
  add_names(array, piece, names);
  const std::size_t pad = step.settings.at(1);
  if (array.type.target().is_array()) {
    for (const Node* name : names) lengthen(innermost_size(*name), pad, piece, draft.editor);
    return;
  }
  const std::string padded = draft.global_name("PADDED");
  const auto changes_something = [&](const Node* use) { return !is_pure((*use->parent)[1], piece.kernel); };
  const Nodes uses = references_to(array, piece.function);
  if (std::ranges::any_of(uses, changes_something))
    throw Unsupported("one of its indices changes a variable");
  draft.editor.insert_above(
      piece.function,
      fmt::format(
          "// Leaves a gap after each row of {}.\n#define {}(index) ((index) + (uint)(index) / {}{})\n",
          array.name, padded, step.settings[0], pad == 1 ? "" : fmt::format(" * {}", pad)));
  draft.editor.wrap(innermost_size(array).outer, padded + "(", ")");
  for (const Node* use : uses) draft.editor.wrap((*use->parent)[1].outer, padded + "(", ")");
}

}  // namespace

const Transform kPadRows{"pad_rows", offer_to_pad_rows, pad_rows};

}  // namespace clwhy::why
