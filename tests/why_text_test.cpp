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

}  // namespace
}  // namespace clwhy::why
