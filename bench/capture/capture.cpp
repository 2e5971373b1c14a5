#include "capture/capture.hpp"

#include <iostream>
#include <regex>

#include "capture/replay.hpp"
#include "capture/report.hpp"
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

// Runs the program, and writes the profile and the experiments. Returns the hottest of those.
std::optional<Replay> record(const CaptureRequest& request, Ended& ended) {
  const fs::path& folder = request.folder;
  const Spool spool(folder);
  if (request.why) why::require_outputs(*request.why);
  if (!request.device.empty()) describe_device(request.device);
  ended = run_command(request, spool);
  Profile profile = read_profile(spool);
  const std::vector<KernelProfile*> chosen = choose(profile, request);
  std::optional<Replay> hottest;
  std::optional<std::string> unwritten = write_profile(folder, profile, ended);
  for (KernelProfile* kernel : chosen) {
    if (!kernel->take) continue;
    show_progress("replaying " + kernel->name);
    kernel->replay = write_experiment(*kernel, spool.path(), request);
    if (!hottest && !kernel->replay.experiment.empty()) hottest = kernel->replay;
    unwritten = write_profile(folder, profile, ended);
  }
  show_progress("");
  std::cerr << as_text(profile, ended);  // stdout is the program's
  if (unwritten) std::cerr << "clwhy: " << *unwritten << "\n";
  if (chosen.empty() && !profile.kernels.empty())
    std::cerr << fmt::format("clwhy: --capture_filter={} matches none of these kernels\n", request.filter);
  return hottest;
}

}  // namespace

int capture_program(CaptureRequest request) {
  pattern_of(request.filter);
  Ended ended;
  const std::optional<Replay> hottest = record(request, ended);
  if (hottest && !hottest->is_verified && !request.time_wrong) {
    std::cerr << "\nA kernel whose result depends on the order of its work-items does not give the same "
                 "output twice.\nAdd --time_wrong to measure it all the same.\n";
  }
  if (hottest && !request.why)
    std::cerr << fmt::format("\nTo find its slow lines, run with --experiment={} --why{}\n",
                             hottest->experiment.string(), hottest->is_verified ? "" : " --time_wrong");
  if (!request.why) return ended.status;
  int status = kExitFailed;
  try {
    if (!hottest) throw Failure("there is no experiment for --why to diagnose");
    std::cerr << "\n";
    request.why->cases.experiment = hottest->experiment;
    request.why->cases.device = hottest->device;
    status = why::diagnose_cases(*request.why);
  } catch (const std::runtime_error& error) {
    std::cerr << "clwhy: " << error.what() << "\n";
  }
  return ended.status != 0 ? ended.status : status;
}

}  // namespace clwhy::capture
