#include <gmock/gmock.h>

#include "diagnose/why/source/edit.hpp"
#include "support/error.hpp"

namespace clwhy::why {
namespace {

TEST(Edits, NestTheirWrappersByTheirSpans) {
  Edits edits;
  edits.wrap({0, 1}, "f(", ")");
  edits.wrap({0, 5}, "g(", ")");
  edits.replace({4, 5}, "c");
  EXPECT_EQ(edits.applied_to("a + b"), "g(f(a) + c)");
}

TEST(Edits, ThatOverlapAreAnError) {
  Edits edits;
  edits.replace({0, 5}, "sum");
  edits.replace({4, 5}, "c");
  EXPECT_THROW(std::ignore = edits.applied_to("a + b"), Unsupported);
}

}  // namespace
}  // namespace clwhy::why
