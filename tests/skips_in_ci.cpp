// In CI, a test that skips because Oclgrind or libclang is missing fails.
#include <gmock/gmock.h>

#include <cstdlib>

namespace clwhy {
namespace {

class ForbiddenSkips : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    if (std::getenv("CI") == nullptr || !result.Skipped()) return;
    const std::string reason = result.GetTestPartResult(result.total_part_count() - 1).message();
    EXPECT_THAT(reason, testing::Not(testing::ContainsRegex("Oclgrind|libclang"))) << "CI must run this test";
  }
};

const bool is_listening = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new ForbiddenSkips);
  return true;
}();

}  // namespace
}  // namespace clwhy
