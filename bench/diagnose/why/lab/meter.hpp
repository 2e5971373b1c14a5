// Times the rewrites of one case against the case itself.
#pragma once

#include "diagnose/findings/finding.hpp"
#include "diagnose/why/lab/lab.hpp"
#include "diagnose/why/probes/trace.hpp"

namespace clwhy::why {

enum class Effort {
  screen,   // a few pairs, to choose by
  confirm,  // fresh ones, enough for an interval
};

// Its functions throw Unsupported, with a reason that is fit to print, whatever became of the rewrite.
class Meter {
 public:
  Meter(Lab& lab, const Subject& subject, const Baseline& baseline);

  // Over the whole case. With a control, what the scaffolding alone changes is left out.
  Speedup speedup(const Rewrite& rewrite, Effort effort, bool has_control = false);

  // Of any launches that do the case's work.
  Speedup speedup(const Launches& rival, const Launches& launches, Effort effort);

  // From now on gains are over these launches, and not over the subject's own.
  void measure_against(Launches launches) { rival_ = std::move(launches); }

  // The same for the launches that it changes, without the others.
  Speedup own_speedup(const Rewrite& rewrite, Effort effort, bool has_control = false);

  // Why its outputs are not the case's, or nothing.
  std::string wrongness(const Rewrite& rewrite);

  Trace trace(std::size_t launch);

  // Whether a few whole runs of a rewrite with this gain would take little of the time that is left.
  [[nodiscard]] bool can_afford_whole_runs(double speedup) const;

  [[nodiscard]] const std::string& unverifiable() const { return unverifiable_; }
  [[nodiscard]] double share_of(std::size_t launch) const { return shares_.at(launch); }

 private:
  template <class Request>
  auto with_either_build(const Rewrite& rewrite, const Request& request);

  Speedup timed(const Rewrite& rewrite, Effort effort, bool has_control);
  Speedup timed(const std::vector<Launches>& columns, Effort effort);  // with three, the second is a control

  [[nodiscard]] std::pair<Launches, double> in_part(
      const Launches& launches) const;  // with its share of the time
  bool screens_in_part();
  Speedup sampled(const std::vector<Launches>& columns, const Sampling& sampling, bool takes_a_part);

  Lab& lab_;
  const Subject& subject_;
  Samples baseline_;
  double seconds_;
  std::optional<bool> screens_in_part_;
  std::vector<double> shares_;
  std::string unverifiable_;
  Launches rival_;
  std::vector<std::pair<std::vector<Launches>, Speedup>> screened_;
  std::vector<std::pair<Launches, std::string>> verified_;
};

// Of a what-if, from the times of the original, of the control and of the what-if itself.
Speedup speedup_with_control(const Samples& original, const Samples& control, const Samples& ideal,
                             bool on_cpu);

// Why a request was refused, for a remark.
reason::AnyReason reason_for(const Unsupported& refusal);

// Of the case's time, for each launch.
std::vector<double> launch_shares(const Baseline& baseline);

// The ratio of the times in each pair. With too few for an interval, it spans them all.
Speedup speedup_of(const Samples& before, const Samples& after);

// A gain that needs no pairs to show.
constexpr double kBeyondDrift = 1.5;

// Times the launches alone, which spares a slow original more runs. The interval spans all samples of both.
Speedup speedup_over_baseline(const Samples& baseline, std::size_t index, const Launches& launches, Lab& lab);

// What the case gains if this share of its time gets so much faster.
Speedup over_the_whole(Speedup own, double share);

// Of an error's message, the part that names the cause.
std::string brief(const std::string& message);

}  // namespace clwhy::why
