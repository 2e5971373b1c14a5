// The search for the best sequence of steps, and the ranking of findings, with made-up times.
#include <gmock/gmock.h>

#include "diagnose/why/search/ranking.hpp"
#include "diagnose/why/search/sequences.hpp"
#include "diagnose/why/search/single_fixes.hpp"

namespace clwhy::why {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Transform kRelax{.name = "r", .is_inexact = true};
constexpr Transform kOpen{.name = "o", .opens_the_way = true, .restructures = true};
constexpr Transform kTile{.name = "t", .restructures = true};
constexpr Transform kHint{.name = "h"};
constexpr Transform kOtherHint{.name = "i"};

// "o2 t1": each step's transform and setting.
std::string name_of(const Candidate& candidate) {
  std::vector<std::string> steps;
  steps.reserve(candidate.steps.size());
  for (const Step& step : candidate.steps)
    steps.push_back(step.transform->name + std::to_string(step.settings[0]));
  return fmt::to_string(fmt::join(steps, " "));
}

// A sequence that has no gain of its own has that of the sequence without its last step.
class MadeUpTrials : public Trials {
 public:
  explicit MadeUpTrials(std::map<std::string, double> gains) : gains_(std::move(gains)) {}

  [[nodiscard]] std::span<const Transform* const> transforms() const override {
    static constexpr std::array kAll{&kRelax, &kOpen, &kTile, &kHint, &kOtherHint};
    return kAll;
  }
  [[nodiscard]] std::size_t units() const override { return 2; }
  [[nodiscard]] bool matters(std::size_t unit, double speedup) const override {
    return unit == 0 || speedup >= 100;
  }
  [[nodiscard]] std::vector<std::size_t> launches_of(std::size_t /*unit*/) const override { return {0}; }

  std::vector<Offer> offers(const Transform& transform, const Candidate& /*candidate*/,
                            std::size_t unit) override {
    asked_units.insert(unit);
    Offer offer;
    for (std::size_t setting = 1; setting <= (transform.restructures ? 2 : 1); ++setting)
      offer.steps.push_back({.settings = {setting}, .transform = &transform});
    return {offer};
  }

  Candidate after(const Candidate& candidate, const Step& step) override {
    Candidate next = candidate;
    next.steps.push_back(step);
    next.options = {name_of(next)};
    if (refused.contains(name_of(next))) throw Unsupported("it is unsafe");
    return next;
  }

  Candidate flattened(std::size_t /*unit*/, const std::string& reason) override {
    return {.unwritable = reason};
  }
  [[nodiscard]] std::vector<fact::HostChange> host_changes(const Candidate& /*candidate*/) const override {
    return {};
  }

  Speedup speedup(const Candidate& candidate, Effort effort) override {
    --timings_left;
    std::string name = name_of(candidate);
    if (effort == Effort::confirm && flukes.contains(name)) return {};
    while (!name.empty() && !gains_.contains(name)) name.resize(std::max<std::size_t>(name.size(), 3) - 3);
    const double gain = name.empty() ? 1 : gains_.at(name);
    return {gain, 0.99 * gain, 1.01 * gain};
  }

  std::string wrongness(const Candidate& candidate, Rigour rigour) override {
    const std::string name = name_of(candidate);
    const auto starts_it = [&](const std::string& start) { return name.starts_with(start); };
    const bool fails = std::ranges::any_of(wrong, starts_it) ||
                       (rigour == Rigour::other_data && std::ranges::any_of(wrong_on_other_data, starts_it));
    return fails ? "an output differs" : "";
  }

  [[nodiscard]] std::string unverifiable() const override { return obstacle; }
  [[nodiscard]] bool has_time() const override { return timings_left > 0; }

  std::optional<Ladder> search() { return best_ladder(singles = examine_single_fixes(*this, ledger), *this); }
  std::string best() {
    const std::optional<Ladder> ladder = search();
    return ladder ? name_of(ladder->candidate) : "";
  }

  std::set<std::string> refused;
  std::set<std::string> wrong;
  std::set<std::string> wrong_on_other_data;
  std::set<std::string> flukes;
  std::set<std::size_t> asked_units;
  std::string obstacle;
  int timings_left = 1000;
  Ledger ledger;
  std::vector<Attempt> singles;

 private:
  std::map<std::string, double> gains_;
};

TEST(Search, TakesAStepThatLosesIfItOpensTheWayForAnother) {
  MadeUpTrials trials({{"o1", 1.2}, {"o2", 0.9}, {"t1", 1.5}, {"o2 t2", 5}});
  const Ladder ladder = trials.search().value_or(Ladder{});
  EXPECT_EQ(name_of(ladder.candidate), "o2 t2");
  std::vector<double> so_far;
  so_far.reserve(ladder.steps.findings.size());
  for (const Finding& step : ladder.steps.findings) so_far.push_back(step.speedup.value);
  EXPECT_THAT(so_far, ElementsAre(0.9, 5));
}

TEST(Search, PrefersTheShorterPatchWithinFivePercent) {
  EXPECT_EQ(MadeUpTrials({{"t1", 2}, {"t1 h1", 2.08}}).best(), "t1");
  EXPECT_EQ(MadeUpTrials({{"t1", 2}, {"t1 h1", 2.3}}).best(), "t1 h1");
}

TEST(Search, DropsAStepThatALaterOneMakesIdle) {
  EXPECT_EQ(MadeUpTrials({{"t1", 1.5}, {"t1 h1", 3}, {"t1 h1 i1", 4}, {"h1 i1", 4}}).best(), "h1 i1");
}

TEST(Search, FindsHintsThatGainOnlyTogether) { EXPECT_EQ(MadeUpTrials({{"h1 i1", 3}}).best(), "h1 i1"); }

TEST(Search, OffersNothingWhereNothingGains) {
  MadeUpTrials trials({{"h1", 1.02}});
  EXPECT_EQ(trials.best(), "");
  EXPECT_THAT(trials.ledger.findings, IsEmpty());
}

TEST(Search, PassesOverWhatIsRefusedWrongOrAFluke) {
  for (const auto flaw : {&MadeUpTrials::refused, &MadeUpTrials::wrong, &MadeUpTrials::wrong_on_other_data,
                          &MadeUpTrials::flukes}) {
    MadeUpTrials trials({{"o1", 2}, {"o1 t1", 9}});
    (trials.*flaw).insert("o1 t1");
    EXPECT_EQ(trials.best(), "o1");
  }
}

TEST(Search, CallsNoStepAFixThatIsWrongOnOtherData) {
  MadeUpTrials trials({{"t1", 3}, {"t2", 2}});
  trials.wrong_on_other_data = {"t1"};
  EXPECT_EQ(trials.best(), "t2");
  ASSERT_EQ(trials.ledger.findings.size(), 1);
  EXPECT_EQ(trials.ledger.findings[0].finding.speedup.value, 2);
}

TEST(Search, KeepsInexactStepsOutUntilAsked) {
  MadeUpTrials trials({{"r1", 4}, {"t1", 2}, {"t1 r1", 7}});
  const std::optional<Ladder> exact = trials.search();
  EXPECT_EQ(name_of(exact.value_or(Ladder{}).candidate), "t1");
  const Ladder inexact = with_inexact_steps(exact, trials.singles, trials).value_or(Ladder{});
  EXPECT_EQ(name_of(inexact.candidate), "t1 r1");
  EXPECT_TRUE(inexact.steps.is_inexact());
}

TEST(Search, TakesUpASmallLaunchOnlyOnceTheOthersAreFixed) {
  for (const double gain : {2, 200}) {
    MadeUpTrials trials({{"t1", gain}});
    EXPECT_EQ(trials.best(), "t1");
    EXPECT_EQ(trials.asked_units.contains(1), gain == 200);
  }
}

TEST(Search, ReportsAGainThatCannotBeVerifiedAsAWhatIf) {
  MadeUpTrials trials({{"t1", 2}});
  trials.obstacle = "no buffer has output = true";
  EXPECT_EQ(trials.best(), "");
  ASSERT_EQ(trials.ledger.findings.size(), 1);
  EXPECT_EQ(trials.ledger.findings[0].finding.evidence, Evidence::what_if);
}

TEST(Search, KeepsTheBestSingleFixWhenTheTimeRunsOut) {
  MadeUpTrials trials({{"o1", 2}, {"o1 t1", 9}});
  trials.timings_left = 4;
  EXPECT_EQ(trials.best(), "o1");
}

Measured measured(Cause cause, Evidence evidence, double gain, std::size_t launch = 0) {
  return {.finding = {.cause = cause,
                      .evidence = evidence,
                      .speedup = {gain, gain, gain},
                      .places = {{"k.cl", 3}},
                      .transform = evidence == Evidence::fix ? "a fix" : ""},
          .launches = {launch}};
}

std::vector<double> ranked_gains(std::vector<Measured> findings) {
  rank(findings);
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
  EXPECT_THAT(ranked_gains({measured(Cause::uncoalesced, Evidence::what_if, 9), fix}), ElementsAre(9, 4));
  EXPECT_THAT(ranked_gains({measured(Cause::uncoalesced, Evidence::what_if, 4.4, 1), fix}),
              ElementsAre(4.4, 4));
}

TEST(Ranking, NamesTheCauseThatABlockOfOutputsOnlyRelieves) {
  Measured block = measured(Cause::narrow_accesses, Evidence::fix, 9);
  block.finding.facts = fact::OneOutputEach{};
  EXPECT_THAT(ranked_gains({block, measured(Cause::group_shape, Evidence::fix, 7)}), ElementsAre(7));
  EXPECT_THAT(ranked_gains({block, measured(Cause::group_shape, Evidence::fix, 2)}), ElementsAre(9, 2));
}

TEST(Ranking, SeesThatStepsHaveOutdoneABoundOnTheirCause) {
  const Finding bound = measured(Cause::underfilled, Evidence::upper_bound, 4).finding;
  const Finding first = measured(Cause::aliasing, Evidence::fix, 3).finding;
  const Finding second = measured(Cause::underfilled, Evidence::fix, 30).finding;
  EXPECT_TRUE(is_outdone(bound, {{first, second}, second.speedup}));
  EXPECT_FALSE(is_outdone(bound, {{first}, second.speedup}));
  EXPECT_FALSE(is_outdone(bound, {{first, second}, first.speedup}));
}

TEST(Ranking, KeepsACoveredBoundAsTheFixesLimit) {
  std::vector<Measured> findings{measured(Cause::atomics, Evidence::upper_bound, 20),
                                 measured(Cause::atomics, Evidence::fix, 8)};
  rank(findings);
  ASSERT_EQ(findings.size(), 1);
  ASSERT_EQ(findings[0].finding.limits.size(), 1);
  EXPECT_EQ(findings[0].finding.limits[0].speedup, 20);
}

}  // namespace
}  // namespace clwhy::why
