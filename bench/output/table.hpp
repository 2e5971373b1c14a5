// The console's view: the device and its ceilings, a row for each case, then the verdicts.
#pragma once

#include "harness/runner.hpp"

namespace clwhy {

class Table : public benchmark::BenchmarkReporter {
 public:
  // `remarks` stand below the ceilings.
  Table(Conditions conditions, const std::vector<Entry>& entries, const Runner& runner, std::string remarks);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  void print_measured(const Run& run, const Outcome& outcome);
  void print_row(const std::string& name, const std::string& cells);

  Conditions conditions_;
  const std::vector<Entry>& entries_;
  const Runner& runner_;
  std::string remarks_;
  std::string last_notes_;
};

}  // namespace clwhy
