// The evidence and the remedy of each finding about a program.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "capture/findings.hpp"
#include "capture/phrases.hpp"
#include "output/words.hpp"

namespace clwhy::capture {
namespace {

// Of the transfers' time, a route needs so much to be named.
constexpr double kRouteWorthAWord = 0.05;
constexpr std::size_t kSmallTransfer = 64 << 10;

FindingWords worded(const HotKernel& hot, const Profile& /*profile*/) {
  const KernelProfile& kernel = *hot.kernel;
  return {fmt::format("The kernel {} runs for {} in {}.{}", kernel.name, duration_text(kernel.spent.seconds),
                      counted(kernel.spent.calls, "launch", "launches"),
                      hot.touches_new_buffers
                          ? " Part of that is the first use of new buffers, which counts under allocations."
                          : ""),
          kernel.replay.experiment.empty()
              ? "It has no experiment to diagnose" +
                    (kernel.replay.reason.empty() ? ": name it with --capture_filter."
                                                  : ": " + without_folders(kernel.replay.reason) + ".")
              : "--why finds its slow lines."};
}

FindingWords worded(const RepeatedBuilds& builds, const Profile& /*profile*/) {
  const RebuiltSource& worst = builds.worst;
  const std::string evidence = fmt::format(
      "One source{} was built {} times, {}.{}",
      worst.kernel.empty() ? "" : ", with the kernel " + worst.kernel + ",", worst.builds,
      builds.has_new_options
          ? fmt::format("with {} sets of options", worst.builds - worst.repeats)
          : fmt::format("{} of them with options that it had been built with before", worst.repeats),
      builds.other_sources == 0
          ? ""
          : " The same goes for " + counted(builds.other_sources, "other source") + ".");
  return {evidence,
          builds.has_new_options
              ? "Pass the values that change as kernel arguments and not as defines, and build it once."
              : "Build each program once, and keep it and its kernels."};
}

FindingWords worded(const RepeatedAllocations& allocations, const Profile& profile) {
  const Moved& again = profile.account.reallocations;
  const double fresh = profile.calibration.fresh_buffer_seconds;
  return {fmt::format(
              "{} buffers and images, {} in all, were created after others had been released. The calls "
              "themselves took {}.{}",
              again.calls, bytes_text(again.bytes), duration_text(allocations.seconds_in_calls),
              fresh == 0 ? ""
                         : fmt::format(" On this device, a new buffer of their mean size costs {} more than "
                                       "a reused one, its first use included.",
                                       duration_text(fresh))),
          "Create the buffers once, or keep them in a pool."};
}

FindingWords worded(const HeavyTransfers& transfers, const Profile& profile) {
  const Account& account = profile.account;
  const Moved all = account.all_routes();
  std::vector<std::string> routes;
  for (std::size_t route = 0; route < account.routes.size(); ++route) {
    if (account.routes.at(route).seconds > kRouteWorthAWord * all.seconds)
      routes.push_back(route_text(static_cast<Route>(route), account.routes.at(route)));
  }
  std::string evidence = fmt::format("Transfers run while no kernel does: {}.", fmt::join(routes, "; "));
  std::vector<std::string> remedies;
  if (transfers.repeated_seconds > 0) {
    evidence += fmt::format(" The same data was uploaded again in {}, {} in all.",
                            counted(account.repeated_uploads.calls, "call"),
                            bytes_text(account.repeated_uploads.bytes));
    remedies.push_back(
        fmt::format("Upload that data once, which saves an estimated {}. If a kernel overwrites it, restore "
                    "it with a copy on "
                    "the device.",
                    duration_text(transfers.repeated_seconds)));
  }
  if (transfers.pinning_seconds > 0) {
    evidence += fmt::format(" At this size, pinned memory measures {}× faster than pageable on this device.",
                            figure(profile.calibration.pinned_speedup));
    remedies.push_back(fmt::format(
        "Keep the host's data in a mapped CL_MEM_ALLOC_HOST_PTR buffer, which saves an estimated {}.",
        duration_text(transfers.pinning_seconds)));
  }
  if (all.bytes < kSmallTransfer * all.calls) {
    remedies.emplace_back("The transfers are small, so join them into fewer and larger ones.");
  } else if (2 * account.route(Route::on_device).seconds > all.seconds) {
    remedies.emplace_back("Swap buffers in place of copying them, and fill only what no kernel overwrites.");
  } else if (profile.calibration.shares_host_memory) {
    remedies.emplace_back(
        "This device shares the host's memory, so map its buffers in place of copying them.");
  } else if (remedies.empty()) {
    remedies.emplace_back(
        "Keep the data on the device between kernels, or overlap transfers with kernels on a second queue.");
  }
  return {evidence, fmt::to_string(fmt::join(remedies, " "))};
}

FindingWords worded(const RoundTrips& trips, const Profile& profile) {
  const Seconds& loop = profile.account.in_loop;
  return {
      fmt::format("The host waits for its last launch in {}. From the first to the last of them, kernels run "
                  "{} of the time. The host waits {} for an idle device, and another {} of its work could "
                  "overlap the device's.",
                  round_trips_text(profile.account), percent_text(loop.kernels, loop.wall()),
                  duration_text(loop.waits), duration_text(trips.overlap_seconds)),
      "Enqueue the next work before you wait, read results without blocking, and wait once for many "
      "launches."};
}

FindingWords worded(const SmallLaunches& small, const Profile& /*profile*/) {
  return {
      fmt::format("{} launches take under {} each, and {} together. The rest of the time at stake goes to "
                  "enqueueing and starting them.",
                  small.launches, duration_text(kShortLaunchSeconds), duration_text(small.kernel_seconds)),
      "Give each launch more work: batch the inputs, move the loop into the kernel, or fuse kernels."};
}

FindingWords worded(const FusableChain& chain, const Profile& /*profile*/) {
  return {fmt::format(
              "A chain of elementwise kernels passes over the same buffers: {}. {} follow another of them "
              "at once, over the same work-items.",
              fmt::join(chain.kernels, ", "), counted(chain.links, "launch", "launches")),
          "Fuse them into one kernel, which loads and stores each element once."};
}

FindingWords worded(const HostWork& /*work*/, const Profile& profile) {
  const Account& account = profile.account;
  const std::string between = account.all_round_trips() < 2 ? ""
                                                            : fmt::format(" Of that, {} lies between {}.",
                                                                          duration_text(account.in_loop.host),
                                                                          round_trips_text(account));
  return {fmt::format("The host spends {} outside OpenCL while the device is idle.{}",
                      duration_text(account.seconds.host), between),
          "No faster kernel shortens this time. Find it with a profiler for the host, such as perf."};
}

}  // namespace

FindingWords words_of(const ProgramFinding& finding, const Profile& profile) {
  return std::visit([&](const auto& facts) { return worded(facts, profile); }, finding.facts);
}

}  // namespace clwhy::capture
