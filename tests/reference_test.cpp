// The references, against values worked out by hand.
#include "reference/filters.hpp"
#include "reference/matrix_product.hpp"
#include "reference/transpose.hpp"
#include "support.hpp"

namespace clwhy::reference {
namespace {

using testing::ElementsAre;

TEST(Reference, Transposes) {
  std::vector<float> out(6);
  transpose(std::vector<float>{1, 2, 3, 4, 5, 6}, out, 3);
  EXPECT_THAT(out, ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST(Reference, ConvolvesWithoutFlippingTheWeights) {
  const std::vector<float> in{1, 2,  3, 4,  99, 5,  6, 7,
                              8, 99, 9, 10, 11, 12, 99};  // the last column is padding
  const std::vector<float> weights{1, 0, 0, 0, 0, 10, 0, 100, 0};
  for (const auto routine : {convolve<double>, convolve<float>, convolve_plainly}) {
    std::vector<float> out(2);
    routine({2, 1, 5, 3, 3}, in, weights, out);
    EXPECT_THAT(out, ElementsAre(1071, 1182));
  }
}

TEST(Reference, BlursWithAnUnevenBox) {
  std::vector<float> out(4);
  box_blur({2, 2, 4, 3, 2}, std::vector<float>{0, 6, 12, 18, 6, 6, 6, 6, 0, 0, 0, 60}, out);
  EXPECT_THAT(out, ElementsAre(6, 9, 3, 13));
}

TEST(Reference, RoundsBytesToNearest) {
  std::vector<std::uint8_t> out(4);
  box_blur({4, 1, 6, 3, 1}, std::vector<std::uint8_t>{1, 0, 0, 2, 255, 255}, out);
  EXPECT_THAT(out, ElementsAre(0, 1, 86, 171));  // 0.33, 0.67, 85.67, 170.67
}

TEST(Reference, MultipliesMatrices) {
  for (const auto routine : {multiply<double>, multiply<float>, multiply_plainly}) {
    std::vector<float> out(4);
    routine(2, std::vector<float>{1, 2, 3, 4}, std::vector<float>{5, 6, 7, 8}, out);
    EXPECT_THAT(out, ElementsAre(19, 22, 43, 50));
  }
}

}  // namespace
}  // namespace clwhy::reference
