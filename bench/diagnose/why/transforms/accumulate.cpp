// A loop that updates one element of a buffer must store it in every iteration, since another pointer may
// reach it. This keeps it in a private variable, and stores it once.
#include <algorithm>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/plain_loops.hpp"
#include "diagnose/why/transforms/preparations.hpp"
#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

// The accesses to one element, a store first.
using Element = Accesses;

// The `a[i]` of `a[i].position.x`, or the pointer's member in `p->x`.
const Node& element_around(const Node& place) {
  const bool is_part = place.kind == Kind::member || place.kind == Kind::swizzle;
  return is_part && !place[0].type.is_address() ? element_around(place[0]) : place;
}

// "position/.x/" for that access, and nothing for a whole element.
std::string part_of(const Node& place) {
  if (place.kind != Kind::member && place.kind != Kind::swizzle) return "";
  return (place[0].type.is_address() ? "" : part_of(place[0])) + place.name + "/";
}

// Two parts with different names then lie apart, unless one holds the other.
bool has_plain_parts(const Access& access, const Kernel& kernel) {
  const Node& node = *access.node;
  const std::string& text = kernel.program().text.chars;
  const bool is_lane = node.kind == Kind::swizzle && node.name.size() == 2 &&
                       std::string_view("xyzw").find(node.name[1]) != std::string::npos;
  return (node.kind == Kind::member || (is_lane && node[0].kind != Kind::swizzle)) &&
         !access.type.is_address() && find_word(text, {0, text.size()}, "union").empty();
}

bool stays_put(const Access& access, const Node& loop, const Values& values) {
  const Node& element = element_around(*access.node);
  const Type& type = element.kind == Kind::member ? element[0].type.target() : element.type;
  return (access.form == Access::Form::plain || access.form == Access::Form::lane) && !access.is_volatile() &&
         access.can_move() && is_within(element, loop.body()) &&
         access.target().space() == AddressSpace::global &&
         (element.kind == Kind::subscript || element.is(Kind::unary, "*") || element.kind == Kind::member) &&
         (part_of(*access.node).empty() || has_plain_parts(access, values.kernel())) &&
         access.target().is_pointee && type.name == access.target().declaration->type.target().name &&
         values.address_of(access) && std::ranges::none_of(element.children, [&](const Node& part) {
           return values.varies_in(part, loop);
         });
}

bool is_same_place(const Access& one, const Access& other, const Values& values) {
  return one.type.name == other.type.name && values.address_of(one) == values.address_of(other) &&
         part_of(*one.node) == part_of(*other.node);
}

std::vector<Element> elements_updated_by(const Node& loop, const Values& values) {
  const Accesses all = accesses_in(loop, values.kernel());
  std::vector<Element> elements;
  for (const bool stores : {true, false}) {
    for (const Access* access : all) {
      if (access->stores != stores || !stays_put(*access, loop, values)) continue;
      const auto same = std::ranges::find_if(
          elements, [&](const Element& one) { return is_same_place(*one.front(), *access, values); });
      if (same != elements.end()) same->push_back(access);
      if (same == elements.end() && stores) elements.push_back({access});
    }
  }
  return elements;
}

// The outermost ones that have such an element.
Nodes updating_loops(const Workpiece& piece) {
  Nodes loops;
  for (const Node* loop : nodes_in(piece.function, is_loop)) {
    if ((loops.empty() || !is_within(*loop, *loops.back())) && !is_on_general_path(*loop) &&
        !elements_updated_by(*loop, piece.values).empty())
      loops.push_back(loop);
  }
  return loops;
}

class Accumulator {
 public:
  Accumulator(const Node& loop, const Workpiece& piece, Draft& draft)
      : loop_(loop),
        piece_(piece),
        values_(piece.values),
        draft_(draft),
        editor_(draft.editor),
        elements_(elements_updated_by(loop, values_)) {}

  void write() {
    if (has_collective(loop_, piece_.kernel) || loop_.has(is_return) ||
        std::ranges::any_of(accesses_in(loop_, piece_.kernel), &Access::is_volatile))
      throw Unsupported("the loop has a barrier, an atomic or a return");
    for (const Element& element : elements_) tell_apart(element);
    need_testable({pairs_}, piece_);
    if (!pairs_.empty()) tests_.insert(tests_.begin(), provisos_text({pairs_}));
    for (const Element& element : elements_) make_sure_it_is_written(element);

    std::map<const Node*, std::string> names;
    Nodes places;
    std::string loads;
    std::string stores;
    for (const Element& element : elements_) {
      const Node& place = *element.front()->node;
      const Node& buffer = *element.front()->target().declaration;
      const bool is_part = !part_of(place).empty();
      if (is_part) require_fixed_types(piece_);
      std::string stem = is_part ? place.name : buffer.name;
      std::erase_if(stem, std::not_fn(is_word_letter));
      const std::string name = draft_.local_name(elements_.size() == 1 ? "sum" : stem + "_sum");
      for (const Access* access : element) names[access->node] = name;
      places.push_back(&place);
      const Node* start = tests_.empty() ? constant_store_before(*element.front()) : nullptr;
      if (start != nullptr) editor_.replace_statement(*start, "");
      loads += fmt::format("{} {} = {};\n", is_part ? place.type.name : element_text(buffer, editor_), name,
                           editor_.text_of(start != nullptr ? (*start)[1] : place));
      stores += fmt::format("{} = {};\n", editor_.text_of(place), name);
    }
    const auto is_defined_inside = [&](const Node& variable) {
      return is_within(*values_.definition_of(variable), loop_);
    };
    const std::string indices =
        restated(variables_behind(places, values_, is_defined_inside), values_, editor_);
    const std::string fast = indices + loads + editor_.lines_of(loop_, replacing(names), false) + stores;
    editor_.replace_statement(loop_, needs_general_path_
                                         ? if_else(tests_, fast, editor_.lines_of(loop_, {}, false))
                                     : tests_.empty() && !indices.empty() ? block("", fast)
                                                                          : only_if(tests_, fast));
  }

 private:
  void tell_apart(const Element& element) {
    const Access& store = *element.front();
    for (const Access* other : accesses_in(loop_, piece_.kernel)) {
      if (std::ranges::count(element, other) > 0) continue;
      pairs_.merge(pointers_to_tell_apart(store, *other, values_, piece_.sides()));
      const auto is_apart = [&](const Access* own) { return never_meet(*own, *other, loop_, values_); };
      if (!share_a_target(store, *other) ||
          (is_apart(&store) && is_sure(store) && store.node->enclosing(Kind::loop) == &loop_))
        continue;
      const std::string own_part = part_of(*store.node);
      const std::string part = part_of(*other->node);
      if (stays_put(*other, loop_, values_) && !own_part.starts_with(part) && !part.starts_with(own_part))
        continue;
      if (!stays_put(*other, loop_, values_) || !own_part.empty() || !part.empty() ||
          !is_known_before(*other->node) || !is_known_before(*store.node))
        throw Unsupported("another access in the loop may reach the same element of " +
                          store.target().name());
      const std::string one = editor_.text_of(*store.node);
      const std::string two = editor_.text_of(*other->node);
      const std::string test = fmt::format("&{} != &{}", std::min(one, two), std::max(one, two));
      if (std::ranges::count(tests_, test) == 0) tests_.push_back(test);
    }
    needs_general_path_ |= !pairs_.empty() || !tests_.empty();
  }

  [[nodiscard]] bool is_known_before(const Node& node) const {
    const Variables written = variables_written(loop_, piece_.kernel);
    return std::ranges::none_of(variables_named(node, piece_.kernel), [&](const Node* variable) {
      return is_within(*variable, loop_) || written.contains(variable);
    });
  }

  // No branch in the loop stands before it, so what is known of its index holds throughout.
  [[nodiscard]] bool is_sure(const Access& store) const {
    return conditions_at(*store.node).size() == conditions_at(loop_).size() &&
           store.node->enclosing(Kind::switch_statement) == loop_.enclosing(Kind::switch_statement) &&
           !loop_.has([](const Node& node) { return node.kind == Kind::jump; });
  }

  [[nodiscard]] bool has_steady_index(const Node& place) const {
    return std::ranges::all_of(element_around(place).children,
                               [&](const Node& part) { return values_.is_steady(part); });
  }

  [[nodiscard]] bool was_stored_just_before(const Access& store) const {
    const auto stores_it = [&](const Node& statement) {
      const Access* earlier =
          statement.kind == Kind::assignment ? piece_.kernel.access_at(statement[0]) : nullptr;
      return earlier != nullptr && has_steady_index(statement[0]) && is_same_place(*earlier, store, values_);
    };
    return loop_.parent->kind == Kind::block && !has_collective(*loop_.parent, piece_.kernel) &&
           std::any_of(loop_.parent->children.data(), &loop_, stores_it);
  }

  // The `c[i] = 0;` just ahead of the loop, which the private variable can start with.
  [[nodiscard]] const Node* constant_store_before(const Access& store) const {
    if (elements_.size() > 1 || loop_.parent->kind != Kind::block || &loop_ == loop_.parent->children.data())
      return nullptr;
    const Node& statement = *(&loop_ - 1);
    const Access* earlier =
        statement.is(Kind::assignment, "=") ? piece_.kernel.access_at(statement[0]) : nullptr;
    const bool is_it = earlier != nullptr && statement[1].kind == Kind::literal &&
                       has_steady_index(statement[0]) && is_same_place(*earlier, store, values_) &&
                       editor_.is_written_out(statement.span) && editor_.comments_above(statement).empty();
    return is_it ? &statement : nullptr;
  }

  // The original may never touch the element, which may then be out of bounds or another work-item's.
  void make_sure_it_is_written(const Element& element) {
    if (was_stored_just_before(*element.front())) return;
    const auto sure =
        std::ranges::find_if(element, [&](const Access* one) { return one->stores && is_sure(*one); });
    if (sure == element.end())
      throw Unsupported("the loop may never write " + element.front()->target().name());
    for (const Node* loop = (*sure)->node; loop != &loop_;) {
      loop = loop->enclosing(Kind::loop);
      need_for_loop(*loop, piece_);
      const std::optional<LoopRange> range = values_.range_of(*loop);
      const bool is_known =
          range && (loop == &loop_ || (is_known_before(*range->start) && is_known_before(*range->bound) &&
                                       !reads_memory((*loop)[kLoopStart], piece_.kernel)));
      if (!is_known) throw Unsupported("it cannot tell whether the loop runs at all");
      const Polynomial room =
          values_.of(*range->bound) - values_.of(*range->start) - (range->is_inclusive ? 0 : 1);
      if (room.number().value_or(-1) >= 0) continue;
      const std::string test = fmt::format("{} {} {}", editor_.operand(*range->start),
                                           (*loop)[kLoopCondition].name, editor_.operand(*range->bound));
      if (std::ranges::count(tests_, test) == 0) tests_.push_back(test);
      needs_general_path_ |= loop != &loop_ || carries_value(*range->counter, *loop, values_);
    }
  }

  const Node& loop_;
  const Workpiece& piece_;
  const Values& values_;
  Draft& draft_;
  Editor& editor_;
  std::vector<Element> elements_;
  PointerPairs pairs_;
  Texts tests_;
  bool needs_general_path_ = false;
};

std::vector<Offer> offer_to_accumulate(const Workpiece& piece) {
  Offer offer{.add_up = true};
  const Nodes loops = updating_loops(piece);
  for (std::size_t index = 0; index < loops.size(); ++index) {
    fact::UpdatedInMemory facts;
    Nodes stores;
    for (const Element& element : elements_updated_by(*loops[index], piece.values)) {
      const std::string& buffer = element.front()->target().name();
      if (std::ranges::count(facts.items, buffer) == 0) facts.items.push_back(buffer);
      stores.push_back(element.front()->node);
    }
    offer.steps.push_back({Cause::aliasing, facts, piece.places_of(stores), {std::to_string(index)}});
  }
  return {offer};
}

void accumulate(const Step& step, const Workpiece& piece, Draft& draft) {
  require_clear(piece);
  const Nodes loops = updating_loops(piece);
  for (const std::string& target : step.targets) {
    if (std::stoul(target) >= loops.size()) throw Unsupported("the loop is no longer there");
    Accumulator(*loops[std::stoul(target)], piece, draft).write();
  }
}

}  // namespace

const Transform kAccumulate{.name = "accumulate",
                            .offers = offer_to_accumulate,
                            .apply = accumulate,
                            .opens_the_way = true,
                            .is_groundwork = true};

}  // namespace clwhy::why
