#include "measure/row.hpp"

#include "output/words.hpp"
#include "support.hpp"

namespace clwhy {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const Conditions kConditions{{.is_gpu = true, .global_bytes = 4096 * kMiB, .largest_buffer = 2048 * kMiB},
                             {.copy = 100e9,
                              .read = 200e9,
                              .write = 50e9,
                              .flops = 1e12,
                              .launch_seconds = 5e-6,
                              .cache_bytes = 1e6,
                              .cache_read = 400e9,
                              .clocks = {.launch_gap = 5e-6}}};

Problem of_bytes(std::size_t bytes) { return {.buffers = {input<std::uint8_t>("in", bytes)}}; }

Case moving(std::size_t bytes, double flops = 0, Traffic traffic = Traffic::copy) {
  Problem problem = of_bytes(bytes);
  problem.flops = flops;
  problem.traffic = traffic;
  return {"case", share(problem)};
}

Case users(std::size_t bytes, double useful_bytes, std::size_t launches = 1) {
  Problem problem = of_bytes(bytes);
  problem.is_users = true;
  return {.name = "mine",
          .problem = share(problem),
          .launches = std::vector(launches, kernel("mine.cl", "mine").with_args("in")),
          .own_bytes = useful_bytes};
}

Row row_of(const Case& variant, double seconds, std::optional<SecondLook> look = {},
           const Conditions& conditions = kConditions) {
  return make_row({variant},
                  {.treatment = {seconds}, .verification = {.launches = kRunsToCheck}, .look = look},
                  conditions);
}

std::string label(const Case& variant, double seconds, std::optional<SecondLook> look = {},
                  const Conditions& conditions = kConditions) {
  return label_of({variant}, row_of(variant, seconds, look, conditions));
}

SecondLook look_at(const Case& variant, double seconds, double rate, double seconds_beside) {
  return {excess_of(variant, seconds, kConditions).value(), rate, seconds_beside};
}

TEST(Row, HoldsBytesAgainstTheMatchingCeiling) {
  const Row row = row_of(moving(80'000'000), 1e-3);
  EXPECT_DOUBLE_EQ(row.counters.at("GBps"), 80);
  EXPECT_DOUBLE_EQ(row.counters.at("pct_of_limit"), 80);
  EXPECT_EQ(label(moving(80'000'000), 1e-3), "memory-bound, not cached");
  EXPECT_DOUBLE_EQ(row_of(moving(80'000'000, 0, Traffic::read), 1e-3).counters.at("pct_of_limit"), 40);
}

TEST(Row, ReportsNominalOperationsButIsLimitedByItsOwn) {
  Case variant = moving(8'000'000, 2e9);
  variant.own_flops = 0.6e9;
  const Row row = row_of(variant, 1e-3);
  EXPECT_DOUBLE_EQ(row.counters.at("GFLOPS"), 2000);
  EXPECT_DOUBLE_EQ(row.counters.at("pct_of_limit"), 60);
  EXPECT_EQ(label(variant, 1e-3), "arithmetic-bound");
}

TEST(Row, SaysWhatBoundsIt) {
  EXPECT_EQ(label(moving(1000), 14e-6), "launch-bound, in cache");
  EXPECT_EQ(label(moving(2'000'000), 1e-3), "below memory limit, partly cached");
  EXPECT_EQ(label(moving(111'000'000), 1e-3), "impossible: above the ceiling");
  EXPECT_EQ(label(moving(3'000'000), 20e-6), "memory-bound, partly cached");
}

TEST(Row, IsJudgedByTheCeilingMeasuredBesideIt) {
  const Case copy = moving(150'000'000);
  EXPECT_EQ(label(copy, 1e-3, look_at(copy, 1e-3, 160e9, 1e-3)),
            "memory-bound, not cached; the ceiling, measured again beside it: 160 GB/s");
  EXPECT_DOUBLE_EQ(row_of(copy, 1e-3, look_at(copy, 1e-3, 160e9, 1e-3)).counters.at("pct_of_limit"), 93.75);
  EXPECT_THAT(label(copy, 1e-3, look_at(copy, 1e-3, 100e9, 1e-3)), StartsWith("impossible"));
  EXPECT_THAT(label(copy, 1e-3, look_at(copy, 1e-3, 100e9, 1.5e-3)), StartsWith("memory-bound"))
      << "both slowed down";
}

TEST(Row, GivesNoShareOfTheMemorysLimitToDataInACache) {
  EXPECT_FALSE(row_of(moving(1'000'000), 20e-6).counters.contains("pct_of_limit"));
  EXPECT_FALSE(row_of(moving(3'000'000), 20e-6).counters.contains("pct_of_limit"));
  EXPECT_DOUBLE_EQ(row_of(moving(3'000'000), 60e-6).counters.at("pct_of_limit"), 50);
  EXPECT_DOUBLE_EQ(row_of(moving(1'000'000, 0.5e9), 1e-3).counters.at("pct_of_limit"), 50);
}

TEST(Row, CachedDataHasALimitToo) {
  const Case overstated = users(1'000'000, 1e9);
  EXPECT_THAT(label(overstated, 1e-3, look_at(overstated, 1e-3, 450e9, 1e-3)),
              testing::AllOf(StartsWith("impossible"), HasSubstr("`bytes`")));
  EXPECT_EQ(label(overstated, 1e-3, look_at(overstated, 1e-3, 900e9, 1e-3)), "memory-bound, in cache");
}

TEST(Row, DoesNotBlameMemoryWithoutGrounds) {
  EXPECT_THAT(label(users(8'000'000, 8e6), 1e-3), StartsWith("bound unknown, not cached; give `flops`"));
  EXPECT_THAT(label(users(1000, 1000, 64), 64 * 6e-6), StartsWith("launch-bound"));
  Conditions without_copy = kConditions;
  without_copy.ceilings.copy = 0;
  EXPECT_THAT(label(moving(80'000'000), 1e-3, {}, without_copy), StartsWith("bound unknown"));
  EXPECT_FALSE(row_of(moving(80'000'000), 1e-3, {}, without_copy).counters.contains("pct_of_limit"));
}

TEST(Row, ASweepThatRepeatsInOneLaunchIsNotCold) {
  Conditions cold = kConditions;
  cold.cold = true;
  Case repeating = moving(100'000);
  EXPECT_EQ(label(repeating, 1e-3, {}, cold), "below memory limit, cold cache");
  repeating.own_bytes = 1e8;
  EXPECT_EQ(label(repeating, 1e-3, {}, cold), "memory-bound, in cache");
}

TEST(Row, NamesTheCauseOfTheVerdictThatWasMeasured) {
  const Entry entry{Comparison{.name = "pair",
                               .control = moving(1000),
                               .treatment = moving(1000),
                               .change = "B vs A",
                               .if_slower = {.on_gpu = "banks", .on_cpu = "lines"},
                               .if_faster = {.on_gpu = "reuse"}}};
  const auto row = [&](double seconds) {
    return make_row(entry, {std::vector(10, 1.0), std::vector(10, seconds)}, kConditions);
  };
  EXPECT_THAT(label_of(entry, row(2)), StartsWith("slower; B vs A; inferred cause: banks; control: "));
  EXPECT_THAT(label_of(entry, row(0.5)), StartsWith("faster; B vs A; inferred cause: reuse; control: "));
  EXPECT_THAT(label_of(entry, row(1)), StartsWith("no practical difference; B vs A; control: "));
  EXPECT_EQ(difference_text(*row(0.644).ratio), "1.55× faster");
  EXPECT_EQ(difference_text(*row(2).ratio), "2.00× slower");
}

TEST(Row, BlamesPrivateMemoryOnlyWhereTheDriverReportsMoreOfIt) {
  const Entry entry{Comparison{.name = "pair",
                               .control = moving(1000),
                               .treatment = moving(1000),
                               .if_slower = {.on_gpu = "spills", .needs_private_memory = true}}};
  const auto cause = [&](double bytes) {
    return make_row(entry,
                    {.control = std::vector(10, 1.0),
                     .treatment = std::vector(10, 2.0),
                     .resources = {{"private_bytes", bytes}},
                     .control_resources = {{"private_bytes", 16}}},
                    kConditions)
        .cause;
  };
  EXPECT_EQ(cause(16), "");
  EXPECT_EQ(cause(80), "spills");
}

TEST(Words, PickTheUnitThatSuitsATime) {
  EXPECT_EQ(duration_text(0.125541), "126 ms");
  EXPECT_EQ(duration_text(5.66e-6), "5.66 us");
  EXPECT_EQ(duration_text(2.6e-7), "260 ns");
}

}  // namespace
}  // namespace clwhy
