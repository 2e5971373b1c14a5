#include <cmath>
#include <random>

#include "measure/clock.hpp"
#include "measure/statistics.hpp"
#include "support.hpp"

namespace clwhy {
namespace {

// Log-normal noise, slow drift, and one sample in twenty interrupted.
Ratio noisy_ratio(std::mt19937& random, std::size_t pairs, double noise, double true_ratio) {
  std::lognormal_distribution<double> jitter(0, noise);
  const auto time = [&](double base) { return base * jitter(random) * (random() % 20 == 0 ? 5 : 1); };
  std::vector<double> control;
  std::vector<double> treatment;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const double drift = 1 + 0.05 * static_cast<double>(pair);
    control.push_back(time(drift));
    treatment.push_back(time(drift * true_ratio));
  }
  return paired_ratio(control, treatment);
}

TEST(Statistics, AControlIsRarelyCalledDifferentFromItself) {
  std::mt19937 random(1);
  for (const std::size_t pairs : {10, 17, 200}) {
    for (const double noise : {0.01, 0.1, 1.0}) {
      int different = 0;
      int covered = 0;
      for (int trial = 0; trial < 1000; ++trial) {
        const Ratio ratio = noisy_ratio(random, pairs, noise, 1);
        different +=
            static_cast<int>(ratio.verdict() == Verdict::slower || ratio.verdict() == Verdict::faster);
        covered += static_cast<int>(ratio.low <= 1 && 1 <= ratio.high);
      }
      EXPECT_LE(different, 50) << pairs << " pairs, noise " << noise;
      EXPECT_GE(covered, 935) << pairs << " pairs, noise " << noise;
    }
  }
}

TEST(Statistics, RealDifferencesAreFound) {
  std::mt19937 random(2);
  EXPECT_EQ(noisy_ratio(random, 50, 0.02, 1.08).verdict(), Verdict::slower);
  EXPECT_EQ(noisy_ratio(random, 50, 0.02, 0.92).verdict(), Verdict::faster);
  EXPECT_EQ(noisy_ratio(random, 50, 0.01, 1.01).verdict(), Verdict::same);
}

TEST(Statistics, TenPairsGiveTheSecondAndNinthRatio) {
  const Ratio ratio = paired_ratio(std::vector<double>(10, 2), {8, 2, 4, 6, 20, 10, 12, 14, 16, 18});
  EXPECT_DOUBLE_EQ(ratio.low, 2);
  EXPECT_DOUBLE_EQ(ratio.high, 9);
  EXPECT_DOUBLE_EQ(ratio.value, std::sqrt(5 * 6));
}

TEST(Statistics, AnIntervalAcrossThreePercentIsInconclusive) {
  EXPECT_EQ((Ratio{1.2, 1.02, 1.4}.verdict()), Verdict::inconclusive);
  EXPECT_EQ((Ratio{1, 0.96, 1.01}.verdict()), Verdict::inconclusive);
}

TEST(Clocks, EventTimesThatTheHostContradictsAreNoticed) {
  constexpr double kOverhead = 50e-6;
  EXPECT_TRUE(clocks_agree({5e-6, 20e-6}, kOverhead));
  EXPECT_TRUE(clocks_agree({0.0100, 0.0101}, kOverhead));
  for (const double factor : {0.0, 1.0 / 42, 0.5, 2.0})
    EXPECT_FALSE(clocks_agree({factor * 0.01, 0.01}, kOverhead));
  EXPECT_FALSE(clocks_agree({0, 20e-6}, kOverhead));
}

TEST(Clocks, ATickIsCoarseOnlyBesideAShortTime) {
  const auto ticking = [](std::uint64_t tick_ns) {
    TickFinder finder;
    for (const std::uint64_t start : {1000, 1007, 1012}) finder.add(start * tick_ns, 3e-9 * tick_ns);
    return finder;
  };
  EXPECT_TRUE(ticking(1'000'000).is_coarse_for(3e-3));
  EXPECT_FALSE(ticking(1'000'000).is_coarse_for(1));
  EXPECT_FALSE(ticking(32).is_coarse_for(5e-6));
}

}  // namespace
}  // namespace clwhy
