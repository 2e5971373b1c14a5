// Results that must hold beyond the ordinary tolerance.
#include "support.hpp"
#include "workloads/tensor_variants.hpp"

namespace clwhy {
namespace {

using reference::Scheme;

constexpr std::size_t kBatch = 200;  // several groups of every tuned kernel

Setup setup_for(bool gpu_kernels) { return {.device = test_device().info, .gpu_kernels = gpu_kernels}; }

float reference_error(const Scheme& scheme, std::size_t n) {
  float error = -1;
  reference::tensor_errors<double>({as_int(n), as_int(scheme.a.size() / n / n), scheme.a, scheme.b, scheme.c},
                                   {&error, 1});
  return error;
}

// The largest deviation from the reference. Throws if one is beyond the tolerance.
double deviation(const Case& variant) {
  Session session(test_device(), {});
  session.start({&variant});
  return session.record(variant).verification.value().max_error;
}

TensorErrors around(const Scheme& scheme, std::size_t n, bool gpu_kernels, float distance,
                    Tolerance tolerance) {
  return TensorErrors(Suite("", setup_for(gpu_kernels)), {.n = n, .m = scheme.a.size() / n / n}, kBatch)
      .near(scheme, distance, tolerance);
}

void expect_exactly(const Scheme& scheme, std::size_t n, float error) {
  EXPECT_EQ(reference_error(scheme, n), error);
  for (const bool gpu_kernels : {true, false})
    EXPECT_EQ(deviation(around(scheme, n, gpu_kernels, 0, {}).tuned()), 0);
}

TEST(TensorAccuracy, StrassensSchemeIsExact) { expect_exactly(reference::strassen(), 2, 0); }

TEST(TensorAccuracy, ForgettingThatCIsTransposedCostsEight) {
  Scheme scheme = reference::strassen();
  for (std::size_t r = 0; r < 7; ++r) std::swap(scheme.c[4 * r + 1], scheme.c[4 * r + 2]);
  expect_exactly(scheme, 2, 8);
}

TEST(TensorAccuracy, TheSchoolbookSchemeMissesOneForEachProductRemoved) {
  for (const std::size_t n : {2, 3, 4, 5}) {
    Scheme scheme = reference::schoolbook(n);
    expect_exactly(scheme, n, 0);
    std::fill_n(scheme.b.begin(), 5 * n * n, 0);
    expect_exactly(scheme, n, 5);
  }
}

TEST(TensorAccuracy, NearAnExactSchemeTunedStaysWithinOnePercentAndGramDoesNot) {
  for (const bool gpu_kernels : {true, false}) {
    EXPECT_NO_THROW(
        deviation(around(reference::strassen(), 2, gpu_kernels, 1e-5F, {.relative = 0.01}).tuned()));
    EXPECT_NO_THROW(
        deviation(around(reference::schoolbook(3), 3, gpu_kernels, 1e-5F, {.relative = 0.01}).tuned()));
  }
  EXPECT_THROW(deviation(around(reference::strassen(), 2, true, 1e-5F, {.relative = 10}).by_groups("gram")),
               Failure);
}

TEST(BoxAccuracy, TheTunedErrorDoesNotDriftWithTheImage) {
  for (const bool gpu_kernels : {true, false}) {
    const auto error_at = [&](Size size) {
      clwhy::Setup setup = setup_for(gpu_kernels);
      setup.size = size;
      setup.flags["radius"] = {3};
      for (const Entry& entry : describe_fixtures(setup)) {
        const Name& name = entry.name();
        if (name.fixture() == "BoxBlur" && name.variant() == "tuned" && name.params().front().text == "f32")
          return deviation(entry.subject());
      }
      throw std::logic_error("no tuned box blur");
    };
    // As many pixels in each, so that the largest error is drawn from as many.
    const double square = error_at({1024, 1024});
    EXPECT_GT(square, 0);
    EXPECT_LT(error_at({16, 65536}), 2 * square);
    EXPECT_LT(error_at({65536, 16}), 2 * square);
  }
}

}  // namespace
}  // namespace clwhy
