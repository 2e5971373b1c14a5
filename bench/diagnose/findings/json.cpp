#include "diagnose/findings/json.hpp"

#include "diagnose/findings/wording.hpp"
#include "output/words.hpp"

namespace clwhy {

NLOHMANN_JSON_SERIALIZE_ENUM(Evidence, {{Evidence::fix, "fix"},
                                        {Evidence::what_if, "what_if"},
                                        {Evidence::upper_bound, "upper_bound"}})

namespace {

// `lines` are those in `file`, which is that of the first place.
Json located(std::string_view kind, const std::vector<SourceLine>& places) {
  const std::string file = places.empty() ? "" : places.front().file;
  std::set<std::size_t> lines;
  Json all = Json::array();
  for (const SourceLine& place : places) {
    if (place.file == file) lines.insert(place.line);
    all.push_back({{"file", place.file}, {"line", place.line}});
  }
  return {{"kind", kind}, {"file", file}, {"lines", lines}, {"places", all}};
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
  const Standing& standing = finding.standing;
  const bool is_estimate = finding.evidence == Evidence::estimate;
  Json object =
      located(kind_of(finding),
              is_estimate ? standing.by_cost : std::vector(finding.places.begin(), finding.places.end()));
  if (is_estimate) {
    object.update({{"line", standing.by_cost.at(0).line},
                   {"minor", standing.is_minor},
                   {"estimated_speedup", finding.speedup.value},
                   {"launch", standing.launch},
                   {"buffer", buffer_of(finding.facts)},
                   {"text", words.title},
                   {"cure", words.advice}});
  } else {
    object.update(measured(finding.evidence, finding.speedup));
    object.update({{"title", words.title},
                   {"advice", words.advice},
                   {"text", words.title + ". " + words.advice},
                   {"inexact", finding.is_inexact},
                   {"gives_up", words.gives_up},
                   {"host", host_text(finding.host)}});
  }
  object["fixture"] = row_of(finding.cause).lesson;
  return object;
}

Json as_json(const Combination& combination) {
  const Words words = words_of(combination);
  Json kinds = Json::array();
  Json steps = Json::array();
  for (const Finding& finding : combination.findings) {
    const Words own = words_of(finding);
    kinds.push_back(kind_of(finding));
    steps.push_back({{"kind", kind_of(finding)},
                     {"transform", finding.transform},
                     {"text", own.step},
                     {"speedup", finding.speedup.value},
                     {"inexact", finding.is_inexact},
                     {"gives_up", own.gives_up},
                     {"fixture", row_of(finding.cause).lesson}});
  }
  Json object = measured(combination.evidence(), combination.speedup);
  object.update({{"kinds", kinds},
                 {"text", words.title},
                 {"advice", words.advice},
                 {"steps", steps},
                 {"inexact", combination.is_inexact()},
                 {"gives_up", words.gives_up},
                 {"host", host_text(combination.host)}});
  return object;
}

Json as_json(const Remark& remark) {
  Json object = located(row_of(remark.cause).key, {remark.places.begin(), remark.places.end()});
  object.update({{"text", subject_of(remark)},
                 {"reason", without_folders(reason_of(remark))},
                 {"routine", remark.is_routine},
                 {"unknown", remark.is_unknown()}});
  if (const auto* timing = std::get_if<reason::NoGain>(&remark.reason)) object["speedup"] = timing->speedup;
  return object;
}

}  // namespace clwhy
