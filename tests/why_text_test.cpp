#include <gmock/gmock.h>

#include "diagnose/why/text.hpp"

namespace clwhy::why {
namespace {

TEST(WhyText, ShowsACombinationOfFindingsThatShareATitle) {
  const Gain finding{.fault = Fault::aliasing,
                     .evidence = Evidence::fix,
                     .speedup = {1.5, 1.4, 1.6},
                     .words = {"pointers that may alias", "Declare them restrict."},
                     .places = {{"k.cl", 1}}};
  Diagnosis diagnosis{.name = "Mine/two", .seconds = 1e-3};
  diagnosis.sources["k.cl"] = "kernel void k() {}\n";
  diagnosis.findings = {finding, finding};
  Gain together = finding;
  together.parts = {Fault::aliasing};
  diagnosis.best_fix = together;
  EXPECT_THAT(as_text(diagnosis, "a device", ""), testing::Not(testing::HasSubstr("Fixes together")));
  together.parts.push_back(Fault::aliasing);
  diagnosis.best_fix = together;
  EXPECT_THAT(as_text(diagnosis, "a device", ""), testing::HasSubstr("Fixes together"));
}

}  // namespace
}  // namespace clwhy::why
