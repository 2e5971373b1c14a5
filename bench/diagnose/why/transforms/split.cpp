// Several work-items share one output's sum, minimum or maximum, and join their parts in local memory. They
// all run the rest of the kernel alike, and the first makes its stores.
#include <algorithm>

#include "diagnose/why/analysis/reductions.hpp"
#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/layout.hpp"
#include "diagnose/why/transforms/open_launch.hpp"

namespace clwhy::why {
namespace {

constexpr double kFewestToSplit = 8;

// The loop's reductions, if it changes nothing else.
std::vector<Reduction> sole_reductions(const Node& loop, const Workpiece& piece) {
  const auto leaves = [](const Node* jump) { return jump->name != "continue"; };
  if (!piece.values.range_of(loop) || has_side_effects(loop, piece.kernel) ||
      std::ranges::any_of(jumps_out_of(loop.body()), leaves))
    return {};
  std::vector<Reduction> reductions = reductions_of(loop, piece.values);
  for (const Node* variable : variables_written(loop, piece.kernel)) {
    const bool is_reduced = std::ranges::count(reductions, variable, &Reduction::variable) > 0 &&
                            variable->type.form != Type::Form::array;
    if (!is_reduced && carries_value(*variable, loop, piece.values)) return {};
  }
  return reductions;
}

// Of a loop whose stores the parts can share, what must hold for that.
std::optional<Provisos> independence_of(const Node& statement, const Workpiece& piece) {
  try {
    if (!is_loop(statement) || !has_side_effects(statement, piece.kernel)) return std::nullopt;
    return require_independent({&statement}, piece.values, piece.sides());
  } catch (const Unsupported&) {
    return std::nullopt;  // the first work-item runs it alone
  }
}

bool starts_at_zero(const Node& sum, const Node& loop, const Workpiece& piece) {
  const Node* first = initialiser_of(sum);
  return first != nullptr && is_zero(*first, piece.program) &&
         sum.enclosing(Kind::loop) == loop.enclosing(Kind::loop) && sum.parent->parent->kind == Kind::block &&
         is_within(*references_to(sum, piece.function).front(), loop);
}

// The outermost ones.
Nodes reducing_loops(const Workpiece& piece) {
  Nodes loops;
  for (const Node* loop : nodes_in(piece.function, is_loop)) {
    if ((loops.empty() || !is_within(*loop, *loops.back())) && !sole_reductions(*loop, piece).empty())
      loops.push_back(loop);
  }
  return loops;
}

class Splitter {
 public:
  Splitter(const Step& step, const Workpiece& piece, Draft& draft)
      : parts_(step.settings[0]),
        items_(step.settings[1]),
        parts_are_neighbours_(step.settings[2] != 0),
        piece_(piece),
        draft_(draft),
        editor_(draft.editor),
        layout_(piece, draft),
        variation_(piece.values, Variation::Among::launch, layout_.guards()),
        loops_(reducing_loops(piece)) {}

  void write() {
    if (loops_.empty()) throw Unsupported("no loop only adds up a sum, or keeps a minimum or a maximum");
    const std::string lane = "get_local_id(0)";
    const std::string first = items_ == 1 ? "get_group_id(0)" : "get_group_id(0) * " + items_name_;
    const std::string own =
        items_ == 1 ? "" : " + " + lane + (parts_are_neighbours_ ? " / " + parts_name_ : " % " + items_name_);
    std::string lines = layout_.opening();
    lines += fmt::format("const int {} = {}{};\n", part_, lane,
                         items_ == 1             ? ""
                         : parts_are_neighbours_ ? " % " + parts_name_
                                                 : " / " + items_name_);
    lines += fmt::format("const {} {} = {}{};\n", layout_.type(), item_, first, own);
    Texts outside = layout_.outside(
        0, items_ == 1 ? item_ : fmt::format("({})({})", layout_.type(), first),
        items_ == 1 ? item_ : fmt::format("({})({}) + ({} - 1)", layout_.type(), first, items_name_));
    for (std::size_t side = 1; side < piece_.launch.global.size(); ++side) {
      const std::string id = fmt::format("({})get_global_id({})", layout_.type(), side);
      std::ranges::copy(layout_.outside(side, id, id), std::back_inserter(outside));
    }
    Texts leads = items_ == 1 ? Texts{} : layout_.inside(0, item_, item_);
    inside_ = leads;
    leads.insert(leads.begin(), part_ + " == 0");
    lines += return_if_any(outside) + (items_ == 1 || layout_.begin(0).empty() ? "" : layout_.unless_empty());
    lines += fmt::format("const bool {} = {};\n", leads_, fmt::join(leads, " && "));
    ids_ = layout_.with_ids({items_ == 1 ? item_ : layout_.clamped(0, item_)});
    lines += lines_of(layout_.statements(), true);

    const std::string size = items_ == 1 ? parts_name_ : parts_name_ + " * " + items_name_;
    std::string declarations;
    for (const auto& [type, name] : scratch_)
      declarations += fmt::format("local {} {}[{}];\n", type, name, size);
    Sides group(piece_.launch.global.size(), 1);
    group[0] = parts_ * items_;
    layout_.write(define_line(parts_name_, parts_, "work-items per output") +
                      (items_ == 1 ? "" : define_line(items_name_, items_, "outputs per group")) + helpers_,
                  {size}, group, declarations + lines);
    Formula& global = draft_.relaunch.global[0];
    global = items_ == 1 ? fmt::format("{} * {}", global, parts_)
                         : fmt::format("ceil({} / {}) * {}", global, items_, group[0]);
  }

 private:
  [[nodiscard]] bool has_split_loop(const Node& statement) const {
    return std::ranges::any_of(loops_, [&](const Node* loop) { return is_within(*loop, statement); });
  }

  [[nodiscard]] std::string shared_loop(const Node& loop) const {
    const LoopRange range = *piece_.values.range_of(loop);
    const std::string by = times_step(range, editor_, ids_);
    const std::string start = later_start(range, part_, piece_, editor_, ids_);
    const Substitution own = replacing(
        {{range.start, start}, {&loop[kLoopStep], range.counter->name + " += " + parts_name_ + by}});
    return only_if(runs_at_all(loop, piece_, editor_, ids_), editor_.lines_of(loop, [&](const Node& node) {
      return own(node) ? own(node) : ids_(node);
    }));
  }

  std::string joined(const Reduction& reduction) {
    const std::string type = type_text(*reduction.variable, editor_);
    if (!scratch_.contains(type)) scratch_[type] = draft_.local_name("partial");
    std::string& helper = helper_names_[{type, reduction.join}];
    if (helper.empty()) {
      const bool is_real = reduction.variable->type.form == Type::Form::real;
      const std::string word = reduction.join == Join::sum       ? "sum"
                               : reduction.join == Join::minimum ? "min"
                                                                 : "max";
      if (reduction.join != Join::sum && !is_real) require_fixed_types(piece_);
      helper = draft_.global_name(word + "_of_parts");
      const auto [value, shared, width, lane] =
          std::array{draft_.shared_name("value"), draft_.shared_name("shared"), draft_.shared_name("apart"),
                     draft_.shared_name("lane")};
      const std::string spacing = parts_are_neighbours_ || items_ == 1 ? "" : " * " + items_name_;
      const std::string other = fmt::format("{}[{} + {}{}]", shared, lane, width, spacing);
      const std::string update = reduction.join == Join::sum
                                     ? fmt::format("{}[{}] += {};\n", shared, lane, other)
                                     : fmt::format("{0}[{1}] = {2}{3}({0}[{1}], {4});\n", shared, lane,
                                                   is_real ? "f" : "", word, other);
      const std::string wait = "barrier(CLK_LOCAL_MEM_FENCE);\n";
      helpers_ +=
          "\n" + comment("Joins the parts of an output in a tree, and gives each of them the result.") +
          block(fmt::format("{0} {1}({0} {2}, local {0}* {3}, int {4})", type, helper, value, shared, part_),
                fmt::format("const int {0} = get_local_id(0);\n{1}[{0}] = {2};\n", lane, shared, value) +
                    wait +
                    block(fmt::format("for (int {0} = {1} / 2; {0} > 0; {0} /= 2)", width, parts_name_),
                          only_if({part_ + " < " + width}, update) + wait) +
                    fmt::format("{} = {}[{} - {}{}];\n", value, shared, lane, part_, spacing) + wait +
                    "return " + value + ";\n");
    }
    draft_.reorders_sums |= reduction.rounds();
    return fmt::format("{0} = {1}({0}, {2}, {3});\n", reduction.variable->name, helper, scratch_.at(type),
                       part_);
  }

  std::string split_loop(const Node& loop) {
    std::string before;
    std::string after;
    for (const Reduction& reduction : sole_reductions(loop, piece_)) {
      if (reduction.join == Join::sum && !starts_at_zero(*reduction.variable, loop, piece_))
        before += fmt::format("if ({} != 0) {} = 0;\n", part_, reduction.variable->name);
      after += joined(reduction);
    }
    return before + shared_loop(loop) + after;
  }

  // A barrier in it needs the whole group.
  void require_alike(const Node& statement) const {
    if (items_ > 1 && (variation_.of_reaching(statement)[0] ||
                       (!std::ranges::count(loops_, &statement) && has_split_loop(statement) &&
                        variation_.of_decision(statement)[0])))
      throw Unsupported("the work-items of a group would not all reach the reduction's barriers");
  }

  std::string around_split_loop(const Node& statement) {
    const auto arm = [&](const Node& body) { return lines_of(statements_of(body), false); };
    if (statement.kind == Kind::block) return block("", arm(statement));
    const bool is_plain =
        (is_loop(statement) && statement.name != "do") || statement.kind == Kind::if_statement;
    const auto acts = [&](const Node& part) {
      return &part != &statement.body() && has_side_effects(part, piece_.kernel);
    };
    if (!is_plain ||
        (is_loop(statement) ? std::ranges::any_of(statement.children, acts) : acts(statement[0])))
      throw Unsupported("the loop lies in a switch, or under a test that has effects");
    if (is_loop(statement)) return block(head_of(statement, editor_, ids_), arm(statement.body()));
    const Texts test{editor_.text_of(statement[0], ids_)};
    const std::string first = arm(statement[1]);
    return statement.children.size() == 2 ? only_if(test, first) : if_else(test, first, arm(statement[2]));
  }

  std::string with_effects(const Node& statement) const {
    if (const std::optional<Provisos> provisos = independence_of(statement, piece_)) {
      const std::string shared = only_if(inside_, shared_loop(statement));
      return provisos->empty() ? shared
                               : if_else({provisos_text(*provisos)}, shared,
                                         only_if({leads_}, editor_.lines_of(statement, ids_)));
    }
    const auto is_seen_outside = [&](const Node* variable) {
      const auto loops = nodes_in(statement, [&](const Node& node) {
        return is_loop(node) && variables_written(node, piece_.kernel).contains(variable);
      });
      const bool is_loops_own =
          !loops.empty() && !carries_value(*variable, *loops.front(), piece_.values) &&
          references_to(*variable, statement).size() == references_to(*variable, *loops.front()).size();
      return is_within(*variable, piece_.function) && !is_within(*variable, statement) && !is_loops_own;
    };
    if (statement.kind == Kind::declaration || !jumps_out_of(statement).empty() ||
        std::ranges::any_of(variables_written(statement, piece_.kernel), is_seen_outside))
      throw Unsupported(
          "a statement before the last reduction loop stores to memory and also sets a variable or jumps");
    return only_if({leads_}, editor_.lines_of(statement, ids_));
  }

  std::string lines_of(const Nodes& statements, bool is_outermost) {
    const std::string wait = "barrier(CLK_GLOBAL_MEM_FENCE);\n";
    std::string lines;
    for (auto next = statements.begin(); next != statements.end(); ++next) {
      const Node& statement = **next;
      const auto needs_all = [&](const Node* one) {
        return has_split_loop(*one) || independence_of(*one, piece_);
      };
      if (is_outermost && std::none_of(next, statements.end(), needs_all)) {
        // The others may still be reading what it is about to write, if one buffer is passed twice.
        lines += (lines.ends_with(wait) ? "" : wait) + return_if_any({"!" + leads_});
        for (; next != statements.end(); ++next) lines += editor_.lines_of(**next, ids_);
        break;
      }
      const bool acts = has_side_effects(statement, piece_.kernel);
      if (acts || has_split_loop(statement)) require_alike(statement);
      if (std::ranges::count(loops_, &statement) > 0) {
        lines += split_loop(statement);
      } else if (has_split_loop(statement)) {
        lines += editor_.comments_above(statement) + around_split_loop(statement);
      } else if (acts) {
        const bool is_last = is_outermost && next + 1 == statements.end();
        lines += (lines.ends_with(wait) ? "" : wait) + with_effects(statement) + (is_last ? "" : wait);
      } else {
        lines += editor_.lines_of(statement, ids_);
      }
    }
    return lines;
  }

  std::size_t parts_;
  std::size_t items_;
  bool parts_are_neighbours_;
  const Workpiece& piece_;
  Draft& draft_;
  Editor& editor_;
  Layout layout_;
  Variation variation_;
  Nodes loops_;
  std::string parts_name_ = draft_.global_name("PARTS");
  std::string items_name_ = draft_.global_name("OUTPUTS");
  std::string part_ = draft_.local_name("part");
  std::string item_ = draft_.local_name("item");
  std::string leads_ = draft_.local_name("leads");
  Texts inside_;
  Substitution ids_;
  std::map<std::string, std::string> scratch_;  // by type
  std::map<std::pair<std::string, Join>, std::string> helper_names_;
  std::string helpers_;
};

std::vector<Offer> offer_to_split(const Workpiece& piece) {
  const Focus& original = piece.original;
  const DeviceInfo& device = piece.device();
  if (piece.has_taken(kSplit) || piece.has_taken(kCoarsen) || piece.has_taken(kPrivatise) ||
      !original.unit.trace)
    return {};
  const double iterations = most_iterations(original);
  const std::size_t items = product(piece.sides());
  const bool is_underfilled = items < device.compute_units * (device.is_cpu ? 1 : kItemsOnAUnit);
  Accesses walked = device.is_cpu ? Accesses{} : wasteful_accesses(original);
  std::erase_if(walked, [&](const Access* access) {
    return original.trace_of(*access).trip_stride != static_cast<std::int64_t>(access->bytes);
  });
  if (iterations < kFewestToSplit || (!is_underfilled && walked.empty())) return {};
  // Parts, outputs per group, and whether an output's parts are neighbours.
  std::vector<Sides> shapes{{32, 32, 0}, {8, 32, 0}, {64, 8, 0}, {256, 1, 1}};
  if (!walked.empty() || items < device.gauge.lanes)
    shapes = {{8, 32, 1}, {32, 4, 1}, {32, 1, 1}, {128, 1, 1}, {256, 1, 1}, {1024, 1, 1}};
  const Nodes loops = reducing_loops(piece);
  Offer offer;
  for (const Sides& shape : shapes) {
    const bool is_useful = shape[0] <= std::max(iterations, kFewestToSplit) &&
                           (shape[0] < 1024 || items < 4 * device.compute_units);
    const fact::SerialReduction facts{original.launch().kernel, shape[0], items, facts_of(walked)};
    if (is_useful && shape[0] * shape[1] <= device.largest_group)
      offer.steps.push_back({walked.empty() ? Cause::underfilled : Cause::uncoalesced,
                             facts,
                             walked.empty() ? piece.places_of(loops) : original.places_of(nodes_of(walked)),
                             {},
                             shape});
  }
  return {offer};
}

void split(const Step& step, const Workpiece& piece, Draft& draft) {
  need_plain_form(piece);
  Splitter(step, piece, draft).write();
}

}  // namespace

const Transform kSplit{
    .name = "split", .offers = offer_to_split, .apply = split, .restructures = true, .reads_indices = true};

}  // namespace clwhy::why
