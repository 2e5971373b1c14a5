#include "diagnose/why/search/agenda.hpp"

#include <algorithm>

#include "diagnose/findings/wording.hpp"
#include "output/console.hpp"

namespace clwhy::why {
namespace {

enum class Likelihood { fix_of_a_fault, what_if, bound, restructuring, hint, inexact_hint };

Likelihood likelihood_of(const Task& task) {
  if (const auto* hypothesis = std::get_if<Hypothesis>(&task))
    return hypothesis->evidence == Evidence::what_if ? Likelihood::what_if : Likelihood::bound;
  const Step& step = std::get<Offer>(task).steps.front();
  if (step.transform->is_inexact && step.cause != Cause::double_precision) return Likelihood::inexact_hint;
  if (std::holds_alternative<fact::Aliasing>(step.facts)) return Likelihood::hint;
  switch (step.cause) {
    case Cause::loop_overhead:
    case Cause::run_time_arguments:
      return Likelihood::hint;
    case Cause::group_shape:
      return step.transform->tunes_launch ? Likelihood::fix_of_a_fault : Likelihood::restructuring;
    case Cause::loop_order:
    case Cause::narrow_accesses:
    case Cause::repeated_loads:
      return Likelihood::restructuring;
    default:
      return Likelihood::fix_of_a_fault;
  }
}

}  // namespace

std::deque<Task> by_likelihood(const std::vector<Offer>& offers, const std::vector<Hypothesis>& hypotheses) {
  std::deque<Task> tasks(offers.begin(), offers.end());
  tasks.insert(tasks.end(), hypotheses.begin(), hypotheses.end());
  std::ranges::stable_sort(tasks, {}, likelihood_of);
  return tasks;
}

void Agenda::work_while(const std::function<bool()>& has_time) {
  bool has_probed = false;
  for (; !tasks_.empty() && has_time(); tasks_.pop_front()) {
    if (const auto* hypothesis = std::get_if<Hypothesis>(&tasks_.front())) {
      show_progress("measuring " + words_of(facts_of(*hypothesis)).subject);
      examine(*hypothesis, meter_, ledger_);
      has_probed = true;
    } else if (std::optional<Attempt> gain = examine(std::get<Offer>(tasks_.front()), trials_, ledger_)) {
      singles_.push_back(*std::move(gain));
    }
  }
  if (!has_probed) return;
  join_patterns(meter_, ledger_);
  join_repeats(meter_, ledger_);
}

void Agenda::give_up() {
  for (; !tasks_.empty(); tasks_.pop_front())
    std::visit([&](const auto& task) { decline(task, reason::OutOfTime{}, ledger_); }, tasks_.front());
}

}  // namespace clwhy::why
