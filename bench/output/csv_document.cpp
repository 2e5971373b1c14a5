#include <sstream>

#include "output/document.hpp"

namespace clwhy {
namespace {

// A spreadsheet takes a cell that starts with one of these for a formula.
std::string as_text_cell(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \n");
  return first != std::string::npos && first == text.find_first_of("=+-@") ? "'" + text : text;
}

class CsvDocument : public Document {
 public:
  explicit CsvDocument(const TimedRun& run) : run_(run) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    writer_.reset(new benchmark::CSVReporter);  // NOLINT(modernize-make-unique): the warning would move
#pragma GCC diagnostic pop
    // The library takes its columns from the first row, so it is shown one that has them all.
    LibraryRun every_counter;
    for (const std::string& name : counter_names(run.entries())) every_counter.counters[name] = 0;
    header_ = lines(every_counter);
    header_.resize(header_.find('\n') + 1);
  }

  std::string head(const benchmark::BenchmarkReporter::Context& /*context*/, bool /*is_complete*/) override {
    return header_;
  }

  std::string add(const std::vector<Reported>& rows) override {
    std::string text;
    for (const Reported& row : rows) text += lines(row.run);
    return text;
  }

  std::string tail(bool is_complete) override {
    return is_complete ? "" : lines(error_row("incomplete", incomplete_text(run_)));
  }

 private:
  std::string lines(LibraryRun run) {
    if (run.run_type == LibraryRun::RT_Aggregate && run.aggregate_unit == benchmark::kPercentage) {
      // Older libraries scale a variation as if it were a time, so all are given one that comes out right.
      run.aggregate_unit = benchmark::kTime;
      run.real_accumulated_time *= static_cast<double>(run.iterations) / GetTimeUnitMultiplier(run.time_unit);
      run.cpu_accumulated_time = run.real_accumulated_time;
    }
    message_of(run) = as_text_cell(message_of(run));
    std::ostringstream text;
    writer_->SetOutputStream(&text);
    writer_->ReportRuns({run});
    return text.str();
  }

  const TimedRun& run_;
  std::unique_ptr<benchmark::BenchmarkReporter> writer_;
  std::string header_;
};

}  // namespace

std::unique_ptr<Document> csv_document(const TimedRun& run) { return std::make_unique<CsvDocument>(run); }

}  // namespace clwhy
