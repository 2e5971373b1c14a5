#include "diagnose/why/limits_text.hpp"

#include <algorithm>
#include <cmath>

#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr double kNearALimit = 0.5;
constexpr double kAboveALimit = 1.1;
constexpr double kMuchReuse = 4;
constexpr double kManyLoads = 0.25;  // per FLOP

std::string percent_text(double share) {
  return share < 0.001
             ? "under 0.1%"
             : fmt::format(fmt::runtime(share < 0.095 ? "{:.1f}%" : "{:.0f}%"), 100 * std::min(share, 1.0));
}

// "2.15 G"
std::string prefixed(double count) {
  const char* prefix = "";
  for (const char* larger : {"k", "M", "G", "T"}) {
    if (count >= 1000) std::tie(count, prefix) = std::pair(count / 1000, larger);
  }
  return figure(count) + " " + prefix;
}

// A count from the source can pass the limit, since the compiler removes what is repeated.
double credible_fma_share(const Work& work) {
  return work.fma_share > kAboveALimit ? 0 : work.fma_share.value_or(0);
}

std::string shares_text(const Work& work) {
  std::vector<std::string> parts;
  if (work.flops > 0.0 && work.fma_share) {
    const std::string count =
        fmt::format("{}FLOP{}", prefixed(*work.flops), work.are_flops_stated ? "" : " in the source");
    parts.push_back(work.fma_share > kAboveALimit
                        ? count + ", which is more than the device can do in that time"
                        : fmt::format("{} of the FMA limit ({})", percent_text(*work.fma_share), count));
  }
  if (work.memory_share)
    parts.push_back(work.memory_share > kAboveALimit
                        ? fmt::format("{}B, faster than memory can move them, so a cache serves it",
                                      prefixed(*work.bytes))
                        : fmt::format("{} of the memory limit ({}B)", percent_text(*work.memory_share),
                                      prefixed(*work.bytes)));
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace

std::string nearest_limit_text(const Diagnosis& diagnosis, double speedup) {
  const double fma = credible_fma_share(diagnosis.work);
  const double memory = diagnosis.work.memory_share.value_or(0);
  const double share = std::max(fma, memory) * speedup;
  if (share == 0 || share > kAboveALimit || diagnosis.placement.bound == Bound::launch) return "";
  return fmt::format("{} of the {} limit", percent_text(share), fma > memory ? "FMA" : "memory");
}

std::string limit_text(const Diagnosis& diagnosis) {
  const Work& work = diagnosis.work;
  if (diagnosis.placement.bound == Bound::launch)
    return fmt::format("launch-bound: as many empty launches take {:.0f}% of its time",
                       100 * std::min(diagnosis.launch_share, 1.0));
  std::string shares = shares_text(work);
  if (shares.empty()) return bound_text(diagnosis.placement);
  const double fma = credible_fma_share(work);
  const double memory = work.memory_share.value_or(0);
  if (memory > kAboveALimit) return shares;
  if (std::max(fma, memory) >= kNearALimit)
    return keyword(fma > memory ? Bound::arithmetic : Bound::memory) + ": " + shares;
  if (!(work.loads > 0.0)) return shares;
  std::string text =
      shares + (work.flops > 0.0 ? fmt::format("; {:.2f} loads per FLOP", *work.loads / *work.flops)
                                 : fmt::format("; {} loads", fmt::group_digits(std::llround(*work.loads))));
  if (!diagnosis.findings.empty() || diagnosis.best_fix || work.reuse < kMuchReuse ||
      *work.loads < kManyLoads * work.flops.value_or(0))
    return text;
  return text + fmt::format(". It loads each byte {} times, so registers or tiles may gain (inferred)",
                            figure(work.reuse));
}

}  // namespace clwhy::why
