#include "harness/row.hpp"

#include "support.hpp"

namespace clwhy {
namespace {

const Conditions kConditions{
    {.is_gpu = true},
    {.copy = 100e9, .read = 200e9, .write = 50e9, .flops = 1e12, .launch_seconds = 5e-6, .cache_bytes = 1e6}};

Case moving(std::size_t bytes, double flops = 0, Traffic traffic = Traffic::copy) {
  return {"case", share({.buffers = {input<std::uint8_t>("in", bytes)}, .flops = flops, .traffic = traffic})};
}

Row row_of(const Case& variant, double seconds) {
  return make_row({variant}, {{}, {seconds}}, {}, kConditions);
}

TEST(Row, HoldsBytesAgainstTheMatchingCeiling) {
  const Row row = row_of(moving(80'000'000), 1e-3);
  EXPECT_DOUBLE_EQ(row.counters.at("GBps"), 80);
  EXPECT_DOUBLE_EQ(row.counters.at("pct_of_limit"), 80);
  EXPECT_EQ(row.label_text(), "memory-bound, not cached");
  EXPECT_DOUBLE_EQ(row_of(moving(80'000'000, 0, Traffic::read), 1e-3).counters.at("pct_of_limit"), 40);
}

TEST(Row, ReportsNominalOperationsButIsLimitedByItsOwn) {
  Case variant = moving(8'000'000, 2e9);
  variant.own_flops = 0.6e9;
  const Row row = row_of(variant, 1e-3);
  EXPECT_DOUBLE_EQ(row.counters.at("GFLOPS"), 2000);
  EXPECT_DOUBLE_EQ(row.counters.at("pct_of_limit"), 60);
  EXPECT_EQ(row.label_text(), "arithmetic-bound");
}

TEST(Row, SaysWhatBoundsIt) {
  EXPECT_EQ(row_of(moving(1000), 14e-6).label_text(), "launch-bound, in cache");
  EXPECT_EQ(row_of(moving(2'000'000), 1e-3).label_text(), "below memory limit, partly cached");
  EXPECT_EQ(row_of(moving(111'000'000), 1e-3).label_text(), "impossible: above the ceiling");
  EXPECT_EQ(row_of(moving(3'000'000), 20e-6).label_text(), "memory-bound, partly cached");
}

TEST(Row, NamesACauseOnlyWhenTheMeasurementAgrees) {
  const Entry entry{
      Comparison{"pair", moving(1000), moving(1000), "B, against A", {Verdict::slower, "banks", "lines"}}};
  const auto label = [&](double seconds) {
    return make_row(entry, {std::vector(10, 1.0), std::vector(10, seconds)}, {}, kConditions).label_text();
  };
  EXPECT_THAT(label(2), testing::StartsWith("slower; B, against A; inferred cause: banks; control: "));
  EXPECT_THAT(label(1), testing::StartsWith("no practical difference; B, against A; control: "));
}

}  // namespace
}  // namespace clwhy
