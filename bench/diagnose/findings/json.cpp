#include "diagnose/findings/json.hpp"

#include "diagnose/findings/wording.hpp"
#include "output/words.hpp"

namespace clwhy {

NLOHMANN_JSON_SERIALIZE_ENUM(Evidence, {{Evidence::fix, "fix"},
                                        {Evidence::what_if, "what_if"},
                                        {Evidence::upper_bound, "upper_bound"}})

namespace {

// `lines` are those in `file`, and `places` has them all.
Json located(Cause cause, const Places& places) {
  const std::string file = places.empty() ? "" : places.begin()->file;
  Json object{
      {"kind", row_of(cause).key}, {"file", file}, {"lines", Json::array()}, {"places", Json::array()}};
  for (const SourceLine& place : places) {
    if (place.file == file) object["lines"].push_back(place.line);
    object["places"].push_back({{"file", place.file}, {"line", place.line}});
  }
  return object;
}

Json measured(Evidence evidence, const Speedup& speedup) {
  return {{"evidence", evidence},
          {"speedup", speedup.value},
          {"speedup_low", speedup.low},
          {"speedup_high", speedup.high}};
}

}  // namespace

Json as_json(const Finding& finding) {
  const Words words = words_of(finding);
  Json object = located(finding.cause, finding.places);
  object.update(measured(finding.evidence, finding.speedup));
  object.update({{"title", words.title},
                 {"advice", words.advice},
                 {"text", words.title + ". " + words.advice},
                 {"fixture", row_of(finding.cause).lesson}});
  return object;
}

Json as_json(const Combination& combination) {
  const Words words = words_of(combination);
  Json kinds = Json::array();
  for (const Finding& finding : combination.findings) kinds.push_back(row_of(finding.cause).key);
  Json object = measured(combination.evidence(), combination.speedup);
  object.update({{"kinds", kinds}, {"text", words.title}, {"advice", words.advice}});
  return object;
}

Json as_json(const Remark& remark) {
  Json object = located(remark.cause, remark.places);
  object.update({{"text", subject_of(remark)}, {"reason", without_folders(reason_of(remark))}});
  if (const auto* timing = std::get_if<reason::NoGain>(&remark.reason)) object["speedup"] = timing->speedup;
  return object;
}

}  // namespace clwhy
