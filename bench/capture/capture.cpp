#include "capture/capture.hpp"

#include <iostream>
#include <regex>

#include "capture/calibration.hpp"
#include "capture/diagnoses.hpp"
#include "capture/findings.hpp"
#include "capture/phrases.hpp"
#include "capture/replay.hpp"
#include "capture/report.hpp"
#include "capture/spool.hpp"
#include "capture/trace.hpp"
#include "diagnose/why/why.hpp"
#include "output/console.hpp"
#include "run/supervisor.hpp"
#include "support/exit_code.hpp"
#include "support/files.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kHottest = 5;

std::regex pattern_of(const std::string& filter) {
  try {
    return std::regex(filter.empty() ? "." : filter, std::regex::extended);
  } catch (const std::regex_error& error) {
    throw Refusal(fmt::format("--capture_filter={} is not a regular expression: {}", filter, error.what()));
  }
}

// Takes from the others what would say that they had been tried.
std::vector<KernelProfile*> choose(Profile& profile, const CaptureRequest& request) {
  const std::regex pattern = pattern_of(request.filter);
  std::vector<KernelProfile*> chosen;
  for (KernelProfile& kernel : profile.kernels) {
    const bool matches = std::regex_search(kernel.name, pattern);
    if (!matches) kernel.replay = {};
    if (matches && (!request.filter.empty() || chosen.size() < kHottest)) chosen.push_back(&kernel);
  }
  return chosen;
}

// Returns why it cannot be written. A full disk must cost neither the table nor the program's exit code.
std::optional<std::string> write_profile(const fs::path& folder, const Profile& profile, const Ended& ended) {
  try {
    replace_file(folder / "profile.json", as_json(profile, ended));
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

void write_trace(const fs::path& file, const Board& board) {
  try {
    replace_file(file, as_trace(board));
  } catch (const std::runtime_error& error) {
    std::cerr << "clwhy: " << error.what() << "\n";
    return;
  }
  if (board.trace_events > board.trace.size())
    std::cerr << fmt::format("clwhy: {} has the first {} of the run's {} events\n", file.string(),
                             board.trace.size(), board.trace_events.load());
}

void require_trace_writable(const CaptureRequest& request) {
  if (request.trace.empty()) return;
  require_writable(request.trace);
  for (const char* own : {"profile.json", "why.json"}) {
    if (is_same_file(request.trace, request.folder / own))
      throw Refusal(fmt::format("--capture_trace would overwrite the capture's {}", own));
  }
}

// Runs the program, and writes the profile and the experiments.
Profile record(const CaptureRequest& request, Ended& ended) {
  const fs::path& folder = request.folder;
  Spool spool(folder);
  if (request.why) why::require_outputs(*request.why);
  require_trace_writable(request);
  if (!request.trace.empty()) spool.ask_for_trace();
  if (!request.device.empty()) describe_device(request.device);
  ended = Command(request.command)
              .run(spool,
                   {{kFilterVariable, request.filter}, {kLimitVariable, std::to_string(request.limit_mib)}});
  Profile profile = read_profile(spool);
  const std::vector<KernelProfile*> chosen = choose(profile, request);
  write_profile(folder, profile, ended);
  if (!request.trace.empty()) write_trace(request.trace, spool.board());
  show_progress("measuring the device");
  calibrate(profile, request.limits);
  std::optional<std::string> unwritten = write_profile(folder, profile, ended);
  for (KernelProfile* kernel : chosen) {
    if (!kernel->take) continue;
    show_progress("replaying " + kernel->name);
    kernel->replay = write_experiment(*kernel, spool.path(), request);
    unwritten = write_profile(folder, profile, ended);
  }
  show_progress("");
  std::cerr << as_text(profile, ended);  // stdout is the program's
  if (unwritten) std::cerr << "clwhy: " << *unwritten << "\n";
  if (chosen.empty() && !profile.kernels.empty())
    std::cerr << fmt::format("clwhy: --capture_filter={} matches none of these kernels\n", request.filter);
  return profile;
}

void advise(const Profile& profile, const CaptureRequest& request) {
  const auto may_race = [](const KernelProfile& kernel) {
    const Replay& replay = kernel.replay;
    return !replay.experiment.empty() && !replay.is_verified && !replay.has_program_variable;
  };
  if (std::ranges::any_of(profile.kernels, may_race) && !request.time_wrong) {
    std::cerr << "\nA kernel whose result depends on the order of its work-items does not give the same "
                 "output twice.\nAdd --time_wrong to measure it all the same.\n";
  }
  std::string commands;
  for (const ProgramFinding& finding : findings_of(profile)) {
    const auto* hot = std::get_if<HotKernel>(&finding.facts);
    if (hot == nullptr || hot->kernel->replay.experiment.empty()) continue;
    const Replay& replay = hot->kernel->replay;
    commands +=
        fmt::format("To find the slow lines of {}, run with --experiment={} --why{}\n", hot->kernel->name,
                    shell_word(replay.experiment), replay.is_verified ? "" : " --time_wrong");
  }
  if (!request.why && !commands.empty()) std::cerr << "\n" << commands;
}

}  // namespace

int capture_program(const CaptureRequest& request) {
  pattern_of(request.filter);
  Ended ended;
  const Profile profile = record(request, ended);
  advise(profile, request);
  if (!request.why) return ended.status;
  int status = kExitFailed;
  try {
    status = diagnose_kernels(profile, request);
  } catch (const std::runtime_error& error) {
    std::cerr << "clwhy: " << error.what() << "\n";
  }
  return ended.status != 0 ? ended.status : status;
}

}  // namespace clwhy::capture
