#include "diagnose/check/check.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "cli/selection.hpp"
#include "describe/choices.hpp"
#include "diagnose/check/sizes.hpp"
#include "diagnose/finding.hpp"
#include "diagnose/simulator.hpp"
#include "output/console.hpp"
#include "run/preflight.hpp"
#include "support/exit_code.hpp"

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, what, kernel, lines, example)

namespace {

// Uninitialised values are tracked only in unoptimised code, where a plain `inline` function has no body
// unless it is given the older meaning. Inlining turns `restrict` into a call that Oclgrind does not know.
const std::vector<std::string> kOclgrindFlags{
    "--data-races", "--build-options",
    "-cl-opt-disable -fgnu89-inline -Drestrict= -D__restrict= -D__restrict__="};

// Oclgrind 21.10 mistracks what is initialised in wide vectors, an image's sides, and the second result of a
// maths function.
bool defeats_tracking(const Case& variant, const KernelFiles& files) {
  static const std::regex untrackable(R"((char|short|int|long|half|float|double|vload|vstore)(8|16)\b)"
                                      R"(|\b(sincos|fract|frexp|modf|remquo|lgamma_r|get_image_\w+)\s*\()");
  return std::ranges::any_of(default_launches(variant), [&](const Launch& launch) {
    std::string text = files.source_of(launch) + launch.user.value_or(UserCode{}).options;
    for (const Define& define : launch.defines) text += " " + define.text;
    return std::regex_search(text, untrackable);
  });
}

// Tells a variant's GPU kernel from its CPU kernel, which go by one name.
std::string identity(const Case& variant) {
  std::string text = variant.name;
  for (const Launch& launch : default_launches(variant)) {
    text += " " + launch.file + " " + launch.kernel;
    for (const Define& define : launch.defines) text += " " + define.name + "=" + define.text;
  }
  return text;
}

std::string source_text(const SourceLine& at, const Case& variant, const KernelFiles& files) {
  for (Launch launch : default_launches(variant)) {
    if (launch.user && std::filesystem::exists(std::filesystem::path(launch.user->folder) / at.file)) {
      launch.file = at.file;  // it can be a header
    }
    if (launch.file != at.file) continue;
    std::istringstream lines(files.source_of(launch));
    std::string line;
    for (std::size_t number = 0; number < at.line; ++number) std::getline(lines, line);
    return fmt::format("    {:>5} | {}\n", at.line, line.substr(0, line.find('\r')));
  }
  return "";
}

struct Subject {
  const Case* variant = nullptr;
  bool is_second_kernel = false;  // the CPU kernel of a variant that has two
  bool is_tracked = true;         // for uninitialised values

  [[nodiscard]] std::string title() const {
    return variant->name + (is_second_kernel ? " (CPU kernel)" : "") +
           (is_tracked ? "" : " (Oclgrind cannot check it for uninitialised values)");
  }
};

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

// The worker's side. A variant's two kernels go by one name, so each has sessions of its own.
class Checker {
 public:
  explicit Checker(std::filesystem::path kernel_dir) : kernel_dir_(std::move(kernel_dir)) {}

  Session& session_for(const Subject& subject) {
    if (!devices_.contains(subject.is_tracked)) {
      setenv("OCLGRIND_UNINITIALIZED", subject.is_tracked ? "1" : "0", 1);  // read whenever a context is made
      devices_.emplace(subject.is_tracked, find_device(kSimulator, false));
    }
    const std::pair key(subject.is_second_kernel, subject.is_tracked);
    return sessions_.try_emplace(key, devices_.at(subject.is_tracked), SessionOptions{kernel_dir_})
        .first->second;
  }

  void check(const Subject& subject, const Worker::Listener& tell) {
    std::set<std::string> told;
    const SimulatorLog log([&](const std::string& message) {
      const Finding finding = parse_finding(message);
      if (told.insert(finding.headline()).second) tell(finding);
    });
    session_for(subject).start({subject.variant});
  }

 private:
  std::filesystem::path kernel_dir_;
  std::map<bool, Device> devices_;
  std::map<std::pair<bool, bool>, Session> sessions_;
};

enum class Result { clean, faulty, skipped };

// Prints each finding as it comes, so that a time-out loses none.
Result check_and_print(const Subject& subject, std::size_t index, Supervisor& supervisor,
                       const KernelFiles& files) {
  const Case& variant = *subject.variant;
  bool is_faulty = false;
  bool is_out_of_bounds = false;
  const auto say_fault = [&](const std::string& fault) {
    if (!std::exchange(is_faulty, true)) say("FAULTY   " + subject.title() + "\n");
    say("    " + fault + "\n");
  };
  const auto say_finding = [&](const Message& news) {
    const auto finding = news.get<Finding>();
    say_fault(finding.headline() + (finding.example.empty() ? "" : ", first at " + finding.example));
    for (const SourceLine& at : finding.lines) say(source_text(at, variant, files));
    is_out_of_bounds |= finding.is_out_of_bounds();
  };
  // With no cases to go by, a fault in one of a variant's kernels is not held against the other.
  const std::optional<Stop> stop = supervisor.attempt(
      variant.name, {}, index, [](const Message&) {}, say_finding);
  if (stop && stop->is_failure) say_fault(stop->reason);
  const std::string rounding = rounding_caveat(default_launches(variant));
  if (is_out_of_bounds && !stop && !rounding.empty()) say_fault("Note that " + rounding);
  if (is_faulty) return Result::faulty;
  if (stop) {
    say(fmt::format("skipped  {}: {}\n", subject.title(), stop->reason));
    return Result::skipped;
  }
  say("clean    " + subject.title() + (variant.problem->unverified ? " (output unverified)\n" : "\n"));
  return Result::clean;
}

}  // namespace

int check(Options options) {
  options.setup.device = enter_simulator(options, "--check", kOclgrindFlags);
  options.setup.gpu_kernels = options.kernels != "cpu";
  std::vector<std::vector<Entry>> passes{entries_to_check(options)};
  if (options.list_cases) return list_entries(passes.front());
  if (options.experiment.empty() && options.kernels.empty()) {
    options.setup.gpu_kernels = false;
    passes.push_back(entries_to_check(options));
  }
  const KernelFiles files(options.kernel_dir);
  const std::vector<Subject> subjects = subjects_of(passes, files);

  Checker checker(options.kernel_dir);
  Supervisor supervisor(options.limits, [&](const Message& index, const Worker::Listener& tell) {
    if (index.is_null()) {
      require_launchable(passes.front(), checker.session_for({}).programs());
    } else {
      checker.check(subjects.at(index), tell);
    }
    return Message();
  });
  supervisor.prepare({});
  std::map<Result, std::size_t> tally;
  for (std::size_t index = 0; index < subjects.size(); ++index)
    ++tally[check_and_print(subjects[index], index, supervisor, files)];

  say(fmt::format("\nUnder Oclgrind: {} clean, {} faulty, {} skipped\n", tally[Result::clean],
                  tally[Result::faulty], tally[Result::skipped]));
  say(reduction_note(options));
  if (tally[Result::skipped] == subjects.size())
    throw Refusal("none of the chosen cases has a kernel that Oclgrind can run");
  return supervisor.status() == 0 && tally[Result::faulty] > 0 ? kExitFailed : supervisor.status();
}

}  // namespace clwhy
