#include "diagnose/explain/ranking.hpp"

#include <fmt/format.h>

#include <span>

#include "diagnose/explain/estimate.hpp"
#include "diagnose/explain/faults.hpp"

namespace clwhy {
namespace {

constexpr double kNamedShare = 0.05;  // of the costliest line's part
constexpr double kOwnPartOfACause =
    0.15;  // of the saving, for a buffer's fault to be major with the others of its cause
constexpr std::size_t kManyLaunches = 4;

// The case, as far as it has been fixed.
struct State {
  std::vector<KernelCounts> kernels;
  double launches_saved = 0;
};

// One fault, in every launch of its kernel.
struct Candidate {
  Finding finding;
  std::vector<std::function<void(State&)>> fixes;
};

// An estimate has no interval.
Speedup estimated(double speedup) { return {speedup, speedup, speedup}; }

class CauseRanking {
 public:
  CauseRanking(const std::vector<KernelCounts>& kernels, const Model& model, const Costs& costs)
      : model_(model), costs_(costs), state_{kernels} {
    for (std::size_t launch = 0; launch < kernels.size(); ++launch) add_faults(launch);
    add_launches();
    whole_ = seconds(state_);
  }

  [[nodiscard]] double whole() const { return whole_; }

  // Cause by cause, since one fault can hide another, and ten buffers with one fault hide each other.
  std::vector<Finding> findings() {
    std::vector<Finding> found;
    while (!left_.empty()) {
      const double now = seconds(state_);
      std::map<Cause, double> times;
      for (const Candidate& one : left_) {
        if (!times.contains(one.finding.cause))
          times[one.finding.cause] = seconds(without(one.finding.cause, nullptr));
      }
      const auto [cause, time] = *std::ranges::min_element(times, {}, &decltype(times)::value_type::second);
      if (now < kMajorSpeedup * time) break;
      take_major(cause, now, time, found);
    }
    const std::size_t majors = found.size();
    left_.insert(left_.end(), lesser_.begin(), lesser_.end());
    for (const Candidate& one : left_)
      found.emplace_back(one.finding).speedup =
          estimated(std::max(1.0, seconds(state_) / seconds(fixed(state_, one))));
    std::ranges::stable_sort(std::span(found).subspan(majors), std::greater{},
                             [](const Finding& one) { return one.speedup.value; });
    return found;
  }

 private:
  [[nodiscard]] double seconds(const State& state) const {
    double total = -state.launches_saved * costs_.launch;
    for (const KernelCounts& kernel : state.kernels)
      total += static_cast<double>(kernel.repeats) * seconds_of(kernel, model_, costs_);
    return total;
  }

  static State fixed(State state, const Candidate& one) {
    for (const auto& fix : one.fixes) fix(state);
    return state;
  }

  [[nodiscard]] State without(Cause cause, const Candidate* kept) const {
    State state = state_;
    for (const Candidate& one : left_) {
      if (one.finding.cause == cause && &one != kept) state = fixed(std::move(state), one);
    }
    return state;
  }

  void take_major(Cause cause, double now, double time, std::vector<Finding>& found) {
    std::multimap<double, Candidate, std::greater<>> by_part;
    for (const Candidate& one : left_) {
      if (one.finding.cause == cause)
        by_part.emplace(std::max(now - seconds(fixed(state_, one)), seconds(without(cause, &one)) - time),
                        one);
    }
    std::erase_if(left_, [&](const Candidate& one) { return one.finding.cause == cause; });
    for (auto& [part, one] : by_part) {
      if (part < kOwnPartOfACause * by_part.begin()->first) {
        lesser_.push_back(one);
        continue;
      }
      state_ = fixed(state_, one);
      one.finding.speedup = estimated(whole_ / seconds(state_));
      one.finding.standing.is_minor = false;
      found.push_back(one.finding);
    }
  }

  void add_faults(std::size_t launch) {
    const KernelCounts& kernel = state_.kernels[launch];
    if (kernel.lines.empty()) return;
    for (const std::vector<Fault>& faults : {memory_faults(kernel, model_), arithmetic_faults(kernel, costs_),
                                             launch_faults(kernel, model_, costs_)}) {
      for (const Fault& fault : faults) {
        const Cause cause = fault.finding.cause;
        auto same = std::ranges::find_if(left_, [&](const Candidate& one) {
          const Finding& other = one.finding;
          return other.cause == cause && buffer_of(other.facts) == buffer_of(fault.finding.facts) &&
                 other.standing.launch != launch && state_.kernels[other.standing.launch].name == kernel.name;
        });
        if (same == left_.end()) {
          same = left_.insert(same, {fault.finding});
          same->finding.standing.launch = launch;
          const bool follows_groups = cause == Cause::misaligned || cause == Cause::partial_warps ||
                                      (cause == Cause::uncoalesced && kernel.group.size() > 1);
          same->finding.standing.may_be_the_assumed_group =
              follows_groups && kernel.is_group_assumed && kernel.group.front() % model_.warp != 0;
        }
        same->fixes.emplace_back([launch, fix = fault.fix](State& state) { fix(state.kernels[launch]); });
      }
    }
  }

  void add_launches() {
    double launches = 0;
    std::size_t commonest = 0;
    for (std::size_t launch = 0; launch < state_.kernels.size(); ++launch) {
      launches += static_cast<double>(state_.kernels[launch].repeats);
      if (state_.kernels[launch].repeats > state_.kernels[commonest].repeats) commonest = launch;
    }
    const double work = seconds(state_) - launches * costs_.launch;
    const bool are_many = launches >= kManyLaunches;
    const KernelCounts& kernel = state_.kernels[commonest];
    if (kernel.lines.empty() || work > (are_many ? 10 * launches : 1) * costs_.launch) return;
    const double saved = are_many ? launches - 1 : 0.9 * launches;
    const std::vector<SourceLine> busiest{main_places(kernel, &Counts::instructions).front()};
    Finding finding =
        are_many ? estimate_of(Cause::launch_overhead,
                               fact::ShortLaunches{static_cast<std::size_t>(launches), costs_.launch,
                                                   work / launches},
                               busiest)
                 : estimate_of(Cause::small_job, fact::SmallJob{costs_.launch, work / launches}, busiest);
    finding.standing.launch = commonest;
    left_.push_back({finding, {[saved](State& state) { state.launches_saved = saved; }}});
  }

  const Model& model_;
  const Costs& costs_;
  State state_;
  double whole_ = 0;
  std::vector<Candidate> left_;
  std::vector<Candidate> lesser_;
};

std::string bound_of(const std::vector<KernelCounts>& kernels, const Model& model, const Costs& costs) {
  Estimate total;
  for (const KernelCounts& kernel : kernels) {
    const auto times = static_cast<double>(kernel.repeats);
    const Estimate own = estimate(kernel, model, costs);
    const auto longest = std::ranges::max_element(own, {}, &Estimate::value_type::second);
    total[longest->first] += times * longest->second;
    total["launches"] += times * costs.launch;
  }
  return std::ranges::max_element(total, {}, &Estimate::value_type::second)->first;
}

bool is_idle(const KernelCounts& kernel) {
  return kernel.uses.empty() && kernel.total.pixels == 0 && !kernel.is_whole() && !kernel.cut_short;
}

std::string unknown_of(const KernelCounts& kernel) {
  if (kernel.cut_short && kernel.unknown_indices.empty())
    return fmt::format(
        "a group of {} was too long to finish, so what follows its long loop is not counted. Give that loop "
        "fewer iterations, with --set or in the file",
        kernel.name);
  if (!kernel.unknown_indices.empty())
    return fmt::format(
        "{} takes indices or conditions from {}, which a sampled launch wrote only in part. Explain a size "
        "of up to 65,536 "
        "work-items, or fill {} from a file",
        kernel.name, kernel.unknown_indices, kernel.unknown_indices);
  if (is_idle(kernel))
    return fmt::format(
        "no sampled group of {} touches memory. Explain a launch of up to 65,536 work-items, which is "
        "simulated whole",
        kernel.name);
  return "";
}

}  // namespace

Finding estimate_of(Cause cause, const Facts& facts, const std::vector<SourceLine>& by_cost) {
  return {.cause = cause,
          .evidence = Evidence::estimate,
          .places = {by_cost.begin(), by_cost.end()},
          .facts = facts,
          .standing = {by_cost}};
}

std::vector<SourceLine> main_places(const std::map<SourceLine, double>& amounts) {
  std::multimap<double, SourceLine, std::greater<>> by_amount;
  for (const auto& [place, amount] : amounts) by_amount.emplace(amount, place);
  std::vector<SourceLine> places;
  for (const auto& [amount, place] : by_amount) {
    if (amount > 0 && amount >= kNamedShare * by_amount.begin()->first) places.push_back(place);
  }
  return places;
}

std::vector<SourceLine> main_places(const KernelCounts& kernel,
                                    const std::function<double(const Counts&)>& amount) {
  std::map<SourceLine, double> amounts;
  for (const auto& [place, line] : kernel.lines) amounts[place] = amount(line);
  return main_places(amounts);
}

void conclude(Explanation& explanation, const Model& model, const Costs& costs) {
  CauseRanking ranking(explanation.kernels, model, costs);
  explanation.findings = ranking.findings();
  explanation.seconds = ranking.whole();
  explanation.bound = bound_of(explanation.kernels, model, costs);
  for (std::size_t launch = 0; launch < explanation.kernels.size(); ++launch) {
    const KernelCounts& kernel = explanation.kernels[launch];
    if (explanation.unknown.empty()) explanation.unknown = unknown_of(kernel);
    if (!is_idle(kernel) || kernel.lines.empty()) continue;
    explanation.findings.push_back(estimate_of(Cause::idle_sample, fact::IdleSample{},
                                               {main_places(kernel, &Counts::instructions).front()}));
    explanation.findings.back().standing.launch = launch;
  }
  // Counts that are too low make any job look small.
  if (!explanation.unknown.empty())
    std::erase_if(explanation.findings, [](const Finding& one) { return one.cause == Cause::small_job; });
}

}  // namespace clwhy
