#include "diagnose/why/json.hpp"

#include <nlohmann/json.hpp>

#include "diagnose/findings/json.hpp"
#include "diagnose/why/limits_text.hpp"
#include "output/json_file.hpp"
#include "output/words.hpp"

namespace clwhy::why {
namespace {

constexpr int kFormat = 1;

template <class Item>
Json list_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(clwhy::as_json(item));
  return list;
}

Json combination_of(const std::optional<Combination>& combination) {
  return combination ? clwhy::as_json(*combination) : Json();
}

Json best_fix_of(const Diagnosis& diagnosis) {
  Json fix = combination_of(diagnosis.best_fix);
  if (diagnosis.best_fix) fix["diff"] = diagnosis.best_fix->diff;
  return fix;
}

Json work_json(const Work& work) {
  const auto or_null = [](const std::optional<double>& count) { return count ? Json(*count) : Json(); };
  return {{"flops", or_null(work.flops)},
          {"loads", or_null(work.loads)},
          {"bytes", or_null(work.bytes)},
          {"fma_share", or_null(work.fma_share)},
          {"memory_share", or_null(work.memory_share)}};
}

Json case_of(const Diagnosis& diagnosis) {
  const std::string reason = without_folders(diagnosis.failed + diagnosis.skipped + diagnosis.wrong);
  const bool is_timed = diagnosis.failed.empty() && diagnosis.skipped.empty();
  return {{"name", diagnosis.name},
          {"status", reason.empty()              ? "measured"
                     : diagnosis.skipped.empty() ? "failed"
                                                 : "skipped"},
          {"wrong", !diagnosis.wrong.empty()},
          {"reason", reason},
          {"seconds", is_timed ? Json(diagnosis.seconds) : Json()},
          {"wall_seconds", diagnosis.wall_seconds},
          {"bound", is_timed ? limit_text(diagnosis) : ""},
          {"work", work_json(diagnosis.work)},
          {"captured_difference", diagnosis.drift ? drift_text(*diagnosis.drift) : ""},
          {"findings", list_of(diagnosis.findings)},
          {"combined", combination_of(diagnosis.combined)},
          {"best_fix", best_fix_of(diagnosis)},
          {"harmless", list_of(diagnosis.harmless)},
          {"not_tried", list_of(diagnosis.not_tried)},
          {"sources", diagnosis.sources}};
}

}  // namespace

std::string as_json(const std::vector<Diagnosis>& diagnoses, const DeviceInfo& device, bool is_complete) {
  Json document{{"why_format", kFormat},
                {"complete", is_complete},
                {"context", measured_on(device)},
                {"cases", Json::array()}};
  for (const Diagnosis& diagnosis : diagnoses) document["cases"].push_back(case_of(diagnosis));
  return file_text(document);
}

}  // namespace clwhy::why
