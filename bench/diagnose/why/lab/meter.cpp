#include "diagnose/why/lab/meter.hpp"

#include <algorithm>
#include <numeric>

#include "measure/statistics.hpp"
#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr Sampling kScreening{.least = 3, .most = 20, .seconds = 0.15, .gives_up = true};
constexpr Sampling kConfirming{.least = kFewestPairs, .most = 60, .seconds = 0.6};

// A gain that is worked out from a difference of times means nothing beyond this.
constexpr double kLargestDerived = 1000;

Speedup mapped(Speedup speedup, const std::function<double(double)>& rising) {
  return {rising(speedup.value), rising(speedup.low), rising(speedup.high)};
}

}  // namespace

std::vector<double> launch_shares(const Baseline& baseline) {
  std::vector<double> shares(baseline.by_launch.front().size());
  for (std::size_t launch = 0; launch < shares.size(); ++launch) {
    Samples times;
    for (const Samples& run : baseline.by_launch) times.push_back(run[launch]);
    shares[launch] = std::max(median(times), 1e-9);  // equal ones, where the driver keeps no times
  }
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= total;
  return shares;
}

Speedup speedup_of(const Samples& before, const Samples& after) {
  if (before.size() >= kFewestPairs) {
    const Ratio ratio = paired_ratio(after, before);
    return {ratio.value, ratio.low, ratio.high};
  }
  Samples ratios(before.size());
  std::ranges::transform(before, after, ratios.begin(), std::divides<>());
  return {median(ratios), std::ranges::min(ratios), std::ranges::max(ratios)};
}

Speedup over_the_whole(Speedup own, double share) {
  return mapped(own, [=](double gain) { return 1 / (std::max(1 - share, 0.0) + share / gain); });
}

std::string brief(const std::string& message) {
  const std::size_t error = message.find("error: ");
  if (error == std::string::npos)
    return without_folders(message.substr(0, std::min(message.find(". "), message.find('\n'))));
  return "it does not build: " + without_folders(message.substr(error, message.find('\n', error) - error));
}

Meter::Meter(Lab& lab, const Subject& subject, const Baseline& baseline)
    : lab_(lab), subject_(subject), shares_(launch_shares(baseline)), unverifiable_(baseline.unverifiable) {}

// Scaffolding can take more registers than a large group has, until the compiler is told of the group.
template <class Request>
auto Meter::with_either_build(const Rewrite& rewrite, const Request& request) {
  const bool has_state =
      std::ranges::any_of(rewrite.changes, [](const auto& one) { return one.second.has_state(); });
  for (Build build;; build.fixes_group = true) {
    try {
      return request(build);
    } catch (const OutOfTime&) {
      throw;
    } catch (const Unsupported& reason) {
      if (build.fixes_group || !has_state)
        throw Unsupported("its rewrite cannot run: " + brief(reason.what()));
    } catch (const Failure& failure) {
      throw Unsupported("its rewrite failed: " + brief(failure.what()));
    }
  }
}

Speedup Meter::timed(const std::vector<Launches>& columns, Effort effort) {
  for (const auto& [known, speedup] : screened_) {
    if (effort == Effort::screen && known == columns) return speedup;
  }
  const std::vector<Samples> times =
      lab_.time(subject_.index, columns, effort == Effort::screen ? kScreening : kConfirming);
  // On a CPU, scaffolding can stop vectorisation, so only the control is a fair rival. On a GPU it is
  // cheap, and a control that is faster than the original shows that it did some good of its own.
  const bool uses_control =
      columns.size() > 2 && (subject_.device.is_cpu || median(times[1]) < median(times[0]));
  const Speedup speedup = speedup_of(times[uses_control ? 1 : 0], times.back());
  if (effort == Effort::screen) screened_.emplace_back(columns, speedup);
  return speedup;
}

Speedup Meter::timed(const Rewrite& rewrite, Effort effort, bool has_control) {
  return with_either_build(rewrite, [&](Build build) {
    std::vector<Launches> columns{
        rival_.empty() ? launches_of({.launches_kept = rewrite.launches_kept}, subject_) : rival_};
    if (has_control) columns.push_back(launches_of(rewrite, subject_, {true, build.fixes_group}));
    columns.push_back(launches_of(rewrite, subject_, build));
    return timed(columns, effort);
  });
}

Speedup Meter::speedup(const Launches& launches, Effort effort) {
  return with_either_build({}, [&](Build /*build*/) { return timed({subject_.launches, launches}, effort); });
}

Speedup Meter::own_speedup(const Rewrite& rewrite, Effort effort, bool has_control) {
  double changed = 0;
  double run = 0;
  for (std::size_t launch = 0; launch < std::min(shares_.size(), rewrite.launches_kept); ++launch) {
    run += shares_[launch];
    if (rewrite.changes.contains(launch)) changed += shares_[launch];
  }
  const double others = 1 - changed / run;
  return mapped(timed(rewrite, effort, has_control), [=](double gain) {
    return (1 - others) / std::max(1 / gain - others, (1 - others) / kLargestDerived);
  });
}

Speedup Meter::speedup(const Rewrite& rewrite, Effort effort, bool has_control) {
  if (rewrite.launches_kept >= shares_.size()) return timed(rewrite, effort, has_control);
  double share = 0;
  for (const auto& change : rewrite.changes) share += shares_[change.first];
  return over_the_whole(own_speedup(rewrite, effort, has_control), share);
}

std::string Meter::wrongness(const Rewrite& rewrite) {
  return with_either_build(rewrite, [&](Build build) {
    const Launches launches = launches_of(rewrite, subject_, build);
    for (const auto& [known, wrong] : verified_) {
      if (known == launches) return wrong;
    }
    return verified_.emplace_back(launches, lab_.wrongness(subject_.index, launches)).second;
  });
}

Trace Meter::trace(std::size_t launch) {
  const Tracer tracer(subject_, launch);
  const Rewrite rewrite{{{launch, tracer.change()}}, launch + 1};
  return tracer.read(with_either_build(rewrite, [&](Build build) {
    return lab_.log_of(subject_.index, launches_of(rewrite, subject_, build), tracer.log_words());
  }));
}

}  // namespace clwhy::why
