#include "diagnose/why/transforms/plain_loops.hpp"

#include <algorithm>
#include <ranges>

#include "diagnose/why/transforms/advances.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/preparations.hpp"
#include "diagnose/why/transforms/windows.hpp"

namespace clwhy::why {
namespace {

struct CountingWhile {
  const Node* start = nullptr;
  const Node* step = nullptr;
};

std::optional<CountingWhile> as_counting(const Node& loop, const Workpiece& piece) {
  const Node& test = loop[kLoopCondition];
  if (loop.name != "while" || test.kind != Kind::binary || test[0].kind != Kind::reference ||
      loop.parent->kind != Kind::block || loop.body().kind != Kind::block || loop.body().children.empty() ||
      loop.has([](const Node& node) { return node.is(Kind::jump, "continue"); }))
    return std::nullopt;
  const Node* counter = piece.program.declaration_of(test[0]);
  const Node& step = loop.body().children.back();
  const auto is_in_body = [&](const Node* variable) { return is_within(*variable, loop); };
  if ((!step.is(Kind::unary, "++") && !step.is(Kind::assignment, "+=")) ||
      step[0].declaration != test[0].declaration || counter == nullptr ||
      std::ranges::any_of(variables_named(step, piece.kernel), is_in_body))
    return std::nullopt;
  for (const Node* earlier = &loop; earlier-- != loop.parent->children.data();) {
    const bool assigns =
        earlier->is(Kind::assignment, "=") && (*earlier)[0].declaration == test[0].declaration;
    const Node* start = counter->parent == earlier ? initialiser_of(*counter)
                        : assigns                  ? &(*earlier)[1]
                                                   : nullptr;
    const bool is_repeatable =
        start != nullptr && piece.values.is_steady(*start) &&
        (!reads_memory(*start, piece.kernel) ||
         std::none_of(earlier, &loop, [&](const Node& one) { return has_side_effects(one, piece.kernel); }));
    if (is_repeatable) return CountingWhile{start, &step};
    if (variables_written(*earlier, piece.kernel).contains(counter)) break;
  }
  return std::nullopt;
}

// for (i = 0; i != n; ++i), where a bound below the start would overflow.
bool counts_until_equal(const Node& loop, const Workpiece& piece) {
  const Node& start = loop[kLoopStart];
  const Node& test = loop[kLoopCondition];
  const Node& step = loop[kLoopStep];
  if (!test.is(Kind::binary, "!=") || !step.is(Kind::unary, "++") || start.kind != Kind::declaration ||
      start.children.size() != 1)
    return false;
  const Node& counter = start[0];
  const auto is_counter = [&](const Node& node) {
    return node.kind == Kind::reference && node.declaration == counter.name_at;
  };
  const Node* first = initialiser_of(counter);
  const bool cannot_wrap =
      first != nullptr &&
      (counter.type.name == "int" || (counter.type.name == "uint" && piece.values.of(*first) == 0));
  return cannot_wrap && is_counter(test[0]) && is_counter(step[0]) &&
         test[1].type.name == counter.type.name && !piece.values.varies_in(test[1], loop) &&
         !variables_written(loop.body(), piece.kernel).contains(&counter) &&
         jumps_out_of(loop.body()).empty();
}

Nodes parts_of(const Node& clause) {
  if (clause.kind == Kind::nothing) return {};
  if (clause.kind != Kind::declaration) return operands_of(clause, ",");
  return nodes_in(clause, [&](const Node& node) { return node.parent == &clause; });
}

// Under a new head. What else its old head did goes before the loop, and to the end of its body.
void rewrite(const Node& loop, const std::string& before, const std::string& head, const Nodes& kept,
             Editor& editor) {
  std::string start;
  std::string body = body_lines(loop.body(), editor);
  for (const Node* part : parts_of(loop[kLoopStart])) {
    if (std::ranges::count(kept, part) > 0) continue;
    start += part->kind == Kind::variable ? fmt::format("{} {} = {};\n", type_text(*part, editor), part->name,
                                                        editor.text_of(*initialiser_of(*part)))
                                          : editor.text_of(*part) + ";\n";
  }
  for (const Node* part : parts_of(loop[kLoopStep]))
    body += std::ranges::count(kept, part) > 0 ? "" : editor.text_of(*part) + ";\n";
  const std::string lines = start + before + block(head, body);
  editor.replace_statement(loop, loop[kLoopStart].kind == Kind::declaration ? block("", lines) : lines);
}

bool can_be_rewritten(const Node& loop) {
  const auto is_bare = [](const Node* part) {
    return part->kind == Kind::variable && (initialiser_of(*part) == nullptr || part->type.is_array());
  };
  return loop.name != "do" && std::ranges::none_of(parts_of(loop[kLoopStart]), is_bare) &&
         !loop.has([](const Node& node) { return node.is(Kind::jump, "continue"); });
}

// for (k = 0, at = first; k < n; ++k, at += pitch) keeps only its counter in its head.
void need_bare_head(const Node& loop, const Workpiece& piece) {
  const Node& test = loop[kLoopCondition];
  const Nodes starts = parts_of(loop[kLoopStart]);
  const Nodes steps = parts_of(loop[kLoopStep]);
  const Node* counter = test.kind == Kind::binary && test[0].kind == Kind::reference
                            ? piece.program.declaration_of(test[0])
                            : nullptr;
  if (counter == nullptr || counter->type.form != Type::Form::integer || starts.size() * steps.size() < 2)
    return;
  const auto names_it = [&](const Node* part) {
    return part == counter || !references_to(*counter, *part).empty();
  };
  if (std::ranges::count_if(starts, names_it) != 1 || std::ranges::count_if(steps, names_it) != 1) return;
  const Node* start = *std::ranges::find_if(starts, names_it);
  const Node* step = *std::ranges::find_if(steps, names_it);
  // The other parts change places with these two, which must not be able to tell.
  const auto is_own = [&](const Node* variable) {
    return variable == counter || (piece.values.is_fixed(*variable) && !is_within(*variable, loop));
  };
  for (const Node* part : {start, step}) {
    if (!std::ranges::all_of(variables_named(*part, piece.kernel), is_own) ||
        reads_memory(*part, piece.kernel) || has_side_effects(*part, piece.kernel))
      return;
  }
  throw Preparation{[=, &loop](const Workpiece& /*same*/, Draft& draft) {
    Editor& editor = draft.editor;
    const std::string first = start != counter
                                  ? editor.text_of(*start)
                                  : fmt::format("{} {} = {}", type_text(*start, editor), start->name,
                                                editor.text_of(*initialiser_of(*start)));
    rewrite(
        loop, "",
        fmt::format("for ({}; {}; {})", first, editor.text_of(loop[kLoopCondition]), editor.text_of(*step)),
        {start, step}, editor);
  }};
}

[[noreturn]] void count_up_to(const Node& loop, const std::string& type,
                              const std::function<std::string(const Editor&)>& count) {
  throw Preparation{[=, &loop](const Workpiece& /*same*/, Draft& draft) {
    const std::string iterations = draft.local_name("iterations");
    rewrite(
        loop, fmt::format("const {} {} = {};\n", type, iterations, count(draft.editor)),
        fmt::format("for ({0} {1} = 0; {1} < {2}; ++{1})", type, draft.local_name("iteration"), iterations),
        {}, draft.editor);
  }};
}

// while (left-- > 0), where nothing else needs `left`.
void need_no_countdown(const Node& loop, const Workpiece& piece) {
  const Node& test = loop[kLoopCondition];
  const bool compares = (test.is(Kind::binary, ">") || test.is(Kind::binary, "!=")) &&
                        test[1].type.name == "int" && piece.values.of(test[1]) == 0;
  const Node& update = compares ? test[0] : test;
  if (!update.is(Kind::unary, "--") || update[0].kind != Kind::reference ||
      update.span.begin != update[0].outer.begin)
    return;
  const Node& left = *piece.program.declaration_of(update[0]);
  const auto is_earlier = [&](const Node* use) {
    return use == &update[0] || (use->span.end <= test.span.begin && !use->parent->is(Kind::unary, "&"));
  };
  const bool is_set_each_time =
      is_within(left, loop) || left.enclosing(Kind::loop) == loop.enclosing(Kind::loop);
  if ((left.type.name == "int" || left.type.name == "uint") && left.type.space == AddressSpace::in_private &&
      is_set_each_time && std::ranges::all_of(references_to(left, piece.function), is_earlier))
    count_up_to(loop, left.type.name, [&left](const Editor& /*editor*/) { return left.name; });
}

// The `n` of `end = at + n`, if `at` is still there when the loop starts.
const Node* distance_to(const Node& end, const Node& at, const Node& loop, const Workpiece& piece) {
  const Node& start = loop[kLoopStart];
  const bool is_assigned = start.is(Kind::assignment, "=") && start[0].kind == Kind::reference &&
                           start[0].declaration == end.name_at;
  const Node* sum = is_assigned ? &start[1] : piece.values.definition_of(end);
  if (sum == nullptr || !sum->is(Kind::binary, "+") || (*sum)[0].kind != Kind::reference ||
      (*sum)[0].declaration != at.name_at || !piece.values.is_steady((*sum)[1]) ||
      reads_memory((*sum)[1], piece.kernel) || (*sum)[1].type.bytes > 4)
    return nullptr;
  const auto is_between = [&](const Node* use) {
    return use->span.begin > sum->span.end && use->span.end <= loop[kLoopCondition].span.begin;
  };
  const bool follows = is_within(*sum, start) || statement_around(*sum).parent == loop.parent;
  return follows && std::ranges::none_of(references_to(at, piece.function), is_between) ? &(*sum)[1]
                                                                                        : nullptr;
}

// A pointer that runs up to another, or an int that counts down while something else advances.
void need_counter(const Node& loop, const Workpiece& piece) {
  const Node& test = loop[kLoopCondition];
  const std::vector<Advance> advances = advances_in(loop, piece);
  if (test.kind != Kind::binary || test[0].kind != Kind::reference) return;
  const auto own = std::ranges::find(advances, piece.program.declaration_of(test[0]), &Advance::variable);
  const Node* end = test[1].kind == Kind::reference ? piece.program.declaration_of(test[1]) : nullptr;
  const auto changes_it = [&](const Node& part) {
    return variables_written(part, piece.kernel).contains(end);
  };
  const bool is_set_by_the_head =
      end != nullptr && !end->type.is_volatile &&
      std::none_of(loop.children.begin() + kLoopCondition, loop.children.end(), changes_it) &&
      (is_within(*end, loop[kLoopStart]) || changes_it(loop[kLoopStart]));
  if (own == advances.end() || !own->update->is_step() ||
      (!is_set_by_the_head && piece.values.varies_in(test[1], loop)))
    return;
  const bool runs_up = !own->is_down() && (test.name == "<" || test.name == "!=") &&
                       test[0].type.is_address() && test[1].type.is_address() &&
                       test[0].type.target().name == test[1].type.target().name;
  const bool counts_down = own->is_down() && advances.size() > 1 && (test.name == ">" || test.name == ">=") &&
                           test[0].type.name == "int" && test[1].type.name == "int";
  if (!runs_up && !counts_down) return;
  const bool is_zero = counts_down && piece.values.of(test[1]) == 0;
  const Node* distance = runs_up && end != nullptr ? distance_to(*end, *own->variable, loop, piece) : nullptr;
  if (distance != nullptr)
    count_up_to(loop, distance->type.name == "int" ? "int" : "long",
                [=](const Editor& editor) { return editor.text_of(*distance); });
  count_up_to(loop, runs_up ? "long" : "int", [=, &test](const Editor& editor) {
    if (runs_up) return editor.operand(test[1]) + " - " + test[0].name;
    return test[0].name + (is_zero ? "" : " - " + editor.operand(test[1])) +
           (test.name == ">=" ? " + 1" : "");
  });
}

}  // namespace

void need_for_loop(const Node& loop, const Workpiece& piece) {
  if (counts_until_equal(loop, piece))
    throw Preparation{[&loop](const Workpiece& /*same*/, Draft& draft) {
      draft.editor.replace(loop[kLoopCondition].name_span(), "<");
    }};
  if (!as_counting(loop, piece)) return;
  throw Preparation{[&loop](const Workpiece& same, Draft& draft) {
    const auto [start, step] = *as_counting(loop, same);
    const Editor& editor = draft.editor;
    std::string body;
    for (const Node* statement : statements_of(loop.body()))
      body += statement == step ? "" : editor.lines_of(*statement);
    draft.editor.replace_statement(
        loop, block(fmt::format("for ({} = {}; {}; {})", loop[kLoopCondition][0].name, editor.text_of(*start),
                                editor.text_of(loop[kLoopCondition]), editor.text_of(*step)),
                    body));
  }};
}

void need_plain_loops(const Workpiece& piece) {
  need_distinct_names(piece);
  const Nodes loops = nodes_in(piece.function, is_loop);
  for (const Node* loop : loops | std::views::reverse) {
    need_for_loop(*loop, piece);
    if (can_be_rewritten(*loop) && !piece.values.range_of(*loop)) {
      need_bare_head(*loop, piece);
      need_no_countdown(*loop, piece);
      need_counter(*loop, piece);
    }
    need_formulas(*loop, piece);
  }
  need_common_counters(piece);
}

}  // namespace clwhy::why
