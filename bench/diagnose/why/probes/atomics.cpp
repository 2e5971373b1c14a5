// An upper bound for atomics: their addresses and operands are computed, and only added up in a register.
#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/probes/plan.hpp"
#include "diagnose/why/probes/scaffold.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kItemsMerged = 16;

// A compare-and-swap is repeated until it succeeds. That loop goes with it.
const Node* retry_loop(const Node& call, const Kernel& kernel) {
  const Node* loop = call.enclosing(Kind::loop);
  if (loop == nullptr || call.name.find("xchg") == std::string::npos ||
      (loop->name == "for" && (*loop)[kLoopCondition].kind != Kind::nothing))
    return nullptr;
  return kernel.reaches(loop->body(),
                        [](const Node& node) { return node.kind == Kind::loop || is_collective(node); })
             ? nullptr
             : loop;
}

void leave_out(const Access& access, const Planner& planner, Change& change, Falsified& falsified) {
  const Node& call = *access.node;
  if (!access.can_move() ||
      !(call.name.starts_with("atom_") || call.name.find("_fetch_") == std::string::npos))
    throw Unsupported("only OpenCL 1.2's atomics on one buffer can be left out");
  const std::string& type = access.type.name;
  const std::string name = fmt::format("clwhy_no_atomic{}", planner.index_of(access));
  std::string parameters = fmt::format("volatile {} {}* p", keyword_of(access.target().space()), type);
  std::string sum = "(uint)(size_t)p";
  for (std::size_t operand = 1; operand < call.children.size(); ++operand) {
    parameters += fmt::format(", {} operand{}", type, operand);
    sum += fmt::format(" ^ (uint)operand{}", operand);
  }
  change.functions += helper_function(
      type, name, parameters,
      fmt::format("clwhy->sum += {}; return {};", sum, call.children.size() > 1 ? "operand1" : "0"));
  call_helper(call, name, change.edits);
  falsified.values.insert(&call);
  if (const Node* loop = retry_loop(call, planner.kernel())) {
    const Node& condition = (*loop)[kLoopCondition];
    // One trip at most, whichever end the test is at.
    const std::string tried = fmt::format("tried{}", loop->span.begin);
    change.fields.insert("uint " + tried + ";");
    const std::string again = loop->name == "do" ? "0" : fmt::format("(clwhy->{} ^= 1)", tried);
    if (condition.kind == Kind::nothing) {
      change.edits.insert(condition.outer.begin, again);
    } else {
      change.edits.wrap(condition.outer, "(", ") && " + again, 2);
    }
    falsified.skipped.insert(loop);
  }
}

// A fix usually lets each work-item sum several elements too. Without that, the rate at which groups start
// could keep the bound below it.
std::optional<Change> with_merged_items(Change change, const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  const Launch& launch = planner.launch();
  const std::size_t last = launch.global.size() - 1;
  std::vector<std::size_t> global = launch.launched_global();
  const std::size_t group = group_of(launch, planner.subject.device)[last];
  std::size_t merged_items = kItemsMerged;
  while (global[last] / group % merged_items != 0) --merged_items;
  const bool changes_parameters = std::ranges::any_of(kernel.function().children, [&](const Node& parameter) {
    return parameter.kind == Kind::parameter && kernel.changes(parameter, kernel.function());
  });
  const auto is_size = [](const Node& node) {
    return is_query(node) &&
           (node.name == "get_global_size" || node.name == "get_num_groups" || !node[0].value);
  };
  if (planner.on_cpu() || merged_items == 1 || changes_parameters || !dependence_on_groups(kernel).empty() ||
      !kernel.find(is_size).empty())
    return std::nullopt;
  global[last] /= merged_items;
  change.global = global;
  change.fields.insert("uint turn;");
  for (const auto& [id, dimension] : global_ids(kernel)) {
    if (dimension == last)
      change.edits.wrap(id->span, "(", fmt::format(" + clwhy->turn * {}u)", global[last]));
  }
  const std::size_t start = kernel.function().body().span.begin + 1;
  change.edits.insert(start, "clwhy_again:;");
  change.epilogue = fmt::format(" if (++clwhy->turn < {}) goto clwhy_again;", merged_items) + change.epilogue;
  return change;
}

}  // namespace

void plan_atomics(const Planner& planner) {
  std::map<Location, std::vector<const Access*>> by_target;
  for (const Access& access : planner.kernel().accesses()) {
    if (is_atomic(*access.node)) by_target[access.target()].push_back(&access);
  }
  for (const auto& entry : by_target) {
    const Location& memory = entry.first;
    const bool is_global = memory.space() == AddressSpace::global;
    std::vector<const Node*> calls;
    std::vector<std::string> names;
    for (const Access* access : entry.second) {
      calls.push_back(access->node);
      names.push_back(access->node->name);
    }
    const Places places = planner.places_of(calls);
    const fact::ContendedAtomics facts{memory.name(), is_global, names};
    planner.or_not_tried(Cause::atomics, facts, places, [&] {
      Change change{.needs_state = true, .fields = {"uint sum;"}};
      Falsified falsified{.contents = {memory}};
      for (const Access* access : entry.second) leave_out(*access, planner, change, falsified);
      const std::string space = keyword_of(memory.space());
      // The loads of a retry loop would still queue at one address.
      for (const Access& access : planner.kernel().accesses()) {
        if (access.form == Access::Form::plain && access.targets.contains(memory) &&
            access.type.is_volatile && !access.stores)
          change.edits.wrap(access.node->span, fmt::format("(*({} {}*)&(", space, access.type.name), "))", 1);
      }
      // It never runs, but the compiler must have the sum ready.
      const std::string out = fmt::format("out{}", memory.declaration->name_at);
      change.fields.insert(fmt::format("volatile {} uchar* {};", space, out));
      const std::string keep = fmt::format(" clwhy->{} = (volatile {} uchar*){}{};", out, space,
                                           memory.is_pointee ? "" : "&", memory.name());
      if (memory.is_pointee) change.prologue = keep;
      if (!memory.is_pointee) change.edits.insert(memory.declaration->parent->span.end, keep);
      change.epilogue = fmt::format(" if (clwhy->sum & clwhy->keep) *clwhy->{} = 0;", out);
      Hypothesis hypothesis{.cause = Cause::atomics, .evidence = Evidence::upper_bound};
      hypothesis.parts.push_back({facts, planner.made_safe(change, falsified), places});
      if (const auto fewer = with_merged_items(change, planner); fewer && is_global) {
        hypothesis.parts.push_back({facts, planner.made_safe(*fewer, falsified), places});
        hypothesis.gate = hypothesis.parts.front().rewrite;
      }
      planner.propose(hypothesis);
    });
  }
}

}  // namespace clwhy::why
