#include "diagnose/explain/findings.hpp"

#include <fmt/format.h>

#include <span>

#include "diagnose/explain/causes.hpp"
#include "diagnose/explain/estimate.hpp"

namespace clwhy {
namespace {

constexpr double kNamedShare = 0.05;  // of the costliest line's part
constexpr double kOwnPartOfAKind =
    0.15;  // of the saving, for a buffer's fault to be major with the others of its kind
constexpr std::size_t kManyLaunches = 4;

// The case, as far as it has been mended.
struct State {
  std::vector<KernelCounts> kernels;
  double launches_saved = 0;
};

// One fault, in every launch of its kernel.
struct Candidate {
  Advice advice;
  std::vector<std::function<void(State&)>> mends;
};

class Ranking {
 public:
  Ranking(const std::vector<KernelCounts>& kernels, const Model& model, const Costs& costs)
      : model_(model), costs_(costs), state_{kernels} {
    for (std::size_t launch = 0; launch < kernels.size(); ++launch) add_faults(launch);
    add_launches();
    whole_ = seconds(state_);
  }

  [[nodiscard]] double whole() const { return whole_; }

  // Kind by kind, since one fault can hide another, and ten buffers with one fault hide each other.
  std::vector<Advice> findings() {
    std::vector<Advice> found;
    while (!left_.empty()) {
      const double now = seconds(state_);
      std::map<std::string, double> times;
      for (const Candidate& one : left_) {
        if (!times.contains(one.advice.kind))
          times[one.advice.kind] = seconds(without(one.advice.kind, nullptr));
      }
      const auto [kind, time] = *std::ranges::min_element(times, {}, &decltype(times)::value_type::second);
      if (now < kMajorSpeedup * time) break;
      take_major(kind, now, time, found);
    }
    const std::size_t majors = found.size();
    left_.insert(left_.end(), lesser_.begin(), lesser_.end());
    for (const Candidate& one : left_)
      found.emplace_back(one.advice).speedup = std::max(1.0, seconds(state_) / seconds(mended(state_, one)));
    std::ranges::stable_sort(std::span(found).subspan(majors), std::greater{}, &Advice::speedup);
    return found;
  }

 private:
  [[nodiscard]] double seconds(const State& state) const {
    double total = -state.launches_saved * costs_.launch;
    for (const KernelCounts& kernel : state.kernels)
      total += static_cast<double>(kernel.repeats) * seconds_of(kernel, model_, costs_);
    return total;
  }

  static State mended(State state, const Candidate& one) {
    for (const auto& mend : one.mends) mend(state);
    return state;
  }

  [[nodiscard]] State without(const std::string& kind, const Candidate* kept) const {
    State state = state_;
    for (const Candidate& one : left_) {
      if (one.advice.kind == kind && &one != kept) state = mended(std::move(state), one);
    }
    return state;
  }

  void take_major(const std::string& kind, double now, double time, std::vector<Advice>& found) {
    std::multimap<double, Candidate, std::greater<>> by_part;
    for (const Candidate& one : left_) {
      if (one.advice.kind == kind)
        by_part.emplace(std::max(now - seconds(mended(state_, one)), seconds(without(kind, &one)) - time),
                        one);
    }
    std::erase_if(left_, [&](const Candidate& one) { return one.advice.kind == kind; });
    for (auto& [part, one] : by_part) {
      if (part < kOwnPartOfAKind * by_part.begin()->first) {
        lesser_.push_back(one);
        continue;
      }
      state_ = mended(state_, one);
      one.advice.speedup = whole_ / seconds(state_);
      one.advice.is_minor = false;
      found.push_back(one.advice);
    }
  }

  void add_faults(std::size_t launch) {
    const KernelCounts& kernel = state_.kernels[launch];
    if (kernel.lines.empty()) return;
    for (const std::vector<Fault>& faults : {memory_faults(kernel, model_), arithmetic_faults(kernel, costs_),
                                             launch_faults(kernel, model_, costs_)}) {
      for (const Fault& fault : faults) {
        auto same = std::ranges::find_if(left_, [&](const Candidate& one) {
          const Advice& other = one.advice;
          return other.kind == fault.advice.kind && other.buffer == fault.advice.buffer &&
                 other.launch != launch && state_.kernels[other.launch].name == kernel.name;
        });
        if (same == left_.end()) {
          same = left_.insert(same, {fault.advice});
          same->advice.launch = launch;
          const bool follows_groups = fault.advice.kind == "uncoalesced" ||
                                      fault.advice.kind == "misaligned" ||
                                      fault.advice.kind == "partial_warps";
          if (follows_groups && kernel.is_group_assumed &&
              (kernel.group.size() > 1 || fault.advice.kind != "uncoalesced") &&
              kernel.group.front() % model_.warp != 0)
            same->advice.what += ". The assumed group may be the cause: give the launch its own";
        }
        same->mends.emplace_back([launch, mend = fault.mend](State& state) { mend(state.kernels[launch]); });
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
    const std::string times = fmt::format("about {:.2g} us of work, beside {:.2g} us for the launch itself",
                                          1e6 * work / launches, 1e6 * costs_.launch);
    const double saved = are_many ? launches - 1 : 0.9 * launches;
    left_.push_back(
        {{.kind = are_many ? "launch_overhead" : "small_job",
          .launch = commonest,
          .places = {main_places(kernel, &Counts::instructions).front()},
          .what = are_many ? fmt::format("Many small launches: each of {} has {}", launches, times)
                           : "The job is too small to outlast its launch: " + times,
          .cure = are_many
                      ? "join them in one launch. Steps that need other groups' results cannot be: no "
                        "barrier spans groups, so do several steps on a tile with a halo, or use one group"
                      : "put ten or more such jobs into one launch, or fuse it with the next kernel"},
         {[saved](State& state) { state.launches_saved = saved; }}});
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
        "fewer trips, with --set or in the file",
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
  Ranking ranking(explanation.kernels, model, costs);
  explanation.findings = ranking.findings();
  explanation.seconds = ranking.whole();
  explanation.bound = bound_of(explanation.kernels, model, costs);
  for (std::size_t launch = 0; launch < explanation.kernels.size(); ++launch) {
    const KernelCounts& kernel = explanation.kernels[launch];
    if (explanation.unknown.empty()) explanation.unknown = unknown_of(kernel);
    if (!is_idle(kernel) || kernel.lines.empty()) continue;
    explanation.findings.push_back({.kind = "idle_sample",
                                    .launch = launch,
                                    .places = {main_places(kernel, &Counts::instructions).front()},
                                    .what = "No sampled group touches memory",
                                    .cure = "launch only the work-items that have work"});
  }
  // Counts that are too low make any job look small.
  if (!explanation.unknown.empty())
    std::erase_if(explanation.findings, [](const Advice& one) { return one.kind == "small_job"; });
}

}  // namespace clwhy
