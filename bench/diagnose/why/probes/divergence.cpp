// Upper bounds for branches and loops on which neighbouring work-items disagree.
#include <algorithm>
#include <cmath>

#include "diagnose/why/probes/plan.hpp"
#include "diagnose/why/probes/scaffold.hpp"
#include "diagnose/why/probes/trace.hpp"

namespace clwhy::why {
namespace {

constexpr double kBusyLanes = 0.6;
constexpr double kEven = 0.9;
constexpr double kMixedWarps = 0.1;
constexpr double kUnpredictable = 0.2;

bool diverges(const Node& branch, const Planner& planner) {
  if (branch.kind != Kind::if_statement && branch.kind != Kind::switch_statement) return false;
  const BranchTrace& trace = planner.unit.trace->branches.at(&branch);
  return planner.on_cpu() ? trace.flips > kUnpredictable
                          : trace.busy_lanes < kBusyLanes && trace.mixed > kMixedWarps;
}

// Whole warps go each way, as often as single lanes did. This tells the cost of diverging from that of the
// work.
void make_uniform(const Node& branch, const Planner& planner, Change& change, Falsified& falsified) {
  const BranchTrace& trace = planner.unit.trace->branches.at(&branch);
  const std::size_t id = branch.span.begin;
  std::string choice = fmt::format("draw < {:.0f}u", trace.taken * 1024);
  if (branch.kind == Kind::switch_statement) {
    choice = "0";
    for (std::size_t k = 0; k < trace.values.size(); ++k) {
      if (k == 0 || trace.values[k] != trace.values[k - 1])
        choice =
            fmt::format("draw >= {}u ? {}u : {}", k * 1024 / trace.values.size(), trace.values[k], choice);
    }
  }
  // On a CPU the draw changes seldom, so that it can be predicted.
  const std::string when =
      planner.on_cpu() ? "clwhy->item / 256" : fmt::format("clwhy->warp + 77777u * clwhy->draws{}++", id);
  change.fields.insert({"uint warp;", fmt::format("uint draws{};", id)});
  change.prologue = fmt::format(
      " clwhy->warp = clwhy->lane / {} + 33u * (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + "
      "get_num_groups(1) * get_group_id(2)));",
      planner.gauge().lanes);
  change.functions += helper_function(
      "uint", fmt::format("clwhy_uniform{}", id), "uint old",
      fmt::format("const uint draw = ({}) * {}u >> 22; return (old & clwhy->keep) | (({}) & ~clwhy->keep);",
                  when, static_cast<std::uint32_t>(2654435761U + 0x3C6EF372U * id), choice));
  change.edits.wrap(
      branch[0].outer,
      fmt::format("(int)clwhy_uniform{}(clwhy, {}(", id, branch.kind == Kind::if_statement ? "!!" : ""), "))",
      2);
  falsified.redecided.insert(&branch[0]);
}

void require_no_return(const Node& statement) {
  if (statement.has([](const Node& node) { return node.is(Kind::jump, "return"); }))
    throw Unsupported("it returns early, and what follows would run unguarded");
}

void skip(const Node& statement, const Program& program, Change& change, Falsified& falsified) {
  const std::string& text = program.text.chars;
  const bool is_closed = text[statement.outer.end - 1] == '}' || text[statement.outer.end - 1] == ';';
  const std::size_t next = text.find_first_not_of(" \t\r\n", statement.outer.end);
  const bool takes_semicolon = text[next] == ';' && (!is_closed || statement.kind != Kind::block);
  change.edits.wrap({statement.outer.begin, takes_semicolon ? next + 1 : statement.outer.end},
                    "{ if (clwhy->keep) { ", " } }", 5);
  falsified.skipped.insert(&statement);
}

void plan_branches(const Planner& planner) {
  const auto is_divergent = [&](const Node& node) { return diverges(node, planner); };
  std::vector<const Node*> chosen;
  for (const Node* branch : planner.kernel().find(is_divergent)) {
    planner.or_not_tried(Cause::divergence, fact::DivergentBranches{}, planner.places_of({branch}), [&] {
      Falsified falsified{.redecided = {&(*branch)[0]}};
      std::ignore = planner.made_safe({}, falsified);
      chosen.push_back(branch);
    });
  }
  if (chosen.empty()) return;
  const Places places = planner.places_of(chosen);
  fact::DivergentBranches facts{.count = chosen.size(), .on_cpu = planner.on_cpu()};
  planner.or_not_tried(Cause::divergence, facts, places, [&] {
    Change uniform{.needs_state = true};
    Falsified redecided;
    for (const Node* branch : chosen) {
      make_uniform(*branch, planner, uniform, redecided);
      facts.busy_lanes = std::min(facts.busy_lanes, planner.unit.trace->branches.at(branch).busy_lanes);
    }
    Hypothesis hypothesis{.cause = Cause::divergence,
                          .evidence = Evidence::upper_bound,
                          .gate = planner.made_safe(uniform, redecided)};
    const bool has_else =
        std::ranges::any_of(chosen, [](const Node* branch) { return branch->children.size() > 2; });
    for (std::size_t side = 1; side <= (has_else ? 2 : 1); ++side) {
      Change change{.needs_state = true};
      Falsified falsified;
      for (const Node* branch : chosen) {
        const Node& arm = branch->kind == Kind::switch_statement
                              ? *branch
                              : (*branch)[std::min(side, branch->children.size() - 1)];
        require_no_return(arm);
        skip(arm, planner.program(), change, falsified);
      }
      hypothesis.parts.push_back({facts, planner.made_safe(change, falsified), places});
    }
    hypothesis.parts.push_back({facts, *hypothesis.gate, places});
    planner.propose(hypothesis);
  });
}

// Every work-item stops at the mean number of trips. That is less work than an even spread would be.
Rewrite cut_to_mean(const std::vector<const Node*>& loops, const Planner& planner) {
  Change change{.needs_state = true};
  for (const Node* loop : loops) {
    require_no_return(*loop);
    const std::size_t id = loop->span.begin;
    change.fields.insert(fmt::format("uint tests{};", id));
    const std::string goes_on = fmt::format("(++clwhy->tests{} < {:.0f}u || clwhy->keep)", id,
                                            std::floor(planner.unit.trace->loops.at(loop).mean_tests));
    const Node& condition = (*loop)[kLoopCondition];
    if (condition.kind == Kind::nothing) {
      change.edits.insert(condition.outer.begin, goes_on);
    } else {
      change.edits.wrap(condition.outer, goes_on + " && (", ")", 2);
    }
    on_leaving(*loop, fmt::format("clwhy->tests{} = 0", id), planner.program(), change.edits);
  }
  return planner.made_safe(change, {.skipped = {loops.begin(), loops.end()}});
}

// Whoever evens out a loop also evens out those around it, so a bound must too.
std::vector<const Node*> uneven_nest(const Node& loop, const Planner& planner) {
  std::vector<const Node*> nest{&loop};
  for (const Node* outer = loop.enclosing(Kind::loop); outer != nullptr;
       outer = outer->enclosing(Kind::loop)) {
    if (planner.unit.trace->loops.at(outer).busy_items < kEven) nest.push_back(outer);
  }
  return nest;
}

void plan_loops(const Planner& planner) {
  for (const Node* loop : planner.kernel().find(Kind::loop)) {
    const LoopTrace& trace = planner.unit.trace->loops.at(loop);
    if (trace.busy_lanes >= kBusyLanes) continue;
    Hypothesis hypothesis{.cause = Cause::divergence, .evidence = Evidence::upper_bound};
    const auto add_part = [&](const std::vector<const Node*>& loops) {
      const fact::DivergentLoop facts{trace.busy_lanes, loops.size() > 1};
      const Places places = planner.places_of(loops);
      planner.or_not_tried(Cause::divergence, facts, places, [&] {
        hypothesis.parts.push_back({facts, cut_to_mean(loops, planner), places});
      });
    };
    add_part({loop});
    if (const auto nest = uneven_nest(*loop, planner); nest.size() > 1 && !hypothesis.parts.empty())
      add_part(nest);
    planner.propose(hypothesis);
  }
}

}  // namespace

void plan_divergence(const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  const std::vector<const Node*> branches = kernel.find([](const Node& node) {
    return node.kind == Kind::if_statement || node.kind == Kind::switch_statement;
  });
  const std::vector<const Node*> loops = kernel.find(Kind::loop);
  if (!planner.unit.trace) {
    if (!branches.empty())
      planner.decline(Cause::divergence, fact::Branches{}, planner.places_of(branches),
                      planner.unit.untraced);
    if (!loops.empty())
      planner.decline(Cause::divergence, fact::Loops{}, planner.places_of(loops), planner.unit.untraced);
    return;
  }
  plan_branches(planner);
  if (!planner.on_cpu()) plan_loops(planner);
  std::vector<const Node*> steady = branches;
  std::erase_if(steady, [&](const Node* branch) { return diverges(*branch, planner); });
  if (!steady.empty())
    planner.approve(Cause::divergence, fact::Branches{}, planner.places_of(steady),
                    reason::AlreadyRight::in_step);
  std::vector<const Node*> even;
  std::vector<const Node*> uneven;
  for (const Node* loop : loops)
    (planner.unit.trace->loops.at(loop).busy_lanes >= kBusyLanes ? even : uneven).push_back(loop);
  if (!even.empty())
    planner.approve(Cause::divergence, fact::Loops{}, planner.places_of(even), reason::AlreadyRight::in_step);
  if (!uneven.empty() && planner.on_cpu())
    planner.pass_over(Cause::divergence, fact::Loops{}, planner.places_of(uneven),
                      "uneven loops are timed only on a GPU");
}

}  // namespace clwhy::why
