#include "diagnose/why/why.hpp"

#include <algorithm>

#include "describe/choices.hpp"
#include "diagnose/why/diagnose.hpp"
#include "diagnose/why/json.hpp"
#include "diagnose/why/text.hpp"
#include "experiment/experiment.hpp"
#include "measure/timed_run.hpp"
#include "output/console.hpp"
#include "output/layout.hpp"
#include "select/selection.hpp"
#include "support/exit_code.hpp"
#include "support/files.hpp"

namespace clwhy::why {
namespace {

constexpr double kSecondsForACase = 170;

// Of a budget, what the ceilings may take, and what is kept for trying the patch.
constexpr double kCeilingShare = 0.15;
constexpr double kPatchShare = 0.2;

// Each once, with its saved values or else its defaults.
void add_cases(const std::vector<Entry>& entries, const TuningFile& winners, std::vector<Case>& cases) {
  for (const Case* variant : cases_with_kernels(entries, "--why to rewrite")) {
    if (std::ranges::count(cases, variant->name, &Case::name) > 0) continue;
    Case& fixed = cases.emplace_back(*variant);
    fixed.launches = launches_of(*variant, variant->tunable.launches ? winners.find(*variant) : std::nullopt);
    fixed.tunable = {};
  }
}

Conditions conditions_for(const WhyRequest& request, const std::vector<Entry>& entries) {
  show_progress("measuring the ceilings");
  RunOptions probing{
      request.cases.device, request.cases.setup, {request.cases.kernel_dir}, request.cases.limits};
  probing.setup.quick = true;  // they only place the case, and bound its launch tests
  if (request.budget_seconds > 0) probing.ceiling_seconds = kCeilingShare * request.budget_seconds;
  TimedRun run(probing, entries);
  run.start();
  return run.conditions();
}

class Run {
 public:
  Run(const WhyRequest& request, const std::vector<Entry>& entries, const TuningFile& winners)
      : request_(request),
        lab_({request.cases.device, request.cases.kernel_dir, request.cases.limits, request.time_wrong},
             cases_),
        cache_(std::bind_front(&Lab::macros, &lab_), request.cases.kernel_dir) {
    add_cases(entries, winners, cases_);
    chosen_ = cases_.size();
    if (!request.patch.empty()) {
      CaseRequest unfiltered = request.cases;
      unfiltered.filter.clear();
      add_cases(chosen_entries(unfiltered), winners, cases_);
    }
    first_at_check_sizes_ = cases_.size();
    if (!request.patch.empty()) add_cases_at_check_sizes(winners);
    conditions_ = conditions_for(request, entries);
    lab_.set_clocks(conditions_.ceilings.clocks);
  }

  int complete() {
    try {
      for (std::size_t index = 0; index < chosen_; ++index) diagnose_case(index);
    } catch (...) {
      finish(false);
      throw;
    }
    finish(true);
    if (!has_result()) throw Refusal("none of the chosen cases could be timed");
    if (!request_.patch.empty()) write_patch();
    return status_;
  }

 private:
  [[nodiscard]] bool has_result() const {
    return std::ranges::any_of(diagnoses_, [](const Diagnosis& one) { return one.skipped.empty(); });
  }

  void add_cases_at_check_sizes(const TuningFile& winners) {
    if (read_experiment(request_.cases.experiment, request_.cases.settings).check.empty()) return;
    CaseRequest reduced = request_.cases;
    reduced.filter.clear();
    reduced.uses_check_values = true;
    std::vector<Case> small;
    add_cases(chosen_entries(reduced), winners, small);
    cases_.insert(cases_.end(), small.begin(), small.end());
  }

  void diagnose_case(std::size_t index) {
    const Case& variant = cases_[index];
    const double for_cases = request_.budget_seconds * (request_.patch.empty() ? 1 : 1 - kPatchShare);
    lab_.allow(request_.budget_seconds > 0
                   ? (for_cases - spent_.seconds()) / static_cast<double>(chosen_ - index)
                   : kSecondsForACase,
               request_.budget_seconds > 0);
    const Stopwatch wall;
    Diagnosis diagnosis{.name = variant.name.text()};
    try {
      if (!variant.skip.empty()) throw Unsupported(variant.skip);
      if (!variant.uploads.empty() || !variant.downloads.empty())
        throw Unsupported("its time includes transfers, which no rewrite changes");
      Diagnosed found = diagnose(variant, index, conditions_, cache_, lab_, request_.allows_inexact);
      diagnosis = std::move(found.diagnosis);
      if (!diagnosis.wrong.empty()) {
        failures_.push_back({{true, diagnosis.wrong}, variant.name.text()});
        if (status_ == 0) status_ = kExitFailed;
      } else if (found.remedy && !request_.patch.empty())
        remedies_.push_back(*std::move(found.remedy));
    } catch (const OutOfTime&) {
      diagnosis.skipped =
          "verifying and timing the original took all of its share of --why_budget. Raise that, or choose a "
          "smaller size";
    } catch (const Unsupported& reason) {
      diagnosis.skipped = reason.what();
    } catch (const Failure& failure) {
      diagnosis.failed = failure.what();
      failures_.push_back({{true, failure.what()}, variant.name.text()});
      const auto* death = dynamic_cast<const Died*>(&failure);
      if (status_ == 0 || status_ == kExitFailed) status_ = death != nullptr ? death->status : kExitFailed;
    }
    diagnosis.wall_seconds = wall.seconds();
    const bool could_patch =
        !request_.cases.experiment.empty() && request_.patch.empty() && diagnosis.wrong.empty();
    say(as_text(diagnosis, conditions_.device.name, could_patch ? "--why_patch=FILE writes it." : ""));
    diagnoses_.push_back(std::move(diagnosis));
  }

  void write_findings(bool is_complete) {
    if (has_result() && request_.take_findings)
      request_.take_findings(as_json(diagnoses_, conditions_.device, is_complete));
    if (has_result() && !request_.out.empty())
      replace_file(request_.out, as_json(diagnoses_, conditions_.device, is_complete));
  }

  void finish(bool is_complete) {
    report_failures(failures_);
    write_findings(is_complete);
  }

  void write_patch() {
    lab_.allow(request_.budget_seconds > 0 ? request_.budget_seconds - spent_.seconds()
                                           : kSecondsForACase * static_cast<double>(cases_.size()),
               request_.budget_seconds > 0);
    const Patch patch = make_patch(request_.cases, remedies_, {cases_, first_at_check_sizes_, cache_, lab_});
    for (const auto& [index, held] : patch.held) diagnoses_[index].best_fix = held;
    if (!patch.held.empty()) write_findings(true);
    if (patch.diff.empty() && status_ != 0) return;
    request_.take_diff ? request_.take_diff(patch.diff) : write_diff(patch);
    // The report above has told the host's change, unless the patch holds less, or other cases follow it.
    const bool has_told_host = chosen_ == 1 && patch.held.empty();
    for (const PatchNote& note : patch.notes) {
      if (!has_told_host || !note.is_for_host) say(wrapped(note.text, 4, "  "));
    }
  }

  void write_diff(const Patch& patch) const {
    replace_file(request_.patch, patch.diff);
    const std::string file = request_.patch.string();
    const bool is_beside =
        is_same_file(patch.folder, std::filesystem::absolute(request_.cases.experiment).parent_path());
    say(patch.diff.empty() ? fmt::format("{} is empty: there is no verified fix to put in it.\n", file)
                           : fmt::format("Wrote {}. Apply it with patch -p1, in {}.\n", file,
                                         is_beside ? "the experiment's folder" : patch.folder.string()));
  }

  const WhyRequest& request_;
  Stopwatch spent_;
  std::vector<Case> cases_;  // the chosen ones, then the others that a patch can reach
  std::size_t chosen_ = 0;
  std::size_t first_at_check_sizes_ = 0;
  Lab lab_;
  KernelCache cache_;
  Conditions conditions_;
  std::vector<Diagnosis> diagnoses_;
  std::vector<Remedy> remedies_;
  std::vector<FailedCase> failures_;
  int status_ = 0;
};

}  // namespace

void require_outputs(const WhyRequest& request) {
  for (const std::filesystem::path& out : {request.out, request.patch}) {
    if (!out.empty()) require_writable(out);
  }
  if (!request.out.empty() && !request.patch.empty() && !is_stream(request.out) &&
      is_same_file(request.out, request.patch))
    throw Refusal("--why_out and --why_patch name the same file");
}

int diagnose_cases(WhyRequest request) {
  require_outputs(request);
  choose_setup(request.cases);
  const TuningFile winners(request.tuning_file, request.cases.setup.device,
                           KernelFiles(request.cases.kernel_dir));
  const std::vector<Entry> entries = chosen_entries(request.cases, &winners);
  return request.cases.list_cases ? list_entries(entries) : Run(request, entries, winners).complete();
}

}  // namespace clwhy::why
