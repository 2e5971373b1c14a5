// Findings' identity, and the text and JSON that their facts become.
#include <gmock/gmock.h>

#include "diagnose/findings/json.hpp"
#include "diagnose/findings/text.hpp"
#include "diagnose/findings/wording.hpp"

namespace clwhy {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

const SourceTexts kSources{{"k.cl", "first;\n\tsecond;  \nthird;\n"}};

fact::StridedAccess strided_loads(const std::string& buffer, std::size_t stride = 128) {
  return {{fact::AccessKind::loads, {buffer}}, stride, RequestCost{32, 4}};
}

Finding padding(Evidence evidence) {
  return {.cause = Cause::bank_conflicts,
          .evidence = evidence,
          .speedup = {1.62, 1.6, 1.7},
          .places = {{"k.cl", 2}, {"k.cl", 3}},
          .facts = fact::PaddedRows{"tile", fact::Conflict{32, {fact::AccessKind::loads}, {32, 1}}, 32, 33},
          .standing = {.by_cost = {{"k.cl", 3}, {"k.cl", 2}}, .is_minor = false}};
}

TEST(Facts, HaveOneSubjectWhateverWasMeasured) {
  EXPECT_NE(Facts(strided_loads("a", 128)), Facts(strided_loads("a", 256)));
  EXPECT_TRUE(have_one_subject(strided_loads("a", 128), strided_loads("a", 256)));
  EXPECT_FALSE(have_one_subject(strided_loads("a"), strided_loads("b")));
  EXPECT_FALSE(have_one_subject(strided_loads("a"), fact::Gather{strided_loads("a").access}));
}

TEST(Facts, OfSeveralPartsAreWordedAsOneList) {
  using enum fact::RunTimeArgument::Purpose;
  Facts facts = fact::RunTimeArguments{{{"width", divisor}}};
  add_items(facts, fact::RunTimeArguments{{{"taps", loop_bound}, {"mode"}}});
  EXPECT_EQ(words_of(facts).title, "the divisor width, taps and mode, known only at run time");
}

TEST(Wording, SpeaksOfSectorsOnlyOnAGpu) {
  fact::StridedAccess facts = strided_loads("a");
  EXPECT_EQ(words_of(facts).title, "uncoalesced loads of a");
  EXPECT_THAT(words_of(facts).advice,
              HasSubstr("128 bytes apart. A request touches 32 sectors, where 4 would do."));
  facts.sectors.reset();
  EXPECT_EQ(words_of(facts).title, "strided loads of a");
  EXPECT_THAT(words_of(facts).advice, testing::Not(HasSubstr("sector")));
}

TEST(Wording, CountsTheWorkItemsOfASmallLaunch) {
  EXPECT_EQ(words_of(fact::TooFewGroups{"k", 128, 32, 132}).title,
            "the launch has only 4,096 work-items in 128 work-groups, too few to fill 132 compute units");
}

TEST(Wording, AddsWhatTheSearchLearnt) {
  const Words words = words_of(Finding{.facts = strided_loads("a"),
                                       .likewise = {strided_loads("b"), strided_loads("c")},
                                       .limits = {{fact::Barriers{}, 4}}});
  EXPECT_EQ(words.title,
            "uncoalesced loads of a, and likewise the uncoalesced loads of b and the uncoalesced loads of c");
  EXPECT_THAT(words.advice, EndsWith("No fix of the barriers alone gains more than 4.00×."));
}

TEST(Wording, ACombinationIsAsWeakAsItsWeakestFinding) {
  const Combination both{{padding(Evidence::fix), padding(Evidence::what_if)}, {2, 2, 2}};
  EXPECT_EQ(combination_text("All:", both),
            "All: about 2.00× faster if fixed (what-if): a fix of the bank conflicts on tile\n");
  EXPECT_EQ(as_json(both)["kinds"], Json::array({"bank_conflicts", "bank_conflicts"}));
}

TEST(Wording, ARemarkNamesWhatWasTimedOrWhatWasNotTried) {
  Remark remark{Cause::group_shape, fact::GroupShape{"k", {16, 4}}, {{"k.cl", 1}}, reason::NoGain{1.01}};
  EXPECT_EQ(harmless_text({remark}), "  Cost nothing here: groups of 16x4 in k (1.01×)\n");
  EXPECT_EQ(as_json(remark)["speedup"], 1.01);
  remark.reason = reason::NotTried{"it requires its group size"};
  EXPECT_EQ(not_tried_text({remark}),
            "  Not tried: other groups for k (k.cl:1), because it requires its group size\n");
  EXPECT_FALSE(as_json(remark).contains("speedup"));
}

TEST(FindingText, OfAMeasurementStartsWithTheGain) {
  EXPECT_EQ(
      finding_text(padding(Evidence::fix), 1, kSources),
      "  1. 1.62× faster with a fix (verified)   k.cl:2,3  bank conflicts on tile (32-way, in its loads)\n"
      "       second;\n"
      "       third;\n"
      "     Pad tile's rows from 32 to 33.\n"
      "     The effect alone: --benchmark_filter='BankConflict/compare'\n");
}

TEST(FindingText, OfAnEstimateQuotesTheCostliestLineFirst) {
  EXPECT_EQ(finding_text(padding(Evidence::estimate), 1, kSources),
            "  1. 32-way bank conflict: local loads of tile take 32 passes per request (ideal 1)\n"
            "     k.cl:3 | third;\n"
            "     k.cl:2 | second;\n"
            "     Fix: make the rows of tile 33 elements long in place of 32, which removes the conflict\n"
            "     Estimate: 1.6× faster. The effect alone: --benchmark_filter='BankConflict/compare'\n");
}

TEST(FindingJson, KeepsEachModesKeysAndSpelling) {
  const Json measured = as_json(padding(Evidence::upper_bound));
  const Json estimated = as_json(padding(Evidence::estimate));
  EXPECT_EQ(measured["kind"], "bank_conflicts");
  EXPECT_EQ(measured["evidence"], "upper_bound");
  EXPECT_EQ(measured["speedup_low"], 1.6);
  EXPECT_EQ(estimated["kind"], "bank_conflict");
  EXPECT_EQ(estimated["estimated_speedup"], 1.62);
  EXPECT_EQ(estimated["buffer"], "tile");
  EXPECT_EQ(estimated["line"], 3);
  EXPECT_EQ(estimated["lines"], measured["lines"]);
  EXPECT_EQ(estimated["fixture"], measured["fixture"]);
}

}  // namespace
}  // namespace clwhy
