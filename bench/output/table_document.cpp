// The console's view: the device and its ceilings, a row for each case, then the verdicts.
#include <utility>

#include "output/document.hpp"
#include "output/layout.hpp"
#include "output/verdicts.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kNameColumns = 54;
constexpr std::size_t kHeadingColumns = 10;

std::string cells(const std::string& time, const std::string& bandwidth = "", const std::string& flops = "",
                  const std::string& percent = "", const std::string& remark = "") {
  return fmt::format(" {:>10} {:>6} {:>6} {:>5}  {}", time, bandwidth, flops, percent, remark);
}

std::string line(const std::string& name, const std::string& rest) {
  const bool fits = name.size() <= kNameColumns;
  std::string text = fmt::format("{}{:{}}{}", fits ? "" : name + "\n", fits ? name : "", kNameColumns, rest);
  return text.erase(text.find_last_not_of(' ') + 1) + "\n";
}

std::string headed(const char* heading, const std::string& text) {
  return wrapped(text, kHeadingColumns, heading);
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string ceilings_text(const Ceilings& ceilings) {
  const auto rate = [](double per_second, const char* unit) { return figure(per_second / 1e9) + " " + unit; };
  const std::vector<std::tuple<Ceiling, const char*, std::string>> all{
      {Ceiling::copy, "copy", rate(ceilings.copy, "GB/s")},
      {Ceiling::read, "read", rate(ceilings.read, "GB/s")},
      {Ceiling::write, "write", rate(ceilings.write, "GB/s")},
      {Ceiling::fma, "FMA", rate(ceilings.flops, "GFLOPS")},
      {Ceiling::launch, "empty launch", duration_text(ceilings.launch_seconds)}};
  std::vector<std::string> measured;
  std::map<std::string, std::vector<std::string>> missing;  // by reason
  for (const auto& [ceiling, name, value] : all) {
    if (ceilings.missing.contains(ceiling)) {
      missing[first_line(ceilings.missing.at(ceiling))].emplace_back(name);
    } else {
      measured.push_back(fmt::format("{} {}", name, value));
    }
  }
  std::string text =
      headed("Ceilings", measured.empty() ? "none" : fmt::to_string(fmt::join(measured, ", ")));
  for (const auto& [reason, names] : missing)
    text += headed("", fmt::format("left out, {}: {}", fmt::join(names, ", "), reason));
  if (ceilings.are_cached)
    text += headed(
        "",
        "the largest buffer fits in the device's cache, so these bandwidths are the cache's, not memory's");
  if (ceilings.missing.contains(Ceiling::cache))
    return text + headed("Cache", "left out: " + first_line(ceilings.missing.at(Ceiling::cache)));
  if (ceilings.cache_bytes == 0) return text + headed("Cache", "none found");
  return text + headed("Cache", fmt::format("holds {:g} MiB, read at {}", ceilings.cache_bytes / kMiB,
                                            rate(ceilings.cache_read, "GB/s")));
}

class TableDocument : public Document {
 public:
  TableDocument(const TimedRun& run, TableOptions options) : run_(run), options_(std::move(options)) {}

  std::string head(const benchmark::BenchmarkReporter::Context& /*context*/, bool /*is_complete*/) override {
    const DeviceInfo& device = run_.conditions().device;
    const Ceilings& ceilings = run_.conditions().ceilings;
    std::string text =
        fmt::format("Device    {}, {} compute units\nDriver    {} {}\n{}", device.name, device.compute_units,
                    device.platform, device.driver, ceilings_text(ceilings));
    if (const Speed& speed = options_.sized_for; is_slow(speed)) {
      text += headed(
          "Sizes", fmt::format("chosen for {:.0f} GFLOPS and {:.0f} GB/s; --size_for=full gives the largest",
                               speed.flops / 1e9, speed.bytes_per_second / 1e9));
    }
    if (options_.is_quick)
      text += headed("Quick", "small sizes and short runs: verdicts and shares may not hold at full size");
    if (!options_.tuning_file.empty()) text += "Tuning    " + options_.tuning_file + "\n";
    if (ceilings.clocks.trusted == Clock::host)
      text += headed("Clock", "the host's: the driver's event times disagree with it");
    return text + "\n" + line("Case", cells("Time", "GB/s", "GFLOPS", "Limit", "Bound or verdict")) + rule();
  }

  std::string add(const std::vector<Reported>& rows) override {
    std::string text;
    for (const Reported& row : rows)
      text += row.stop == nullptr  ? measured(row)
              : row.row != nullptr ? wrong(row)
                                   : stopped(*row.entry, *row.stop);
    return text;
  }

  std::string tail(bool is_complete) override {
    return verdicts_text(run_) + summary_text(run_) +
           (is_complete ? "" : "\n" + wrapped(incomplete_text(run_), 0));
  }

 private:
  std::string stopped(const Entry& entry, const Stop& stop) {
    if (std::exchange(last_stopped_, &entry) == &entry) return "";  // a later repetition
    const auto [earlier, is_new] = said_for_.try_emplace(stop.reason, entry.name().text());
    const bool is_long = first_line(stop.reason).size() > kColumns / 2;
    const std::string reason = is_new || !is_long ? first_line(stop.reason) : "as for " + earlier->second;
    const std::string status = fmt::format(" {:>10}  ", stop.is_failure ? "FAILED" : "skipped");
    if (stop.is_consequence) return line(entry.name().text(), status + "it needs a case that failed");
    const bool fits = kNameColumns + status.size() + reason.size() <= kColumns;
    return fits ? line(entry.name().text(), status + reason)
                : line(entry.name().text(), status) + wrapped(reason, 4);
  }

  static std::string wrong(const Reported& one) {
    const auto cell = [&](const char* key) {
      return one.row->counters.at(key) > 0 ? figure(one.row->counters.at(key)) : "-";
    };
    return line(one.entry->name().text(),
                cells(duration_text(one.row->seconds), cell("GBps"), cell("GFLOPS"), "-", "WRONG RESULT")) +
           wrapped(first_line(one.stop->reason), 4);
  }

  std::string measured(const Reported& one) {
    const LibraryRun& run = one.run;
    const Row& row = *one.row;
    const bool is_aggregate = run.run_type == LibraryRun::RT_Aggregate;
    const std::string name = run.run_name.function_name + (is_aggregate ? "_" + run.aggregate_name : "");
    if (is_aggregate && run.aggregate_unit == benchmark::kPercentage)
      return line(name, cells(fmt::format("{:.1f} %", 100 * run.real_accumulated_time)));
    const std::string time =
        options_.picks_units ? duration_text(run.GetAdjustedRealTime() / GetTimeUnitMultiplier(run.time_unit))
                             : figure(run.GetAdjustedRealTime()) + " " + GetTimeUnitString(run.time_unit);
    if (run.aggregate_name == "stddev") return line(name, cells(time));

    const auto counter = [&](const char* key) {
      return run.counters.contains(key) ? run.counters.at(key).value : 0;
    };
    const auto cell = [&](const char* key) { return counter(key) > 0 ? figure(counter(key)) : "-"; };
    const double percent = counter("pct_of_limit");
    std::string text =
        line(name, cells(time, cell("GBps"), cell("GFLOPS"),
                         percent > 0 ? fmt::format("{:.{}f}%", percent, percent < 10 ? 1 : 0) : "-",
                         row.ratio ? difference_text(*row.ratio) : bound_text(row.placement)));
    if (row.ratio) return text;  // its notes are with its verdict

    // Those of a sweep are said once.
    const std::string notes = fmt::to_string(fmt::join(notes_of(*one.entry, row), "; "));
    const bool is_due =
        std::exchange(last_notes_, notes) != notes || one.entry->subject().problem->unverified;
    return !notes.empty() && is_due ? text + wrapped(notes, 4) : text;
  }

  const TimedRun& run_;
  TableOptions options_;
  std::string last_notes_;
  const Entry* last_stopped_ = nullptr;
  std::map<std::string, std::string> said_for_;  // the first case that had each reason
};

}  // namespace

std::unique_ptr<Document> table_document(const TimedRun& run, TableOptions options) {
  return std::make_unique<TableDocument>(run, std::move(options));
}

}  // namespace clwhy
