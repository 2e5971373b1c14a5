#include "output/results.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>
#include <regex>

#include "harness/files.hpp"
#include "harness/watchdog.hpp"
#include "output/progress.hpp"
#include "output/table.hpp"
#include "output/version.hpp"

namespace clwhy {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr const char* kJsonEnd = "\n  ]\n}\n";

std::unique_ptr<benchmark::BenchmarkReporter> make_writer(Format format, const RunInfo& run) {
  if (format == Format::json) return std::make_unique<benchmark::JSONReporter>();
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  if (format == Format::csv) return std::unique_ptr<benchmark::BenchmarkReporter>(new benchmark::CSVReporter);
#pragma GCC diagnostic pop
  return std::make_unique<Table>(run.conditions, run.entries, run.runner, run.remarks);
}

Json our_context(const RunInfo& run) {
  const DeviceInfo& device = run.conditions.device;
  const Ceilings& ceilings = run.conditions.ceilings;
  // Results are for sharing, so they name neither the host nor a path.
  return {{"host_name", ""},
          {"executable", "clwhy"},
          {"format_version", kFormatVersion},
          {"version", kVersion},
          {"commit", kCommit},
          {"build_type", kBuildType},
          {"device", device.name},
          {"device_kind", device.kind()},
          {"compute_units", device.compute_units},
          {"platform", device.platform},
          {"driver", device.driver},
          {"kernels", run.settings.gpu_kernels ? "gpu" : "cpu"},
          {"quick", run.settings.quick},
          {"cache", run.conditions.cold ? "cold" : "warm"},
          {"clock", ceilings.clock == Clock::events ? "events" : "host"},
          {"ceilings",
           {{"copy_GBps", ceilings.copy / 1e9},
            {"read_GBps", ceilings.read / 1e9},
            {"write_GBps", ceilings.write / 1e9},
            {"fma_GFLOPS", ceilings.flops / 1e9},
            {"launch_us", ceilings.launch_seconds * 1e6},
            {"cache_MiB", ceilings.cache_bytes / kMiB},
            {"cache_read_GBps", ceilings.cache_read / 1e9}}}};
}

// A compiler's log can hold colour codes and stray bytes, which the library would write unescaped.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, ' ');
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
}

// A compiler's log names its own files, and whatever the user's options and includes name.
std::string without_folders(const std::string& text) {
  constexpr std::size_t kLongestMessage = 4000;  // stderr has all of it
  static const std::regex folders(R"((^|[\s'"(<=]|-I)/[^/\s*][^:'"\n]*/)");
  return std::regex_replace(text.substr(0, kLongestMessage), folders, "$1");
}

// A spreadsheet takes a cell that starts with one of these for a formula.
std::string as_text_cell(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \n");
  return first != std::string::npos && first == text.find_first_of("=+-@") ? "'" + text : text;
}

template <class Run>
std::string& message_of(Run& run) {
  if constexpr (requires { run.skip_message; }) {
    return run.skip_message;
  } else {
    return run.error_message;
  }
}

}  // namespace

Results::Results(Format format, std::filesystem::path path, RunInfo run)
    : format_(format), path_(std::move(path)), run_(std::move(run)), writer_(make_writer(format, run_)) {
  writer_->SetOutputStream(&text_);
  writer_->SetErrorStream(&ignored_);
}

bool Results::ReportContext(const Context& context) {
  writer_->ReportContext(context);
  if (format_ == Format::json) start_json();
  if (format_ == Format::csv) start_csv();
  // A file keeps its old contents until there is a result to replace them with.
  if (path_.empty() || !exists(path_)) publish(false);
  return true;
}

void Results::start_json() {
  Json context = Json::parse(text_.str() + kJsonEnd).at("context");
  context.update(our_context(run_));
  std::string head = Json{{"context", context}}.dump(2, ' ', false, Json::error_handler_t::replace);
  text_.str("");
  text_ << head.erase(head.rfind('\n')) << ",\n  \"benchmarks\": [\n";
}

// The library takes its columns from the first row, so it is shown one that has them all.
void Results::start_csv() {
  Run every_counter;
  for (const std::string& name : counter_names(run_.entries)) every_counter.counters[name] = 0;
  writer_->ReportRuns({every_counter});
  const std::string lines = text_.str();
  text_.str("");
  text_ << lines.substr(0, lines.find('\n') + 1);
}

Results::Run Results::corrected(Run run) const {
  if (run.run_type == Run::RT_Aggregate) {
    const Row& pooled = run_.runner.outcomes().at(run.run_name.function_name).row;
    run.report_label = pooled.label_text();
    if (run.aggregate_name == "mean" || run.aggregate_name == "median") {
      for (const char* name : {"ratio", "ratio_low", "ratio_high"}) {
        if (pooled.counters.contains(name)) run.counters[name] = pooled.counters.at(name);
      }
    }
    if (format_ == Format::csv && run.aggregate_unit == benchmark::kPercentage) {
      // Older libraries scale a variation as if it were a time, so all are given one that comes out right.
      run.aggregate_unit = benchmark::kTime;
      run.real_accumulated_time *= static_cast<double>(run.iterations) / GetTimeUnitMultiplier(run.time_unit);
    }
  } else if (run.counters.contains(kSamplesCounter)) {
    const double samples = run.counters.at(kSamplesCounter);
    run.real_accumulated_time *= samples / static_cast<double>(run.iterations);
    run.iterations = static_cast<benchmark::IterationCount>(samples);
  }
  run.counters.erase(kSamplesCounter);
  run.cpu_accumulated_time = run.real_accumulated_time;  // the host's CPU time says nothing about a kernel
  for (auto& counter : run.counters) {
    if (!std::isfinite(counter.second.value)) counter.second.value = 0;  // the variation of a constant zero
  }
  message_of(run) = printable(without_folders(message_of(run)));
  if (format_ == Format::csv) message_of(run) = as_text_cell(message_of(run));
  return run;
}

void Results::ReportRuns(const std::vector<Run>& runs) {
  std::vector<Run> rows(runs.size());
  std::ranges::transform(runs, rows.begin(), [this](const Run& run) { return corrected(run); });
  writer_->ReportRuns(rows);
  publish(false);
}

void Results::Finalize() {
  if (format_ == Format::console) writer_->Finalize();
  publish(true);
}

void Results::publish(bool is_final) {
  const std::string document = text_.str() + (format_ == Format::json ? kJsonEnd : "");
  if (!path_.empty()) {
    if (is_final || !is_stream(path_)) replace_file(path_, document);
  } else if (format_ == Format::json && !is_final) {
    watchdog::set_last_words(document);
  } else {
    watchdog::set_last_words("");
    show_progress("");
    std::cout << document << std::flush;
    text_.str("");
  }
}

}  // namespace clwhy
