#include "capture/profile.hpp"

#include <algorithm>
#include <set>

#include "capture/spool.hpp"
#include "support/files.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

// A later take must be so much longer to be preferred: its outputs may already have held their results.
constexpr double kClearlyLonger = 1.5;

// Below this share of the kernel's time, a saved shape cannot stand for one that could not be saved.
constexpr double kFairShare = 0.1;

Spent spent_in(const fs::path& path) {
  Tally tally{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&tally), sizeof(tally));
  Spent spent{tally.calls, tally.calls - std::min(tally.calls.load(), tally.timed_calls.load()),
              1e-9 * static_cast<double>(tally.nanoseconds)};
  const auto nth = [&](std::uint64_t rank) {
    std::size_t bin = 0;
    for (std::uint64_t seen = 0; bin + 1 < tally.bins.size() && (seen += tally.bins[bin]) <= rank;) ++bin;
    return 1e-9 * (std::exp2((static_cast<double>(bin) + 0.5) / Tally::kBinsPerOctave) - 1);
  };
  const std::uint64_t timed = tally.timed_calls;
  if (timed > 0)
    spent.median_seconds =
        timed <= 2 ? spent.seconds / static_cast<double>(timed) : (nth((timed - 1) / 2) + nth(timed / 2)) / 2;
  return spent;
}

std::set<fs::path> folders_in(const fs::path& folder) {
  std::set<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory()) found.insert(entry.path());
  }
  return found;
}

std::optional<fs::path> best_take(const fs::path& shape) {
  std::optional<fs::path> best;
  double longest = 0;
  for (const fs::path& take : folders_in(shape)) {
    if (!exists(take / "launch")) continue;
    const auto time = static_cast<double>(read_record<LaunchRecord>(take / "launch").nanoseconds);
    if (!best || time > kClearlyLonger * longest) std::tie(best, longest) = std::pair(take, time);
  }
  return best;
}

KernelProfile read_kernel(const fs::path& folder) {
  KernelProfile kernel{folder.filename(), spent_in(folder / "tally")};
  std::multimap<double, fs::path, std::greater<>> shapes;
  for (const fs::path& shape : folders_in(folder)) shapes.emplace(spent_in(shape / "tally").seconds, shape);
  for (const auto& [seconds, shape] : shapes) {
    if (!kernel.take && seconds >= kFairShare * shapes.begin()->first) kernel.take = best_take(shape);
  }
  if (kernel.take) return kernel;
  kernel.replay.reason = "the program ended while it was being saved";
  for (const fs::path& owner : {folder, shapes.empty() ? folder : shapes.begin()->second}) {
    if (exists(owner / "reason")) kernel.replay.reason = read_file(owner / "reason");
  }
  return kernel;
}

}  // namespace

double Profile::kernel_seconds() const {
  double total = 0;
  for (const KernelProfile& kernel : kernels) total += kernel.spent.seconds;
  return total;
}

Profile read_profile(const fs::path& spool) {
  Profile profile{exists(spool / "started"), {}, spent_in(spool / "transfers"), spent_in(spool / "builds")};
  for (const fs::path& folder : folders_in(spool / "kernels")) profile.kernels.push_back(read_kernel(folder));
  std::erase_if(profile.kernels, [](const KernelProfile& kernel) { return kernel.spent.calls == 0; });
  std::ranges::stable_sort(profile.kernels, std::greater<>(),
                           [](const KernelProfile& kernel) { return kernel.spent.seconds; });
  return profile;
}

}  // namespace clwhy::capture
