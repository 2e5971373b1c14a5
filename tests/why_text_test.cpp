#include <gmock/gmock.h>

#include "diagnose/why/text.hpp"

namespace clwhy::why {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Finding fix_of(const char* pointer, double gain) {
  return {.cause = Cause::aliasing,
          .speedup = {gain, gain, gain},
          .places = {{"k.cl", 1}},
          .facts = fact::Aliasing{{pointer}},
          .transform = "restrict_pointers"};
}

TEST(WhyText, ShowsTheBestFixAsALadderOnceItHasSeveralSteps) {
  Diagnosis diagnosis{.name = "Mine/two", .seconds = 1e-3};
  diagnosis.sources["k.cl"] = "kernel void k() {}\n";
  diagnosis.findings = {fix_of("a", 1.5), fix_of("a", 1.5)};
  diagnosis.best_fix = Combination{{fix_of("a", 1.5)}, {1.5, 1.5, 1.5}};
  EXPECT_THAT(as_text(diagnosis, "a device", ""), testing::Not(HasSubstr("lesson:")));
  diagnosis.best_fix = Combination{{fix_of("a", 1.5), fix_of("a", 4)}, {4, 4, 4}};
  const std::string text = as_text(diagnosis, "a device", "");
  EXPECT_THAT(text, HasSubstr("  1. 4.00× faster with a fix (verified)"));
  EXPECT_THAT(text, ContainsRegex("1.50× +lesson: [^\n]*\n +and [^\n]* 4.00× +lesson: "));
}

TEST(WhyText, LetsThePatchLeadAndStandForItsAlternatives) {
  Diagnosis diagnosis{.name = "Mine/two", .seconds = 1e-3};
  Finding other = fix_of("b", 2);
  other.transform = "regroup";
  diagnosis.findings = {{.cause = Cause::barriers,
                         .evidence = Evidence::upper_bound,
                         .speedup = {20, 20, 20},
                         .facts = fact::Barriers{}},
                        fix_of("a", 3),
                        other};
  diagnosis.best_fix = Combination{{fix_of("a", 3)}, {3, 3, 3}};
  const std::string text = as_text(diagnosis, "a device", "");
  EXPECT_THAT(
      text, ContainsRegex(
                "1. 3.00× faster with a fix.*2. at most 20.0×.*Also, each alone: restrict pointers .2.00×"));
  EXPECT_THAT(text, testing::Not(HasSubstr("  3. ")));
}

TEST(WhyText, SaysHowFarTheKernelAndThePatchAreFromTheLimit) {
  Diagnosis diagnosis{.name = "Mine/product", .seconds = 1e-3};
  diagnosis.work = {.flops = 2e9, .loads = 2e9, .bytes = 12e6, .fma_share = 0.1, .memory_share = 0.006};
  diagnosis.best_fix = Combination{{fix_of("a", 5.2)}, {5.2, 5.2, 5.2}};
  const std::string text = as_text(diagnosis, "a device", "");
  EXPECT_THAT(text, HasSubstr("on a device, 10% of the FMA limit\n"));
  EXPECT_THAT(text, HasSubstr("It reaches 52% of the FMA limit."));
  EXPECT_THAT(text, HasSubstr("(2.00 GFLOP in the source); 0.6% of the memory limit (12.0 MB)"));
  diagnosis.work.fma_share = 3;
  EXPECT_THAT(as_text(diagnosis, "a device", ""), testing::Not(HasSubstr("FMA limit")));
}

TEST(WhyText, CountsTheRoutineChecksAndNamesOnlyRealFaults) {
  Diagnosis diagnosis{.name = "Mine/two", .seconds = 1e-3};
  diagnosis.harmless = {{Cause::denormals, fact::Denormals{}, {}, reason::NoGain{1}, true},
                        {Cause::divergence, fact::Loops{}, {}, reason::AlreadyRight::in_step, true},
                        {Cause::bank_conflicts, fact::BankConflicts{"tile"}, {}, reason::NoGain{1}}};
  diagnosis.not_tried = {{Cause::aliasing, fact::Aliasing{}, {}, reason::NotTried{"it is unsafe"}, true}};
  EXPECT_THAT(as_text(diagnosis, "a device", ""),
              testing::EndsWith(
                  "  Cost nothing here: the bank conflicts on tile (1.00×)\n"
                  "  Routine checks: 2 found nothing and 1 did not run. --why_out=FILE lists them.\n\n"));
}

}  // namespace
}  // namespace clwhy::why
