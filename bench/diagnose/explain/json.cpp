#include "diagnose/explain/json.hpp"

#include <cmath>

#include "diagnose/findings/json.hpp"
#include "output/json_file.hpp"

namespace clwhy {
namespace {

constexpr int kFormat = 1;

Json with_counts(Json object, const Counts& counts, const Model& model) {
  for (const RequestKind access : kAccesses) {
    const std::string key = kAccessNames[access].key;
    const Requests& requests = counts.requests[access];
    object[key + "_requests"] = std::llround(requests.count);
    object[key + "_" + kAccessNames[access].unit] = std::llround(requests.cost);
    object[key + "_least"] = std::llround(requests.least);
  }
  object["active_lanes"] = active_share(counts, model);
  object["instructions"] = std::llround(counts.instructions);
  object["double_instructions"] = std::llround(counts.doubles);
  object["divisions"] = std::llround(counts.divisions);
  object["barriers"] = std::llround(counts.barriers);
  object["atomics"] = std::llround(counts.atomics);
  object["image_accesses"] = std::llround(counts.pixels);
  return object;
}

Json totals(const Counts& counts, const Model& model) {
  Json object = with_counts(Json::object(), counts, model);
  object["loads_per_output"] = loads_an_output(counts);
  return object;
}

}  // namespace

ExplanationFile::ExplanationFile(const Model& model, const Costs& costs)
    : model_(model),
      document_{{"explain_format", kFormat},
                {"model",
                 {{"warp_width", model.warp},
                  {"sector_size", model.sector},
                  {"bank_count", model.banks},
                  {"costs_of", costs.device}}},
                {"cases", Json::array()},
                {"unexplained", Json::array()},
                {"sources", Json::object()}} {}

void ExplanationFile::add(const Explanation& explanation) {
  Json findings = Json::array();
  for (const Finding& finding : explanation.findings) findings.push_back(as_json(finding));
  Json kernels = Json::array();
  Json lines = Json::array();
  Counts total;
  bool is_whole = true;
  for (const KernelCounts& kernel : explanation.kernels) {
    for (const auto& [place, line] : kernel.lines) {
      if (!is_worth_showing(line)) continue;
      const Json where{{"launch", kernels.size()},
                       {"file", place.file},
                       {"line", place.line},
                       {"source", explanation.source_at(place)}};
      lines.push_back(with_counts(where, line, model_));
    }
    kernels.push_back({{"name", kernel.name},
                       {"work_items", std::llround(kernel.items())},
                       {"group", kernel.group},
                       {"groups", kernel.groups},
                       {"groups_simulated", kernel.groups_run},
                       {"cut_short", kernel.cut_short},
                       {"skips_trips", kernel.skips_trips},
                       {"repeats", kernel.repeats},
                       {"totals", totals(kernel.total, model_)}});
    total.add(kernel.total, static_cast<double>(kernel.repeats));
    is_whole &= kernel.is_whole();
  }
  document_["cases"].push_back({{"name", explanation.name},
                                {"sampled", !is_whole},
                                {"verdict", !explanation.unknown.empty()      ? "unknown"
                                            : explanation.has_major_finding() ? "findings"
                                                                              : "clean"},
                                {"unknown", explanation.unknown},
                                {"bound", explanation.bound},
                                {"estimated_seconds", explanation.seconds},
                                {"findings", findings},
                                {"totals", totals(total, model_)},
                                {"kernels", kernels},
                                {"lines", lines}});
  for (const auto& [file, text] : explanation.sources) document_["sources"][file] = text;
}

void ExplanationFile::add_unexplained(const std::string& name, const std::string& outcome,
                                      const std::string& reason) {
  document_["unexplained"].push_back({{"name", name}, {"outcome", outcome}, {"reason", reason}});
}

std::string ExplanationFile::text(bool is_complete) {
  document_["complete"] = is_complete;
  return file_text(document_);
}

}  // namespace clwhy
