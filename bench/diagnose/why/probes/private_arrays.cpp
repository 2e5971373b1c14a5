// What if a private array needed no index at run time? Both ways keep every value, so the compiler cannot
// drop any arithmetic.
#include <algorithm>

#include "diagnose/why/analysis/loops.hpp"
#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {
namespace {

using Replacement = fact::PrivateArray::Replacement;

constexpr std::size_t kMostSelected = 64;

struct Array {
  const Node* declaration = nullptr;
  const Type* element = nullptr;
  std::vector<const Node*> names;    // each use of it
  std::vector<const Node*> uses;     // the whole subscripts
  std::vector<const Node*> dynamic;  // those with an index at run time
  bool escapes = false;              // as a pointer
};

Array describe(const Node& declaration, const Kernel& kernel) {
  Array array{&declaration, &declaration.type};
  while (array.element->form == Type::Form::array) array.element = &array.element->target();
  array.names = kernel.find([&](const Node& node) {
    return node.kind == Kind::reference && node.declaration == declaration.name_at;
  });
  for (const Node* use : array.names) {
    while (use->type.form == Type::Form::array && use->parent->kind == Kind::subscript) use = use->parent;
    array.escapes |= use->type.form == Type::Form::array || use->parent->is(Kind::unary, "&");
    array.uses.push_back(use);
  }
  array.dynamic = kernel.find([&](const Node& node) {
    return node.kind == Kind::subscript && kernel.locations(node).contains({&declaration}) &&
           !is_known_when_unrolled(node[1], kernel);
  });
  return array;
}

// Every access goes through all the elements, and selects one.
Change in_registers(const Array& array, const Program& program) {
  Change change{.needs_state = true};
  const std::string& name = array.declaration->name;
  for (const Node* use : array.dynamic) {
    const std::string index = fmt::format("clwhy->index{}", use->span.begin);
    const std::string value = fmt::format("clwhy->value{}", use->span.begin);
    change.fields.insert(fmt::format("uint index{0}; {1} value{0};", use->span.begin, array.element->name));
    const Node* place = use;
    while (place->parent->kind == Kind::swizzle) place = place->parent;
    const Node& user = *place->parent;
    const bool writes = user.is_step() || (user.kind == Kind::assignment && &user[0] == place);
    const bool adds = writes && (user.is_step() || user.name == "+=" || user.name == "-=");
    std::string get = fmt::format("{} = {}", value, adds ? "0" : name + "[0]");
    std::string put;
    for (std::size_t k = 0; k < array.declaration->type.lanes; ++k) {
      if (!adds) get += fmt::format(", {0} = {1} == {2} ? {3}[{2}] : {0}", value, index, k, name);
      put += adds ? fmt::format(", {0}[{1}] += {2} == {1} ? {3} : ({4})0", name, k, index, value,
                                array.element->name)
                  : fmt::format(", {0}[{1}] = {2} == {1} ? {3} : {0}[{1}]", name, k, index, value);
    }
    const bool is_prefix = writes && user.span.begin < place->outer.begin;
    if (is_prefix) change.edits.replace({user.span.begin, place->outer.begin}, "");
    change.edits.replace({use->span.begin, (*use)[1].outer.begin}, "(" + index + " = (");
    change.edits.replace({program.text.chars.find(']', (*use)[1].outer.end), use->span.end},
                         fmt::format("), {}, {}{}", get, value, writes ? "" : ")"));
    if (writes)
      change.edits.wrap(user.span, "", fmt::format("{}{}, {})", is_prefix ? user.name : "", put, value), 1);
  }
  return change;
}

// With the work-item as the last index, so that there are no bank conflicts.
Change in_local_memory(const Array& array, std::size_t group) {
  const Node& declaration = *array.declaration;
  const std::string pool = fmt::format("pool{}", declaration.name_at);
  const std::string& type = array.element->name;
  std::string inner;
  for (const Type* level = &declaration.type.target(); level->form == Type::Form::array;
       level = &level->target())
    inner += fmt::format("[{}]", level->lanes);
  inner += fmt::format("[{}]", group);
  Change change{.needs_state = true, .fields = {fmt::format("__local {} (*{}){};", type, pool, inner)}};
  change.prologue = fmt::format(" __local {0} clwhy_{1}[{2}]{3}; clwhy->{1} = clwhy_{1};", type, pool,
                                declaration.type.lanes, inner);
  if (initialiser_of(declaration) != nullptr) {
    change.edits.insert(
        declaration.parent->span.end,
        fmt::format(" for (int clwhy_k = 0; clwhy_k < {0}; ++clwhy_k) ((__local {1}*)clwhy->{2})[clwhy_k * "
                    "{3} + clwhy->lane] = ((const {1}*){4})[clwhy_k];",
                    declaration.type.bytes / array.element->bytes, type, pool, group, declaration.name));
  }
  for (const Node* name : array.names) change.edits.replace(name->span, "clwhy->" + pool);
  for (const Node* use : array.uses) change.edits.wrap(use->span, "", "[clwhy->lane]");
  return change;
}

// Every index wraps round at the array's size, and is the same for all work-items.
bool is_ring(const Array& array, const Kernel& kernel) {
  const auto size = static_cast<double>(array.declaration->type.lanes);
  const auto wraps = [&](const Node& node) {
    const bool is_operation = node.kind == Kind::binary || node.kind == Kind::assignment;
    return is_operation && ((node.name.starts_with('%') && node[1].value == size) ||
                            (node.name.starts_with('&') && node[1].value == size - 1));
  };
  const auto varies = [&](const Node& node) {
    return node.is_built_in() || kernel.access_at(node) != nullptr;
  };
  const bool is_flat = &array.declaration->type.target() == array.element && size <= kMostSelected;
  return is_flat && !array.escapes && std::ranges::all_of(array.dynamic, [&](const Node* use) {
           return kernel.depends_on((*use)[1], wraps) && !kernel.depends_on((*use)[1], varies);
         });
}

// The head stays at 0, and each store moves all elements along, which keeps every one of them in use.
Change shifted(const Array& array, const Kernel& kernel) {
  const std::string& name = array.declaration->name;
  const std::size_t size = array.declaration->type.lanes;
  const std::string oldest = fmt::format("oldest{}", array.declaration->name_at);
  Change change{.needs_state = true, .fields = {fmt::format("{} {};", array.element->name, oldest)}};
  std::string shift = fmt::format(", clwhy->{} = {}[0]", oldest, name);
  for (std::size_t k = 1; k < size; ++k) shift += fmt::format(", {0}[{1}] = {0}[{2}]", name, k - 1, k);
  shift += fmt::format(", {}[{}] = clwhy->{})", name, size - 1, oldest);
  for (const Node* use : array.dynamic) {
    (*use)[1].each([&](const Node& node) {
      if (node.kind == Kind::reference && !node.parent->is_step() && !is_known_when_unrolled(node, kernel))
        change.edits.replace(node.span, "0");
    });
    change.edits.wrap((*use)[1].outer, "(uint)(", fmt::format(") % {}", size));
    if (use->parent->kind == Kind::assignment && &(*use->parent)[0] == use)
      change.edits.wrap(use->parent->span, "(", shift, 1);
  }
  return change;
}

std::vector<Part> ways_for(const Array& array, const Places& places, const Planner& planner) {
  if (array.escapes) throw Unsupported("it is used through a pointer");
  if (array.element->form == Type::Form::record) throw Unsupported("it holds structs");
  const Type& type = array.declaration->type;
  std::vector<Part> ways;
  if (&type.target() == array.element && type.lanes <= kMostSelected) {
    ways.push_back({fact::PrivateArray{array.declaration->name, Replacement::selects},
                    for_launches(planner.unit.launches, in_registers(array, planner.program())), places});
  }
  const std::vector<std::size_t>& group = planner.launch().local;
  if (!planner.on_cpu() && !group.empty() &&
      type.bytes * product(group) <= planner.subject.device.local_bytes) {
    ways.push_back({fact::PrivateArray{array.declaration->name, Replacement::local_memory},
                    for_launches(planner.unit.launches, in_local_memory(array, product(group))), places});
  }
  if (ways.empty())
    throw Unsupported(planner.on_cpu() ? "it is too large for registers"
                                       : "it is too large for registers or local memory");
  return ways;
}

}  // namespace

void plan_private_arrays(const Planner& planner) {
  for (const Node* declaration : planner.kernel().find(Kind::variable)) {
    if (declaration->type.form != Type::Form::array || declaration->type.space != AddressSpace::in_private)
      continue;
    const Array array = describe(*declaration, planner.kernel());
    if (array.dynamic.empty()) continue;
    const Places places = planner.places_of(array.dynamic);
    if (is_ring(array, planner.kernel())) {
      const fact::PrivateArray facts{declaration->name, Replacement::shifted_ring};
      planner.or_not_tried(Cause::private_array, facts, places, [&] {
        planner.propose(
            {.cause = Cause::private_array,
             .evidence = Evidence::what_if,
             .parts = {{facts,
                        planner.made_safe(shifted(array, planner.kernel()), {.contents = {{declaration}}}),
                        places}}});
      });
      continue;
    }
    planner.or_not_tried(Cause::private_array, fact::PrivateArray{declaration->name}, places, [&] {
      planner.propose({.cause = Cause::private_array,
                       .evidence = Evidence::what_if,
                       .parts = ways_for(array, places, planner),
                       .keeps_values = true});
    });
  }
}

}  // namespace clwhy::why
