// What --describe makes of curves: made-up ones with a known answer, and real ones.
#include <cmath>
#include <random>
#include <regex>

#include "diagnose/findings/cause.hpp"
#include "gauge/formats.hpp"
#include "support.hpp"

namespace clwhy {
namespace {

struct Machine {
  std::vector<Level> caches;
  double memory_ns;
  double line;
  double fetch;
  double lanes;
  double banks;  // 0 for none
  bool replaces_at_random;

  [[nodiscard]] double latency(double bytes) const {
    double nanoseconds = caches.front().latency_ns;
    for (std::size_t level = 0; level < caches.size(); ++level) {
      const double over = bytes / caches[level].bytes;
      const double misses = over <= 1 ? 0 : replaces_at_random ? 1 - 1 / (over * over) : 1;
      nanoseconds += misses * ((level + 1 < caches.size() ? caches[level + 1].latency_ns : memory_ns) -
                               caches[level].latency_ns);
    }
    return nanoseconds;
  }

  // Each time is up to `noise` too long, and one in ten is disturbed by three times that.
  [[nodiscard]] Curves curves(double noise, unsigned seed) const {
    std::mt19937 random(seed);
    const auto noisy = [&](double time) {
      return time * (1 + noise * std::uniform_real_distribution<>()(random) * (random() % 10 == 0 ? 3 : 1));
    };
    Curves made;
    for (int step = 0; step <= 36; ++step) {
      const double times = std::ldexp(step % 2 == 0 ? 1 : 1.5, step / 2);
      made.dense[kKiB * times] = noisy(latency(kKiB * times));
      if (step <= 18) made.sparse[32 * times] = noisy(latency(32 * times * line));
    }
    for (int bits = 0; bits <= 7; ++bits) {
      const double value = std::ldexp(1, bits);
      if (bits <= 5)
        made.pairs[8 * value] = noisy(caches[1].latency_ns + caches[8 * value < fetch ? 0 : 1].latency_ns);
      made.runs[value] = noisy(std::clamp(lanes / value, 1.0, 4.0));
      if (bits <= 6) made.strides[value] = noisy(banks > 0 ? std::min({value, banks, 32.0}) : 1);
    }
    made.strides[33] = noisy(1);
    return made;
  }
};

const std::vector<Machine> kMachines{
    {{{233 * kKiB, 20}, {25 * kMiB, 130}}, 430, 128, 32, 32, 32, true},
    {{{16 * kKiB, 70}, {4 * kMiB, 140}}, 320, 64, 64, 64, 32, false},
    {{{64 * kKiB, 35}, {3 * kMiB, 110}}, 250, 64, 64, 16, 16, true},
    {{{32 * kKiB, 1.1}, {512 * kKiB, 3.4}, {32 * kMiB, 12}}, 90, 64, 64, 1, 0, false},
    {{{128 * kKiB, 1}, {12 * kMiB, 5.5}}, 100, 128, 128, 1, 0, true}};

void expect_found(const Machine& machine, const Description& found) {
  const auto unless_absent = [](double value) {
    return value > 1 ? std::optional<std::size_t>(value) : std::nullopt;
  };
  EXPECT_EQ(found.simd_width, unless_absent(machine.lanes));
  EXPECT_EQ(found.bank_count, unless_absent(machine.banks));
  EXPECT_EQ(found.line_bytes, machine.line);
  EXPECT_EQ(found.fetch_bytes, machine.fetch);
  ASSERT_EQ(found.caches.size(), machine.caches.size());
  for (std::size_t level = 0; level < found.caches.size(); ++level) {
    EXPECT_NEAR(found.caches[level].bytes / machine.caches[level].bytes, 1, 0.25) << level;
    EXPECT_NEAR(found.caches[level].latency_ns / machine.caches[level].latency_ns, 1, 0.25) << level;
  }
}

TEST(Inference, FindsWhatMadeTheCurves) {
  for (const Machine& machine : kMachines) {
    for (unsigned seed = 0; seed < 20; ++seed) {
      SCOPED_TRACE(fmt::format("the machine with {} bytes, seed {}", machine.caches.front().bytes, seed));
      expect_found(machine, infer(machine.curves(seed == 0 ? 0 : 0.06, seed)));
    }
  }
}

TEST(Inference, TakesTheStepOfATlbForNoCache) {
  Curves curves = kMachines[3].curves(0, 0);
  for (auto& [bytes, nanoseconds] : curves.dense) nanoseconds += bytes > 128 * kKiB ? 1.5 : 0;
  EXPECT_EQ(infer(curves).caches.size(), 3);
}

TEST(Inference, SaysNothingOfFlatOrMissingCurves) {
  const Machine flat{{{kKiB, 50}, {kMiB, 50}}, 50, 64, 64, 1, 0, false};
  for (const Curves& curves : {flat.curves(0.1, 1), Curves{}}) {
    const Description found = infer(curves);
    EXPECT_FALSE(found.simd_width || found.bank_count || found.line_bytes || found.fetch_bytes ||
                 found.memory);
    EXPECT_TRUE(found.caches.empty());
  }
}

TEST(Inference, TakesNoCostThatAnOddStrideHasTooForBanks) {
  Curves curves = kMachines[0].curves(0, 0);
  curves.strides[33] = curves.strides[32];
  EXPECT_FALSE(infer(curves).bank_count);
}

Json stored(const std::string& path) { return Json::parse(std::ifstream(CLWHY_ROOT "/results/" + path)); }

// lscpu gives lines of 64 bytes, and data caches of 32 KiB and 512 KiB for each core.
TEST(Inference, AgreesWithLscpuOnStoredCurves) {
  for (const std::string runtime : {"pocl", "intel-cpu"}) {
    const Description found = infer(curves_in(stored(runtime + "/description.json")));
    EXPECT_EQ(found.line_bytes, 64);
    EXPECT_EQ(found.fetch_bytes, 64);
    EXPECT_FALSE(found.bank_count);
    ASSERT_GE(found.caches.size(), 2);
    EXPECT_NEAR(std::log2(found.caches[0].bytes / (32 * kKiB)), 0, 1);
    EXPECT_NEAR(std::log2(found.caches[1].bytes / (512 * kKiB)), 0, 1);
  }
}

// MT4G found 233 KiB, and 50 MiB in two halves, on this model of card.
TEST(Inference, AgreesWithPublishedFiguresOnAnH100) {
  const Description found = infer(curves_in(stored("h100/description.json")));
  EXPECT_EQ(found.simd_width, 32);
  EXPECT_EQ(found.bank_count, 32);
  EXPECT_EQ(found.line_bytes, 128);
  EXPECT_EQ(found.fetch_bytes, 32);
  ASSERT_EQ(found.caches.size(), 2);
  EXPECT_NEAR(found.caches[0].bytes / (233 * kKiB), 1, 0.25);
  EXPECT_NEAR(found.caches[1].bytes / (25 * kMiB), 1, 0.25);
}

TEST(Inference, FindsTheBanksInStoredRuns) {
  for (const std::string device : {"h100", "pocl", "intel-cpu"}) {
    Curves curves;
    const Json run = stored(device + "/result.json");
    for (const Json& row : run.at("benchmarks")) {
      const std::string name = row.at("name");
      std::smatch stride;
      if (std::regex_search(name, stride, std::regex("^BankConflict/read/stride:(1|2|4|8|16|32|33)/")))
        curves.strides[std::stod(stride[1])] = row.at("real_time");
    }
    EXPECT_EQ(curves.strides.size(), 7);
    EXPECT_EQ(infer(curves).bank_count, device == "h100" ? std::optional<std::size_t>(32) : std::nullopt)
        << device;
  }
}

TEST(Lessons, EachSelectsAVerdict) {
  const std::vector<Entry> entries = describe_fixtures({.device = test_device().info});
  for (const CauseRow& row : kCauses) {
    // No fixture shows these two.
    if (row.cause == Cause::unknown || row.cause == Cause::repeated_stores) continue;
    ASSERT_NE(row.lesson, "") << row.key;
    const std::regex filter(std::string(row.lesson), std::regex::extended);
    EXPECT_TRUE(std::ranges::any_of(entries, [&](const Entry& entry) {
      return entry.comparison() != nullptr && std::regex_search(entry.name().text(), filter);
    })) << row.key;
  }
}

}  // namespace
}  // namespace clwhy
