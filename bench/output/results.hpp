// Keeps a destination up to date with a whole, valid document as cases finish.
#pragma once

#include <filesystem>

#include "output/document.hpp"

namespace clwhy {

class Results : public benchmark::BenchmarkReporter {
 public:
  // An empty path is stdout, which gets each row as it comes if `streams`, and else the whole at the end.
  Results(std::unique_ptr<Document> document, std::filesystem::path path, bool streams, const TimedRun& run);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override { close(true); }

  void close(bool is_complete);

 private:
  [[nodiscard]] std::string whole(bool is_complete) const;

  std::unique_ptr<Document> document_;
  std::filesystem::path path_;
  bool streams_;
  const TimedRun& run_;
  std::optional<Context> context_;
  std::string rows_;
};

}  // namespace clwhy
