#include "capture/profile.hpp"

#include <algorithm>
#include <map>

#include "capture/findings.hpp"
#include "capture/takes.hpp"
#include "support/files.hpp"
#include "support/spelling.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

// Below this share of the kernel's time, a saved shape cannot stand for one that could not be saved.
constexpr double kFairShare = 0.1;

// Caches and page placement alone can make a factor of two, and timers differ by some microseconds.
constexpr double kVeryDifferent = 3;
constexpr double kNoiseSeconds = 20e-6;

double seconds_of_bin(std::size_t bin) {
  return 1e-9 * (std::exp2((static_cast<double>(bin) + 0.5) / Tally::kBinsPerOctave) - 1);
}

double typical_seconds(const Tally& tally) {
  std::vector<double> sums;
  sums.reserve(tally.bins.size());
  for (const auto& calls : tally.bins)
    sums.push_back(calls * seconds_of_bin(sums.size()) + (sums.empty() ? 0 : sums.back()));
  return sums.back() > 0 ? seconds_of_bin(std::ranges::lower_bound(sums, sums.back() / 2) - sums.begin()) : 0;
}

Spent spent_in(const Tally& tally) {
  Spent spent{tally.calls, tally.calls - std::min(tally.calls.load(), tally.timed_calls.load()),
              1e-9 * static_cast<double>(tally.nanoseconds)};
  const auto nth = [&](std::uint64_t rank) {
    std::size_t bin = 0;
    for (std::uint64_t seen = 0; bin + 1 < tally.bins.size() && (seen += tally.bins[bin]) <= rank;) ++bin;
    return seconds_of_bin(bin);
  };
  spent.typical_seconds = typical_seconds(tally);
  for (std::size_t bin = 0; seconds_of_bin(bin) < kShortLaunchSeconds; ++bin) {
    spent.short_calls += tally.bins.at(bin);
    spent.short_seconds += tally.bins.at(bin) * seconds_of_bin(bin);
  }
  const std::uint64_t timed = tally.timed_calls;
  if (timed > 0)
    spent.median_seconds =
        timed <= 2 ? spent.seconds / static_cast<double>(timed) : (nth((timed - 1) / 2) + nth(timed / 2)) / 2;
  return spent;
}

using Shapes = std::vector<std::pair<std::uint64_t, const Shape*>>;  // with their keys

KernelProfile read_kernel(const KernelTally& counted, Shapes shapes, const fs::path& spool) {
  KernelProfile kernel{counted.name.get(), spent_in(counted.tally)};
  const auto time_of = [](const auto& entry) { return static_cast<double>(entry.second->nanoseconds); };
  std::ranges::sort(shapes, std::greater<>(), time_of);
  std::string reason;
  for (const auto& entry : shapes) {
    if (time_of(entry) < kFairShare * time_of(shapes.front())) break;
    const auto& [key, shape] = entry;
    if (const std::vector<Take> takes = takes_in(takes_folder(spool, key)); !takes.empty()) {
      kernel.take = best_take(takes, *shape, shape->launches).folder;
      return kernel;
    }
    if (reason.empty()) reason = shape->reason.get();
  }
  kernel.replay.reason =
      shapes.empty()   ? "the program has too many kernels to save this one. Name it with --capture_filter"
      : reason.empty() ? "the program exited before any launch of this kernel could be saved"
                       : reason;
  return kernel;
}

void read_habits(const Board& board, Profile& profile) {
  profile.device = trimmed_name(board.device.get());
  profile.asks_for_profiling = 2 * board.profiled_queues > board.queues;
  profile.asks_for_events = 2 * board.commands_with_event > profile.launches() + profile.transfers.calls;
  std::map<std::uint64_t, std::string> names = board.kernel_names();
  board.links.for_each([&](std::uint64_t /*key*/, const Link& link) {
    profile.links.push_back({names[link.first], names[link.second], link.count});
  });
  std::ranges::stable_sort(profile.links, std::greater<>(), &KernelLink::count);
  board.extensions.for_each([&](std::uint64_t /*key*/, const ExtensionTally& use) {
    if (use.is_watched == 0) profile.extensions.push_back({use.name.get()});
    if (use.calls > 0) profile.extensions.push_back({use.name.get(), use.calls});
  });
}

}  // namespace

std::size_t Profile::launches() const {
  std::size_t total = 0;
  for (const KernelProfile& kernel : kernels) total += kernel.spent.calls;
  return total;
}

double Profile::in_run(double seconds) const {
  return seconds > 0 ? seconds * account.seconds.kernels / kernel_seconds() : 0;
}

double Profile::kernel_seconds() const {
  double total = 0;
  for (const KernelProfile& kernel : kernels) total += kernel.spent.seconds;
  return total;
}

bool KernelProfile::replay_time_differs() const {
  const auto [shorter, longer] = std::minmax(replay.seconds, spent.typical_seconds);
  return replay.is_verified && shorter > 0 && longer > kVeryDifferent * shorter + kNoiseSeconds;
}

Profile read_profile(const Spool& spool) {
  const Board& board = spool.board();
  Profile profile{board.loaded_at > 0, {}, spent_in(board.transfers), spent_in(board.builds)};
  std::map<std::uint64_t, Shapes> shapes;
  board.shapes.for_each(
      [&](std::uint64_t key, const Shape& shape) { shapes[shape.kernel].emplace_back(key, &shape); });
  board.kernels.for_each([&](std::uint64_t key, const KernelTally& counted) {
    profile.kernels.push_back(read_kernel(counted, shapes[key], spool.path()));
  });
  profile.kernels.push_back({"(all other kernels)", spent_in(board.other_kernels.tally)});
  std::ranges::sort(profile.kernels, {}, &KernelProfile::name);
  std::erase_if(profile.kernels, [](const KernelProfile& kernel) { return kernel.spent.calls == 0; });
  std::ranges::stable_sort(profile.kernels, std::greater<>(),
                           [](const KernelProfile& kernel) { return kernel.spent.seconds; });
  profile.account = read_account(board, profile.kernel_seconds());
  read_habits(board, profile);
  profile.failed_builds = board.failed_builds;
  std::error_code none_saved;
  for (const fs::path& log : fs::directory_iterator(spool.path() / "failures", none_saved))
    profile.build_logs.push_back(read_file(log));
  return profile;
}

}  // namespace clwhy::capture
