#include "capture/report.hpp"

#include "capture/findings.hpp"
#include "capture/phrases.hpp"
#include "output/layout.hpp"
#include "output/words.hpp"

namespace clwhy::capture {
namespace {

constexpr std::size_t kNameColumns = 40;
constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostLogLines = 30;
constexpr double kManyBuildsShare = 0.3;

std::string why_nothing(const Profile& profile, const Ended& ended) {
  if (profile.failed_builds > 0) return "The program launched no kernel, probably because of that.";
  if (!profile.extensions.empty()) return "No launch of a kernel was seen.";
  if (profile.was_loaded) {
    return "The program opened OpenCL, and launched no kernel. It may have found no device that it accepts, "
           "and used the host: "
           "OpenCV takes a CPU only with OPENCV_OPENCL_DEVICE=:CPU:, and runs kernels only on a UMat.";
  }
  if (!ended.had_loader) {
    return "No OpenCL call was seen, and no OpenCL loader with layers was found. CUDA's has none: install "
           "ocl-icd 2.3 or later "
           "(on Debian and Ubuntu: apt install ocl-icd-libopencl1).";
  }
  if (ended.status != 0)
    return "No OpenCL call was seen before the program failed. Check that it runs without --capture.";
  return "No OpenCL call was seen. The program may not use OpenCL. It may clear its environment, as sudo and "
         "containers do, or leave the work to a server. Or it has a loader without layers built in or named "
         "by its RPATH: then put ocl-icd's libOpenCL.so.1 in LD_PRELOAD.";
}

std::string time_or_dash(double seconds) { return seconds > 0 ? duration_text(seconds) : "-"; }

std::string cautions_text(const Profile& profile) {
  std::string text;
  if (profile.failed_builds > 0)
    text += fmt::format("clwhy: {} failed, with this log:\n", counted(profile.failed_builds, "build"));
  for (const std::string& log : profile.build_logs) {
    std::istringstream lines(log);
    std::size_t shown = 0;
    for (std::string line; std::getline(lines, line) && ++shown <= kMostLogLines;)
      text += "    " + line + "\n";
    if (shown > kMostLogLines) text += "    The rest of this log is in profile.json.\n";
  }
  for (const ExtensionUse& use : profile.extensions) text += wrapped(incompleteness_text(use), 7, "clwhy:");
  return text;
}

std::string left_out_text(const Account& account) {
  const double driver = account.estimated_driver_seconds;
  return fmt::format(
      "These figures leave out {} of capture's own work{}.", duration_text(account.capture_seconds),
      driver > 0
          ? ", and an estimated " + duration_text(driver) + " that the driver took to time the commands"
          : "");
}

std::string account_text(const Profile& profile) {
  const Account& account = profile.account;
  const double wall = account.seconds.wall();
  std::string text = wrapped(fmt::format("The run took {} from its first OpenCL call to its last. The device "
                                         "was busy with kernels for {} of it.",
                                         duration_text(wall), percent_text(account.seconds.kernels, wall)),
                             0);
  for (const AccountLine& line : account_lines(profile)) {
    if (line.seconds <= 0 && line.details.empty()) continue;
    std::string lead = fmt::format("  {:26} {:>9} {:>6}  ", line.title, time_or_dash(line.seconds),
                                   percent_text(line.seconds, wall));
    const std::size_t indent = lead.size();
    if (line.details.empty()) text += lead.substr(0, indent - 2) + "\n";
    for (const std::string& detail : line.details) text += wrapped(detail, indent, std::exchange(lead, ""));
  }
  return text + wrapped(left_out_text(account), 0) + "\n";
}

std::string findings_text(const Profile& profile) {
  std::string text;
  std::size_t rank = 0;
  for (const ProgramFinding& finding : findings_of(profile)) {
    const FindingWords words = words_of(finding, profile);
    text +=
        wrapped(fmt::format("{}: {}{} at stake, {} of the run. {}", kind_of(finding),
                            finding.is_estimate ? "an estimated " : "", duration_text(finding.seconds),
                            percent_text(finding.seconds, profile.account.seconds.wall()), words.evidence),
                5, fmt::format("{:3}.", ++rank)) +
        wrapped(words.remedy, 5);
  }
  return (text.empty() ? "No kernel, and no habit of the host, takes a large part of this run.\n" : text) +
         "\n";
}

std::string replay_text(const Replay& replay) {
  if (replay.experiment.empty())
    return replay.reason.empty() ? "" : wrapped("no experiment: " + replay.reason, 4);
  const std::string outcome =
      replay.is_verified ? "its replay gives the program's output, in " + duration_text(replay.seconds)
                         : "its replay is not verified: " + replay.reason;
  return wrapped(replay.experiment.string() + ": " + outcome, 4);
}

std::string difference_note(const KernelProfile& kernel) {
  if (!kernel.replay_time_differs()) return "";
  return wrapped(
      fmt::format("The replay takes a very different time from the program's launches, which typically "
                  "take {}. What makes the replay faster may not help the program.",
                  duration_text(kernel.spent.typical_seconds)),
      4);
}

std::string kernel_rows(const KernelProfile& kernel, const Profile& profile) {
  const Spent& spent = kernel.spent;
  const bool fits = kernel.name.size() <= kNameColumns;
  std::string text = fmt::format("{}{:{}} {:>9} {:>10} {:>10} {:>7}\n", fits ? "" : kernel.name + "\n",
                                 fits ? kernel.name : "", kNameColumns, spent.calls,
                                 time_or_dash(spent.median_seconds), time_or_dash(spent.seconds),
                                 percent_text(profile.in_run(spent.seconds), profile.account.seconds.wall()));
  text += replay_text(kernel.replay) + difference_note(kernel);
  if (spent.untimed_calls > 0)
    text += fmt::format("    {} of its calls have no time: they failed, or were not seen to end\n",
                        spent.untimed_calls);
  return text;
}

std::string kernels_text(const Profile& profile) {
  std::string text = fmt::format("{:{}} {:>9} {:>10} {:>10} {:>7}\n", "Kernel", kNameColumns, "Calls",
                                 "Median", "Total", "Of run");
  text += std::string(text.size() - 1, '-') + "\n";
  std::size_t left_out = 0;
  for (const KernelProfile& kernel : profile.kernels) {
    const bool is_shown = &kernel < profile.kernels.data() + kMostRows || !kernel.replay.experiment.empty();
    text += is_shown ? kernel_rows(kernel, profile) : "";
    left_out += is_shown ? 0 : 1;
  }
  return left_out > 0 ? text + fmt::format("and {} more, in profile.json\n", left_out) : text;
}

}  // namespace

std::vector<AccountLine> account_lines(const Profile& profile) {
  const Account& account = profile.account;
  const Seconds& seconds = account.seconds;
  using Details = std::vector<std::string>;
  const auto if_any = [](std::size_t count, const std::string& text) {
    return count > 0 ? Details{text} : Details{};
  };
  Details routes;
  for (std::size_t route = 0; route < account.routes.size(); ++route) {
    if (account.routes.at(route).calls > 0)
      routes.push_back(route_text(static_cast<Route>(route), account.routes.at(route)));
  }
  Details builds = if_any(profile.builds.calls, counted(profile.builds.calls, "build"));
  if (account.rebuilt.empty() && seconds.builds > kManyBuildsShare * seconds.wall())
    builds.emplace_back("A cache of binaries, the driver's or the program's, may shorten this.");
  return {{"kernels", "Kernels", seconds.kernels,
           if_any(profile.launches(), counted(profile.launches(), "launch", "launches"))},
          {"transfers", "Transfers", seconds.transfers, routes},
          {"builds", "Builds", seconds.builds, builds},
          {"first_launches", "Preparing first launches", seconds.first_launches},
          {"allocations", "Allocations", seconds.allocations,
           if_any(account.allocations.calls,
                  fmt::format("{}, {}",
                              counted(account.allocations.calls, "buffer or image", "buffers and images"),
                              bytes_text(account.allocations.bytes)))},
          {"setup", "Setting up and releasing", seconds.setup},
          {"launches", "Enqueueing launches", seconds.launches},
          {"waits", "Waits for an idle device", seconds.waits,
           if_any(account.all_round_trips(), round_trips_text(account) + " after a launch")},
          {"host", "The host's own work", seconds.host}};
}

std::string incompleteness_text(const ExtensionUse& use) {
  return use.calls
             ? fmt::format(
                   "The profile is incomplete: the program made {} of {}, whose work on the device it lacks.",
                   counted(*use.calls, "call"), use.function)
             : fmt::format(
                   "The profile may be incomplete: the program looked up {}, whose calls cannot be seen.",
                   use.function);
}

std::string as_text(const Profile& profile, const Ended& ended) {
  std::string text = "\n";
  if (ended.status != 0) text += "clwhy: the program ended with " + ending_text(ended.status) + "\n";
  text += cautions_text(profile);
  if (profile.kernels.empty()) text += wrapped(why_nothing(profile, ended), 7, "clwhy:");
  if (profile.kernels.empty() && profile.transfers.calls == 0) return text;
  text += account_text(profile) + findings_text(profile);
  return profile.kernels.empty() ? text : text + kernels_text(profile);
}

}  // namespace clwhy::capture
