// The search for the best sequence of steps, with made-up times.
#include <gmock/gmock.h>

#include "diagnose/why/lab/part_of_range.hpp"
#include "diagnose/why/search/agenda.hpp"
#include "diagnose/why/search/sequences.hpp"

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

  Speedup gain_over(const Candidate& rival, const Candidate& candidate, Effort effort) override {
    --timings_left;
    const std::string name = name_of(candidate);
    if (effort == Effort::confirm && flukes.contains(name)) return {};
    const double luck = rival.steps.empty() && lucky.contains(name) ? 2 : 1;
    const double gain = luck * gain_of(name) / gain_of(name_of(rival));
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
  [[nodiscard]] bool is_quick_to_verify(double speedup) const override { return speedup >= quick_from; }
  [[nodiscard]] bool has_time() const override { return timings_left > 0; }

  std::optional<Ladder> search() {
    for (const Offer& offer : single_offers(*this)) {
      if (const std::optional<Attempt> gain = examine(offer, *this, ledger)) singles.push_back(*gain);
    }
    return best_ladder(singles, *this);
  }
  std::string best() {
    const std::optional<Ladder> ladder = search();
    return ladder ? name_of(ladder->candidate) : "";
  }

  std::set<std::string> refused;
  std::set<std::string> wrong;
  std::set<std::string> wrong_on_other_data;
  std::set<std::string> flukes;
  std::set<std::string> lucky;  // timed against the original while the machine is idle
  std::set<std::size_t> asked_units;
  std::string obstacle;
  double quick_from = 0;
  int timings_left = 1000;
  Ledger ledger;
  std::vector<Attempt> singles;

 private:
  [[nodiscard]] double gain_of(std::string name) const {
    while (!name.empty() && !gains_.contains(name)) name.resize(std::max<std::size_t>(name.size(), 3) - 3);
    return name.empty() ? 1 : gains_.at(name);
  }

  std::map<std::string, double> gains_;
};

TEST(Search, TakesAStepThatLosesIfItOpensTheWayForAnother) {
  MadeUpTrials trials({{"o1", 1.2}, {"o2", 0.9}, {"t1", 1.5}, {"o2 t2", 5}});
  const Ladder ladder = trials.search().value_or(Ladder{});
  EXPECT_EQ(name_of(ladder.candidate), "o2 t2");
  std::vector<double> so_far;
  so_far.reserve(ladder.steps.findings.size());
  for (const Finding& step : ladder.steps.findings) so_far.push_back(step.speedup.value);
  EXPECT_THAT(so_far, ElementsAre(testing::DoubleEq(0.9), 5));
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

TEST(Search, GivesNoStepTheCreditForAnIdleMachine) {
  MadeUpTrials trials({{"t1", 10}});
  trials.lucky = {"t1 h1", "t1 r1"};
  const std::optional<Ladder> exact = trials.search();
  EXPECT_EQ(name_of(exact.value_or(Ladder{}).candidate), "t1");
  EXPECT_FALSE(with_inexact_steps(exact, trials.singles, trials));
}

TEST(Search, KeepsASequenceThatALuckySingleFixOnlySeemsToBeat) {
  MadeUpTrials trials({{"o1", 10}, {"o1 t1", 15}, {"i1", 9}});
  trials.lucky = {"i1"};
  EXPECT_EQ(trials.best(), "o1 t1");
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

TEST(Search, VerifiesOnlyTheWinnerOfASlowCaseButAlwaysThat) {
  for (const bool is_wrong : {false, true}) {
    MadeUpTrials trials({{"t1", 2}});
    trials.quick_from = 5;
    if (is_wrong) trials.wrong_on_other_data = {"t1"};
    EXPECT_EQ(trials.best(), is_wrong ? "" : "t1");
    EXPECT_EQ(trials.ledger.findings.at(0).finding.evidence, Evidence::what_if);
  }
}

TEST(Search, KeepsTheBestSingleFixWhenTheTimeRunsOut) {
  MadeUpTrials trials({{"o1", 2}, {"o1 t1", 9}});
  trials.timings_left = 4;
  EXPECT_EQ(trials.best(), "o1");
}

TEST(Agenda, TakesTheFaultsThatWereSeenBeforeWhatSuitsAnyKernel) {
  const auto offer = [](Cause cause, const Transform& transform) {
    return Offer{{{.cause = cause, .transform = &transform}}};
  };
  std::vector<Cause> order;
  for (const Task& task :
       by_likelihood({offer(Cause::denormals, kRelax), offer(Cause::loop_overhead, kHint),
                      offer(Cause::repeated_loads, kOpen), offer(Cause::uncoalesced, kTile)},
                     {{Cause::barriers, Evidence::upper_bound}, {Cause::gather}}))
    order.push_back(task.index() == 0 ? std::get<Offer>(task).steps[0].cause
                                      : std::get<Hypothesis>(task).cause);
  EXPECT_THAT(order, ElementsAre(Cause::uncoalesced, Cause::gather, Cause::barriers, Cause::repeated_loads,
                                 Cause::loop_overhead, Cause::denormals));
}

TEST(PartOfRange, KeepsWholeGroupsTheWholeSizeAndAFullDevice) {
  const DeviceInfo cpu{.is_cpu = true, .compute_units = 2};
  const KernelFiles files({});
  Launch launch{.global = {1024, 1000}, .local = {64, 8}, .rewritten = "kernel void k() {}"};
  const PartOfRange part = part_of_range(launch, 10, cpu, files);
  EXPECT_THAT(part.launch.global, ElementsAre(1024, 104));
  EXPECT_DOUBLE_EQ(part.share, 0.104);
  EXPECT_EQ(part.launch.rewritten, launch.rewritten);
  launch.rewritten = "get_global_size(1)";
  EXPECT_THAT(part_of_range(launch, 10, cpu, files).launch.rewritten,
              testing::HasSubstr("(side) == 1 ? (size_t)1000 :"));
  EXPECT_EQ(part_of_range(launch, 10, {.is_gpu = true, .compute_units = 132}, files).launch, launch);
}

}  // namespace
}  // namespace clwhy::why
