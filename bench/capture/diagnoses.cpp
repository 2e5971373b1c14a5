#include "capture/diagnoses.hpp"

#include <fmt/ranges.h>

#include <cerrno>
#include <iostream>

#include "capture/phrases.hpp"
#include "output/console.hpp"
#include "output/json_file.hpp"
#include "support/error.hpp"
#include "support/exit_code.hpp"
#include "support/files.hpp"
#include "support/stopwatch.hpp"

namespace clwhy::capture {
namespace {

constexpr double kShareToDiagnose = 0.1;  // of all kernels' time

// Failing any that takes its share, the hottest that has an experiment.
std::vector<const KernelProfile*> to_diagnose(const Profile& profile) {
  std::vector<const KernelProfile*> chosen;
  for (const KernelProfile& kernel : profile.kernels) {
    if (!kernel.replay.experiment.empty() &&
        (chosen.empty() || kernel.spent.seconds >= kShareToDiagnose * profile.kernel_seconds()))
      chosen.push_back(&kernel);
  }
  return chosen;
}

// With the kernel's folder in place of a/ and b/, it applies with -p0 in the capture's folder, and with -p1
// in the kernel's.
std::string in_folder(const std::string& diff, const std::string& folder) {
  std::string moved = diff;
  for (std::size_t at = 0; (at = moved.find("\n+++ b/", at)) != std::string::npos; at += folder.size()) {
    const std::size_t before = moved.rfind('\n', at - 1) + 1;
    if (moved.compare(before, std::size("--- a/") - 1, "--- a/") != 0) continue;
    moved.replace(at + std::size("\n+++ ") - 1, 1, folder);
    moved.replace(before + std::size("--- ") - 1, 1, folder);
  }
  return moved;
}

std::string closing_commands(const CaptureRequest& request) {
  std::vector<std::string> command(request.command.size());
  std::ranges::transform(request.command, command.begin(), shell_word);
  return fmt::format(
      "\nWrote {0}. These commands apply it to the experiments, and try them in the program:\n"
      "  patch -p0 -d {1} < {0}\n  {2} --try={1} -- {3}\n",
      shell_word(request.why->patch), shell_word(request.folder), shell_word(program_invocation_name),
      fmt::join(command, " "));
}

class Diagnoses {
 public:
  explicit Diagnoses(const CaptureRequest& request) : request_(request) {}

  int add(const KernelProfile& kernel, double budget_seconds) {
    why::WhyRequest one = *request_.why;
    one.cases.experiment = kernel.replay.experiment;
    one.cases.device = kernel.replay.device;
    one.budget_seconds = budget_seconds;
    one.out.clear();
    Json findings;
    one.take_findings = [&](const std::string& json) { findings = Json::parse(json); };
    one.take_diff = [&](const std::string& diff) { diff_ += in_folder(diff, kernel.name); };
    int status = kExitFailed;
    try {
      status = why::diagnose_cases(one);
    } catch (const std::runtime_error& error) {
      std::cerr << fmt::format("clwhy: {}: {}\n", kernel.name, error.what());
    }
    if (findings.is_null()) return status;
    if (all_.is_null()) {
      all_ = findings;
    } else {
      all_["cases"].insert(all_["cases"].end(), findings["cases"].begin(), findings["cases"].end());
    }
    return status;
  }

  // After each kernel, so that an interruption keeps what has been found.
  void write(bool is_complete) {
    if (all_.is_null()) return;
    all_["complete"] = is_complete;
    replace_file(request_.folder / "why.json", file_text(all_));
    std::filesystem::permissions(request_.folder / "why.json",
                                 std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    if (!request_.why->out.empty()) replace_file(request_.why->out, file_text(all_));
  }

  void write_patch(int status) const {
    const std::filesystem::path& file = request_.why->patch;
    if (file.empty() || (diff_.empty() && status != 0)) return;
    replace_file(file, diff_);
    say(diff_.empty() ? fmt::format("{} is empty: there is no verified fix to put in it.\n", file.string())
                      : closing_commands(request_));
  }

 private:
  const CaptureRequest& request_;
  Json all_;
  std::string diff_;
};

}  // namespace

int diagnose_kernels(const Profile& profile, const CaptureRequest& request) {
  const std::vector<const KernelProfile*> kernels = to_diagnose(profile);
  if (kernels.empty()) throw Failure("there is no experiment for --why to diagnose");
  std::cerr << "\n";
  const double budget = request.why->budget_seconds;
  const Stopwatch spent;
  Diagnoses diagnoses(request);
  int status = 0;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const double share = (budget - spent.seconds()) / static_cast<double>(kernels.size() - index);
    const int own = diagnoses.add(*kernels[index], budget > 0 ? std::max(share, 1e-3) : 0);
    if (status == 0) status = own;
    diagnoses.write(index + 1 == kernels.size());
  }
  diagnoses.write_patch(status);
  return status;
}

}  // namespace clwhy::capture
