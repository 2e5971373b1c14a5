// The account and the findings of --capture on made-up times, and the parts of --try that need no program.
#include "capture/findings.hpp"
#include "capture/formula.hpp"
#include "capture/program_variables.hpp"
#include "diagnose/why/patch/experiment_edits.hpp"
#include "experiment/expression.hpp"
#include "support.hpp"

namespace clwhy::capture {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class MadeUpRun {
 public:
  void add(Activity activity, double begin, double end) {
    const auto last = static_cast<std::uint64_t>(1e9 * end);
    const std::uint64_t marked =
        board_->timeline.mark(activity, static_cast<std::uint64_t>(1e9 * begin), last);
    if (activity == Activity::kernel) {
      board_->kernel_marks += marked;
      kernel_seconds_ += end - begin;
    }
    board_->last_command = board_->last_call = std::max(board_->last_call.load(), last);
  }

  [[nodiscard]] Account account() const { return read_account(*board_, kernel_seconds_); }

 private:
  std::unique_ptr<Board, decltype(&std::free)> board_{static_cast<Board*>(std::calloc(1, sizeof(Board))),
                                                      std::free};
  double kernel_seconds_ = 0;
};

TEST(Account, EachMomentCountsOnceAndCapturesOwnNotAtAll) {
  MadeUpRun run;
  run.add(Activity::build, 0, 1);
  run.add(Activity::wait, 2, 9);
  run.add(Activity::first_launch, 1.5, 2.25);
  run.add(Activity::kernel, 3, 5);
  run.add(Activity::kernel, 4, 6);
  run.add(Activity::device_transfer, 5.5, 7);
  run.add(Activity::capture, 5, 9);
  const Account account = run.account();
  const Seconds& seconds = account.seconds;
  EXPECT_THAT(
      (std::array{seconds.builds, seconds.host, seconds.first_launches, seconds.waits, seconds.kernels,
                  seconds.transfers, account.capture_seconds, seconds.wall()}),
      testing::Pointwise(testing::DoubleNear(1e-3), std::array{1.0, 1.0, 0.25, 0.75, 3.0, 1.0, 2.0, 7.0}));
}

TEST(Account, LaunchesFarShorterThanTheStepBetweenInstantsAddUp) {
  MadeUpRun run;
  for (int launch = 0; launch < 1'000'000; ++launch) {
    run.add(Activity::wait, launch * 20e-6, launch * 20e-6 + 12e-6);
    run.add(Activity::kernel, launch * 20e-6, launch * 20e-6 + 5e-6);
  }
  Account account = run.account();
  EXPECT_NEAR(account.seconds.kernels, 5, 1e-6);
  EXPECT_NEAR(account.seconds.waits, 7, 0.1);
  EXPECT_NEAR(account.seconds.host, 8, 0.1);
  account.leave_out(20, 1);
  EXPECT_NEAR(account.seconds.wall(), 4 + 8, 0.1);
}

Profile with_kernel(const Seconds& seconds, std::size_t launches = 100) {
  Profile profile;
  profile.account.seconds = profile.account.in_loop = seconds;
  profile.kernels = {{"blur",
                      {.calls = launches,
                       .seconds = seconds.kernels,
                       .typical_seconds = seconds.kernels / static_cast<double>(launches)}}};
  return profile;
}

std::vector<std::string> kinds_in(const Profile& profile) {
  std::vector<std::string> kinds;
  for (const ProgramFinding& finding : findings_of(profile)) kinds.push_back(kind_of(finding));
  return kinds;
}

std::string first_words(const Profile& profile) {
  const FindingWords words = words_of(findings_of(profile).at(0), profile);
  return words.evidence + " " + words.remedy;
}

TEST(ProgramFindings, AHabitThatCostsLittleIsNone) {
  Profile profile =
      with_kernel({.kernels = 10, .transfers = 0.1, .builds = 0.3, .allocations = 0.01, .waits = 0.01});
  profile.account.rebuilt = {{"blur", 2, 1, 0.1}};
  profile.account.allocations = profile.account.reallocations = {100, 1000};
  profile.account.round_trips[0] = 100;
  EXPECT_THAT(kinds_in(profile), ElementsAre("kernel"));
  Profile with_one_upload = with_kernel({.kernels = 1, .transfers = 0.5});
  with_one_upload.account.routes[0] = {1, 1 << 30, 0.5};
  EXPECT_THAT(kinds_in(with_one_upload), ElementsAre("kernel"));
  EXPECT_THAT(kinds_in(with_kernel({.kernels = 0.006, .builds = 1})), IsEmpty());
}

TEST(ProgramFindings, RebuildsOutrankTheKernel) {
  Profile profile = with_kernel({.kernels = 0.006, .builds = 1.4});
  profile.account.rebuilt = {{"blur", 31, 30, 1.35}};
  EXPECT_THAT(kinds_in(profile), ElementsAre("repeated_builds"));
  EXPECT_THAT(first_words(profile), HasSubstr("built 31 times"));
  profile.account.rebuilt = {{"blur", 31, 0, 0, 1.35}};
  EXPECT_THAT(first_words(profile), HasSubstr("as kernel arguments"));
  profile.account.rebuilt = {{"blur", 4, 0, 0, 1.35}};
  EXPECT_THAT(kinds_in(profile), IsEmpty());
}

TEST(ProgramFindings, PinningIsAdvisedOnlyWhereItMeasuresFaster) {
  Profile profile = with_kernel({.kernels = 1, .transfers = 2});
  profile.account.routes[static_cast<std::size_t>(Route::upload_pageable)] = {40, 20'000'000'000, 2};
  EXPECT_THAT(kinds_in(profile), ElementsAre("transfers", "kernel"));
  EXPECT_THAT(first_words(profile),
              testing::AllOf(HasSubstr("10.0 GB/s"), Not(HasSubstr("pinned")), Not(HasSubstr("again"))));
  profile.calibration.pinned_speedup = 4;
  profile.account.repeated_uploads = {20, 10'000'000'000, 1};
  EXPECT_THAT(first_words(profile), testing::AllOf(HasSubstr("buffer, which saves an estimated 1.50 s"),
                                                   HasSubstr("once, which saves an estimated 1.00 s")));
}

TEST(ProgramFindings, AllocationsIncludeTheFirstUse) {
  Profile profile = with_kernel({.kernels = 1, .allocations = 0.001});
  profile.account.allocations = profile.account.reallocations = {100, 1 << 30};
  profile.calibration.fresh_buffer_seconds = 0.005;
  const ProgramFinding finding = findings_of(profile).at(1);
  EXPECT_EQ(std::tuple(kind_of(finding), finding.seconds, finding.is_estimate),
            std::tuple("allocations", 0.5, true));
  profile.calibration = {.shares_host_memory = true, .fresh_buffer_seconds = 0.008};
  EXPECT_THAT(kinds_in(profile), ElementsAre("allocations", "kernel"));
}

TEST(ProgramFindings, ABusyHostBetweenBlockingReadsIsNotTheKernelsFault) {
  Profile profile = with_kernel({.kernels = 0.008, .waits = 0.02, .host = 2.4}, 1000);
  profile.account.round_trips[static_cast<std::size_t>(Wait::read)] = 1000;
  EXPECT_THAT(kinds_in(profile), ElementsAre("host", "waits"));
  EXPECT_THAT(first_words(profile), HasSubstr("1000 blocking reads"));
}

TEST(ProgramFindings, ShortLaunchesAreNoCaseForADiagnosis) {
  Profile profile = with_kernel({.kernels = 0.5, .launches = 0.4}, 100'000);
  profile.kernels[0].spent.short_calls = 100'000;
  profile.kernels[0].spent.short_seconds = 0.5;
  EXPECT_THAT(kinds_in(profile), ElementsAre("small_launches"));
}

TEST(ProgramFindings, OnlyElementwiseKernelsMakeAChain) {
  Profile profile = with_kernel({.kernels = 2});
  profile.kernels = {{"scale", {.calls = 100, .seconds = 1}}, {"shift", {.calls = 100, .seconds = 1}}};
  profile.links = {{"scale", "shift", 100}, {"shift", "scale", 99}};
  profile.kernels[0].replay.is_elementwise = true;
  EXPECT_THAT(kinds_in(profile), ElementsAre("kernel", "kernel"));
  profile.kernels[1].replay.is_elementwise = true;
  EXPECT_THAT(kinds_in(profile), ElementsAre("kernel", "kernel", "small_launches"));
  EXPECT_DOUBLE_EQ(findings_of(profile).back().seconds, 1);
}

TEST(Formula, GivesWhatAnExperimentDoes) {
  Bindings scope;
  scope.define("N", 1000);
  for (const char* text :
       {"ceil(N / 64) * 64", "N % 64 == 0 && N > 5 || N != 3 ? 64 : 8", "2 ^ 3 ^ 2 - -N", "-2^2",
        "N - 3 - 2 * 4 / 8", "N < 5 ? 1 : N <= 1000 ? 2 : 3", "max(1, min(N, 7, 9), floor(2.5e0))",
        "sqrt(abs(-N)) + log2(8) + rint(2.5)", "N*(N>=2)%7"})
    EXPECT_DOUBLE_EQ(evaluated(text, {{"N", 1000}}), scope.number({.text = text})) << text;
  for (const char* text : {"", "M", "1 +", "(1", "sin(1)", "1 2"})
    EXPECT_THROW(evaluated(text, {}), std::runtime_error) << text;
}

TEST(CapturedPatch, NamesTheNumbersThatItsLaunchDependsOn) {
  const std::string text = R"(name = "k"
source = "k.cl"
[params]
GLOBAL_0 = 1024
[buffers]
[[variant]]
kernel = "k"
args = [7, 512, { local_bytes = 256 }]
global = ["GLOBAL_0"]
local = [64]
)";
  const Folder folder;
  std::ignore = folder.write("k.cl", "");
  const why::Relaunch relaunch{
      "k_fast", {"{size0} * {arg1}"}, {"{local0}"}, {{"int", "bytes", "2 * {arg2}"}}};
  const std::string changed =
      why::with_change(text, read_experiment(folder.write("e.toml", text)), {"k", {{0, relaunch}}});
  EXPECT_THAT(changed, HasSubstr("GLOBAL_0 = 1024\nLOCAL_0 = 64\nARG_1 = 512\nARG_2 = 256\n"));
  EXPECT_THAT(changed, HasSubstr(R"(args = [7, "ARG_1", { local_bytes = "ARG_2" }, "2 * ARG_2"])"));
  EXPECT_THAT(changed, HasSubstr("ceil(GLOBAL_0 / LOCAL_0) * LOCAL_0) * ARG_1"));
}

TEST(ProgramVariables, AreToldFromTablesAndParameters) {
  for (const char* source : {"global int total = 0;", "void f() {} float total[4];", "__global Body total;",
                             "kernel void k() { static global uint total; }", "volatile atomic_int total;"})
    EXPECT_EQ(program_variable_in(source), "total") << source;
  EXPECT_EQ(program_variable_in(R"(
    // global int a;
    #define B \
      global int b;
    constant float table[] = {1, 2};
    const sampler_t how = 0;
    typedef global float* Pointer;
    typedef struct { global int* c; int d; } Pair;
    static global float* row(global float* all);
    kernel void k(global int* out) { global int* e = out; printf("} global int f;"); })"),
            std::nullopt);
}

}  // namespace
}  // namespace clwhy::capture
