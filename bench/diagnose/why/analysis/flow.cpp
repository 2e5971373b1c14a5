#include "diagnose/why/analysis/flow.hpp"

#include <algorithm>
#include <span>

#include "diagnose/why/analysis/loops.hpp"

namespace clwhy::why {
namespace {

// Whether a false value decides that the code at hand runs.
struct Control {
  std::optional<Span> region;  // variables declared outside it depend on that decision
  bool is_false = false;
  bool may_run_more = false;  // and not just less often than it should

  [[nodiscard]] Control within(const Node& node, bool more) const {
    return {node.span, true, may_run_more || more};
  }
};

// Walks the kernel until no more becomes false. The order of statements does not count, which errs on the
// safe side.
class Walk {
 public:
  Walk(const Kernel& kernel, const Falsified& falsified) : kernel_(kernel), given_(falsified) {
    found_.contents = falsified.contents;
  }

  Consequences run() {
    if (!kernel_.obscurity().empty() && !given_.tolerates_early_exits) return {kernel_.obscurity()};
    for (std::size_t before = SIZE_MAX; before != progress() && found_.danger.empty();) {
      before = progress();
      for (const Node* function : kernel_.find(Kind::function)) {
        const bool more = run_more_.contains(function);
        is_false(function->body(), {std::nullopt, more || run_less_.contains(function), more});
      }
    }
    return found_;
  }

 private:
  [[nodiscard]] std::size_t progress() const {
    return found_.contents.size() + run_more_.size() + run_less_.size() + left_early_.size();
  }

  void endanger(const Node& node, const char* what) {
    if (!found_.danger.empty()) return;
    found_.danger = what;
    found_.danger_at = &node;
  }

  [[nodiscard]] bool holds_false(const Locations& places) const {
    return std::ranges::any_of(places, [&](const Location& one) { return found_.contents.contains(one); });
  }

  void write(const Locations& places, bool is_value_false, const Control& control, const Node& writer) {
    for (const Location& place : places) {
      const bool is_own = !place.is_pointee && place.space() == AddressSpace::in_private &&
                          place.declaration->enclosing(Kind::function) == writer.enclosing(Kind::function);
      const bool outlives = !is_own || (control.region && !control.region->holds(place.declaration->name_at));
      if (is_value_false || (control.is_false && outlives)) found_.contents.insert(place);
    }
  }

  void touch(const Node& node, bool is_address_false, const Control& control) {
    if (is_address_false && !given_.tolerates_addresses) endanger(node, "an address");
    if (!is_address_false && !control.may_run_more) return;
    bool is_listed = false;
    for (const Access& access : kernel_.accesses()) {
      if (access.node != &node) continue;
      is_listed = true;
      found_.exposed.insert(&access);
      if (!access.can_move() && !given_.tolerates_early_exits)
        endanger(node, "the condition of an access that cannot be clamped");
    }
    const bool is_fixed = node.kind != Kind::subscript || is_known_when_unrolled(node[1], kernel_);
    const auto is_private = [](const Location& one) { return one.space() == AddressSpace::in_private; };
    if (!is_listed && (is_address_false || !is_fixed) &&
        std::ranges::any_of(kernel_.locations(node), is_private) && !given_.tolerates_early_exits)
      endanger(node, "the condition of an access to a private array");
  }

  bool is_address_false(const Node& place, const Control& control) {
    if (!is_place(place)) return is_false(place, control);
    bool is_wrong = false;
    for (const Node& part : place.children) {
      const bool is_container = part.type.form != Type::Form::pointer && &part == &place[0];
      is_wrong |=
          is_container && is_place(part) ? is_container_false(part, control) : is_false(part, control);
    }
    return is_wrong;
  }

  bool is_container_false(const Node& container, const Control& control) {
    const bool is_wrong = is_address_false(container, control);
    const Node* declaration = kernel_.program().declaration_of(container);
    if (kernel_.access_at(container) != nullptr || container.kind == Kind::subscript) {
      if (container.parent->is(Kind::unary, "&") || container.type.form == Type::Form::array) return is_wrong;
      touch(container, is_wrong, control);
    }
    // An array that is a parameter is a pointer.
    return is_wrong || (declaration != nullptr && declaration->kind == Kind::parameter &&
                        container.type.is_address() && found_.contents.contains({declaration}));
  }

  bool is_place_false(const Node& place, const Control& control) {
    if (place.type.form == Type::Form::array) return is_container_false(place, control);
    const Node* base = &place;
    while ((base->kind == Kind::member || base->kind == Kind::swizzle) && !(*base)[0].type.is_address())
      base = &(*base)[0];
    if (!is_place(*base)) return is_false(*base, control);  // part of a computed value
    const bool is_wrong = is_address_false(place, control);
    touch(place, is_wrong, control);
    const bool is_given = place.has([&](const Node& part) {
      return part.span.begin == place.span.begin && given_.values.contains(&part);
    });
    return is_wrong || is_given || holds_false(kernel_.locations(place));
  }

  bool is_call_false(const Node& call, const Control& control) {
    const Node* callee = kernel_.program().declaration_of(call);
    bool is_wrong = false;
    bool is_wrong_address = false;
    for (std::size_t index = 0; index < call.children.size(); ++index) {
      const Node& argument = call[index];
      const bool is_argument_false = is_false(argument, control);
      if (callee != nullptr && is_argument_false) found_.contents.insert({&(*callee)[index]});
      const bool is_offset = call.name.starts_with("async_") ||
                             (call.name.starts_with("vload") && index == 0) ||
                             (call.name.starts_with("vstore") && index == 1);
      is_wrong_address |= is_argument_false && (argument.type.is_address() || is_offset);
      is_wrong |= is_argument_false || (argument.type.is_address() && holds_false(kernel_.targets(argument)));
    }
    if (callee != nullptr) {
      if (control.is_false) (control.may_run_more ? run_more_ : run_less_).insert(callee);
      return found_.contents.contains({callee});
    }
    if (call.name.find("prefetch") != std::string::npos) return false;
    if (is_collective(call) && control.is_false) endanger(call, "a barrier's condition");
    touch(call, is_wrong_address, control);
    for (const Node& argument : call.children) {
      const bool is_read_only =
          call.name.starts_with("vload") || (call.name.starts_with("async_") && &argument != &call[0]);
      if (argument.type.is_address() && !is_read_only)
        write(kernel_.targets(argument), is_wrong || given_.values.contains(&call), control, call);
    }
    return is_wrong;
  }

  void walk_loop(const Node& loop, Control control) {
    const bool is_cut = given_.skipped.contains(&loop);
    const std::optional<Counted> counted = as_counted(loop, kernel_);
    is_false(loop[kLoopStart], control);
    if (control.may_run_more && !counted) endanger(loop, "the condition of a loop");
    const bool is_exit_false = is_false(loop[kLoopCondition], control) || left_early_.contains(&loop);
    if (is_exit_false && !is_cut) {
      const bool still_ends =
          counted && (given_.tolerates_addresses ||
                      (given_.tolerates_early_exits && !is_false(*counted->bound, control)));
      if (!still_ends) endanger(loop, "a loop's bound");
    }
    if (is_exit_false || is_cut) control = control.within(loop, !is_cut);
    for (const Node& part : std::span(loop.children).subspan(kLoopCondition)) is_false(part, control);
  }

  void walk_jump(const Node& jump, const Control& control) {
    const Node* function = jump.enclosing(Kind::function);
    const bool is_value_false = !jump.children.empty() && is_false(jump[0], control);
    if (is_value_false) found_.contents.insert({function});
    if (!control.region) return;
    for (const Node* above = jump.parent; above != nullptr; above = above->parent) {
      const bool is_left =
          above->kind == Kind::loop || (above->kind == Kind::switch_statement && jump.name == "break");
      const bool is_own_decision = above->span.size() > control.region->size();
      if (above->kind == Kind::loop && is_own_decision) left_early_.insert(above);
      if (is_left && jump.name != "return") return;
    }
    found_.contents.insert({function});
    left_early_.insert(&jump);
  }

  bool is_false(const Node& node, Control control) {
    if (given_.skipped.contains(&node) && node.kind != Kind::loop) control = control.within(node, false);
    return (evaluate(node, control) && !is_limited(node, control)) || given_.values.contains(&node);
  }

  // The kernel's own clamp or mask keeps a value that is only rounded another way in its range.
  bool is_limited(const Node& node, const Control& control) {
    if (!given_.tolerates_early_exits) return false;
    if (node.is_built_in() && node.name.starts_with("convert_") &&
        node.name.find("char_sat") != std::string::npos)
      return true;
    const bool limits = node.is_built_in() ? node.name == "clamp" || node.name == "min" || node.name == "fmin"
                                           : node.is(Kind::binary, "&") || node.is(Kind::binary, "%");
    // Only constants and plain names are looked at again, so that nested calls stay cheap to walk.
    const auto is_true = [&](const Node& part) {
      return part.value || (!part.has(std::mem_fn(&Node::is_built_in)) && !is_false(part, control));
    };
    return limits && (std::ranges::all_of(std::span(node.children).subspan(1), is_true) ||
                      (node.name.ends_with("min") && is_true(node[0])));
  }

  bool evaluate(const Node& node, Control control) {
    if (is_place(node)) return is_place_false(node, control);
    if (node.is(Kind::unary, "&")) return is_container_false(node[0], control);
    if (node.kind == Kind::call) return is_call_false(node, control);
    if (node.kind == Kind::loop) walk_loop(node, control);
    if (node.kind == Kind::jump) walk_jump(node, control);
    if (node.kind == Kind::loop || node.kind == Kind::jump) return false;
    if (node.kind == Kind::assignment || node.is_step()) {
      const bool was_false = is_false(node[0], control);
      const bool is_wrong = (node.name != "=" && was_false) || given_.values.contains(&node) ||
                            (node.kind == Kind::assignment && is_false(node[1], control));
      write(kernel_.locations(node[0]), is_wrong || is_address_false(node[0], control), control, node);
      return is_wrong;
    }
    const bool decides = node.kind == Kind::if_statement || node.kind == Kind::switch_statement ||
                         node.kind == Kind::conditional || node.is(Kind::binary, "&&") ||
                         node.is(Kind::binary, "||");
    bool is_wrong = false;
    for (const Node& part : node.children) {
      const bool is_part_false = is_false(part, control) || given_.redecided.contains(&part);
      if (decides && is_part_false && &part == &node[0]) control = control.within(node, true);
      if (node.kind == Kind::block &&
          part.has([&](const Node& one) { return one.kind == Kind::jump && left_early_.contains(&one); }))
        control.is_false = control.may_run_more = true;
      is_wrong |= is_part_false;
    }
    if (node.kind == Kind::variable && is_wrong) found_.contents.insert({&node});
    return is_wrong && (node.type.form != Type::Form::other || node.kind == Kind::other);
  }

  const Kernel& kernel_;
  const Falsified& given_;
  Consequences found_;
  std::set<const Node*> run_more_;  // functions
  std::set<const Node*> run_less_;
  std::set<const Node*> left_early_;  // loops, and the returns that end a function so
};

}  // namespace

Consequences follow(const Kernel& kernel, const Falsified& falsified) {
  Consequences found = Walk(kernel, falsified).run();
  if (found.danger_at != nullptr) {
    const SourceLine line = kernel.program().line_of(*found.danger_at);
    found.danger = fmt::format("values would {}, and they feed {} at {}:{}",
                               falsified.tolerates_early_exits ? "be rounded differently" : "be wrong",
                               found.danger, line.file, line.line);
  }
  return found;
}

}  // namespace clwhy::why
