#include "measure/row.hpp"

#include <set>

namespace clwhy {
namespace {

double private_bytes(const std::map<std::string, double>& resources) {
  return resources.contains("private_bytes") ? resources.at("private_bytes") : 0;
}

std::string cause_of(const Comparison& comparison, const Row& row, const DeviceInfo& device) {
  const Verdict verdict = row.ratio->verdict();
  // Where the launch is all that is measured, nothing else can be the cause of finding no difference.
  if (row.placement.bound == Bound::launch && verdict == Verdict::same) return "";
  const Reason reason = comparison.reason_for(verdict);
  if (device.is_gpu && reason.needs_private_memory &&
      private_bytes(row.measured.resources) <= private_bytes(row.measured.control_resources))
    return "";
  return device.is_gpu ? reason.on_gpu : device.is_cpu ? reason.on_cpu : "";
}

}  // namespace

Row make_row(const Entry& entry, Measurement measured, const Conditions& conditions) {
  const Case& variant = entry.subject();
  const Problem& problem = *variant.problem;
  Row row{.seconds = median(measured.treatment), .counters = variant.counters};
  row.counters.insert(measured.resources.begin(), measured.resources.end());
  row.counters["GBps"] = useful_bytes(variant) / row.seconds / 1e9;
  row.counters["GFLOPS"] = problem.flops / row.seconds / 1e9;
  if (!problem.unverified) row.counters["max_error"] = measured.verification.max_error;
  for (const auto& [name, amount] : problem.rates) row.counters[name] = amount / row.seconds;
  if (problem.dependent_steps > 0) row.counters["latency_ns"] = 1e9 * row.seconds / problem.dependent_steps;

  row.placement = place_on_roofline(variant, row.seconds, measured.clock, conditions, measured.look);
  if (row.placement.percent) row.counters["pct_of_limit"] = *row.placement.percent;
  row.measured = std::move(measured);
  if (const Comparison* comparison = entry.comparison()) {
    const Ratio& ratio = row.ratio.emplace(paired_ratio(row.measured.control, row.measured.treatment));
    row.counters.insert({{"ratio", ratio.value}, {"ratio_low", ratio.low}, {"ratio_high", ratio.high}});
    row.cause = cause_of(*comparison, row, conditions.device);
  }
  return row;
}

std::vector<std::string> counter_names(const std::vector<Entry>& entries) {
  std::set<std::string> names{"GBps",      "GFLOPS",     "pct_of_limit", "max_error",   "ratio",
                              "ratio_low", "ratio_high", "registers",    "local_bytes", "private_bytes"};
  for (const Entry& entry : entries) {
    const Case& variant = entry.subject();
    for (const auto& counter : variant.counters) names.insert(counter.first);
    for (const auto& rate : variant.problem->rates) names.insert(rate.first);
    if (variant.problem->dependent_steps > 0) names.insert("latency_ns");
  }
  return {names.begin(), names.end()};
}

}  // namespace clwhy
