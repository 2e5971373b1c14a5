#include "diagnose/why/json.hpp"

#include <nlohmann/json.hpp>

#include "diagnose/lessons.hpp"
#include "diagnose/why/text.hpp"
#include "output/json_file.hpp"
#include "output/words.hpp"

namespace clwhy::why {

NLOHMANN_JSON_SERIALIZE_ENUM(Evidence, {{Evidence::fix, "fix"},
                                        {Evidence::what_if, "what_if"},
                                        {Evidence::upper_bound, "upper_bound"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Fault, {{Fault::unknown, "unknown"},
                                     {Fault::uncoalesced, "uncoalesced"},
                                     {Fault::array_of_structs, "array_of_structs"},
                                     {Fault::gather, "gather"},
                                     {Fault::group_shape, "group_shape"},
                                     {Fault::bank_conflicts, "bank_conflicts"},
                                     {Fault::local_pitch, "local_pitch"},
                                     {Fault::constant_memory, "constant_memory"},
                                     {Fault::private_array, "private_array"},
                                     {Fault::double_precision, "double_precision"},
                                     {Fault::built_ins, "built_ins"},
                                     {Fault::denormals, "denormals"},
                                     {Fault::integer_division, "integer_division"},
                                     {Fault::run_time_arguments, "run_time_arguments"},
                                     {Fault::aliasing, "aliasing"},
                                     {Fault::loop_overhead, "loop_overhead"},
                                     {Fault::atomics, "atomics"},
                                     {Fault::barriers, "barriers"},
                                     {Fault::divergence, "divergence"},
                                     {Fault::underfilled, "underfilled"},
                                     {Fault::launch_overhead, "launch_overhead"}})

namespace {

constexpr int kFormat = 1;

// `lines` are those in `file`, and `places` has them all.
Json located(Fault fault, const Places& places) {
  const std::string file = places.empty() ? "" : places.begin()->file;
  Json object{{"kind", fault}, {"file", file}, {"lines", Json::array()}, {"places", Json::array()}};
  for (const SourceLine& place : places) {
    if (place.file == file) object["lines"].push_back(place.line);
    object["places"].push_back({{"file", place.file}, {"line", place.line}});
  }
  return object;
}

Json measured(const Gain& gain) {
  return {{"evidence", gain.evidence},
          {"speedup", gain.speedup.value},
          {"speedup_low", gain.speedup.low},
          {"speedup_high", gain.speedup.high}};
}

Json finding_of(const Gain& gain) {
  Json object = located(gain.fault, gain.places);
  object.update(measured(gain));
  object.update({{"title", gain.words.title},
                 {"advice", gain.words.advice},
                 {"text", gain.words.title + ". " + gain.words.advice},
                 {"fixture", lesson_for(kind_of(gain.fault))}});
  return object;
}

Json combination_of(const std::optional<Gain>& gain) {
  if (!gain) return nullptr;
  Json object = measured(*gain);
  object.update({{"kinds", gain->parts}, {"text", gain->words.title}, {"advice", gain->words.advice}});
  return object;
}

Json remarks_of(const std::vector<Remark>& remarks) {
  Json list = Json::array();
  for (const Remark& remark : remarks) {
    Json& object = list.emplace_back(located(remark.fault, remark.places));
    object.update({{"text", remark.subject}, {"reason", without_folders(remark.reason)}});
    if (remark.speedup) object["speedup"] = *remark.speedup;
  }
  return list;
}

Json case_of(const Diagnosis& diagnosis) {
  const std::string reason = without_folders(diagnosis.failed + diagnosis.skipped + diagnosis.wrong);
  const bool is_timed = diagnosis.failed.empty() && diagnosis.skipped.empty();
  Json findings = Json::array();
  for (const Gain& finding : diagnosis.findings) findings.push_back(finding_of(finding));
  return {{"name", diagnosis.name},
          {"status", reason.empty()              ? "measured"
                     : diagnosis.skipped.empty() ? "failed"
                                                 : "skipped"},
          {"wrong", !diagnosis.wrong.empty()},
          {"reason", reason},
          {"seconds", is_timed ? Json(diagnosis.seconds) : Json()},
          {"wall_seconds", diagnosis.wall_seconds},
          {"bound", is_timed ? limit_text(diagnosis) : ""},
          {"findings", findings},
          {"combined", combination_of(diagnosis.combined)},
          {"best_fix", combination_of(diagnosis.best_fix)},
          {"harmless", remarks_of(diagnosis.harmless)},
          {"not_tried", remarks_of(diagnosis.not_tried)},
          {"sources", diagnosis.sources}};
}

}  // namespace

std::string kind_of(Fault fault) { return Json(fault); }

std::string as_json(const std::vector<Diagnosis>& diagnoses, const DeviceInfo& device, bool is_complete) {
  Json document{{"why_format", kFormat},
                {"complete", is_complete},
                {"context", measured_on(device)},
                {"cases", Json::array()}};
  for (const Diagnosis& diagnosis : diagnoses) document["cases"].push_back(case_of(diagnosis));
  return file_text(document);
}

}  // namespace clwhy::why
