#include "trial/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <iostream>

#include "capture/command.hpp"
#include "output/console.hpp"
#include "output/layout.hpp"
#include "support/exit_code.hpp"
#include "support/files.hpp"
#include "trial/outcome.hpp"
#include "trial/replacements.hpp"

namespace clwhy::trial {
namespace {

using capture::TrialRun;

constexpr std::size_t kOutputTailBytes = 2000;

KernelOutcome read_checks(const capture::Spool& spool, std::size_t index) {
  const capture::TrialTally& tally = spool.board().trials.at(index);
  const std::filesystem::path mismatch = capture::mismatch_file(spool.path(), index);
  return {.replaced = tally.replaced,
          .unfit = tally.unfit,
          .other_source = tally.other_source,
          .unfit_reason = tally.unfit_reason.get(),
          .checked = tally.checked,
          .last_checked = tally.last_checked,
          .sets = tally.sets,
          .sets_checked = tally.sets_checked,
          .past_limits = tally.past_limits,
          .unchecked_reason = tally.unchecked_reason.get(),
          .mismatches = tally.mismatches,
          .mismatch = exists(mismatch)
                          ? std::optional(capture::read_record<capture::MismatchRecord>(mismatch))
                          : std::nullopt};
}

class Trial {
 public:
  explicit Trial(const TrialRequest& request)
      : request_(request),
        command_(request.command),
        replacements_(read_replacements(request, command_.scratch_folder())) {}

  int complete() {
    announce();
    int status = verify();
    for (std::size_t pair = 0; status == 0 && pair < request_.pairs; ++pair) {
      // Each goes first in turn, so that a drift favours neither.
      status = time(pair % 2 == 1);
      if (status == 0) status = time(pair % 2 == 0);
    }
    show_progress("");
    if (status == 0) std::cerr << verdict_text(outcome_);
    if (!outcome_.failure.empty()) std::cerr << "clwhy: " << outcome_.failure << "\n";
    if (!request_.out.empty()) replace_file(request_.out, as_json(outcome_));
    return status;
  }

 private:
  [[nodiscard]] std::size_t all_runs() const { return 1 + 2 * request_.pairs; }

  void announce() const {
    std::vector<std::string> names;
    names.reserve(replacements_.all.size());
    for (const capture::Replacement& one : replacements_.all)
      names.push_back(one.new_kernel == one.kernel ? one.kernel
                                                   : one.new_kernel + " in place of " + one.kernel);
    const std::string what = fmt::format(
        "{} {}.",
        replacements_.is_any_changed
            ? "Trying"
            : "No experiment has been changed, so this tries the captured kernels against themselves:",
        fmt::join(names, ", "));
    const std::string runs = request_.pairs == 0 ? "The command will run 1 time, to verify."
                                                 : fmt::format(
                                                       "The command will run {} times: once to verify, and "
                                                       "then {} times each without and with the "
                                                       "change. Only the first run's output is shown.",
                                                       all_runs(), request_.pairs);
    std::cerr << wrapped(what, 7, "clwhy:") << wrapped(runs, 7);
  }

  // Throws Interrupted if the user has ended it, even if the program took that calmly.
  capture::Ended run(const capture::Spool& spool, TrialRun kind) {
    std::string record;
    nlohmann::json::to_cbor(replacements_.all, record);
    replace_file(spool.path() / capture::kReplacementsFile, record);
    if (input_start_ >= 0) lseek(STDIN_FILENO, input_start_, SEEK_SET);
    ++outcome_.runs;
    const capture::Ended ended =
        command_.run(spool, {{capture::kTrialVariable, std::to_string(static_cast<int>(kind))}},
                     kind == TrialRun::verifying ? "" : output_file());
    if (ended.interruption != 0) throw Interrupted{ended.interruption};
    return ended;
  }

  [[nodiscard]] std::filesystem::path output_file() const { return command_.scratch_folder() / "output"; }

  int verify() {
    const capture::Spool spool(command_.scratch_folder() / "run");
    const capture::Ended ended = run(spool, TrialRun::verifying);
    for (const capture::Replacement& replacement : replacements_.all) {
      outcome_.kernels.push_back(read_checks(spool, outcome_.kernels.size()));
      outcome_.kernels.back().replacement = &replacement;
    }
    std::cerr << verification_text(outcome_);
    if (ended.status != 0)
      outcome_.failure =
          "the program ended with " + capture::ending_text(ended.status) + ", so it is not timed";
    if (std::ranges::any_of(outcome_.kernels, &KernelOutcome::mismatches)) return kExitFailed;
    if (ended.status != 0) return ended.status;
    if (outcome_.is_verified()) return 0;
    outcome_.failure = spool.board().loaded_at == 0
                           ? "no OpenCL call was seen. Run the command under --capture for the likely causes"
                           : "the change could not be verified in this run, so it is not timed";
    return kExitNotChecked;
  }

  int time(bool with_change) {
    show_progress(fmt::format("run {} of {}", outcome_.runs + 1, all_runs()));
    const capture::Spool spool(command_.scratch_folder() / "run");
    const capture::Ended ended = run(spool, with_change ? TrialRun::with_change : TrialRun::without_change);
    if (ended.status != 0) {
      const std::string output = read_file(output_file());
      show_progress("");
      std::cerr << output.substr(output.size() - std::min(output.size(), kOutputTailBytes));
      outcome_.failure = fmt::format("run {}, {} the change, ended with {}", outcome_.runs,
                                     with_change ? "with" : "without", capture::ending_text(ended.status));
      return kExitFailed;
    }
    const auto side = with_change ? &PairedSeconds::with_change : &PairedSeconds::without_change;
    const capture::Board& board = spool.board();
    // A program with the change made would build one version of each kernel, and not both.
    (outcome_.seconds.*side)
        .push_back(ended.seconds - 1e-9 * static_cast<double>(board.replacement_build_nanoseconds));
    for (std::size_t index = 0; index < outcome_.kernels.size(); ++index) {
      KernelOutcome& kernel = outcome_.kernels[index];
      const capture::Tally& tally = board.trials.at(index).tally;
      outcome_.launches_differ |= tally.calls != kernel.replaced + kernel.unfit;
      // The last launches before an _exit can lack their times.
      const double timed_share = static_cast<double>(tally.timed_calls) / static_cast<double>(tally.calls);
      (kernel.seconds.*side)
          .push_back(tally.timed_calls > 0 ? 1e-9 * static_cast<double>(tally.nanoseconds) / timed_share : 0);
    }
    return 0;
  }

  const TrialRequest& request_;
  capture::Command command_;
  Replacements replacements_;
  off_t input_start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);  // negative unless every run can read it again
  Outcome outcome_;
};

}  // namespace

int try_in_program(const TrialRequest& request) {
  if (!request.out.empty()) require_writable(request.out);
  if (!request.out.empty() && is_same_file(request.out, request.folder / "profile.json"))
    throw Refusal("--try_out would overwrite the capture's profile.json");
  try {
    return Trial(request).complete();
  } catch (const Failure& failure) {
    std::cerr << "clwhy: " << failure.what() << "\n";
    if (!request.out.empty()) replace_file(request.out, as_json({.failure = failure.what()}));
    return kExitFailed;
  }
}

}  // namespace clwhy::trial
