// The results of a timed run in one format.
#pragma once

#include "output/fields.hpp"
#include "output/library.hpp"

namespace clwhy {

class Document {
 public:
  Document() = default;
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  virtual ~Document() = default;

  // Each gives the text to append. A document is head(), all that add() has given, and tail().
  virtual std::string head(const benchmark::BenchmarkReporter::Context& context, bool is_complete) = 0;
  virtual std::string add(const std::vector<Reported>& rows) = 0;
  virtual std::string tail(bool is_complete) = 0;
};

// `conclusions` gives more keys for the context, once the run is complete.
std::unique_ptr<Document> json_document(const Setup& setup, const TimedRun& run,
                                        std::function<Json()> conclusions);
std::unique_ptr<Document> csv_document(const TimedRun& run);

struct TableOptions {
  std::string tuning_file;  // if it has a part in the run
  bool picks_units = true;  // or else --benchmark_time_unit says
  bool is_quick = false;
  Speed sized_for;
};

std::unique_ptr<Document> table_document(const TimedRun& run, TableOptions options);

// "the run is incomplete: ..."
std::string incomplete_text(const TimedRun& run);

}  // namespace clwhy
