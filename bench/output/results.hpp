// Keeps a destination up to date with a whole, valid document as cases finish.
#pragma once

#include <filesystem>
#include <sstream>

#include "harness/runner.hpp"

namespace clwhy {

enum class Format { console, json, csv };

// What every format is told of the run.
struct RunInfo {
  const Settings& settings;
  const Conditions& conditions;
  const std::vector<Entry>& entries;
  const Runner& runner;
  std::string remarks;
};

class Results : public benchmark::BenchmarkReporter {
 public:
  // An empty path is stdout.
  Results(Format format, std::filesystem::path path, RunInfo run);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  void start_json();
  void start_csv();
  [[nodiscard]] Run corrected(Run run) const;
  void publish(bool is_final);

  Format format_;
  std::filesystem::path path_;
  RunInfo run_;
  std::unique_ptr<benchmark::BenchmarkReporter> writer_;
  std::ostringstream text_;
  std::ostringstream ignored_;
};

}  // namespace clwhy
