#include "diagnose/why/source/kernel.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace clwhy::why {
namespace {

constexpr std::size_t kVectorLanes = 16;

bool is_dot(const Node& node) {
  return (node.kind == Kind::member || node.kind == Kind::swizzle) && !node.children.empty() &&
         node[0].type.form != Type::Form::pointer;
}

// One bit for each lane that ".xy" or ".s03" names. ".lo" and its like count as all.
unsigned lanes_named(const std::string& swizzle) {
  const bool is_numbered = swizzle.starts_with(".s") || swizzle.starts_with(".S");
  const std::string_view letters = is_numbered ? "0123456789abcdef0123456789ABCDEF" : "xyzw            rgba";
  unsigned lanes = 0;
  for (const char letter : swizzle.substr(is_numbered ? 2 : 1)) {
    if (letters.find(letter) == std::string::npos) return ~0U;
    lanes |= 1U << letters.find(letter) % kVectorLanes;
  }
  return lanes;
}

// The 4 of vload4 and of vstore_half4_rte.
std::size_t width_of(const std::string& call) {
  const std::size_t digit = call.find_first_of("0123456789");
  const std::size_t width = digit == std::string::npos ? 1 : std::stoul(call.substr(digit));
  return width == 3 && call.find("a_half") != std::string::npos ? 4 : width;
}

}  // namespace

bool is_place(const Node& node) {
  return node.kind == Kind::reference || node.kind == Kind::subscript || node.kind == Kind::member ||
         node.kind == Kind::swizzle || node.is(Kind::unary, "*");
}

const Node* initialiser_of(const Node& variable) {
  if (variable.kind != Kind::variable || variable.children.empty()) return nullptr;
  const Node& last = variable.children.back();
  const bool is_last = last.outer.end == variable.span.end && last.span.begin > variable.name_at;
  return is_last ? &last : nullptr;
}

bool is_atomic(const Node& node) { return node.is_built_in() && node.name.starts_with("atom"); }

bool reads_image(const Node& node) { return node.is_built_in() && node.name.starts_with("read_image"); }

bool writes_image(const Node& node) { return node.is_built_in() && node.name.starts_with("write_image"); }

bool is_barrier(const Node& node) {
  return node.is_built_in() &&
         (node.name == "barrier" || node.name == "work_group_barrier" || node.name == "wait_group_events");
}

bool is_collective(const Node& node) {
  const auto has = [&](const char* part) { return node.name.find(part) != std::string::npos; };
  return is_barrier(node) || (node.is_built_in() && (has("work_group_") || has("sub_group_")));
}

Kernel::Kernel(std::shared_ptr<const Program> program, const std::vector<std::size_t>& same_buffer)
    : program_(std::move(program)) {
  follow_pointers(same_buffer);
  for (const Node* node : find([](const Node&) { return true; })) {
    if (node->is_built_in()) find_call_accesses(*node);
    if (is_place(*node)) find_access(*node);
    if (node->kind == Kind::assembly) obscurity_ = "the kernel has inline assembly";
    if (node->is_built_in() && program_->unknown_functions.contains(node->name))
      obscurity_ = "the kernel calls " + node->name + ", whose effects are unknown";
    if (node->is(Kind::jump, "goto")) obscurity_ = "the kernel has a goto";
  }
}

std::vector<const Node*> Kernel::find(const std::function<bool(const Node&)>& test) const {
  std::vector<const Node*> found;
  for (const Node& function : program_->root.children) {
    if (function.kind != Kind::function || !function.has_body()) continue;
    function.each([&](const Node& node) {
      if (test(node)) found.push_back(&node);
    });
  }
  return found;
}

std::vector<const Node*> Kernel::find(Kind kind) const {
  return find([=](const Node& node) { return node.kind == kind; });
}

const Access* Kernel::access_at(const Node& node) const {
  const auto found = std::ranges::find(accesses_, &node, &Access::node);
  return found == accesses_.end() ? nullptr : &*found;
}

bool Kernel::reaches(const Node& node, const std::function<bool(const Node&)>& test) const {
  std::set<const Node*> entered;
  const std::function<bool(const Node&)> search = [&](const Node& one) {
    const Node* callee = one.kind == Kind::call ? program_->declaration_of(one) : nullptr;
    return test(one) || (callee != nullptr && entered.insert(callee).second && callee->has(search));
  };
  return node.has(search);
}

bool Kernel::depends_on(const Node& expression, const std::function<bool(const Node&)>& test) const {
  std::set<const Node*> followed;
  const std::function<bool(const Node&)> search = [&](const Node& one) {
    if (test(one)) return true;
    const auto values = assigned_.find(program_->declaration_of(one));
    return values != assigned_.end() && followed.insert(values->first).second &&
           std::ranges::any_of(values->second, [&](const Node* value) { return value->has(search); });
  };
  return expression.has(search);
}

Locations Kernel::locations(const Node& place) const {
  if (place.kind == Kind::reference) {
    const Node* declaration = program_->declaration_of(place);
    return declaration == nullptr ? Locations{} : Locations{{declaration}};
  }
  if (!is_place(place) || place.children.empty()) return {};
  const Node& base = place.kind == Kind::subscript && place[1].type.is_address() ? place[1] : place[0];
  return base.type.is_address() ? targets(base) : locations(base);
}

Locations Kernel::targets(const Node& pointer) const {
  Locations found;
  const auto add_held_by = [&](const Location& holder) {
    if (points_to_.contains(holder)) found.insert(points_to_.at(holder).begin(), points_to_.at(holder).end());
  };
  const Node* declaration = program_->declaration_of(pointer);
  const bool is_parameter = declaration != nullptr && declaration->kind == Kind::parameter;
  if (pointer.type.form == Type::Form::array && is_place(pointer) && !is_parameter) return locations(pointer);
  if (pointer.is(Kind::unary, "&")) return locations(pointer[0]);
  if (!pointer.type.is_address() && pointer.type.form != Type::Form::record) return {};
  if (is_place(pointer)) {
    std::ranges::for_each(locations(pointer), add_held_by);
  } else if (declaration != nullptr) {
    add_held_by({declaration});
  } else {
    const std::size_t conditions = pointer.kind == Kind::conditional ? 1 : 0;
    for (const Node& part : std::span(pointer.children).subspan(conditions)) found.merge(targets(part));
  }
  return found;
}

void Kernel::follow_pointers(const std::vector<std::size_t>& same_buffer) {
  for (std::size_t index = 0; index < std::min(parameter_count(), same_buffer.size()); ++index) {
    if (function()[index].type.is_address())
      points_to_[{&function()[index]}] = {{&function()[same_buffer[index]], true}};
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    assigned_.clear();
    const auto give = [&](const Locations& holders, const Node& value) {
      for (const Location& holder : holders) {
        if (!holder.is_pointee) assigned_[holder.declaration].push_back(&value);
        for (const Location& target : targets(value)) has_grown |= points_to_[holder].insert(target).second;
      }
    };
    for (const Node* node : find([](const Node&) { return true; })) {
      const Node* callee = node->kind == Kind::call ? program_->declaration_of(*node) : nullptr;
      if (const Node* first = initialiser_of(*node)) give({{node}}, *first);
      if (node->kind == Kind::assignment) give(locations((*node)[0]), (*node)[1]);
      if (node->is(Kind::jump, "return") && !node->children.empty())
        give({{node->enclosing(Kind::function)}}, (*node)[0]);
      for (std::size_t index = 0; callee != nullptr && index < node->children.size(); ++index)
        give({{&(*callee)[index]}}, (*node)[index]);
    }
  }
}

bool Kernel::changes(const Node& variable, const Node& scope, const Node* but) const {
  return scope.has([&](const Node& node) {
    const bool may_write = node.kind == Kind::assignment || node.is_step() || node.is(Kind::unary, "&");
    return may_write && &node != but && locations(node[0]).contains({&variable});
  });
}

bool Kernel::uses_every_lane(const Node& load) const {
  const Node* variable = load.parent->kind == Kind::variable ? load.parent : nullptr;
  const auto is_use = [&](const Node& node) {
    return variable == nullptr ? &node == &load
                               : node.kind == Kind::reference && program_->declaration_of(node) == variable;
  };
  unsigned used = 0;
  for (const Node* use : find(is_use))
    used |= use->parent->kind == Kind::swizzle ? lanes_named(use->parent->name) : ~0U;
  return static_cast<std::size_t>(std::popcount(used)) >= load.type.lanes;
}

void Kernel::add(Access access) {
  const auto is_private = [](const Location& target) { return target.space() == AddressSpace::in_private; };
  if (access.targets.empty())
    obscurity_ = "clwhy cannot determine which buffer one of the kernel's pointers points into";
  if (!std::ranges::all_of(access.targets, is_private)) accesses_.push_back(std::move(access));
}

void Kernel::find_access(const Node& node) {
  const Node& parent = *node.parent;
  const auto is_lane = [&](const Node& one) {
    return one.kind == Kind::swizzle && is_dot(one) && one[0].kind != Kind::swizzle &&
           std::has_single_bit(lanes_named(one.name)) && !one.type.is_vector();
  };
  const bool is_inside_another = is_dot(parent) && (parent.kind == Kind::member || is_lane(parent));
  if (is_inside_another || node.type.form == Type::Form::array || parent.is(Kind::unary, "&")) return;
  if (node.kind == Kind::swizzle && is_dot(node) && !is_lane(node)) return;  // its vector is the access
  const Node* root = &node;
  while (is_dot(*root) || (root->kind == Kind::subscript && (*root)[0].type.is_vector())) root = &(*root)[0];
  const bool is_through_pointer = is_place(*root) && root->kind != Kind::reference;
  if (!is_through_pointer && locations(node).empty()) return;
  if (node.kind == Kind::subscript && node[0].type.is_vector()) return;

  const Node* whole = &node;
  while (whole->parent->kind == Kind::swizzle) whole = whole->parent;
  const Node& user = *whole->parent;
  const bool is_assigned = user.kind == Kind::assignment && &user[0] == whole;
  Access access{.node = &node,
                .targets = locations(node),
                .loads = !is_assigned || user.name != "=",
                .stores = is_assigned || user.is_step(),
                .type = node.type,
                .bytes = node.type.bytes,
                .alignment = node.type.alignment};
  for (const Node* part = &node; is_place(*part) && !part->children.empty(); part = &(*part)[0]) {
    const Type& base = (*part)[0].type;
    const Type& record = base.form == Type::Form::pointer ? base.target() : base;
    if (record.form == Type::Form::record)
      access.alignment = std::min(access.alignment, record.alignment);  // if packed
  }
  access.is_part = node.kind == Kind::member || is_lane(node) || node.type.form == Type::Form::record ||
                   (node.type.is_vector() && !access.stores && !uses_every_lane(node));
  if (is_lane(node)) {
    access.form = Access::Form::lane;
    access.lane_offset = std::countr_zero(lanes_named(node.name)) * access.bytes;
  } else if (node.kind == Kind::swizzle || node.type.name.empty() || access.bytes == 0) {
    access.form = Access::Form::opaque;
  }
  add(access);
}

void Kernel::find_call_accesses(const Node& call) {
  if (call.name == "printf") obscurity_ = "the kernel prints";
  if (call.name == "printf" || call.name == "wait_group_events") return;
  for (const Node& argument : call.children) {
    if (!argument.type.is_address()) continue;
    const Type& element = argument.type.target();
    Access access{&call, &argument, Access::Form::opaque, targets(argument), true,
                  true,  element,   element.bytes,        element.alignment};
    if (call.name.starts_with("vload") || call.name.starts_with("vstore")) {
      access.form = Access::Form::vector_call;
      access.loads = call.name.starts_with("vload");
      access.stores = !access.loads;
      access.bytes *= width_of(call.name);
      if (call.name.find("a_half") != std::string::npos) access.alignment = access.bytes;
    } else if (is_atomic(call) && !element.name.empty()) {
      access.form = Access::Form::atomic;
    } else if (call.name.starts_with("async_")) {
      access.stores = &argument == &call[0];
      access.loads = !access.stores;
    } else if (call.name.find("prefetch") != std::string::npos) {
      continue;  // it may point anywhere
    }
    add(access);
  }
}

}  // namespace clwhy::why
