#include "harness/row.hpp"

#include <algorithm>
#include <set>

namespace clwhy {
namespace {

constexpr double kLaunchesToOutlast = 3;
constexpr double kImpossiblePercent = 110;

// Below this share of its nearest limit, the limit is not what holds a kernel back.
constexpr double kBoundPercent = 50;

// Up to this many times the cache's size, a good part of the data can still come from it.
constexpr double kPartlyCached = 4;

double useful_bytes(const Problem& problem) {
  return problem.useful_bytes.value_or(total_bytes(problem.buffers));
}

std::string residency(double footprint, const Conditions& conditions) {
  if (conditions.cold) return "cold cache";
  // The slack is for the small output beside an input of exactly the size that was measured.
  if (footprint <= 1.01 * conditions.ceilings.cache_bytes) return "in cache";
  return footprint < kPartlyCached * conditions.ceilings.cache_bytes ? "partly cached" : "not cached";
}

// Sets pct_of_limit, and returns what bounds the case.
std::string place_on_roofline(const Case& variant, const Conditions& conditions, Row& row) {
  const Problem& problem = *variant.problem;
  const Ceilings& ceilings = conditions.ceilings;
  if (variant.peer.on_host && !conditions.device.is_cpu) return "on the host";
  const bool is_short = !variant.peer.on_host && row.seconds < kLaunchesToOutlast * ceilings.launch_seconds;
  if (problem.traffic == Traffic::none) return is_short ? "launch-bound" : "off the roofline";

  const double memory_floor = useful_bytes(problem) / ceilings.bandwidth(problem.traffic);
  const double arithmetic_floor = variant.own_flops.value_or(problem.flops) / ceilings.flops;
  const double percent = row.counters["pct_of_limit"] =
      100 * std::max(memory_floor, arithmetic_floor) / row.seconds;

  const double footprint = std::min(total_bytes(problem.buffers), useful_bytes(problem));
  const double any_cache =
      std::max(ceilings.cache_bytes, static_cast<double>(conditions.device.reported_cache_bytes));
  const double bounded_floor =
      std::max(arithmetic_floor, footprint >= kPartlyCached * any_cache ? memory_floor : 0);
  if (100 * bounded_floor / row.seconds > kImpossiblePercent) return "impossible: above the ceiling";

  const char* limit = memory_floor >= arithmetic_floor ? "memory" : "arithmetic";
  std::string bound = is_short                   ? "launch-bound"
                      : percent >= kBoundPercent ? fmt::format("{}-bound", limit)
                                                 : fmt::format("below {} limit", limit);
  if (bound == "arithmetic-bound") return bound;
  return bound + ", " + residency(footprint, conditions);
}

void add_verdict(const Comparison& comparison, const Samples& samples, const DeviceInfo& device,
                 bool is_launch_bound, Row& row) {
  const Ratio ratio = paired_ratio(samples.control, samples.treatment);
  row.counters.insert({{"ratio", ratio.value}, {"ratio_low", ratio.low}, {"ratio_high", ratio.high}});
  row.label = {std::string(to_string(ratio.verdict())), comparison.change};
  const std::string& cause = device.is_gpu ? comparison.cause.on_gpu : comparison.cause.on_cpu;
  // Where the launch is all that is measured, nothing else can be the cause of finding no difference.
  const bool is_masked = is_launch_bound && ratio.verdict() == Verdict::same;
  if (ratio.verdict() == comparison.cause.when && !cause.empty() && !device.is_simulator && !is_masked) {
    row.label.push_back("inferred cause: " + cause);
  }
  row.label.push_back("control: " + comparison.control.name);
  row.label.push_back("treatment: " + comparison.treatment.name);
}

}  // namespace

Row make_row(const Entry& entry, const Samples& samples, const Record& record, const Conditions& conditions) {
  const Case& variant = *entry.cases().back();
  const Problem& problem = *variant.problem;
  Row row{median(samples.treatment), variant.counters};
  row.counters.insert(record.resources.begin(), record.resources.end());
  row.counters["GBps"] = useful_bytes(problem) / row.seconds / 1e9;
  row.counters["GFLOPS"] = problem.flops / row.seconds / 1e9;
  if (!problem.unverified) row.counters["max_error"] = record.max_error.value_or(0);
  for (const auto& [name, amount] : problem.rates) row.counters[name] = amount / row.seconds;

  const std::string bound = place_on_roofline(variant, conditions, row);
  if (const auto* comparison = std::get_if<Comparison>(&entry.what)) {
    add_verdict(*comparison, samples, conditions.device, bound.starts_with("launch-bound"), row);
    if (bound.starts_with("launch-bound") || bound.starts_with("impossible")) row.label.push_back(bound);
  } else {
    row.label = {bound};
  }
  for (const std::string& note : {problem.note, variant.note}) {
    if (!note.empty()) row.label.push_back(note);
  }
  if (variant.own_tolerance)
    row.label.push_back(fmt::format("largest error {:.2g}", record.max_error.value_or(0)));
  if (record.choice)
    row.label.push_back(fmt::format("{} ({})", to_string(*record.choice), record.choice_origin));
  if (samples.clock == Clock::host) row.label.emplace_back("host clock");
  if (!samples.agrees_with_host) row.label.emplace_back("event times disagree with the host clock");
  return row;
}

std::vector<std::string> counter_names(const std::vector<Entry>& entries) {
  std::set<std::string> names{"GBps",      "GFLOPS",     "pct_of_limit", "max_error",   "ratio",
                              "ratio_low", "ratio_high", "registers",    "local_bytes", "private_bytes"};
  for (const Entry& entry : entries) {
    const Case& variant = *entry.cases().back();
    for (const auto& counter : variant.counters) names.insert(counter.first);
    for (const auto& rate : variant.problem->rates) names.insert(rate.first);
  }
  return {names.begin(), names.end()};
}

}  // namespace clwhy
