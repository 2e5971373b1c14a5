#include <sstream>
#include <utility>

#include "output/document.hpp"
#include "output/fields.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

constexpr const char* kEnd = "\n  ]\n}\n";

std::string dumped(const Json& value, const std::string& indent) {
  std::string text = indent;
  for (const char letter : value.dump(2, ' ', false, Json::error_handler_t::replace))
    text += letter == '\n' ? "\n" + indent : std::string(1, letter);
  return text;
}

// What the library's own reporter writes.
std::string by_the_library(const std::function<void(benchmark::BenchmarkReporter&)>& report) {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  report(reporter);
  return text.str();
}

class JsonDocument : public Document {
 public:
  JsonDocument(const Setup& setup, const TimedRun& run, std::function<Json()> conclusions)
      : ours_(context_fields(setup, run)), conclusions_(std::move(conclusions)) {}

  std::string head(const benchmark::BenchmarkReporter::Context& context, bool is_complete) override {
    if (context_.is_null()) {
      context_ = Json::parse(by_the_library([&](auto& reporter) { reporter.ReportContext(context); }) + kEnd)
                     .at("context");
      context_.update(ours_);
    }
    context_["complete"] = is_complete;
    if (is_complete) context_.update(conclusions_());
    return "{\n  \"context\": " + dumped(context_, "  ").substr(2) + ",\n  \"benchmarks\": [";
  }

  std::string add(const std::vector<Reported>& rows) override {
    std::string text;
    for (const Reported& one : rows) {
      Json row = Json::parse(by_the_library([&](auto& reporter) { reporter.ReportRuns({one.run}); }));
      row.update(identity_fields(*one.entry));
      if (one.stop == nullptr) {
        row.update(measured_fields(*one.entry, *one.row));
      } else {
        row.update({{"status", one.stop->is_failure ? "failed" : "skipped"},
                    {"reason", without_folders(one.stop->reason)}});
        if (one.row != nullptr) row["wrong"] = true;
      }
      text += (std::exchange(has_rows_, true) ? ",\n" : "\n") + dumped(row, "    ");
    }
    return text;
  }

  std::string tail(bool /*is_complete*/) override { return kEnd; }

 private:
  Json ours_;
  std::function<Json()> conclusions_;
  Json context_;
  bool has_rows_ = false;
};

}  // namespace

std::unique_ptr<Document> json_document(const Setup& setup, const TimedRun& run,
                                        std::function<Json()> conclusions) {
  return std::make_unique<JsonDocument>(setup, run, std::move(conclusions));
}

}  // namespace clwhy
