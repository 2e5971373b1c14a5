#include "diagnose/why/lab/meter.hpp"

#include <algorithm>
#include <numeric>

#include "diagnose/why/lab/part_of_range.hpp"
#include "diagnose/why/steering.hpp"
#include "measure/statistics.hpp"
#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr Sampling kScreening{.least = 3, .most = 20, .seconds = 0.15, .gives_up = true};
constexpr Sampling kConfirming{.least = kFewestPairs, .most = 60, .seconds = 0.6};
constexpr Sampling kAlone{.least = 3, .most = 5, .seconds = 0.6};

// A longer case is screened on a part of its range, which takes about so long.
constexpr double kLongSeconds = 0.1;
constexpr double kPartSeconds = 0.015;
constexpr double kUnlike = 2.5;  // a part whose time per group is this far off does not stand for the whole
constexpr double kWorthRunningWhole = 1.05;

// A control that is so much slower than the original is no longer the same kernel.
constexpr double kUnfairControl = 1.5;

// Fewer pairs, where they would take more than `seconds`.
Sampling affordable(Sampling sampling, double case_seconds, double seconds, double fewest) {
  sampling.least = static_cast<std::size_t>(
      std::clamp(seconds / (2 * case_seconds), fewest, static_cast<double>(sampling.least)));
  return sampling;
}

// A gain that is worked out from a difference of times means nothing beyond this.
constexpr double kLargestDerived = 1000;

Speedup mapped(Speedup speedup, const std::function<double(double)>& rising) {
  return {rising(speedup.value), rising(speedup.low), rising(speedup.high), speedup.scaffolding};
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

Speedup speedup_over_baseline(const Samples& baseline, std::size_t index, const Launches& launches,
                              Lab& lab) {
  const Samples after = lab.time(index, {launches}, kAlone).front();
  const auto [fastest, slowest] = std::ranges::minmax(after);
  return {median(baseline) / median(after), std::ranges::min(baseline) / slowest,
          std::ranges::max(baseline) / fastest};
}

// On a GPU scaffolding is cheap, and a control that is faster than the original shows that it did some good
// of its own. On a CPU it costs more, so the control is the fair rival, unless it has stopped vectorisation.
Speedup speedup_with_control(const Samples& original, const Samples& control, const Samples& ideal,
                             bool on_cpu) {
  const double scaffolding = median(control) / median(original);
  const bool is_fair =
      scaffolding < 1 || (on_cpu && scaffolding < kUnfairControl && median(ideal) < median(original));
  Speedup speedup = speedup_of(is_fair ? control : original, ideal);
  speedup.scaffolding = scaffolding;
  return speedup;
}

reason::AnyReason reason_for(const Unsupported& refusal) {
  if (dynamic_cast<const OutOfTime*>(&refusal) != nullptr) return reason::OutOfTime{};
  return reason::NotTried{refusal.what()};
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
    : lab_(lab),
      subject_(subject),
      baseline_(baseline.seconds),
      seconds_(baseline.seconds.empty() ? 0 : median(baseline.seconds)),
      shares_(launch_shares(baseline)),
      unverifiable_(baseline.unverifiable) {}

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

std::pair<Launches, double> Meter::in_part(const Launches& launches) const {
  std::pair<Launches, double> parts;
  double whole = 0;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    const PartOfRange part = part_of_range(launches[index], static_cast<std::size_t>(seconds_ / kPartSeconds),
                                           subject_.device, lab_.files());
    parts.first.push_back(part.launch);
    parts.second += shares_[index] * part.share;
    whole += shares_[index];
  }
  parts.second /= whole;
  return parts;
}

bool Meter::screens_in_part() {
  if (screens_in_part_) return *screens_in_part_;
  screens_in_part_ = false;
  // A later launch would read what an earlier one has left unwritten.
  const auto may_be_unwritten = [&](const Buffer& buffer) {
    return buffer.role == Role::input || subject_.launches.size() == 1 ||
           steers_nothing(buffer.name, subject_);
  };
  if (seconds_ < kLongSeconds || !std::ranges::all_of(subject_.buffers, may_be_unwritten)) return false;
  const auto [launches, share] = in_part(rival_.empty() ? subject_.launches : rival_);
  try {
    const double ratio =
        share > 0.5 ? 0
                    : median(lab_.time(subject_.index, {launches}, kScreening).front()) / share / seconds_;
    screens_in_part_ = ratio < kUnlike && ratio > 1 / kUnlike;
  } catch (const Failure&) {
    return false;
  }
  return *screens_in_part_;
}

bool Meter::can_afford_whole_runs(double speedup) const {
  constexpr double kRuns = 5;
  constexpr double kShareOfTime = 0.1;
  return seconds_ < kSlowCaseSeconds || kRuns * seconds_ / speedup < kShareOfTime * lab_.seconds_left();
}

Speedup Meter::sampled(const std::vector<Launches>& columns, const Sampling& sampling, bool takes_a_part) {
  std::vector<Launches> run = columns;
  std::vector<double> shares(columns.size(), 1);
  for (std::size_t column = 0; takes_a_part && column < columns.size(); ++column)
    std::tie(run[column], shares[column]) = in_part(columns[column]);
  std::vector<Samples> times = lab_.time(subject_.index, run, sampling);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (double& seconds : times[column]) seconds /= shares[column];
  }
  return times.size() > 2 ? speedup_with_control(times[0], times[1], times[2], subject_.device.is_cpu)
                          : speedup_of(times[0], times[1]);
}

Speedup Meter::timed(const std::vector<Launches>& columns, Effort effort) {
  for (const auto& [known, speedup] : screened_) {
    if (effort == Effort::screen && known == columns) return speedup;
  }
  const bool takes_a_part = screens_in_part();
  if (effort == Effort::screen) {
    const Sampling sampling = takes_a_part ? kScreening : affordable(kScreening, seconds_, 1, 2);
    return screened_.emplace_back(columns, sampled(columns, sampling, takes_a_part)).second;
  }
  if (takes_a_part) {
    const Speedup in_part = sampled(columns, kConfirming, true);
    if (in_part.value < kWorthRunningWhole || in_part.low <= 1) return in_part;
    if (seconds_ >= kSlowCaseSeconds) {
      const bool runs_whole = columns.size() == 2 && columns.front() == subject_.launches &&
                              in_part.value >= kBeyondDrift && can_afford_whole_runs(in_part.value);
      return runs_whole ? speedup_over_baseline(baseline_, subject_.index, columns.back(), lab_) : in_part;
    }
  }
  return sampled(columns, affordable(kConfirming, seconds_, 3, 3), false);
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

Speedup Meter::speedup(const Launches& rival, const Launches& launches, Effort effort) {
  return with_either_build({}, [&](Build /*build*/) { return timed({rival, launches}, effort); });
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
  // Counting touches every expression, and so may fail where the rest does not.
  for (TraceOptions options{.is_sparse = seconds_ * shares_[launch] >= kLongSeconds};;
       options.counts_work = false) {
    const Tracer tracer(subject_, launch, options);
    try {
      const Rewrite rewrite{{{launch, tracer.change()}}, launch + 1};
      return tracer.read(with_either_build(rewrite, [&](Build build) {
        return lab_.log_of(subject_.index, launches_of(rewrite, subject_, build), tracer.log_words());
      }));
    } catch (const Unsupported&) {
      if (!options.counts_work) throw;
    }
  }
}

}  // namespace clwhy::why
