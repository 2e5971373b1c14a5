#include "diagnose/check/check.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "describe/choices.hpp"
#include "diagnose/check/checker.hpp"
#include "diagnose/check/mistakes.hpp"
#include "diagnose/check/sizes.hpp"
#include "diagnose/simulator.hpp"
#include "diagnose/simulator_message.hpp"
#include "output/console.hpp"
#include "run/preflight.hpp"
#include "select/selection.hpp"
#include "support/exit_code.hpp"

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SimulatorMessage, kind, what, kernel, lines, example, is_by_group)

namespace {

// Uninitialised values are tracked only in unoptimised code, where a plain `inline` function has no body
// unless it is given the older meaning. Inlining turns `restrict` into a call that Oclgrind does not know.
const std::vector<std::string> kOclgrindFlags{
    "--data-races", "--build-options",
    "-cl-opt-disable -fgnu89-inline -Drestrict= -D__restrict= -D__restrict__="};

// Oclgrind 21.10 mistracks what is initialised in wide vectors, images, and the second result of a
// maths function.
bool defeats_tracking(const Case& variant, const KernelFiles& files) {
  static const std::regex untrackable(
      R"(\bimage[123]d_t\b|(char|short|int|long|half|float|double|vload|vstore)(8|16)\b)"
      R"(|\b(sincos|fract|frexp|modf|remquo|lgamma_r)\s*\()");
  return std::ranges::any_of(default_launches(variant), [&](const Launch& launch) {
    std::string text = files.source_of(launch) + launch.user.value_or(UserCode{}).options;
    for (const Define& define : launch.defines) text += " " + define.text;
    return std::regex_search(text, untrackable);
  });
}

// Tells a variant's GPU kernel from its CPU kernel, which go by one name.
std::string identity(const Case& variant) {
  std::string text = variant.name.text();
  for (const Launch& launch : default_launches(variant)) {
    text += " " + launch.file + " " + launch.kernel;
    for (const Define& define : launch.defines) text += " " + define.name + "=" + define.text;
  }
  return text;
}

std::string source_text(const SourceLine& at, const Case& variant, const KernelFiles& files) {
  for (const Launch& launch : default_launches(variant)) {
    const std::vector<std::string> lines = files.lines_of(at.file, launch);
    if (at.line > 0 && at.line <= lines.size())
      return fmt::format("    {:>5} | {}\n", at.line, lines[at.line - 1]);
  }
  return "";
}

// Each kernel once, and no library.
std::vector<Subject> subjects_of(const std::vector<std::vector<Entry>>& passes, const KernelFiles& files) {
  std::vector<Subject> subjects;
  std::set<std::string> seen;
  for (const std::vector<Entry>& entries : passes) {
    for (const Entry& entry : entries) {
      for (const Case* variant : entry.cases()) {
        if (variant->peer.start || !seen.insert(identity(*variant)).second) continue;
        subjects.push_back({variant, &entries != &passes.front(), !defeats_tracking(*variant, files)});
      }
    }
  }
  return subjects;
}

enum class Result { clean, faulty, not_checked, skipped };

struct Outcome {
  std::vector<SimulatorMessage> messages;
  std::optional<Stop> stop;

  [[nodiscard]] Result result() const {
    const bool has_fault = std::ranges::any_of(
        messages, [](const SimulatorMessage& one) { return one.kind != SimulatorMessage::kNote; });
    if (has_fault || (stop && stop->is_failure && !stop->ended_the_process)) return Result::faulty;
    return stop ? Result::not_checked : Result::clean;
  }
};

class Examiner {
 public:
  Examiner(const CaseRequest& request, Supervisor& supervisor, const KernelFiles& files)
      : request_(request), supervisor_(supervisor), files_(files) {}

  std::map<Result, std::size_t> tally;

  Result check_and_print(const Subject& subject, std::size_t index) {
    const Case& variant = *subject.variant;
    if (!variant.skip.empty()) {
      say(fmt::format("skipped  {}: {}\n", subject.title(), variant.skip));
      return Result::skipped;
    }
    if (const std::optional<std::string> excess = excess_for_check(variant, request_)) {
      say(fmt::format("not checked  {}: {}\n", subject.title(), *excess));
      return Result::not_checked;
    }
    const bool is_alone = has_unsound_control(variant, index);
    Outcome outcome = attempt(variant, index, is_alone ? Run::without_control : Run::as_it_is);
    place_copies(outcome.messages, variant, index);
    outcome.messages = one_for_each_mistake(outcome.messages);
    results_[variant.name.text()] = outcome.result();
    say(report(subject, outcome, is_alone));
    return outcome.result();
  }

 private:
  Outcome attempt(const Case& variant, std::size_t index, Run run) {
    Outcome outcome;
    // With no cases to go by, a fault in one of a variant's kernels is not held against the other.
    outcome.stop = supervisor_.attempt(
        run == Run::its_control ? variant.problem->control->name.text() : variant.name.text(), {},
        {{"subject", index}, {"run", run}}, [](const Message&) {},
        [&](const Message& news) { outcome.messages.push_back(news.get<SimulatorMessage>()); });
    return outcome;
  }

  bool has_unsound_control(const Case& variant, std::size_t index) {
    const std::shared_ptr<const Case>& control = variant.problem->control;
    if (!control || control->name == variant.name) return false;
    if (!results_.contains(control->name.text())) {  // the filter left it out
      Outcome outcome = attempt(variant, index, Run::its_control);
      outcome.messages = one_for_each_mistake(outcome.messages);
      results_[control->name.text()] = outcome.result();
      Case named = *control;
      named.problem = variant.problem;
      if (outcome.result() != Result::clean) {
        say(report({&named}, outcome, false));
        ++tally[outcome.result()];
      }
    }
    return results_.at(control->name.text()) != Result::clean;
  }

  void place_copies(std::vector<SimulatorMessage>& messages, const Case& variant, std::size_t index) {
    if (std::ranges::none_of(messages, [](const SimulatorMessage& one) {
          return one.is_copy_out_of_bounds() || one.kind == SimulatorMessage::kNotAwaited;
        }))
      return;
    std::vector<SimulatorMessage> copies = attempt(variant, index, Run::awaiting_copies).messages;
    std::erase_if(copies, [](const SimulatorMessage& one) { return !one.is_copy_out_of_bounds(); });
    if (copies.empty()) return;
    std::erase_if(messages, [](const SimulatorMessage& one) { return one.is_copy_out_of_bounds(); });
    messages.insert(messages.begin(), copies.begin(), copies.end());
  }

  [[nodiscard]] std::string report(const Subject& subject, const Outcome& outcome, bool is_alone) const {
    const Case& variant = *subject.variant;
    const std::optional<Stop>& stop = outcome.stop;
    const std::string reason =
        !stop ? "" : stop->reason + (stop->ended_the_process ? ". " + shrinking_advice(request_) : "");
    const std::string unverified = is_alone ? " (output unverified, since the control is not clean)"
                                   : variant.problem->unverified ? " (output unverified)"
                                                                 : "";
    std::string text = outcome.result() == Result::faulty ? "FAULTY   " + subject.title() + "\n"
                       : stop ? fmt::format("not checked  {}: {}\n", subject.title(), reason)
                              : "clean    " + subject.title() + unverified + "\n";
    for (const SimulatorMessage& reported : outcome.messages) {
      text += "    " + reported.headline() +
              (reported.example.empty() ? "" : ", first at " + reported.example) + "\n";
      for (const SourceLine& at : reported.lines) text += source_text(at, variant, files_);
    }
    if (outcome.result() != Result::faulty) return text;
    if (stop) return text + "    " + (outcome.messages.empty() ? "" : "Then: ") + reason + "\n";
    const std::string rounding = rounding_caveat(default_launches(variant));
    const bool may_explain =
        !rounding.empty() && std::ranges::any_of(outcome.messages, &SimulatorMessage::is_out_of_bounds);
    return text + (may_explain ? "    Note that " + rounding + "\n" : "");
  }

  const CaseRequest& request_;
  Supervisor& supervisor_;
  const KernelFiles& files_;
  std::map<std::string, Result> results_;
};

}  // namespace

int check(CheckRequest request) {
  request.cases.setup.device = enter_simulator(request.command_line, "--check", kOclgrindFlags);
  request.cases.setup.gpu_kernels = request.cases.kernels != "cpu";
  std::vector<std::vector<Entry>> passes{entries_to_check(request.cases)};
  if (request.cases.list_cases) return list_entries(passes.front());
  if (request.cases.experiment.empty() && request.cases.kernels.empty()) {
    request.cases.setup.gpu_kernels = false;
    passes.push_back(entries_to_check(request.cases));
  }
  const KernelFiles files(request.cases.kernel_dir);
  const std::vector<Subject> subjects = subjects_of(passes, files);

  Checker checker(request.cases.kernel_dir);
  Supervisor supervisor(request.cases.limits, [&](const Message& task, const Worker::Listener& tell) {
    if (task.is_null()) {
      const SimulatorLog unheard([](const std::string&) {});  // each case says it again
      require_launchable(passes.front(), checker.programs());
    } else {
      checker.check(subjects.at(task.at("subject")), task.at("run"),
                    [&](const SimulatorMessage& reported) { tell(reported); });
    }
    return Message();
  });
  if (subjects.empty()) throw Refusal("none of the chosen cases has a kernel that Oclgrind can run");
  supervisor.prepare({});
  Examiner examiner(request.cases, supervisor, files);
  std::map<Result, std::size_t>& tally = examiner.tally;
  for (std::size_t index = 0; index < subjects.size(); ++index)
    ++tally[examiner.check_and_print(subjects[index], index)];

  say(fmt::format(
      "\nUnder Oclgrind: {} clean, {} faulty, {} skipped{}\n", tally[Result::clean], tally[Result::faulty],
      tally[Result::skipped],
      tally[Result::not_checked] > 0 ? fmt::format(", {} not checked", tally[Result::not_checked]) : ""));
  say(reduction_note(request.cases));
  if (tally[Result::faulty] > 0) return kExitFailed;
  return tally[Result::not_checked] > 0 || tally[Result::clean] == 0 ? kExitNotChecked : 0;
}

}  // namespace clwhy
