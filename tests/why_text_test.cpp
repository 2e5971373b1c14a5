#include <gmock/gmock.h>

#include "diagnose/why/text.hpp"

namespace clwhy::why {
namespace {

TEST(WhyText, ShowsACombinationOfFindingsThatShareATitle) {
  const Finding finding{.cause = Cause::aliasing,
                        .speedup = {1.5, 1.4, 1.6},
                        .places = {{"k.cl", 1}},
                        .facts = fact::Aliasing{{"a"}}};
  Diagnosis diagnosis{.name = "Mine/two", .seconds = 1e-3};
  diagnosis.sources["k.cl"] = "kernel void k() {}\n";
  diagnosis.findings = {finding, finding};
  Combination together{{finding}, finding.speedup};
  diagnosis.best_fix = together;
  EXPECT_THAT(as_text(diagnosis, "a device", ""), testing::Not(testing::HasSubstr("Fixes together")));
  together.findings.push_back(finding);
  diagnosis.best_fix = together;
  EXPECT_THAT(as_text(diagnosis, "a device", ""), testing::HasSubstr("Fixes together"));
}

}  // namespace
}  // namespace clwhy::why
