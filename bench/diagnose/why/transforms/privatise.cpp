// Privatisation: each group makes its atomics on a copy in local memory, over the work of many work-items,
// and merges that copy once. An index past the copy still goes to global memory.
#include <algorithm>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/group_shapes.hpp"
#include "diagnose/why/transforms/layout.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kMostSlots = 8192;

// "add" for atomic_inc and atom_sub too.
std::string merge_of(const Node& call) {
  const std::string name = call.name.substr(call.name.find('_') + 1);
  if (name == "inc" || name == "dec" || name == "sub") return "add";
  return std::set<std::string>{"add", "min", "max", "or", "and", "xor"}.contains(name) ? name : "";
}

std::string identity_of(const std::string& merge, const std::string& type) {
  if (merge == "min") return type == "int" ? "INT_MAX" : "UINT_MAX";
  if (merge == "max" && type == "int") return "INT_MIN";
  return merge == "and" ? "~0" : "0";
}

std::map<std::string, Accesses> global_atomics(const Kernel& kernel) {
  std::map<std::string, Accesses> found;
  for (const Access& access : kernel.accesses()) {
    if (is_atomic(*access.node) && access.target().space() == AddressSpace::global)
      found[access.target().name()].push_back(&access);
  }
  return found;
}

// In every build, so a define counts only if no option can change it.
bool are_other_constants(const Polynomial& one, const Polynomial& other, const Workpiece& piece) {
  const auto is_fixed = [&](const std::string& symbol) {
    const Node& source = piece.values.source_of(symbol);
    return source.kind == Kind::literal && is_alike_in_every_build(source, piece);
  };
  return std::ranges::all_of(one.symbols(), is_fixed) && std::ranges::all_of(other.symbols(), is_fixed) &&
         piece.values.roughly(one - other) != 0;
}

// A buffer gets a copy for each operation.
std::vector<Accesses> by_operation(const Accesses& atomics) {
  std::map<std::string, Accesses> found;
  for (const Access* atomic : atomics) found[merge_of(*atomic->node)].push_back(atomic);
  std::vector<Accesses> lists;
  lists.reserve(found.size());
  for (const auto& entry : found) lists.push_back(entry.second);
  return lists;
}

// Returns the pointers that must differ.
PointerPairs require_mergeable(const Accesses& atomics, const Workpiece& piece) {
  const Access& first = *atomics.front();
  PointerPairs pairs;
  for (const Access* atomic : atomics) {
    const Node& call = *atomic->node;
    if (merge_of(call).empty() || atomic->type.bytes != 4 || !atomic->can_move() ||
        atomic->type.name != first.target().declaration->type.target().name || !first.target().is_pointee)
      throw Unsupported("its atomics are not all sums, minima, maxima or bitwise operations on 32 bits");
    if (&statement_around(call) != &call) throw Unsupported("it uses the value that an atomic returns");
    if (!is_within(call, piece.function)) throw Unsupported("an atomic lies in a helper function");
  }
  for (const Access& other : piece.kernel.accesses()) {
    if (std::ranges::count(atomics, &other) > 0) continue;
    const auto is_apart = [&](const Access* own) {
      const std::optional<Address> one = piece.values.address_of(*own);
      const std::optional<Address> two = piece.values.address_of(other);
      return one && two && are_other_constants(one->index, two->index, piece);
    };
    if (share_a_target(first, other) && !is_atomic(*other.node))
      throw Unsupported("it also reaches " + first.target().name() + " without an atomic");
    if (share_a_target(first, other) && !std::ranges::all_of(atomics, is_apart))
      throw Unsupported("different atomics may reach one element of " + first.target().name());
    pairs.merge(pointers_to_tell_apart(first, other, piece.values, piece.sides()));
  }
  return pairs;
}

class Privatiser {
 public:
  Privatiser(const Workpiece& piece, Draft& draft)
      : piece_(piece), draft_(draft), editor_(draft.editor), layout_(piece, draft) {}

  void add(const Accesses& atomics, std::size_t slots) {
    const PointerPairs pairs = require_mergeable(atomics, piece_);
    const std::string& buffer = atomics.front()->target().name();
    const std::string& type = atomics.front()->type.name;
    const std::string merge = merge_of(*atomics.front()->node);
    const std::string identity = identity_of(merge, type);
    const std::string size = draft_.global_name(upper_case(buffer) + "_SLOTS");
    const std::string copy = draft_.local_name("group_" + buffer);
    const std::string update = draft_.global_name(fmt::format("{}_in_{}", merge, buffer));
    const std::string used = pairs.empty() ? size : draft_.local_name(buffer + "_slots");
    const auto [whole, own, count, at, value] =
        std::array{draft_.shared_name("whole"), draft_.shared_name("copy"), draft_.shared_name("slots"),
                   draft_.shared_name("at"), draft_.shared_name("value")};
    defines_ += define_line(size, slots, "that each group has a copy of");
    helpers_ +=
        "\n" + block(with_list("void " + update,
                               {fmt::format("volatile global {}* {}", type, whole),
                                fmt::format("local {}* {}", type, own), "uint " + count,
                                fmt::format("volatile global {}* {}", type, at), type + " " + value}),
                     if_else({fmt::format("(size_t)({} - {}) < {}", at, whole, count)},
                             fmt::format("atomic_{}(&{}[{} - {}], {});\n", merge, own, at, whole, value),
                             fmt::format("atomic_{}({}, {});\n", merge, at, value)));
    declarations_ += fmt::format("local {} {}[{}];\n", type, copy, size);
    if (!pairs.empty())
      declarations_ += fmt::format("const uint {} = {} ? {} : 0;\n", used, provisos_text({pairs}), size);
    const std::string slot = draft_.shared_name("slot");
    const std::string each =
        fmt::format("for (int {0} = {1}; {0} < {2}; {0} += {3})", slot, lane_, size, items_);
    clear_ += under(each, fmt::format("{}[{}] = {};\n", copy, slot, identity));
    merge_ +=
        block(each, only_if({fmt::format("{}[{}] != {}", copy, slot, identity)},
                            fmt::format("atomic_{0}(&{1}[{3}], {2}[{3}]);\n", merge, buffer, copy, slot)));
    for (const Access* atomic : atomics)
      calls_[atomic->node] = fmt::format("{}({}, {}, {}, ", update, buffer, copy, used);
  }

  void write(std::size_t outputs) {
    const std::size_t dimensions = piece_.launch.global.size();
    Sides group = within_limits(dimensions == 1 ? Sides{256} : Sides{64, 4}, piece_.device());
    group.resize(dimensions, 1);
    std::array<std::string, 3> ids;
    for (std::size_t side = 0; side < dimensions; ++side)
      ids[side] = draft_.local_name(fmt::format("item_{}", "xyz"[side]));
    Substitution substitute;
    substitute = layout_.with_ids(ids, [&](const Node& node) -> std::optional<std::string> {
      if (!calls_.contains(&node)) return std::nullopt;
      const bool subtracts = node.name.ends_with("sub") || node.name.ends_with("dec");
      const std::string value = node.children.size() < 2 ? "1"
                                : subtracts              ? editor_.operand(node[1], substitute)
                                                         : editor_.text_of(node[1], substitute);
      return fmt::format("{}{}, {}{})", calls_.at(&node), editor_.text_of(node[0], substitute),
                         subtracts ? "-" : "", value);
    });
    std::string lines = layout_.as_iteration(layout_.statements(), substitute);
    for (std::size_t side = 0; side < dimensions; ++side) {
      if (layout_.end(side).empty()) throw Unsupported("an earlier step has left its launch without an end");
      const std::string begin = layout_.begin(side).empty() ? "" : layout_.begin(side) + " + ";
      lines =
          block(fmt::format("for ({0} {1} = {2}get_global_id({3}); {1} < {4}; {1} += get_global_size({3}))",
                            layout_.type(), ids[side], begin, side, layout_.end(side)),
                lines);
    }
    const std::string wait = "barrier(CLK_LOCAL_MEM_FENCE);\n";
    Texts sides;
    for (const std::size_t side : group) sides.push_back(std::to_string(side));
    layout_.write(defines_ + define_line(items_, product(group), "work-items per group") + helpers_, sides,
                  group,
                  declarations_ + layout_.opening() +
                      fmt::format("const int {} = {}get_local_id(0);\n", lane_,
                                  dimensions == 1 ? "" : fmt::format("get_local_id(1) * {} + ", group[0])) +
                      clear_ + wait + comment("Each work-item does the work of many.") + lines + wait +
                      comment("The group merges its copy once.") + merge_);
    Formula& last = draft_.relaunch.global[std::min<std::size_t>(dimensions - 1, 1)];
    if (outputs > 1) last = fmt::format("ceil({} / {})", last, outputs);
  }

 private:
  const Workpiece& piece_;
  Draft& draft_;
  Editor& editor_;
  Layout layout_;
  std::string lane_ = draft_.local_name("lane");
  std::string items_ = draft_.global_name("GROUP");
  std::string defines_;
  std::string helpers_;
  std::string declarations_;
  std::string clear_;
  std::string merge_;
  std::map<const Node*, std::string> calls_;  // the start of what replaces each
};

std::size_t slots_of(const std::string& buffer, const Workpiece& piece) {
  const Access& atomic = *global_atomics(piece.original.kernel())[buffer].at(0);
  return std::min({piece.original.bytes_of(atomic.target()) / 4, kMostSlots, piece.device().local_bytes / 8});
}

std::vector<Offer> offer_to_privatise(const Workpiece& piece) {
  const std::map<std::string, Accesses> buffers = global_atomics(piece.original.kernel());
  if (buffers.empty() || piece.has_taken(kPrivatise)) return {};
  fact::ContendedAtomics facts{.is_privatised = true};
  Step step{Cause::atomics};
  for (const auto& [buffer, atomics] : buffers) {
    if (facts.array.empty()) facts.array = buffer;
    for (const Access* atomic : atomics) facts.functions.push_back(atomic->node->name);
    step.targets.push_back(buffer);
    step.places.merge(piece.original.places_of(nodes_of(atomics)));
  }
  step.facts = facts;
  Offer offer;
  for (const std::size_t outputs : {4, 16, 64, 256}) offer.steps.emplace_back(step).settings = {outputs};
  if (most_iterations(piece.original) > 1) offer.steps.emplace_back(step).settings = {1};
  return {offer};
}

void privatise(const Step& step, const Workpiece& piece, Draft& draft) {
  std::map<std::string, Accesses> buffers = global_atomics(piece.kernel);
  for (const std::string& buffer : step.targets) {
    for (const Accesses& atomics : by_operation(buffers.at(buffer))) require_mergeable(atomics, piece);
  }
  require_fixed_types(piece);
  if (piece.kernel.reaches(piece.function, [](const Node& node) {
        return node.is_built_in() && node.name.find("fence") != std::string::npos;
      }))
    throw Unsupported("a fence orders its atomics");
  Privatiser privatiser(piece, draft);
  for (const std::string& buffer : step.targets) {
    for (const Accesses& atomics : by_operation(buffers.at(buffer)))
      privatiser.add(atomics, std::max<std::size_t>(slots_of(buffer, piece), 1));
  }
  privatiser.write(step.settings[0]);
}

}  // namespace

const Transform kPrivatise{
    .name = "privatise", .offers = offer_to_privatise, .apply = privatise, .restructures = true};

}  // namespace clwhy::why
