// How measurements become findings, and how those are ranked, with made-up gains.
#include <gmock/gmock.h>

#include "diagnose/why/search/probe_search.hpp"
#include "diagnose/why/search/ranking.hpp"

namespace clwhy::why {
namespace {

using testing::ElementsAre;

Measured measured(Cause cause, Evidence evidence, double gain, std::size_t launch = 0) {
  return {.finding = {.cause = cause,
                      .evidence = evidence,
                      .speedup = {gain, gain, gain},
                      .places = {{"k.cl", 3}},
                      .transform = evidence == Evidence::fix ? "a fix" : ""},
          .launches = {launch}};
}

std::vector<double> ranked_gains(std::vector<Measured> findings, const std::vector<Measured>& steps = {}) {
  rank(findings, steps);
  std::vector<double> gains(findings.size());
  std::ranges::transform(findings, gains.begin(),
                         [](const Measured& one) { return one.finding.speedup.value; });
  return gains;
}

TEST(Ranking, PutsTheLargestGainFirst) {
  EXPECT_THAT(ranked_gains({measured(Cause::aliasing, Evidence::fix, 1.5),
                            measured(Cause::gather, Evidence::what_if, 3)}),
              ElementsAre(3, 1.5));
}

TEST(Ranking, LetsAFixStandForTheWhatIfThatItReaches) {
  const Measured fix = measured(Cause::uncoalesced, Evidence::fix, 4);
  EXPECT_THAT(ranked_gains({measured(Cause::uncoalesced, Evidence::what_if, 4.4), fix}), ElementsAre(4));
  EXPECT_THAT(ranked_gains({measured(Cause::uncoalesced, Evidence::what_if, 4.4, 1), fix}),
              ElementsAre(4.4, 4));
}

TEST(Ranking, NamesTheCauseThatABlockOfOutputsOnlyRelieves) {
  Measured block = measured(Cause::narrow_accesses, Evidence::fix, 9);
  block.finding.facts = fact::OneOutputEach{};
  EXPECT_THAT(ranked_gains({block, measured(Cause::group_shape, Evidence::fix, 7)}), ElementsAre(7));
  EXPECT_THAT(ranked_gains({block, measured(Cause::group_shape, Evidence::fix, 2)}), ElementsAre(9, 2));
}

TEST(Ranking, MakesOneFindingOfAWhatIfAndAFixThatGetsPartOfTheWay) {
  std::vector<Measured> findings{measured(Cause::uncoalesced, Evidence::what_if, 9),
                                 measured(Cause::uncoalesced, Evidence::fix, 4)};
  rank(findings);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].finding.speedup.value, 9);
  ASSERT_EQ(findings[0].finding.partial_fixes.size(), 1);
  EXPECT_EQ(findings[0].finding.partial_fixes[0].speedup, 4);
}

TEST(Ranking, MakesOneFindingOfSeveralChangesToOneLaunch) {
  Measured swap = measured(Cause::uncoalesced, Evidence::fix, 6);
  swap.finding.transform = "swap_dimensions";
  swap.finding.host = {{.kernel = "k"}};
  Measured shape = measured(Cause::uncoalesced, Evidence::fix, 4);
  shape.finding.places.insert({"k.cl", 4});
  EXPECT_THAT(ranked_gains({shape, swap, measured(Cause::group_shape, Evidence::fix, 2)}), ElementsAre(6));
  EXPECT_THAT(ranked_gains({swap, measured(Cause::group_shape, Evidence::fix, 2, 1)}), ElementsAre(6, 2));
}

TEST(Ranking, PutsTheStepInThePlaceOfABoundThatItOutdoes) {
  const Measured bound = measured(Cause::underfilled, Evidence::upper_bound, 4);
  const Measured first = measured(Cause::aliasing, Evidence::fix, 3);
  Measured second = measured(Cause::underfilled, Evidence::fix, 30);
  second.finding.transform = "split";
  std::vector<Measured> findings{bound, first};
  rank(findings, {first, second});
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].finding.transform, "split");
  EXPECT_EQ(findings[0].finding.earlier_steps.size(), 1);
  EXPECT_THAT(ranked_gains({bound, first}, {first, measured(Cause::loop_overhead, Evidence::fix, 30)}),
              ElementsAre(4, 3));
  EXPECT_THAT(ranked_gains({bound, first}, {first, measured(Cause::underfilled, Evidence::fix, 30, 1)}),
              ElementsAre(4, 3));
}

TEST(Ranking, DropsTheBoundOfALaunchThatThePatchFixesOnTheWay) {
  const std::vector<Measured> steps{measured(Cause::aliasing, Evidence::fix, 1.8),
                                    measured(Cause::underfilled, Evidence::fix, 1.9),
                                    measured(Cause::aliasing, Evidence::fix, 12, 1)};
  EXPECT_THAT(ranked_gains({measured(Cause::underfilled, Evidence::upper_bound, 2), steps[0]}, steps),
              ElementsAre(1.8));
}

TEST(Ranking, LeavesNoMeasuredCauseUnmentioned) {
  EXPECT_THAT(ranked_gains({measured(Cause::images, Evidence::upper_bound, 1.3),
                            measured(Cause::group_shape, Evidence::fix, 1.4)}),
              ElementsAre(1.4, 1.3));
  std::vector<Measured> findings{measured(Cause::built_ins, Evidence::upper_bound, 1.2),
                                 measured(Cause::denormals, Evidence::fix, 1.13)};
  rank(findings);
  EXPECT_EQ(findings.at(0).finding.limits.size(), 1);
}

TEST(Ranking, PlacesALooseBoundByWhatWasMeasured) {
  Measured bound = measured(Cause::underfilled, Evidence::upper_bound, 60);
  bound.likely = 1.2;
  EXPECT_THAT(ranked_gains({bound, measured(Cause::gather, Evidence::what_if, 3)}), ElementsAre(3, 60));
  EXPECT_THAT(ranked_gains({measured(Cause::underfilled, Evidence::upper_bound, 60),
                            measured(Cause::underfilled, Evidence::fix, 2)}),
              ElementsAre(2));
}

TEST(Ranking, KeepsACoveredBoundAsTheFixesLimit) {
  std::vector<Measured> findings{measured(Cause::atomics, Evidence::upper_bound, 20),
                                 measured(Cause::atomics, Evidence::fix, 8)};
  rank(findings);
  ASSERT_EQ(findings.size(), 1);
  ASSERT_EQ(findings[0].finding.limits.size(), 1);
  EXPECT_EQ(findings[0].finding.limits[0].speedup, 20);
}

// The original takes 1. Returns what the ledger makes of a what-if on a CPU.
Ledger recorded(double control, double ideal) {
  Measured what_if = measured(Cause::uncoalesced, Evidence::what_if, 1);
  what_if.finding.speedup = speedup_with_control({1}, {control}, {ideal}, true);
  Ledger ledger;
  record(what_if, ledger);
  return ledger;
}

TEST(Scaffolding, ThatIsHeavyNeitherHidesACostNorInventsOne) {
  for (const double ideal : {4.0, 1.2, 1.0}) {
    const Ledger ledger = recorded(4, ideal);
    ASSERT_EQ(ledger.not_tried.size(), 1) << ideal;
    EXPECT_TRUE(ledger.not_tried[0].is_unknown());
    EXPECT_TRUE(ledger.findings.empty() && ledger.harmless.empty());
  }
  EXPECT_EQ(recorded(4, 0.5).findings.at(0).finding.speedup.value, 2);
}

TEST(Scaffolding, ThatIsLightIsLeftOutOfTheGain) {
  EXPECT_DOUBLE_EQ(recorded(1.2, 0.4).findings.at(0).finding.speedup.value, 3);
  EXPECT_EQ(recorded(1.05, 1.05).harmless.size(), 1);
}

TEST(Scaffolding, MakesABoundOnACpuAllowForVectorisation) {
  Measured bound = measured(Cause::divergence, Evidence::upper_bound, 4.7);
  bound.rewrite.changes[0].needs_state = true;
  allow_for_vectorisation(bound, {.is_gpu = true, .float_lanes = 8}, 30);
  EXPECT_EQ(bound.finding.speedup.value, 4.7);
  allow_for_vectorisation(bound, {.is_cpu = true, .float_lanes = 8}, 30);
  EXPECT_EQ(bound.finding.speedup.value, 30);
  EXPECT_EQ(bound.likely, 4.7);
}

}  // namespace
}  // namespace clwhy::why
