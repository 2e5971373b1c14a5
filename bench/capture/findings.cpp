#include "capture/findings.hpp"

namespace clwhy::capture {
namespace {

using Findings = std::vector<ProgramFinding>;

// Fewer than these are no pattern.
constexpr std::size_t kManyOptions = 16;
constexpr std::size_t kManyAllocations = 10;
constexpr std::size_t kManyTransfers = 16;
constexpr std::size_t kManyRepeats = 4;
constexpr std::size_t kManyRoundTrips = 50;
constexpr std::size_t kManyLaunches = 200;

constexpr double kPinnedIsFaster = 1.2;
constexpr double kPartWorthAWord = 0.1;  // of the transfers
constexpr double kIdleDevice = 0.1;      // of the time
constexpr double kBusyHost = 0.3;

void add_if_it_matters(ProgramFinding finding, const Profile& profile, Findings& findings) {
  if (profile.account.matters(finding.seconds)) findings.push_back(std::move(finding));
}

// `first_touches` is the part of all kernels' time that new buffers cause.
void find_hot_kernels(const Profile& profile, double first_touches, Findings& findings) {
  const double own_share = first_touches > 0 ? 1 - first_touches / profile.account.seconds.kernels : 1;
  for (const KernelProfile& kernel : profile.kernels) {
    const bool is_launch_bound =
        kernel.spent.typical_seconds < kShortLaunchSeconds && kernel.spent.calls >= kManyLaunches;
    if (!is_launch_bound)
      add_if_it_matters({HotKernel{&kernel, first_touches > 0},
                         own_share * profile.in_run(kernel.spent.seconds), first_touches > 0},
                        profile, findings);
  }
}

void find_repeated_builds(const Profile& profile, Findings& findings) {
  const auto has_new_options = [](const RebuiltSource& source) {
    return source.builds - source.repeats >= kManyOptions;
  };
  const auto wasted = [&](const RebuiltSource& source) {
    return source.repeat_seconds + (has_new_options(source) ? source.variant_seconds : 0);
  };
  std::vector<RebuiltSource> sources = profile.account.rebuilt;
  std::erase_if(sources, [&](const RebuiltSource& source) { return wasted(source) == 0; });
  if (sources.empty()) return;
  double seconds = 0;
  for (const RebuiltSource& source : sources) seconds += wasted(source);
  const RebuiltSource worst = std::ranges::max(sources, {}, wasted);
  // Builds beside a running kernel, or beside each other, cost the run less than their own time.
  add_if_it_matters(
      {RepeatedBuilds{worst, has_new_options(worst) && 2 * worst.repeats < worst.builds, sources.size() - 1},
       std::min(seconds, profile.account.seconds.builds)},
      profile, findings);
}

// Returns the time that they add to kernels: in the host's own memory, a page is allocated at its first
// touch.
double find_allocations(const Profile& profile, Findings& findings) {
  const Account& account = profile.account;
  if (account.reallocations.calls < kManyAllocations) return 0;
  const auto calls = static_cast<double>(account.reallocations.calls);
  const double in_calls =
      account.seconds.allocations * calls / static_cast<double>(account.allocations.calls);
  const double with_first_use =
      std::min(calls * profile.calibration.fresh_buffer_seconds,
               account.seconds.wall() - account.seconds.builds - account.seconds.setup);
  const double seconds = std::max(in_calls, with_first_use);
  if (!account.matters(seconds)) return 0;
  findings.push_back({RepeatedAllocations{in_calls}, seconds, seconds > in_calls});
  return profile.calibration.shares_host_memory ? std::min(seconds - in_calls, account.seconds.kernels) : 0;
}

void find_transfers(const Profile& profile, Findings& findings) {
  const Account& account = profile.account;
  const Moved moved = account.all_routes();
  const double all = moved.seconds;
  const double seconds = account.seconds.transfers;
  // Every program moves its inputs and results once. That is a finding only where it is most of the run.
  const bool is_habit = moved.calls >= kManyTransfers || account.repeated_uploads.calls >= kManyRepeats;
  if (!is_habit && 2 * seconds < account.seconds.wall() - account.seconds.setup) return;
  const auto part = [&](double own) { return own > kPartWorthAWord * all ? seconds * own / all : 0; };
  const double speedup = profile.calibration.pinned_speedup;
  add_if_it_matters(
      {HeavyTransfers{part(account.repeated_uploads.seconds),
                      speedup < kPinnedIsFaster ? 0 : part(account.pageable().seconds) * (1 - 1 / speedup)},
       seconds},
      profile, findings);
}

// Returns whether it has found them.
bool find_round_trips(const Profile& profile, Findings& findings) {
  const Account& account = profile.account;
  const Seconds& loop = account.in_loop;
  if (account.all_round_trips() < kManyRoundTrips) return false;
  const double on_device = loop.kernels + loop.transfers;
  const double overlap = std::min(loop.host + loop.launches, on_device);
  const bool starves_device =
      on_device < kIdleDevice * loop.wall() && account.matters(loop.host + loop.waits);
  if (!starves_device && !account.matters(loop.waits + overlap)) return false;
  findings.push_back({RoundTrips{overlap}, loop.waits + overlap, true});
  return true;
}

void find_small_launches(const Profile& profile, bool has_round_trips, Findings& findings) {
  SmallLaunches small;
  for (const KernelProfile& kernel : profile.kernels) {
    small.launches += kernel.spent.short_calls;
    small.kernel_seconds += profile.in_run(kernel.spent.short_seconds);
  }
  if (small.launches < kManyLaunches) return;
  const Seconds& seconds = profile.account.seconds;
  const double share = static_cast<double>(small.launches) / static_cast<double>(profile.launches());
  const double around = share * (seconds.launches + (has_round_trips ? 0 : seconds.waits));
  add_if_it_matters({small, small.kernel_seconds + around, true}, profile, findings);
}

// Fused with its neighbour, the shorter of two kernels that are bound by memory costs next to nothing.
void find_chains(const Profile& profile, Findings& findings) {
  FusableChain chain;
  double seconds = 0;
  for (const KernelLink& link : profile.links) {
    const auto first = std::ranges::find(profile.kernels, link.first, &KernelProfile::name);
    const auto second = std::ranges::find(profile.kernels, link.second, &KernelProfile::name);
    if (first == profile.kernels.end() || second == profile.kernels.end() || !first->replay.is_elementwise ||
        !second->replay.is_elementwise)
      continue;
    // One kernel over and over is a chain only if it works in place, and not as a benchmark's repeats do.
    if (first == second && !first->replay.works_in_place) continue;
    chain.links += link.count;
    seconds +=
        static_cast<double>(link.count) * std::min(first->spent.mean_seconds(), second->spent.mean_seconds());
    for (const std::string& name : {link.first, link.second}) {
      if (std::ranges::count(chain.kernels, name) == 0) chain.kernels.push_back(name);
    }
  }
  // Where a loop of them closes, its last kernel leads to the first, and one of them must remain.
  double all = 0;
  for (const KernelProfile& kernel : profile.kernels)
    all += std::ranges::count(chain.kernels, kernel.name) > 0 ? kernel.spent.seconds : 0;
  if (chain.kernels.size() > 1)
    seconds = std::min(seconds, all * (1 - 1.0 / static_cast<double>(chain.kernels.size())));
  add_if_it_matters({chain, profile.in_run(seconds), true}, profile, findings);
}

}  // namespace

std::vector<ProgramFinding> findings_of(const Profile& profile) {
  Findings findings;
  find_hot_kernels(profile, find_allocations(profile, findings), findings);
  find_repeated_builds(profile, findings);
  find_transfers(profile, findings);
  find_small_launches(profile, find_round_trips(profile, findings), findings);
  find_chains(profile, findings);
  const Seconds& seconds = profile.account.seconds;
  if (!profile.kernels.empty() && seconds.host > kBusyHost * seconds.wall())
    findings.push_back({HostWork{}, seconds.host});
  std::ranges::stable_sort(findings, std::greater<>(), &ProgramFinding::seconds);
  return findings;
}

std::string kind_of(const ProgramFinding& finding) {
  constexpr std::array kKinds{"kernel", "repeated_builds", "allocations",    "transfers",
                              "waits",  "small_launches",  "small_launches", "host"};
  return kKinds.at(finding.facts.index());
}

}  // namespace clwhy::capture
