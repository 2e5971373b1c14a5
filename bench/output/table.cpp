#include "output/table.hpp"

#include <cmath>
#include <sstream>

namespace clwhy {
namespace {

constexpr std::size_t kColumns = 120;
constexpr std::size_t kNameColumns = 54;

std::string wrapped(const std::string& text, std::size_t indent) {
  std::string lines;
  std::string line(indent, ' ');
  std::istringstream words(text);
  for (std::string word; words >> word; line += word + " ") {
    if (line.size() == indent || line.size() + word.size() <= kColumns) continue;
    lines += line.substr(0, line.size() - 1) + "\n";
    line.assign(indent, ' ');
  }
  return lines + line.substr(0, line.size() - 1) + "\n";
}

// At least three significant digits, and never an exponent.
std::string figure(double value) {
  const int decimals = value > 0 ? 2 - static_cast<int>(std::floor(std::log10(value))) : 0;
  return fmt::format("{:.{}f}", value, std::clamp(decimals, 0, 6));
}

std::string cells(const std::string& time, const std::string& bandwidth, const std::string& flops,
                  const std::string& percent, const std::string& remark) {
  return fmt::format(" {:>10} {:>6} {:>6} {:>5}  {}", time, bandwidth, flops, percent, remark);
}

std::string ratio_text(const std::map<std::string, double>& counters) {
  return fmt::format("{}x the control's time [{}, {}]", figure(counters.at("ratio")),
                     figure(counters.at("ratio_low")), figure(counters.at("ratio_high")));
}

std::string ceilings_text(const Ceilings& ceilings) {
  const std::string cache = ceilings.cache_bytes == 0
                                ? "none found"
                                : fmt::format("holds {:g} MiB, read at {} GB/s", ceilings.cache_bytes / kMiB,
                                              figure(ceilings.cache_read / 1e9));
  return fmt::format(
      "Ceilings  copy {} GB/s, read {} GB/s, write {} GB/s, FMA {} GFLOPS, empty launch {} us\nCache     "
      "{}\n",
      figure(ceilings.copy / 1e9), figure(ceilings.read / 1e9), figure(ceilings.write / 1e9),
      figure(ceilings.flops / 1e9), figure(ceilings.launch_seconds * 1e6), cache);
}

}  // namespace

Table::Table(Conditions conditions, const std::vector<Entry>& entries, const Runner& runner,
             std::string remarks)
    : conditions_(std::move(conditions)), entries_(entries), runner_(runner), remarks_(std::move(remarks)) {}

bool Table::ReportContext(const Context& /*context*/) {
  const DeviceInfo& device = conditions_.device;
  GetOutputStream() << fmt::format("Device    {}, {} units\nDriver    {} {}\n{}{}\n", device.name,
                                   device.compute_units, device.platform, device.driver,
                                   ceilings_text(conditions_.ceilings), remarks_);
  print_row("Case", cells("Time", "GB/s", "GFLOPS", "Limit", "Bound or verdict"));
  GetOutputStream() << std::string(kColumns, '-') << "\n";
  return true;
}

void Table::print_row(const std::string& name, const std::string& cells) {
  const bool fits = name.size() <= kNameColumns;
  std::string row = fmt::format("{}{:{}}{}", fits ? "" : name + "\n", fits ? name : "", kNameColumns, cells);
  GetOutputStream() << row.erase(row.find_last_not_of(' ') + 1) << "\n";
}

void Table::print_measured(const Run& run, const Outcome& outcome) {
  const bool is_aggregate = run.run_type == Run::RT_Aggregate;
  const std::string name = run.run_name.function_name + (is_aggregate ? "_" + run.aggregate_name : "");
  if (is_aggregate && run.aggregate_unit == benchmark::kPercentage) {
    return print_row(name, cells(fmt::format("{:.1f} %", 100 * run.real_accumulated_time), "", "", "", ""));
  }
  const std::string time =
      figure(run.GetAdjustedRealTime()) + " " + benchmark::GetTimeUnitString(run.time_unit);
  if (run.aggregate_name == "stddev") return print_row(name, cells(time, "", "", "", ""));

  const auto counter = [&](const char* key) {
    return run.counters.contains(key) ? run.counters.at(key).value : 0;
  };
  const auto cell = [&](const char* key) { return counter(key) > 0 ? figure(counter(key)) : "-"; };
  const std::size_t first_end = std::min(run.report_label.find("; "), run.report_label.size());
  const bool is_comparison = outcome.row.counters.contains("ratio");
  const std::string remark =
      run.report_label.substr(0, first_end) + (is_comparison ? ", " + cell("ratio") + "x" : "");
  const double percent = counter("pct_of_limit");
  print_row(name, cells(time, cell("GBps"), cell("GFLOPS"),
                        percent > 0 ? fmt::format("{:.{}f}%", percent, percent < 10 ? 1 : 0) : "-", remark));

  // A comparison's notes are with its verdict, and those of a sweep are said once.
  if (is_comparison) return;
  const std::string notes = run.report_label.substr(std::min(first_end + 2, run.report_label.size()));
  const bool is_unverified = !run.counters.contains("max_error");
  if (!notes.empty() && (notes != last_notes_ || is_unverified)) GetOutputStream() << wrapped(notes, 4);
  last_notes_ = notes;
}

void Table::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    const std::string& name = run.run_name.function_name;
    const Outcome& outcome = runner_.outcomes().at(name);
    if (run.counters.contains("GBps")) {
      print_measured(run, outcome);
    } else if (&run == &runs.back()) {
      const bool failed = !outcome.failed.empty();
      const std::string& reason = failed ? outcome.failed : outcome.skipped;
      const std::string line = reason.substr(0, reason.find('\n'));
      const std::string status = fmt::format(" {:>10}  ", failed ? "FAILED" : "skipped");
      const bool fits = kNameColumns + status.size() + line.size() <= kColumns;
      print_row(name, status + (fits ? line : ""));
      if (!fits) GetOutputStream() << wrapped(line, 4);
    }
  }
}

void Table::Finalize() {
  std::string verdicts;
  for (const Entry& entry : entries_) {
    const Outcome& outcome = runner_.outcomes().at(entry.name());
    if (!outcome.row.counters.contains("ratio") || !outcome.failed.empty()) continue;
    const std::vector<std::string>& label = outcome.row.label;
    verdicts += fmt::format("\n{}\n", entry.name());
    verdicts +=
        wrapped(fmt::format("{}: {}, {}", label.at(1), label.at(0), ratio_text(outcome.row.counters)), 4);
    for (const std::string& part : std::span(label).subspan(2)) {
      const bool is_shown = part.starts_with("inferred") || part.starts_with("launch-bound") ||
                            part.starts_with("impossible") || part.starts_with("event times");
      if (is_shown) verdicts += wrapped(part, 4);
    }
  }
  if (!verdicts.empty())
    GetOutputStream() << "\nVerdicts, with 95% intervals\n" << std::string(kColumns, '-') << verdicts;
}

}  // namespace clwhy
